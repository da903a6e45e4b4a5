"""`ease`: a ridge regression of each item on all the others (Steck 2019)."""

import numpy as np
import pandas as pd
from pydantic import Field

from recengine.dataset.arrays import UNKNOWN, Codes, Floats
from recengine.dataset.columns import NEIGHBOUR, RATING
from recengine.dataset.query import History
from recengine.dataset.ratings import Ratings
from recengine.dataset.sparse import Sparse, one_row
from recengine.explaining import latex
from recengine.explaining.terms import CONTRIBUTION, TERM, WEIGHT, Reasoning, list_terms
from recengine.methods.base import Method, Pairs, Scores, lacking_ratings
from recengine.methods.lists.confidence import strength
from recengine.methods.lists.ease_weights import fit_weights, square_to_invert
from recengine.runtime.estimates import Estimate
from recengine.runtime.parameters import Parameters, usually
from recengine.runtime.threads import one_blas_thread, run_all

_POPULARITY = 0.001
"""The weight of an item's share of all users: enough to order what the history says nothing of."""
_HANDFUL = 10
_USERS_A_TASK = 128
_ROUNDER = 2.0**12
"""Adding this and taking it off makes a tie of scores that differ only by rounding."""


class EaseParameters(Parameters):
    reg: float = Field(
        200.0,
        ge=0.1,
        le=10_000_000,
        description="Pulls the weights between items toward 0. More favours well-known items.",
        json_schema_extra=usually(10, 2_000),
    )
    novelty: float = Field(
        0.15,
        ge=0,
        le=1,
        description="Favours lesser-known items: weights are divided by the item's number of "
        "ratings to this power.",
        json_schema_extra=usually(0, 0.5),
    )
    newcomer_novelty: float = Field(
        0.2,
        ge=0,
        le=1,
        description="Added to novelty for a newcomer, whose few ratings would otherwise bring up "
        f"what everyone knows. It fades past {_HANDFUL} ratings.",
        json_schema_extra=usually(0, 0.5),
    )
    popular_reg: float = Field(
        0.1,
        ge=0,
        le=1_000,
        description="Added to an item's reg for each of its ratings, so it grows with the data.",
        json_schema_extra=usually(0, 2),
    )
    memory: int = Field(
        400,
        ge=1,
        le=1_000_000,
        description="Megabytes for the weights. Past that, only the most rated items get any.",
    )


class Ease(Method[EaseParameters]):
    name = "ease"
    summary = "Ranks items by how well the user's own items foretell them; predicts no rating."
    formula = r"p_i+\sum_j c_{uj}\,w_{ji}"
    colour = "#E11D48"
    Parameters = EaseParameters
    predicts_ratings = False
    suits_implicit = True

    def _estimate(self, ratings: Ratings, predictions: int) -> Estimate:
        side, precision = square_to_invert(ratings.by_user, self.parameters.memory * 10**6)
        inverting = Estimate(precision.itemsize * side**2, 1.5e-12 * precision.itemsize * side**3)
        return inverting + Estimate(40 * len(ratings) + 5_000 * side, 1.5e-7 * len(ratings))

    def _fit(self, ratings: Ratings) -> None:
        chosen, strengths = self.parameters, strength(ratings, ratings.values)
        self._histories = ratings.by_user.with_values(strengths)
        squares = strengths / strengths.mean()
        totals = np.bincount(ratings.item_codes, squares)
        self._start = _POPULARITY * totals / len(ratings.users)
        self._counts = np.bincount(ratings.item_codes)
        self._weights = fit_weights(
            ratings.by_user.with_values(np.sqrt(squares)),
            chosen.reg + chosen.popular_reg * totals,
            chosen.memory * 10**6,
        )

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
        users, rows = np.unique(pairs.users, return_inverse=True)
        values = np.where(pairs.items == UNKNOWN, 0.0, self._score_all(users)[rows, pairs.items])
        return Scores(values, (pairs.users == UNKNOWN) | (pairs.items == UNKNOWN))

    @property
    def _scores_a_batch(self) -> int:
        return 8_000_000

    def _score_all(self, users: Codes) -> Floats:
        return self._score_histories(self._histories.take(users), self.parameters.novelty)

    def _score_newcomer(self, history: History) -> Floats:
        strengths = strength(self.ratings, history.values)
        own = one_row(history.items, strengths, len(self._start))
        return self._score_histories(own, self._novelty_for(history)).ravel()

    def _novelty_for(self, newcomer: History) -> float:
        left = _HANDFUL / max(_HANDFUL, len(newcomer.items))
        return self.parameters.novelty + left * self.parameters.newcomer_novelty

    def _score_histories(self, histories: Sparse, novelty: float) -> Floats:
        scores, discounts = np.empty((histories.height, histories.width)), self._counts**-novelty

        def score(first: int) -> None:
            own = scores[first : first + _USERS_A_TASK]
            rows = np.arange(first, first + len(own), dtype=np.int32)
            np.multiply(self._weights.times(histories.take(rows)), discounts, out=own)
            own += self._start + _ROUNDER
            own -= _ROUNDER

        with one_blas_thread:
            run_all(score, range(0, len(scores), _USERS_A_TASK))
        return scores

    def _reason(self, user: int, item: int) -> Reasoning:
        own = self.ratings.by_user.take(np.array([user], np.int32))
        return self._reason_from(History(own.indices, own.values), item, self.parameters.novelty)

    def _reason_without(self, position: int) -> tuple[Reasoning, str]:
        how = "Left out of the user's side only; the weights between items have seen it."
        return self._reason(*self.ratings.pair_at(position)), how

    def _reason_newcomer(self, history: History, item: int) -> Reasoning:
        return self._reason_from(history, item, self._novelty_for(history))

    def _reason_from(self, history: History, item: int, novelty: float) -> Reasoning:
        others = history.items != item
        items, values = history.items[others], history.values[others]
        if item == UNKNOWN:
            fallback = "The item has no other rating, so this is 0."
            return Reasoning(list_terms({"Item's popularity": 0.0}), ("p_i",), fallback)
        base = {"Item's popularity": self._start[item]}
        if not len(items):
            fallback = f"{lacking_ratings(UNKNOWN, item)}, so this is the item's popularity alone."
            return Reasoning(list_terms(base), ("p_i",), fallback)
        weights = self._weights.toward(item)[items] * self._counts[item] ** -novelty
        strengths = strength(self.ratings, values)
        order = np.argsort(-strengths * weights, kind="stable")
        items, values = items[order], values[order]
        weights, strengths = weights[order], strengths[order]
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
