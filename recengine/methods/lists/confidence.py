"""How strongly a rating or a count speaks for its item. The methods that only rank share this."""

import numpy as np

from recengine.dataset.arrays import Floats
from recengine.dataset.ratings import Ratings

_WEAKEST = 1 / 16


def strength(ratings: Ratings, values: Floats) -> Floats:
    """Above 0, and 1 for a typical good one: the median count, or 4 of 1 to 5 stars.

    Counts grow by their logarithm, so that one binge does not drown a history. Ratings are moved
    onto 1 to 5 and squared, so that a disliked item says little.
    """
    if ratings.implicit:
        counts = ratings.values[ratings.values > 0]
        typical = np.median(counts) if len(counts) else 1.0
        return np.maximum(np.log2(1 + np.maximum(values, 0) / typical), _WEAKEST)
    low, high = ratings.scale
    if low == high:
        return np.ones(len(values))
    stars = 1 + 4 * np.clip((values - low) / (high - low), 0, 1)
    return np.asarray((stars / 4) ** 2)
