"""A method that scores all items at once, and predicts no rating."""

from abc import abstractmethod

import numpy as np

from recengine.dataset.arrays import UNKNOWN, Codes, Floats
from recengine.dataset.query import Queries
from recengine.methods.base import Method, Scores
from recengine.runtime.parameters import Parameters


class Ranker[Settings: Parameters](Method[Settings]):
    predicts_ratings = False

    @abstractmethod
    def score_items(self, queries: Queries) -> Floats: ...

    def score_pairs(self, queries: Queries, items: Codes) -> Scores:
        people, places = queries.people()
        size = max(1, self.scores_a_batch // len(self.ratings.catalogue))
        values = np.zeros(len(items))
        for first in range(0, len(people), size):
            own = (places >= first) & (places < first + size) & (items != UNKNOWN)
            scores = self.score_items(people.take(slice(first, first + size)))
            values[own] = scores[places[own] - first, items[own]]
        unrated = self.ratings.if_rated("item", items) == UNKNOWN
        return Scores(values, unrated | ~queries.has_history())
