"""What every method shares: id mapping, unknown ids, clipping, masking of seen items, progress."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar, cast

import numpy as np
import pandas as pd

from recengine import progress
from recengine.dataset.arrays import UNKNOWN, Codes, Flags, Floats, lookup
from recengine.dataset.ids import Id, OneOrMany, as_text
from recengine.dataset.query import NEWCOMER, Rated, history_of
from recengine.dataset.query import History as History
from recengine.dataset.ratings import Ratings
from recengine.dataset.sparse import one_row
from recengine.errors import DataError, InputError, OptionError
from recengine.explaining import latex
from recengine.explaining.terms import CONTRIBUTION, Explanation, Reasoning
from recengine.methods.top_n import Genres, listable, top_lists, whole_number
from recengine.runtime.estimates import Estimate, admitted
from recengine.runtime.parameters import Parameters, spelled

Settings = TypeVar("Settings", bound=Parameters)

_ROWS_A_BATCH = 500_000


class Pairs(NamedTuple):
    """What to score. A code may be `UNKNOWN`."""

    users: Codes
    items: Codes
    timestamps: Floats | None = None


class Scores(NamedTuple):
    values: Floats
    fell_back: Flags
    """Where the method lacked what its formula needs, and gave a simpler estimate."""


class Method(ABC, Generic[Settings]):
    """A method declares the attributes below, and implements the abstract methods."""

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

    @abstractmethod
    def _score_newcomer(self, history: History) -> Floats:
        """Every item's score for someone with these ratings. It never changes the model."""

    @abstractmethod
    def _reason_newcomer(self, history: History, item: int) -> Reasoning:
        """Terms that add up to the item's score in `_score_newcomer`."""

    def _estimate(self, ratings: Ratings, predictions: int) -> Estimate:
        """What it costs beyond a few passes over the ratings and the pairs."""
        return Estimate()

    @property
    def _scores_a_batch(self) -> int:
        """The size of the blocks that `_score_all` is asked for."""
        return 1_000_000

    def _score_all(self, users: Codes) -> Floats:
        """A new array with every item's score, a row a user. A code may be `UNKNOWN`."""
        items = np.arange(len(self.ratings.items), dtype=np.int32)
        pairs = Pairs(np.repeat(users, len(items)), np.tile(items, len(users)))
        return self._score(pairs).values.reshape(len(users), len(items))

    def _reason_at(self, user: int, item: int, time: float | None) -> Reasoning:
        """Like `_reason`, for a method that makes use of when the rating is given."""
        return self._reason(user, item)

    def _reason_without(self, position: int) -> tuple[Reasoning, str]:
        """The terms for a rated pair, with its own rating kept from the method; and how it was."""
        ratings = self.ratings
        others = self.unfitted().fit(ratings.subset(np.arange(len(ratings)) != position))
        user, item = ratings.pair_at(position)
        pair = others._pairs(ratings.users.id(user), ratings.items.id(item))
        return others._reason(int(pair.users[0]), int(pair.items[0])), "Fitted again without it."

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

    @property
    def limitation(self) -> str | None:
        """What the fit left out to stay within its memory, if anything."""
        return None

    def __repr__(self) -> str:
        return f"<{self.label}, {'not fitted' if self._ratings is None else 'fitted'}>"

    def unfitted(self, **changes: object) -> Self:
        """A new, unfitted model with the same parameters, but for `changes`."""
        return type(self)(**{**self._given, **changes})

    def require_predictions(self) -> None:
        """Refuse if the method only ranks."""
        if not self.predicts_ratings:
            raise OptionError(f"{self.name} only ranks items, so it cannot predict a rating.")

    def estimate(self, ratings: Ratings, predictions: int = 0) -> Estimate:
        """The memory and rough time of a fit, and of predicting that many pairs after it."""
        passes = Estimate(24 * len(ratings), 2e-8 * len(ratings))
        pairs = Estimate(64 * predictions, 1e-7 * predictions)
        return passes + pairs + self._estimate(ratings, predictions)

    def fit(self, ratings: Ratings) -> Self:
        if not isinstance(ratings, Ratings):
            raise DataError(f"fit takes Ratings, not {type(ratings).__name__}: use load() first.")
        with admitted(self.estimate(ratings), self.label):
            self._ratings = None
            self._fit(ratings)
        self._ratings = ratings
        return self

    def predict(
        self,
        users: OneOrMany | Rated,
        items: OneOrMany,
        *,
        timestamps: Any = None,
        clip: bool = True,
    ) -> Floats:
        """One rating a pair. A single user, or item, is paired with each of the others.

        A mapping of item to rating stands for a newcomer.
        """
        return self.predict_in_full(users, items, timestamps=timestamps, clip=clip).values

    def predict_in_full(
        self,
        users: OneOrMany | Rated,
        items: OneOrMany,
        *,
        timestamps: Any = None,
        clip: bool = True,
    ) -> Scores:
        """Like `predict`, and says which pairs fell back."""
        self.require_predictions()
        if isinstance(users, Mapping):
            values, fell_back = self._predict_newcomer(history_of(self.ratings, users), items)
        else:
            values, fell_back = self._score(self._pairs(users, items, timestamps))
        return Scores(np.clip(values, *self.ratings.scale) if clip else values, fell_back)

    def recommend(
        self, users: OneOrMany | Rated, n: int = 10, *, genres: Genres = None, min_ratings: int = 1
    ) -> pd.DataFrame:
        """Each user's n best unseen items: columns user, rank, item and (unclipped) score.

        A mapping of item to rating stands for a newcomer. An item is listed only if it has one of
        the `genres` and at least `min_ratings` ratings.
        """
        batches = self.recommend_in_batches(users, n, genres=genres, min_ratings=min_ratings)
        return pd.concat(batches, ignore_index=True)

    def recommend_in_batches(
        self, users: OneOrMany | Rated, n: int = 10, *, genres: Genres = None, min_ratings: int = 1
    ) -> Iterator[pd.DataFrame]:
        """The table of `recommend` in parts, so that it never has to be in memory at once."""
        ratings, n = self.ratings, whole_number("n", n, 1)
        allowed = listable(ratings, genres, min_ratings)
        if isinstance(users, Mapping):
            history = history_of(ratings, users)
            scores, seen = (
                np.array([self._score_newcomer(history)]),
                one_row(*history, len(allowed)),
            )
            yield top_lists(ratings, as_text(NEWCOMER), scores, seen, allowed, n)
            return
        names = as_text(users).drop_null().unique()
        codes = ratings.users.codes(names)
        size = max(
            1, min(self._scores_a_batch // len(allowed), _ROWS_A_BATCH // min(n, len(allowed)))
        )
        starts = range(0, max(1, len(codes)), size)
        for batch, start in enumerate(starts):
            own = slice(start, start + size)
            seen = ratings.by_user.take(codes[own])
            with progress.step(batch, len(starts)):
                lists = top_lists(
                    ratings, names[own], self._score_all(codes[own]), seen, allowed, n
                )
            yield lists

    def explain(
        self,
        user: Id | Rated,
        item: Id,
        *,
        timestamp: float | None = None,
        hide_rating: bool = False,
    ) -> Explanation:
        """The terms behind one prediction. `hide_rating` keeps the pair's own rating from it.

        A mapping of item to rating stands for a newcomer. A hidden rating keeps its own time.
        """
        ratings = self.ratings
        if isinstance(user, Mapping):
            return self._explain_newcomer(history_of(ratings, user), item, hide_rating)
        user, item = (
            ids.id(ids.code(name)) for ids, name in ((ratings.users, user), (ratings.items, item))
        )
        position = ratings.position(user, item)
        hidden = None
        if hide_rating and position is not None:
            if len(ratings) == 1:
                raise DataError("That is the only rating, so nothing is left to predict it from.")
            reasoning, hidden = self._reason_without(position)
        else:
            codes = ratings.users.code(user), ratings.items.code(item)
            reasoning = self._reason_at(*codes, timestamp)
        actual = None if position is None else float(ratings.values[position])
        return self._explanation(user, item, reasoning, actual, hidden)

    def _predict_newcomer(self, history: History, items: OneOrMany) -> Scores:
        codes = self.ratings.items.codes(items)
        scores = lookup(self._score_newcomer(history), codes, self.ratings.mean)
        return Scores(scores, (codes == UNKNOWN) | (not len(history.items)))

    def _explain_newcomer(self, history: History, item: Id, hide_rating: bool) -> Explanation:
        code = self.ratings.items.code(item)
        own = history.items == code
        actual, hidden = float(history.values[own][0]) if own.any() else None, None
        if hide_rating and own.any():
            history = History(history.items[~own], history.values[~own])
            hidden = "That rating was left out of the newcomer's ratings."
        reasoning = self._reason_newcomer(history, code)
        return self._explanation(NEWCOMER, self.ratings.items.id(code), reasoning, actual, hidden)

    def _explanation(
        self, user: str, item: str, reasoning: Reasoning, actual: float | None, hidden: str | None
    ) -> Explanation:
        ratings = self.ratings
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
            actual=actual,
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


def lacking_ratings(user: int, item: int) -> str | None:
    """The start of a fallback's reason, where an id is unknown to the model."""
    if user == item == UNKNOWN:
        return "Neither the user nor the item has another rating"
    if UNKNOWN in (user, item):
        return f"The {'user' if user == UNKNOWN else 'item'} has no other rating"
    return None
