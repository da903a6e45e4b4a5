"""`popular`: the list that any personal one has to beat."""

import numpy as np

from recengine.dataset.arrays import Codes, Floats, lookup
from recengine.dataset.query import Queries
from recengine.dataset.ratings import Ratings
from recengine.explaining.terms import Reasoning, list_terms
from recengine.methods.base import Method, Scores
from recengine.runtime.parameters import Parameters


class Popular(Method[Parameters]):
    name = "popular"
    summary = "Ranks items by how many users rated them, whoever asks; predicts no rating."
    formula = "n_i"
    colour = "#A39171"
    predicts_ratings = False

    def learn(self, ratings: Ratings) -> None:
        self._counts = ratings.counts("item").astype(np.float64)

    def score_pairs(self, queries: Queries, items: Codes) -> Scores:
        counts = lookup(self._counts, items, 0.0)
        return Scores(counts, counts == 0)

    def score_items(self, queries: Queries) -> Floats:
        return np.tile(self._counts, (len(queries), 1))

    def explain_score(self, query: Queries, item: int) -> Reasoning:
        count = self._counts[item]
        fallback = None if count else "The item has no other rating, so this is 0."
        return Reasoning(list_terms({"Users who rated the item": count}), (self.formula,), fallback)
