"""What every method shares: id mapping, clipping, masking of seen items, hiding a rating."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from copy import deepcopy
from functools import cached_property
from typing import IO, Any, ClassVar, NamedTuple, Self, Unpack

import numpy as np
import pandas as pd

from recengine import progress
from recengine.dataset.arrays import Codes, Flags, Floats
from recengine.dataset.history import Rated
from recengine.dataset.ids import Id, OneOrMany
from recengine.dataset.query import Queries
from recengine.dataset.ratings import Ratings, require_ratings
from recengine.dataset.scale import Scale
from recengine.errors import DataError, InputError, OptionError
from recengine.explaining.terms import Explanation, Reasoning
from recengine.methods.asking import batches_for, one_query, pairs_for
from recengine.methods.filters import Filters, listable, whole_number
from recengine.methods.hiding import hide
from recengine.methods.labels import Labelled
from recengine.methods.saving import own_attributes, save_model
from recengine.methods.top_n import Listed, catalogue_columns, lists_table, top_lists
from recengine.runtime.estimates import Estimate, admitted
from recengine.runtime.files import Place
from recengine.runtime.parameters import Parameters
from recengine.runtime.text import counted

Who = OneOrMany | Rated
"""Users by id, or a newcomer as a mapping of item to rating."""
Remember = Callable[[Hashable, Callable[[], Any]], Any]
"""Gives what it keeps under a key, and calls the function if it has nothing."""

USUAL_CHANCE = 0.8
_ROWS_A_BATCH = 500_000


class Scores(NamedTuple):
    values: Floats
    fell_back: Flags
    """Where the method lacked what its formula needs, and gave a simpler estimate."""


class Method[Settings: Parameters](Labelled[Settings], ABC):
    """A method implements `learn` and `score_pairs`. All else that it may declare has a default."""

    predicts_ratings: ClassVar[bool] = True
    suits_implicit: ClassVar[bool] = True
    """False where it would take counts for opinions on a scale."""
    uses_time: ClassVar[bool] = False
    """Whether the moment of a query moves its scores."""
    scores_new_items: bool = False
    """Whether it can judge an item without a rating, which its lists may then hold."""
    learns_on_opening: ClassVar[bool] = False
    """True where `learn` only rearranges the ratings, so that a model file need not hold that."""

    @abstractmethod
    def learn(self, ratings: Ratings) -> None:
        """Users and items are codes. Some may have no rating here."""

    @abstractmethod
    def score_pairs(self, queries: Queries, items: Codes) -> Scores | Floats:
        """A finite, unclipped score for each query and the item beside it, even if `UNKNOWN`."""

    def score_items(self, queries: Queries) -> Floats:
        """A new array with the score of every item in the catalogue, a row a query."""
        return self.score_block(queries, np.arange(len(self.ratings.catalogue), dtype=np.int32))

    def explain_score(self, query: Queries, item: int) -> Reasoning:
        """Terms that add up to the item's score for a single query."""
        raise OptionError(f"{self.name} gives scores only, so it cannot explain one.")

    def score_intervals(
        self, queries: Queries, items: Codes, chance: float
    ) -> tuple[Floats, Floats]:
        """For each pair, the ends of a range that holds its rating with this chance."""
        raise OptionError(f"{self.name} cannot tell how sure it is, so it gives no interval.")

    def cost(self, ratings: Ratings, predictions: int) -> Estimate:
        """What it costs beyond a few passes over the ratings and the pairs."""
        return Estimate()

    @property
    def formula(self) -> str:
        """The prediction, in LaTeX."""
        return ""

    @property
    def limitation(self) -> str | None:
        """What the fit left out to stay within its memory, if anything."""
        return None

    @property
    def scores_a_batch(self) -> int:
        """The size of the blocks that `score_items` is asked for."""
        return 1_000_000

    @cached_property
    def ratings(self) -> Ratings:
        """The ratings that it was fitted on."""
        raise InputError(f"{self.name} is not fitted yet: call fit(ratings) first.")

    @property
    def is_fitted(self) -> bool:
        return "ratings" in vars(self)

    @property
    def explains(self) -> bool:
        return type(self).explain_score is not Method.explain_score

    @classmethod
    def suits(cls, ratings: Ratings) -> bool:
        """Whether its scores mean anything on these ratings."""
        return cls.suits_implicit or not ratings.implicit

    def __repr__(self) -> str:
        return f"<{self.label}, {'fitted' if self.is_fitted else 'not fitted'}>"

    def unfitted(self, **changes: object) -> Self:
        """A new, unfitted model with the same parameters, but for `changes`."""
        if not (changes or self.is_fitted):
            return deepcopy(self)
        arguments, keywords = deepcopy(self._arguments)
        return type(self)(*arguments, **keywords | changes)

    def for_any_time(self) -> Self | None:
        """From a method that ranks what comes next, a copy that ranks for any time."""
        return None

    def require_predictions(self) -> None:
        """Refuse if the method only ranks."""
        if not self.predicts_ratings:
            raise OptionError(f"{self.name} only ranks items, so it cannot predict a rating.")

    def estimate(self, ratings: Ratings, predictions: int = 0) -> Estimate:
        """The memory and rough time of a fit, and of predicting that many pairs after it."""
        passes = Estimate(24 * len(ratings), 2e-8 * len(ratings))
        pairs = Estimate(64 * predictions, 1e-7 * predictions)
        return passes + pairs + self.cost(ratings, predictions)

    def fit(self, ratings: Ratings) -> Self:
        require_ratings(ratings, "fit")
        with admitted(self.estimate(ratings), self.label):
            vars(self).pop("ratings", None)
            self._stand_ins: dict[Hashable, Any] = {}
            self.learn(ratings)
        self.ratings = ratings
        return self

    def save(self, file: Place | IO[bytes]) -> None:
        """Write a model file, which `load_model` opens. It holds every user's history."""
        save_model(self, file)

    def saved_state(self) -> dict[str, Any]:
        """The arguments of `from_saved_state`."""
        ours = "_arguments", "_stand_ins", "parameters"
        learned = {name: each for name, each in own_attributes(self).items() if name not in ours}
        return {
            "given": self.given,
            "settings": self.parameters.model_dump(),
            "ratings": self.ratings,
            "learned": None if self.learns_on_opening else learned,
        }

    @classmethod
    def from_saved_state(
        cls,
        given: dict[str, Any],
        settings: dict[str, Any],
        ratings: Ratings,
        learned: dict[str, Any] | None,
    ) -> Self:
        model, saved = cls(**given), cls.Parameters.checked(cls.name, settings)
        # A default may have changed since.
        changed = {name: each for name, each in saved if each != getattr(model.parameters, name)}
        model.parameters = model.parameters.model_copy(update=changed)
        if learned is None:
            return model.fit(ratings)
        vars(model).update(learned, ratings=ratings, _stand_ins={})
        return model

    def answer(self, queries: Queries, items: Codes) -> Scores:
        """`score_pairs`, checked."""
        scores = self.score_pairs(queries, items)
        if isinstance(scores, Scores):
            return scores
        try:
            values = np.array(scores, np.float64).reshape(len(items))
        except (TypeError, ValueError):
            wanted = f"one number for each of the {counted(len(items), 'pair')}"
            raise DataError(f"{self.name} has to return {wanted}, in their order.") from None
        return Scores(values, np.zeros(len(items), bool))

    def score_block(self, queries: Queries, items: Codes) -> Floats:
        """`score_items` by way of `score_pairs`, for these items. The others are never listed."""
        each = queries.take(np.repeat(np.arange(len(queries)), len(items)))
        values = self.answer(each, np.tile(items, len(queries))).values
        values = values.reshape(len(queries), len(items))
        if not np.isfinite(values[:, self.ratings.counts("item")[items] > 0]).all():
            raise DataError(f"Some scores of {self.name} are not numbers.")
        scores = np.full((len(queries), len(self.ratings.catalogue)), -np.inf)
        scores[:, items] = values
        return scores

    def score(self, users: Who, items: OneOrMany, *, timestamps: Any = None) -> Floats:
        """One unclipped score a pair, from any method. It takes what `predict` takes."""
        return self.answer(*pairs_for(self.ratings, users, items, timestamps)).values

    def predict(
        self, users: Who, items: OneOrMany, *, timestamps: Any = None, clip: bool = True
    ) -> Floats:
        """One rating a pair. A single user, or item, is paired with each of the others.

        A mapping of item to rating stands for a newcomer.
        """
        return self.predict_in_full(users, items, timestamps=timestamps, clip=clip).values

    def predict_in_full(
        self, users: Who, items: OneOrMany, *, timestamps: Any = None, clip: bool = True
    ) -> Scores:
        """Like `predict`, and says which pairs fell back."""
        self.require_predictions()
        values, fell_back = self.answer(*pairs_for(self.ratings, users, items, timestamps))
        return Scores(np.clip(values, *self.ratings.scale) if clip else values, fell_back)

    def predict_interval(
        self, users: Who, items: OneOrMany, chance: float = USUAL_CHANCE
    ) -> tuple[Floats, Floats]:
        """For each pair, the ends of a range that holds its rating with this chance."""
        if not 0 < chance < 1:
            raise OptionError(f"chance must be between 0 and 1, not {chance}.")
        return self.score_intervals(*pairs_for(self.ratings, users, items), chance)

    def recommend(
        self,
        users: Who,
        n: int = 10,
        *,
        history: Ratings | None = None,
        exclude_seen: bool = True,
        columns: str | Iterable[str] = (),
        **filters: Unpack[Filters],
    ) -> pd.DataFrame:
        """Each user's n best unseen items: columns user, rank, item and (unclipped) score.

        A mapping of item to rating stands for a newcomer. A user who has events in `history` is
        judged by those alone; nothing is fitted again. The filters are `among`, `exclude`, `where`,
        `genres` and `min_ratings`. `columns` adds the title, or attributes, from the catalogue.
        """
        batches = self.recommend_in_batches(
            users, n, history=history, exclude_seen=exclude_seen, columns=columns, **filters
        )
        first, *others = batches
        return pd.concat([first, *others], ignore_index=True) if others else first

    def recommend_in_batches(
        self,
        users: Who,
        n: int = 10,
        *,
        history: Ratings | None = None,
        exclude_seen: bool = True,
        columns: str | Iterable[str] = (),
        **filters: Unpack[Filters],
    ) -> Iterator[pd.DataFrame]:
        """The table of `recommend` in parts, so that it never has to be in memory at once."""
        ratings, n = self.ratings, whole_number("n", n, 1)
        allowed = listable(ratings, self.scores_new_items, **filters)
        size = min(self.scores_a_batch // len(allowed), _ROWS_A_BATCH // min(n, len(allowed)))
        carried = catalogue_columns(ratings, columns)
        batches = batches_for(ratings, users, history, max(1, size))
        for number, (names, groups) in enumerate(batches):
            with progress.step(number, len(batches)):
                parts = [
                    self.best_items(queries, allowed, n, exclude_seen).owned_by(places)
                    for places, queries in groups
                ]
            yield lists_table(ratings, names, parts, carried)

    def best_items(self, queries: Queries, allowed: Flags, n: int, exclude_seen: bool) -> Listed:
        seen = queries.histories() if exclude_seen else None
        return top_lists(self.listable_scores(queries, allowed), seen, allowed, n)

    def listable_scores(self, queries: Queries, allowed: Flags) -> Floats:
        """`score_items`, of which only those of the allowed items count."""
        return self.score_items(queries)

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
        query, code = one_query(ratings, user, timestamp), ratings.item_ids.code(item)
        actual = query.rating_of(code)
        if not hide_rating or actual is None:
            return self.explanation(query, code, ratings.scale, actual)
        if isinstance(user, Mapping):
            how = "That rating was left out of the newcomer's ratings."
            return self.explanation(query.without(code), code, ratings.scale, actual, how)
        return self.explain_hidden(ratings, user, item, self._remember)

    def explain_hidden(
        self, ratings: Ratings, user: Id, item: Id, remember: Remember
    ) -> Explanation:
        """Explain a rated pair by a fit that lacks its rating. It needs no fit of its own."""
        hidden = hide(ratings, user, item, self.estimate(ratings))

        def fit() -> AnyMethod:
            return self.unfitted().fit(hidden.training())

        model = fit() if hidden.fold is None else remember(("without fold", hidden.fold), fit)
        query, code = hidden.query(model.ratings), ratings.item_ids.code(item)
        return model.explanation(query, code, hidden.scale, hidden.actual, hidden.how)

    def _remember(self, key: Hashable, fit: Callable[[], Any]) -> Any:
        if key not in self._stand_ins:
            self._stand_ins[key] = fit()
        return self._stand_ins[key]

    def explanation(
        self,
        query: Queries,
        item: int,
        scale: Scale | None = None,
        actual: float | None = None,
        hidden: str | None = None,
    ) -> Explanation:
        """`explain_score` with all that a chart needs. `scale` is by default the ratings'."""
        reasoning = self.explain_score(query, item)
        return Explanation(
            method=self.label,
            colour=self.colour,
            user=query.ids().iloc[0],
            item=self.ratings.item_ids.id(item),
            actual=actual,
            hidden=hidden,
            **reasoning.summed_up((scale or self.ratings.scale) if self.predicts_ratings else None),
        )


AnyMethod = Method[Any]


def lacking_ratings(has_user: bool, has_item: bool) -> str | None:
    """The start of a fallback's reason, where the user or the item has no rating to go by."""
    if not (has_user or has_item):
        return "Neither the user nor the item has another rating"
    if not (has_user and has_item):
        return f"The {'item' if has_user else 'user'} has no other rating"
    return None


def require_model(given: object) -> AnyMethod:
    if not isinstance(given, Method):
        kind = type(given).__name__
        raise OptionError(f"A fitted model is needed, not {kind}: use method(name).fit(ratings).")
    return given
