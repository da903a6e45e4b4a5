"""One person's ratings, which need not be among those that a model was fitted on."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from recengine.arrays import UNKNOWN, Codes, Floats
from recengine.errors import DataError
from recengine.ratings import LARGEST_RATING, Ratings

NEWCOMER = "you"
"""What stands in a result where a user's id would."""

Rated = Mapping[Any, float]
"""A newcomer's ratings, by the item's id or title."""


class History(NamedTuple):
    """One person's ratings of items that the model knows, by ascending code. It may be empty."""

    items: Codes
    values: Floats


def history_of(ratings: Ratings, rated: Rated) -> History:
    """Check a newcomer's ratings against the items and the scale of `ratings`."""
    names = list(rated)
    codes = ratings.items.codes(names)
    for place in np.flatnonzero(codes == UNKNOWN):
        codes[place] = ratings.items.code(names[place])
    values = np.array([_checked(ratings, name, rated[name]) for name in names], np.float64)
    order = np.argsort(codes)
    codes = codes[order]
    if len(repeated := codes[1:][np.diff(codes) == 0]):
        raise DataError(f'"{ratings.items.label(repeated[0])}" is rated twice.')
    return History(codes, values[order])


def _checked(ratings: Ratings, item: object, value: object) -> float:
    low, high = ratings.scale
    wanted = f"a number from {ratings.scale}"
    if ratings.implicit:
        low, high, wanted = min(low, 0), LARGEST_RATING, "a count of 0 or more"
    if not isinstance(value, Real) or not low <= float(value) <= high:
        raise DataError(f'The rating of "{item}" must be {wanted}, not "{value}".')
    return float(value)
