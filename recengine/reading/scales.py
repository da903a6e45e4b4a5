"""What the values mean: ratings on a scale, counts, or a number that stands for "unrated"."""

from collections.abc import Sequence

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

    def remove(self, unwanted: Sequence[float]) -> None:
        kept = ~np.isin(self.values, unwanted)
        self.values, self.counts = self.values[kept], self.counts[kept]

    @property
    def size(self) -> int:
        return int(self.counts.sum())

    @property
    def median(self) -> float:
        return float(self.values[np.searchsorted(self.counts.cumsum(), self.size / 2)])


def unrated_marks(tally: Tally, gapless: bool) -> tuple[float, ...]:
    """The values that stand apart from the scale. They are taken out of the tally."""
    if tally.size < _ENOUGH and not gapless:
        return ()
    tally.remove(marks := _standing_apart(tally.values))
    tally.remove(zero := _zero(tally, gapless and not marks, marks))
    return (*marks, *zero)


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
    if len(values) < 2:
        return []
    below_a_scale = values[0] == 0 and len(values) > 3
    # As a rating, 0 is about as common as the next step up. As a mark, it is a peak of its own.
    beside = counts[1] if values[1] <= values[-1] / 4 else 0
    stands_out = zeros > max(3 * beside, _RARE * tally.size)
    is_peak = (
        below_a_scale
        and values[-1] >= 4
        and stands_out
        and zeros - beside > 3 * np.sqrt(zeros + beside)
    )
    fills_gaps = gapless and (values[0] == 0 or zeros == counts.max())
    if not (is_peak or fills_gaps):
        return []
    if below_a_scale and zeros > tally.size / 2:
        return [0.0]
    raise AmbiguousInputError(
        f'{zeros:,} of the {tally.size:,} values are 0. Is 0 a rating, or does it mean "unrated"?',
        "unrated",
        {spelled([*marks, 0]): "0 means unrated", spelled(marks) or NONE: "0 is a rating"},
    )


def are_counts(tally: Tally, called_ratings: bool) -> bool:
    """Counts start low and have a long tail, or are nearly all 1, as bare interactions are."""
    low, top = tally.values[[0, -1]]
    # The header's word holds, however skewed the ratings are, if any scale could hold them.
    countable = not (called_ratings or (tally.values % 1).any())
    if top > TOP_MARK and countable:
        return bool(0 <= low <= top / 10)
    if top > 2 * TOP_OF_SCALE:
        skewed = low >= 0 and tally.median <= top / 8
    else:
        falling = (
            tally.values[:2].tolist() in ([1], [1, 2]) and (np.diff(tally.counts[:3]) <= 0).all()
        )
        skewed = falling and tally.counts[0] >= _MOSTLY_ONES * tally.size
    return bool(skewed and tally.size >= _ENOUGH and (countable or top == 1 or top > TOP_MARK))


def check_strays(tally: Tally, called_ratings: bool) -> None:
    """One 55 among stars would stretch the scale, and with it every prediction."""
    sizes = np.abs(tally.values)
    is_usual = sizes <= TOP_OF_SCALE
    strays = tally.counts[~is_usual].sum()
    apart = (sizes[~is_usual] > 2 * sizes[is_usual].max(initial=0)).all()
    few = tally.size >= _ENOUGH / 2 and 0 < strays <= max(1, _RARE * tally.size)
    if few and apart and (called_ratings or tally.median > 1):  # else they may be counts
        usual, whole = (
            f"{spelled(float(values[0]))} to {spelled(float(values[-1]))}"
            for values in (tally.values[is_usual], tally.values)
        )
        raise AmbiguousInputError(
            f"All but {strays:,} of the ratings are from {usual}, and "
            f"{tally.values[~is_usual][-1]:g} is far outside. Which scale is right?",
            "scale",
            {usual: f"{usual}: leave the others out", whole: f"{whole}: keep them all"},
        )
