"""What every method shares: id mapping, unknown ids, clipping, masking of seen items, progress."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar, cast

import numpy as np
import pandas as pd

from recengine import latex, progress
from recengine.arrays import UNKNOWN, Codes, Flags, Floats
from recengine.errors import DataError, InputError, OptionError
from recengine.ids import Id, OneOrMany, as_text
from recengine.methods.explanation import CONTRIBUTION, Explanation, Reasoning
from recengine.parameters import Parameters, spelled
from recengine.ratings import ITEM, USER, Ratings

Settings = TypeVar("Settings", bound=Parameters)

_SCORES_A_BATCH = 1_000_000


class Pairs(NamedTuple):
    """What to score. A code may be `UNKNOWN`."""

    users: Codes
    items: Codes
    timestamps: Floats | None = None


class History(NamedTuple):
    """One person's ratings of items that the model knows, by ascending code. It may be empty."""

    items: Codes
    values: Floats


class Scores(NamedTuple):
    values: Floats
    fell_back: Flags
    """Where the method lacked what its formula needs, and gave a simpler estimate."""


class Method(ABC, Generic[Settings]):
    """A method declares the attributes below, and implements `_fit`, `_score` and `_reason`."""

    name: ClassVar[str]
    summary: ClassVar[str]
    colour: ClassVar[str]
    """Its colour in every chart; it has to show on both a light and a dark page."""
    Parameters: ClassVar[type[Parameters]]
    predicts_ratings: ClassVar[bool] = True
    suits_implicit: ClassVar[bool] = False

    def __init__(self, **parameters: object) -> None:
        self.parameters = cast(Settings, self.Parameters.checked(self.name, parameters))
        self._given = {name: getattr(self.parameters, name) for name in parameters}
        self._ratings: Ratings | None = None

    @property
    @abstractmethod
    def formula(self) -> str:
        """The prediction, in LaTeX."""

    @abstractmethod
    def _fit(self, ratings: Ratings) -> None: ...

    @abstractmethod
    def _score(self, pairs: Pairs) -> Scores:
        """Unclipped, and finite for unknown ids too."""

    @abstractmethod
    def _reason(self, user: int, item: int) -> Reasoning:
        """Terms that add up to the pair's score. Either code may be `UNKNOWN`."""

    def _explainer_without(self, position: int) -> tuple["Method[Settings]", str]:
        """A model that has not seen one rating, and how it was made."""
        others = self.ratings.subset(np.arange(len(self.ratings)) != position)
        return self.unfitted().fit(others), "The method was fitted again without that rating."

    @property
    def label(self) -> str:
        """The name with the parameters that were given, as in "item-knn:k=20"."""
        given = ",".join(f"{name}={spelled(value)}" for name, value in self._given.items())
        return f"{self.name}:{given}" if given else self.name

    @property
    def ratings(self) -> Ratings:
        """The ratings that it was fitted on."""
        if self._ratings is None:
            raise InputError(f"{self.name} is not fitted yet: call fit(ratings) first.")
        return self._ratings

    def __repr__(self) -> str:
        return f"<{self.label}, {'not fitted' if self._ratings is None else 'fitted'}>"

    def unfitted(self, **changes: object) -> Self:
        """A new, unfitted model with the same parameters, but for `changes`."""
        return type(self)(**{**self._given, **changes})

    def require_predictions(self) -> None:
        """Refuse if the method only ranks."""
        if not self.predicts_ratings:
            raise OptionError(f"{self.name} only ranks items, so it cannot predict a rating.")

    def fit(self, ratings: Ratings) -> Self:
        if not isinstance(ratings, Ratings):
            raise DataError(f"fit takes Ratings, not {type(ratings).__name__}: use load() first.")
        self._ratings = None
        self._fit(ratings)
        self._ratings = ratings
        return self

    def predict(
        self, users: OneOrMany, items: OneOrMany, *, timestamps: Any = None, clip: bool = True
    ) -> Floats:
        """One rating a pair. A single user, or item, is paired with each of the others."""
        return self.predict_in_full(users, items, timestamps=timestamps, clip=clip).values

    def predict_in_full(
        self, users: OneOrMany, items: OneOrMany, *, timestamps: Any = None, clip: bool = True
    ) -> Scores:
        """Like `predict`, and says which pairs fell back."""
        self.require_predictions()
        values, fell_back = self._score(self._pairs(users, items, timestamps))
        return Scores(np.clip(values, *self.ratings.scale) if clip else values, fell_back)

    def recommend(self, users: OneOrMany, n: int = 10) -> pd.DataFrame:
        """Each user's n best unseen items: columns user, rank, item and (unclipped) score."""
        if n < 1:
            raise OptionError(f"n must be at least 1, not {n}.")
        names = as_text(users).drop_null().unique()
        codes, items = self.ratings.users.codes(names), self.ratings.items
        size = max(1, _SCORES_A_BATCH // len(items))
        starts = range(0, max(1, len(codes)), size)
        lists = []
        for batch, start in enumerate(starts):
            with progress.step(batch, len(starts)):
                rows, ranks, best, scores = _best(
                    self._unseen_scores(codes[start : start + size]), n
                )
            owners = names.take(start + rows).to_pandas()
            lists.append(
                pd.DataFrame({USER: owners, "rank": ranks, ITEM: items.ids(best), "score": scores})
            )
        return pd.concat(lists, ignore_index=True)

    def explain(self, user: Id, item: Id, *, hide_rating: bool = False) -> Explanation:
        """The terms behind one prediction. `hide_rating` keeps the pair's own rating from it."""
        ratings = self.ratings
        user, item = (
            ids.id(ids.code(name)) for ids, name in ((ratings.users, user), (ratings.items, item))
        )
        position = ratings.position(user, item)
        model: Method[Settings] = self
        hidden = None
        if hide_rating and position is not None:
            if len(ratings) == 1:
                raise DataError("That is the only rating, so nothing is left to predict it from.")
            model, hidden = self._explainer_without(position)
        pair = model._pairs(user, item)
        reasoning = model._reason(int(pair.users[0]), int(pair.items[0]))
        unclipped = float(reasoning.terms[CONTRIBUTION].sum())
        prediction = (
            float(np.clip(unclipped, *ratings.scale)) if self.predicts_ratings else unclipped
        )
        clipping = (
            f"Clipped to {prediction:g}: the formula gives {unclipped:.4f}, "
            f"outside the scale of {ratings.scale}."
        )
        return Explanation(
            method=self.label,
            user=user,
            item=item,
            prediction=prediction,
            unclipped=unclipped,
            terms=reasoning.terms,
            worked=latex.working(
                r"\hat r" if self.predicts_ratings else r"\text{score}",
                *reasoning.steps,
                latex.number(round(unclipped, 12)),
            ),
            clipping=None if np.isclose(prediction, unclipped, 1e-12, 1e-12) else clipping,
            fallback=reasoning.fallback,
            warning=reasoning.warning,
            neighbour_side=reasoning.neighbour_side,
            interval=reasoning.interval,
            actual=None if position is None else float(ratings.values[position]),
            hidden=hidden,
        )

    def _pairs(self, users: OneOrMany, items: OneOrMany, timestamps: Any = None) -> Pairs:
        columns = [self.ratings.users.codes(users), self.ratings.items.codes(items)]
        if timestamps is not None:
            columns.append(np.atleast_1d(np.asarray(timestamps, np.float64)))
        try:
            return Pairs(*np.broadcast_arrays(*columns))
        except ValueError:
            counts = zip(columns, Pairs._fields, strict=False)
            given = " and ".join(f"{len(column):,} {name}" for column, name in counts)
            raise DataError(f"Pairs need as many of each, but there are {given}.") from None

    def _unseen_scores(self, users: Codes) -> Floats:
        """A row of scores a user, with -inf for what they have rated."""
        items = np.arange(len(self.ratings.items), dtype=np.int32)
        pairs = Pairs(np.repeat(users, len(items)), np.tile(items, len(users)))
        scores = self._score(pairs).values.reshape(len(users), len(items))
        for row in np.flatnonzero(users != UNKNOWN):
            scores[row, self.ratings.by_user.row(users[row])[0]] = -np.inf
        return scores


def _best(scores: Floats, n: int) -> tuple[Any, Any, Any, Floats]:
    """Row, rank, column and score of each row's n highest finite scores; ties go by column."""
    last = max(0, scores.shape[1] - n)
    cuts = np.partition(scores, last, axis=1)[:, [last]]
    rows, columns = np.nonzero((scores >= cuts) & np.isfinite(scores))
    order = np.lexsort((-scores[rows, columns], rows))
    rows, columns = rows[order], columns[order]
    ranks = np.arange(len(rows)) - np.searchsorted(rows, rows) + 1
    rows, ranks, columns = rows[ranks <= n], ranks[ranks <= n], columns[ranks <= n]
    return rows, ranks, columns, scores[rows, columns]


def lacking_ratings(user: int, item: int) -> str | None:
    """The start of a fallback's reason, where an id is unknown to the model."""
    if user == item == UNKNOWN:
        return "Neither the user nor the item has another rating"
    if UNKNOWN in (user, item):
        return f"The {'user' if user == UNKNOWN else 'item'} has no other rating"
    return None
