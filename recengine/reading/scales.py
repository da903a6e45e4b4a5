"""What the values mean: ratings on a scale, counts, or a number that stands for "unrated"."""

import numpy as np

from recengine.dataset.arrays import Floats
from recengine.reading.options import NONE, AmbiguousInputError
from recengine.runtime.parameters import spelled

TOP_OF_SCALE = 10
"""Most rating scales end here or lower."""
TOP_MARK = 100
"""No scale ends higher."""
FAR_MARKS = (-9999, -999, -99, -9, 99, 999, 9999)
"""Numbers that may stand for "unrated"."""
_ENOUGH = 10
"""Fewer values than this say too little to overrule what was written."""
_RARE = 0.02
_MOSTLY_ONES = 0.7


class Tally:
    """The distinct values in ascending order, and how often each occurs."""

    def __init__(self, values: Floats) -> None:
        self.values, self.counts = np.unique(values, return_counts=True)

    def remove(self, unwanted: list[float]) -> None:
        kept = ~np.isin(self.values, unwanted)
        self.values, self.counts = self.values[kept], self.counts[kept]

    @property
    def size(self) -> int:
        return int(self.counts.sum())

    @property
    def median(self) -> float:
        return float(self.values[np.searchsorted(self.counts.cumsum(), self.size / 2)])


def unrated_marks(tally: Tally, gapless: bool) -> list[float]:
    """The values that stand apart from the scale. They are taken out of the tally."""
    if tally.size < _ENOUGH and not gapless:
        return []
    tally.remove(marks := _standing_apart(tally.values))
    tally.remove(zero := _zero(tally, gapless and not marks, marks))
    return marks + zero


def _standing_apart(values: Floats) -> list[float]:
    usual = np.isin(values, (*FAR_MARKS, -1))
    if len(rest := values[~usual]) < 2 or rest[-1] > TOP_MARK:
        return []
    low, reach = rest[0], np.abs(rest).max()
    # A scale through zero reaches about as far down as up.
    return [
        float(mark)
        for mark in values[usual]
        if abs(mark) > max(4 * reach, 1) or (mark < 0 <= low and reach - mark >= 4 + (low == 0))
    ]


def _zero(tally: Tally, gapless: bool, marks: list[float]) -> list[float]:
    values, counts = tally.values, tally.counts
    zeros = int(counts[values == 0].sum())
    if not zeros or len(values) < 2:
        return []
    most = zeros > tally.size / 2 and values[0] == 0 and len(values) > 3
    if not gapless:
        if values[0] != 0 or len(values) < 4 or values[-1] < 4:
            return []
        # As a rating, 0 is about as common as the next step up. As a mark, it is a peak of its own.
        beside = counts[1] if values[1] < 1.5 * np.diff(values[1:]).min() else 0
        peak = zeros > 3 * beside and zeros - beside > 3 * np.sqrt(zeros + beside)
        if not peak or 2 * beside > counts[1:].max() or zeros < _RARE * tally.size:
            return []
    elif values[0] < 0 and zeros < counts.max():
        return []
    if most:
        return [0.0]
    raise AmbiguousInputError(
        f'{zeros:,} of the {tally.size:,} values are 0. Is 0 a rating, or does it mean "unrated"?',
        "unrated",
        {spelled([*marks, 0]): "0 means unrated", spelled(marks) or NONE: "0 is a rating"},
    )


def are_counts(tally: Tally, called_ratings: bool) -> bool:
    """Counts start low and have a long tail, or are nearly all 1, as bare interactions are."""
    values = tally.values
    if not len(values) or values[0] < 0 or _strays(tally, called_ratings).any():
        return False
    # The header's word holds, however skewed the ratings are.
    top, countable = values[-1], not (called_ratings or (values % 1).any())
    long_tail = tally.median <= top / 8
    if top > TOP_MARK and countable:
        return bool(values[0] <= top / 10)
    if tally.size < _ENOUGH or top > TOP_MARK:
        return bool(tally.size >= _ENOUGH and long_tail)
    if top > 2 * TOP_OF_SCALE:
        return bool(countable and long_tail and top < TOP_MARK)
    falling = values[:2].tolist() == [1, 2] and (np.diff(tally.counts[:3]) <= 0).all()
    mostly_ones = falling and tally.counts[0] >= _MOSTLY_ONES * tally.size
    return values.tolist() == [1] or bool(countable and mostly_ones)


def check_strays(tally: Tally, called_ratings: bool) -> None:
    """One 55 among stars would stretch the scale, and with it every prediction."""
    strays = _strays(tally, called_ratings)
    if strays.any():
        usual, whole = (
            f"{spelled(float(values[0]))} to {spelled(float(values[-1]))}"
            for values in (tally.values[~strays], tally.values)
        )
        raise AmbiguousInputError(
            f"Nearly all ratings are from {usual}, but {tally.counts[strays].sum():,} of them "
            f"{'is' if tally.counts[strays].sum() == 1 else 'are'} far outside, such as "
            f"{tally.values[strays][-1]:g}. Which scale is right?",
            "scale",
            {usual: f"{usual}: leave the others out", whole: f"{whole}: keep them all"},
        )


def _strays(tally: Tally, called_ratings: bool) -> np.ndarray:
    sizes = np.abs(tally.values)
    usual = sizes <= TOP_OF_SCALE
    strays = sizes > 2 * sizes[usual].max(initial=0)
    plain = tally.size >= _ENOUGH / 2 and (usual | strays).all()
    if not plain or (not called_ratings and tally.median <= 1):  # such values may be counts
        return np.zeros_like(usual)
    return strays & (tally.counts[strays].sum() <= max(1, _RARE * tally.size))
