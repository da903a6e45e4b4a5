"""The rows and columns of a wide table that hold no ratings: totals, working and other facts.

Each sign counts against a line: its values are off the scale, they are computed from the others',
or its name says so. Three leave it out, and two get a question. A name alone never gives three, so
nobody is dropped for being Min.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from recengine.dataset.arrays import Flags, Floats, Offsets
from recengine.reading.names import ALSO_PEOPLE, meaning, sure_role
from recengine.reading.scales import FAR_MARKS

DOUBTFUL, SURE = 2, 3
_TOPS = (5, 10, 20, 100)
"""Where scales end."""
_FACTS = ("rating", "count", "other")
_ALSO_PEOPLE = rf"(?i)({ALSO_PEOPLE})\W*($|[(\[])"
"""So may the name of a pupil end, or a title before its year."""
_MOST_SUMMARIES = 4
_ENOUGH_TO_CONFIRM = 4
_ENOUGH_FOR_A_SCALE = 18
_NAMES_READ = 300
_CELLS_COMPARED = 100
_RARE = 0.02
_OF_MEANS = 0.35
"""At least this share is finer than half a step."""
_NO_COINCIDENCE = 1e-5


def signs(
    grid: Floats, row_names: Sequence[str], column_names: Sequence[str], timed: Flags
) -> tuple[Offsets, Offsets]:
    """How many there are against each row, and against each column."""
    grid = np.where(np.isin(grid, FAR_MARKS), np.float32("nan"), grid)
    known, sizes = ~np.isnan(grid), np.abs(grid)
    top = next((top for top in _TOPS if _unlike_the_rest(sizes > top, known)), np.inf)
    nothing = np.zeros(len(row_names), bool), np.zeros(len(column_names), bool)
    beyond, far, fine = (
        _unlike_the_rest(flags, known, share) or nothing
        for flags, share in (
            (sizes > top, 0.5),
            (sizes > 2 * top, 0.5),
            (grid % 0.5 > 0, _OF_MEANS),
        )
    )
    odd = [beyond[axis] | fine[axis] for axis in (0, 1)]
    down = _against(grid[:, ~odd[1]], row_names, odd[0], far[0])
    across = _against(grid.T[:, ~odd[0]], column_names, odd[1], far[1])
    # A table's own rows end where its totals begin.
    filled = known.any(axis=1)
    totals = (down >= SURE) & np.maximum.accumulate(filled & (down == 0))
    below = np.maximum.accumulate(totals) & filled
    below &= below.sum() <= 2 * _MOST_SUMMARIES  # more rows are the next group's
    down[below] = np.maximum(down[below], DOUBTFUL)
    # A row with a time was sent in by somebody.
    down[timed] = np.minimum(down, DOUBTFUL * beyond[0])[timed]
    body = np.flatnonzero(known.any(axis=0) & (across < SURE))
    for end in {*body[:1], *body[-1:]}:
        across[end] += DOUBTFUL * _is_another_question(grid[down < SURE].T, end, body)
    return down, across


def _unlike_the_rest(flags: Flags, known: Flags, share: float = 0.5) -> tuple[Flags, Flags] | None:
    """The rows and the columns that are mostly flagged, if next to nothing else is."""
    rows = flags.sum(axis=1) > known.sum(axis=1) / 2
    columns = flags[~rows].sum(axis=0) > share * known[~rows].sum(axis=0)
    rows = flags[:, ~columns].sum(axis=1) > share * known[:, ~columns].sum(axis=1)
    flagged, cells = (each[~rows][:, ~columns].sum() for each in (flags, known))
    usual = cells >= max(_ENOUGH_TO_CONFIRM, known.sum() / 2) and flagged <= max(1, _RARE * cells)
    return (rows, columns) if usual else None


def _names(names: Sequence[str], lines: Iterable[int], complete: Flags) -> tuple[Flags, Flags]:
    """Which lines are named as no ratings, and which of them by a word that is also a name."""
    named, personal = np.zeros((2, len(names)), bool)
    for line in lines:
        personal[line] = re.search(_ALSO_PEOPLE, names[line]) is not None
        # "Price" or "Stars" may be a film too, but hardly one that everybody has rated.
        is_fact = sure_role(names[line]) in _FACTS and complete[line]
        named[line] = is_fact or meaning(names[line]).role == "summary"
    return named, named & personal


def _against(lines: Floats, names: Sequence[str], odd: Flags, far: Flags) -> Offsets:
    known = ~np.isnan(lines)
    counts, width = known.sum(axis=1), known.any(axis=0).sum()
    # One odd value is a typo, and a few ratings do not show where the scale ends.
    off = odd & (counts > 1) & (counts.sum() >= _ENOUGH_FOR_A_SCALE)
    found = np.where(far & (counts > max(1, width / 2)), SURE, DOUBTFUL * off)
    used = np.flatnonzero(counts).tolist()
    ends = {*used[:_MOST_SUMMARIES], *used[-_MOST_SUMMARIES:]}
    named, personal = _names(names, ends.union(used[:_NAMES_READ]), counts == width)
    plainly = named & ~personal
    passed = odd | plainly | (counts == 0)
    computed, first = np.zeros(len(lines), int), lines[:, :_CELLS_COMPARED]
    suspects = named
    for _ in range(2):  # one summary hides another until it is found
        for line in ends:
            others = ~(passed | suspects)
            others[line] = False
            computed[line] = max(computed[line], _computed(first[line], first[others], named[line]))
        suspects = computed >= SURE
    # Between people's rows, a name and a rough fit are chance.
    passed |= personal | suspects
    outer = np.minimum.accumulate(passed) | np.minimum.accumulate(passed[::-1])[::-1]
    computed[personal & ~outer] = 0
    # Min and Max may be pupils, but hardly both with the values that fit their names.
    fitting = personal & (computed > 0)
    return found + computed + named + plainly + fitting * (fitting.sum() > 1)


def _computed(line: Floats, others: Floats, is_named: bool) -> int:
    """The signs that it comes from the others. With a name that says so, it may be rounded."""
    present = ~np.isnan(others).all(axis=0)
    known = present & ~np.isnan(line)
    line, others = line[known], others[:, known]
    if len(others) < 2 or not len(line):
        return 0
    counts, sums = (~np.isnan(others)).sum(axis=0), np.nansum(others, axis=0)
    serial = np.arange(len(line)) + min(line[0], 1)
    # Whole numbers may equal a mean by chance, and a few may equal anything.
    is_fine = bool((line % 0.5).any())
    exact = [counts, sums, serial, sums / counts][: 3 + is_fine]
    hits = max(np.isclose(line, each, atol=0.051).sum() for each in exact)
    if (found := (hits - 1) // 2 + is_fine - (present.sum() - hits)) >= DOUBTFUL and np.ptp(line):
        return int(found)
    statistics = np.nanmean, np.nanmedian, np.nanmin, np.nanmax
    rounded = chain((counts, sums), (each(others, axis=0) for each in statistics))
    return is_named and any(np.allclose(line, each, atol=0.501) for each in rounded)


def _is_another_question(columns: Floats, end: int, body: Offsets) -> bool:
    """Everyone has answered it, unlike the others, and with numbers that ratings hardly are."""
    others = columns[body[body != end]]
    answered = ~np.isnan(others).all(axis=0)
    column, others = columns[end, answered], others[:, answered]
    values = others[~np.isnan(others)]
    if len(others) < 3 or np.isnan(column).any() or np.isnan(others).any(axis=1).mean() < 0.5:
        return False
    # A favourite has only high ratings, so those say nothing; and counts have no scale.
    chance = float(np.mean(values <= column.max())) ** len(column)
    return chance < _NO_COINCIDENCE and len(np.unique(values)) <= _TOPS[2]
