"""`popular`: the list that any personal one has to beat."""

import numpy as np

from recengine.dataset.arrays import UNKNOWN, Codes, Floats, lookup
from recengine.dataset.query import History
from recengine.dataset.ratings import Ratings
from recengine.explaining.terms import Reasoning, list_terms
from recengine.methods.base import Method, Pairs, Scores
from recengine.runtime.parameters import Parameters


class Popular(Method[Parameters]):
    name = "popular"
    summary = "Ranks items by how many users rated them, whoever asks; predicts no rating."
    formula = "n_i"
    colour = "#A39171"
    Parameters = Parameters
    predicts_ratings = False
    suits_implicit = True

    def _fit(self, ratings: Ratings) -> None:
        self._counts = np.bincount(ratings.item_codes).astype(np.float64)

    def _score(self, pairs: Pairs) -> Scores:
        return Scores(lookup(self._counts, pairs.items, 0.0), pairs.items == UNKNOWN)

    def _score_all(self, users: Codes) -> Floats:
        return np.tile(self._counts, (len(users), 1))

    def _score_newcomer(self, history: History) -> Floats:
        return self._counts.copy()

    def _reason(self, user: int, item: int) -> Reasoning:
        count = 0.0 if item == UNKNOWN else self._counts[item]
        fallback = None if count else "The item has no other rating, so this is 0."
        return Reasoning(list_terms({"Users who rated the item": count}), (self.formula,), fallback)

    def _reason_newcomer(self, history: History, item: int) -> Reasoning:
        return self._reason(UNKNOWN, item)
