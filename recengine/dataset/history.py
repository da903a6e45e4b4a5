"""One person's ratings, which need not be among those that a model was fitted on."""

import logging
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from recengine.dataset.arrays import UNKNOWN, Codes, Floats
from recengine.dataset.ratings import Ratings
from recengine.dataset.scale import LARGEST_RATING
from recengine.errors import DataError
from recengine.runtime.text import counted, quoted

Rated = Mapping[Any, float]
"""A newcomer's ratings, by the item's id or title."""


class History(NamedTuple):
    """One person's ratings of items in the catalogue, by ascending code. It may be empty."""

    items: Codes
    values: Floats


def history_of(ratings: Ratings, rated: Rated) -> History:
    """Check a newcomer's ratings against the scale. Unknown items are skipped and reported."""
    names, codes = list(rated), ratings.item_ids.resolve(list(rated))
    known = codes != UNKNOWN
    if len(codes) and not known.any():
        raise ratings.item_ids.unknown(str(names[0]))
    report_skipped([name for name, is_known in zip(names, known, strict=True) if not is_known])
    pairs = zip(codes, rated.values(), strict=True)
    values = np.array([_checked(ratings, *pair) for pair in pairs if pair[0] != UNKNOWN], float)
    order = np.argsort(codes[known])
    codes = codes[known][order]
    if len(repeated := codes[1:][np.diff(codes) == 0]):
        raise DataError(f'"{ratings.item_ids.label(repeated[0])}" is rated twice.')
    return History(codes, values[order])


def report_skipped(items: Sequence[object]) -> None:
    if len(items):
        logging.getLogger("recengine").warning(skipped(items))


def skipped(items: Sequence[object]) -> str:
    names = quoted(*map(str, items))
    return f"Skipped {counted(len(items), 'item')} that the catalogue does not have: {names}."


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
