"""`ease`: a ridge regression of each item on all the others (Steck 2019)."""

import numpy as np
import pandas as pd
from pydantic import Field

from recengine.dataset.arrays import UNKNOWN, Floats
from recengine.dataset.columns import NEIGHBOUR, RATING
from recengine.dataset.query import Queries
from recengine.dataset.ratings import Ratings
from recengine.explaining import latex
from recengine.explaining.terms import CONTRIBUTION, TERM, WEIGHT, Reasoning, list_terms
from recengine.methods.base import lacking_ratings
from recengine.methods.lists.confidence import Strength
from recengine.methods.lists.ease_weights import (
    ROUNDER,
    Singles,
    Weighted,
    fit_weights,
    square_to_invert,
)
from recengine.methods.lists.ranker import Ranker
from recengine.runtime.estimates import Estimate
from recengine.runtime.parameters import Parameters, usually
from recengine.runtime.threads import one_blas_thread, run_all

_POPULARITY = 0.001
"""The weight of an item's share of all users: enough to order what the history says nothing of."""
_HANDFUL = 10
_USERS_A_TASK = 128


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


class Ease(Ranker[EaseParameters]):
    name = "ease"
    summary = "Ranks items by how well the user's own items foretell them; predicts no rating."
    formula = r"p_i+\sum_j c_{uj}\,w_{ji}"
    colour = "#E11D48"
    Parameters = EaseParameters

    def cost(self, ratings: Ratings, predictions: int) -> Estimate:
        side, precision = square_to_invert(
            len(ratings.users), len(ratings.items), self.parameters.memory * 10**6
        )
        inverting = Estimate(precision.itemsize * side**2, 1.5e-12 * precision.itemsize * side**3)
        return inverting + Estimate(40 * len(ratings) + 5_000 * side, 1.5e-7 * len(ratings))

    def learn(self, ratings: Ratings) -> None:
        chosen, self._strength = self.parameters, Strength.of(ratings)
        strengths = self._strength(ratings.values)
        squares = strengths / strengths.mean()
        totals = np.bincount(ratings.item_codes, squares, len(ratings.catalogue))
        self._start = _POPULARITY * totals / len(ratings.users)
        self._counts = np.maximum(ratings.counts("item"), 1)
        self._discounts = (self._counts**-chosen.novelty).astype(np.float32)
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

    @property
    def scores_a_batch(self) -> int:
        return 8_000_000

    def _novelties(self, queries: Queries) -> Floats:
        chosen, counts = self.parameters, queries.source.counts("user")[queries.rows]
        is_newcomer = (queries.users == UNKNOWN) & queries.has_history()
        left = is_newcomer * _HANDFUL / np.maximum(_HANDFUL, counts)
        return np.asarray(chosen.novelty + left * chosen.newcomer_novelty)

    def fill(self, histories: Weighted, sums: Singles) -> None:
        """Turn zeros, by row of weights, history and item, into Σ c(j) · w(j,i)."""
        self._weights.fill(histories, self._discounts, sums)

    def toward(self, item: int) -> Floats:
        """Every item's weight toward this one, as in `fill`."""
        return np.asarray(self._weights.toward(item) * self._discounts[item])

    def score_items(self, queries: Queries) -> Floats:
        histories = queries.histories()
        histories = histories.with_values(self._strength.liking(histories.values))
        scores, novelties = np.empty((len(queries), histories.width)), self._novelties(queries)

        def score(first: int) -> None:
            own = scores[first : first + _USERS_A_TASK]
            rows = np.arange(first, first + len(own), dtype=np.int32)
            powers, places = np.unique(novelties[rows], return_inverse=True)
            discounts = self._counts ** -powers[:, None]
            discounts = discounts[places] if len(powers) > 1 else discounts
            np.multiply(self._weights.times(histories.take(rows)), discounts, out=own)
            own += self._start + ROUNDER
            own -= ROUNDER

        with one_blas_thread:
            run_all(score, range(0, len(scores), _USERS_A_TASK))
        return scores

    def explain_score(self, query: Queries, item: int) -> Reasoning:
        history, (novelty,) = query.history(), self._novelties(query)
        others = history.items != item
        items, values = history.items[others], history.values[others]
        if not self.ratings.counts("item")[item]:
            fallback = "The item has no other rating, so this is 0."
            return Reasoning(list_terms({"Item's popularity": 0.0}), ("p_i",), fallback)
        base = {"Item's popularity": self._start[item]}
        if not len(items):
            fallback = f"{lacking_ratings(False, True)}, so this is the item's popularity alone."
            return Reasoning(list_terms(base), ("p_i",), fallback)
        weights = self._weights.toward(item)[items] * self._counts[item] ** -novelty
        strengths = self._strength.liking(values)
        order = np.argsort(-strengths * weights, kind="stable")
        items, values = items[order], values[order]
        weights, strengths = weights[order], strengths[order]
        neighbours = {
            TERM: self.ratings.item_ids.labels(items),
            NEIGHBOUR: self.ratings.item_ids.ids(items),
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
