"""Which ratings say that a person did not like the item."""

import numpy as np

from recengine.dataset.arrays import Flags, Floats
from recengine.dataset.scale import Scale

_DISLIKED_SHARE = 0.4
_MOST_STARS = 10


def disliked(scale: Scale, values: Floats) -> Flags:
    """Those in the lowest two fifths of the scale: up to 2 of 5 stars, or 4 of 10."""
    low, high = scale
    if not scale.declared and high <= _MOST_STARS:
        low = min(low, 1)  # where all ratings are 4 or 5, a 4 is no dislike
    return np.asarray((values <= low + _DISLIKED_SHARE * (high - low)) & (values < high))
