"""What a search for neighbours will cost."""

import numpy as np

from recengine.dataset.ids import Side, other_side
from recengine.dataset.ratings import Ratings
from recengine.runtime.estimates import Estimate


def searching(ratings: Ratings, side: Side, predictions: int, passes: int = 1) -> Estimate:
    """Comparing each asked-about user, or item, with all that share a rating with it."""
    if not predictions:
        return Estimate()
    counts = ratings.counts(other_side(side))
    additions = np.square(counts, dtype=np.float64).sum()
    asked = min(1.0, predictions / np.count_nonzero(ratings.counts(side)))
    each = 6e-10 * asked + 2e-9 * predictions / len(ratings)
    return Estimate(0, float(passes * additions * each))
