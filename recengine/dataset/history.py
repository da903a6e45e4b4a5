"""One person's ratings, which need not be among those that a model was fitted on."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from recengine.dataset.arrays import UNKNOWN, Codes, Floats
from recengine.dataset.ratings import Ratings
from recengine.dataset.scale import LARGEST_RATING
from recengine.errors import DataError

Rated = Mapping[Any, float]
"""A newcomer's ratings, by the item's id or title."""


class History(NamedTuple):
    """One person's ratings of items in the catalogue, by ascending code. It may be empty."""

    items: Codes
    values: Floats


def history_of(ratings: Ratings, rated: Rated) -> History:
    """Check a newcomer's ratings against the items and the scale of `ratings`."""
    names = list(rated)
    codes = ratings.item_ids.codes(names)
    for place in np.flatnonzero(codes == UNKNOWN):
        codes[place] = ratings.item_ids.code(names[place])
    values = np.array(
        [_checked(ratings, *pair) for pair in zip(codes, rated.values(), strict=True)], np.float64
    )
    order = np.argsort(codes)
    codes = codes[order]
    if len(repeated := codes[1:][np.diff(codes) == 0]):
        raise DataError(f'"{ratings.item_ids.label(repeated[0])}" is rated twice.')
    return History(codes, values[order])


def still_valid(ratings: Ratings, rated: Rated) -> dict[str, float]:
    """Those of a newcomer's ratings, by id, that these items and this scale have room for."""
    known = ratings.item_ids.codes(list(rated)) != UNKNOWN
    pairs = zip(rated.items(), known, strict=True)
    return {item: value for (item, value), is_known in pairs if is_known and _fits(ratings, value)}


def _fits(ratings: Ratings, value: object) -> bool:
    low, high = (min(ratings.scale.low, 0), LARGEST_RATING) if ratings.implicit else ratings.scale
    return isinstance(value, Real) and low <= float(value) <= high


def _checked(ratings: Ratings, code: int, value: Any) -> float:
    if not _fits(ratings, value):
        wanted = "a count of 0 or more" if ratings.implicit else f"a number from {ratings.scale}"
        shown = f"{value:g}" if isinstance(value, float) else repr(value)
        item = ratings.item_ids.label(code)
        raise DataError(f'The rating of "{item}" must be {wanted}, not {shown}.')
    return float(value)


def require_on_scale(ratings: Ratings, items: Codes, values: Floats) -> None:
    """For many values at once."""
    for place in (values.argmin(), values.argmax()) if len(values) else ():
        _checked(ratings, items[place], float(values[place]))
