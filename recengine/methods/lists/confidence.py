"""How strongly a rating or a count speaks for its item. The methods that only rank share this."""

from typing import NamedTuple

import numpy as np

from recengine.dataset.arrays import Floats
from recengine.dataset.dislikes import disliked
from recengine.dataset.ratings import Ratings
from recengine.dataset.scale import Scale

_WEAKEST = 1 / 16


class Strength(NamedTuple):
    """Above 0, and 1 for a typical good one: the median count, or 4 of 1 to 5 stars.

    Counts grow by their logarithm, so that one binge does not drown a history. Ratings are moved
    onto 1 to 5 and squared.
    """

    scale: Scale
    typical_count: float | None
    """None where the values are ratings."""

    @classmethod
    def of(cls, ratings: Ratings) -> "Strength":
        if not ratings.implicit:
            return cls(ratings.scale, None)
        counts = ratings.values[ratings.values > 0]
        return cls(ratings.scale, float(np.median(counts)) if len(counts) else 1.0)

    def __call__(self, values: Floats) -> Floats:
        if self.typical_count is not None:
            return np.maximum(np.log2(1 + np.maximum(values, 0) / self.typical_count), _WEAKEST)
        low, high = self.scale
        if low == high:
            return np.ones(len(values))
        stars = 1 + 4 * np.clip((values - low) / (high - low), 0, 1)
        return np.asarray((stars / 4) ** 2)

    def liking(self, values: Floats) -> Floats:
        """The strength with which an item draws its own rater: none, if they disliked it."""
        if self.typical_count is not None:
            return self(values) * (values > 0)
        return self(values) * ~disliked(self.scale, values)
