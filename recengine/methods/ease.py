"""`ease`: a ridge regression of each item on all the others (Steck 2019)."""

import numpy as np
import pandas as pd
from pydantic import Field

from recengine import latex
from recengine.arrays import UNKNOWN, Codes, Floats
from recengine.methods.base import History, Method, Pairs, Scores, lacking_ratings
from recengine.methods.confidence import strength
from recengine.methods.explanation import CONTRIBUTION, TERM, WEIGHT, Reasoning, list_terms
from recengine.methods.item_weights import fit_weights
from recengine.parameters import Parameters, usually
from recengine.ratings import RATING, Ratings
from recengine.similarity.queries import NEIGHBOUR
from recengine.sparse import Sparse, one_row

_POPULARITY = 0.001
_IMAGINARY_RATINGS = 10


class EaseParameters(Parameters):
    reg: float = Field(
        250.0,
        ge=0.01,
        le=10_000_000,
        description="Pulls the weights between items toward 0. More favours well-known items.",
        json_schema_extra=usually(10, 2_000),
    )
    memory: int = Field(
        256,
        ge=1,
        le=1_000_000,
        description="Megabytes for the weights. Past that, only the most rated items get any.",
    )


class Ease(Method[EaseParameters]):
    name = "ease"
    summary = "Ranks items by how well the user's own items foretell them; predicts no rating."
    formula = r"p_i+\sum_j c_{uj}\,w_{ji}"
    colour = "#2F9E44"
    Parameters = EaseParameters
    predicts_ratings = False
    suits_implicit = True
    _scores_a_batch = 4_000_000

    def _fit(self, ratings: Ratings) -> None:
        strengths = strength(ratings, ratings.values)
        self._histories = ratings.by_user.with_values(strengths)
        counts = np.bincount(ratings.item_codes)
        sums = np.bincount(ratings.item_codes, strengths) + _IMAGINARY_RATINGS * strengths.mean()
        self._liking = sums / (counts + _IMAGINARY_RATINGS)
        self._start = _POPULARITY * self._liking * counts / len(ratings.users)
        rated = ratings.by_user.with_values(np.ones(len(ratings)))
        self._weights = fit_weights(rated, self.parameters.reg, self.parameters.memory)

    @property
    def limitation(self) -> str | None:
        kept, items = len(self._weights.items), len(self.ratings.items)
        if kept == items:
            return None
        return (
            f"To stay within {self.parameters.memory:,} MB, ease learned from the {kept:,} most "
            f"rated of the {items:,} items; the others are ranked by popularity alone. "
            "Raise its memory parameter to take in more."
        )

    def _score(self, pairs: Pairs) -> Scores:
        known = np.flatnonzero(pairs.items != UNKNOWN)
        values = np.zeros(len(pairs.items))
        for user in np.unique(pairs.users[known]):
            own = known[pairs.users[known] == user]
            values[own] = self._score_all(np.array([user]))[0, pairs.items[own]]
        return Scores(values, (pairs.users == UNKNOWN) | (pairs.items == UNKNOWN))

    def _score_all(self, users: Codes) -> Floats:
        return self._score_histories(self._histories.take(users))

    def _score_newcomer(self, history: History) -> Floats:
        strengths = strength(self.ratings, history.values)
        return self._score_histories(one_row(history.items, strengths, len(self._start))).ravel()

    def _score_histories(self, histories: Sparse) -> Floats:
        scores = self._weights.times(histories)
        scores *= self._liking
        scores += self._start
        return scores

    def _reason(self, user: int, item: int) -> Reasoning:
        own = self.ratings.by_user.take(np.array([user], np.int32))
        return self._reason_newcomer(History(own.indices, own.values), item)

    def _explainer_without(self, position: int) -> tuple["Ease", str]:
        return self, (
            "That rating is left out of the user's side only: "
            "the weights between items are as they were fitted."
        )

    def _reason_newcomer(self, history: History, item: int) -> Reasoning:
        others = history.items != item
        items, values = history.items[others], history.values[others]
        base = {"Item's popularity": self._start[item]}
        if not len(items):
            fallback = f"{lacking_ratings(UNKNOWN, item)}, so this is the item's popularity alone."
            return Reasoning(list_terms(base), ("p_i",), fallback)
        weights = self._weights.toward(item)[items] * self._liking[item]
        strengths = strength(self.ratings, values)
        order = np.argsort(-strengths * weights, kind="stable")
        items, values, weights, strengths = (
            column[order] for column in (items, values, weights, strengths)
        )
        neighbours = {
            TERM: self.ratings.items.labels(items),
            NEIGHBOUR: self.ratings.items.ids(items),
            RATING: values,
            WEIGHT: weights,
            CONTRIBUTION: strengths * weights,
        }
        products = latex.series(
            lambda n: rf"{latex.number(strengths[n])}\cdot {latex.operand(weights[n])}", len(items)
        )
        return Reasoning(
            list_terms(base, pd.DataFrame(neighbours)),
            (self.formula, f"{latex.number(self._start[item])}+{products}"),
            None if item in self._weights.items else self.limitation,
            neighbour_side="item",
        )
