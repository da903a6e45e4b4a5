"""The rows and columns of a wide table that hold no ratings: totals, working and other facts.

A line is judged by its values. Its name only adds to that, so nobody is dropped for being Min.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from recengine.dataset.arrays import Flags, Floats
from recengine.reading.names import meaning, sure_role
from recengine.reading.scales import FAR_MARKS

_TOPS = (5, 10, 20, 100)
"""Where scales end."""
_ALSO_PEOPLE = ("min", "max", "sum", "media", "mean", "sd")
_MOST_SUMMARIES = 3
_ENOUGH_TO_CONFIRM = 4
_ENOUGH_FOR_A_SCALE = 18
_RARE = 0.02
_NO_COINCIDENCE = 1e-5


class Margins(NamedTuple):
    sure: Flags
    doubtful: Flags


def margins(
    grid: Floats, row_names: Sequence[str], column_names: Sequence[str], timed: Flags
) -> tuple[Margins, Margins]:
    """Of the rows and of the columns. A row that is `timed` was sent in by somebody."""
    grid = np.where(np.isin(grid, FAR_MARKS), np.float32("nan"), grid)
    known, sizes = ~np.isnan(grid), np.abs(grid)
    top = next((top for top in _TOPS if _unlike_the_rest(sizes > top, known)), np.inf)
    nothing = np.zeros(len(row_names), bool), np.zeros(len(column_names), bool)
    beyond, far, fine = (
        _unlike_the_rest(flags, known) or nothing
        for flags in (sizes > top, sizes > 2 * top, known & (grid * 2 != np.round(grid * 2)))
    )
    found = []
    for axis, (lines, names) in enumerate(((grid, row_names), (grid.T, column_names))):
        lines = lines[:, ~beyond[1 - axis]]
        signs = beyond[axis], far[axis], fine[axis]
        found.append(_of_lines(lines, names, *signs, nothing[1] if axis else timed, bool(axis)))
    return found[0], found[1]


def _unlike_the_rest(flags: Flags, known: Flags) -> tuple[Flags, Flags] | None:
    """The rows and the columns that are mostly flagged, if next to nothing else is."""
    rows = flags.sum(axis=1) > known.sum(axis=1) / 2
    columns = flags[~rows].sum(axis=0) > known[~rows].sum(axis=0) / 2
    rows = flags[:, ~columns].sum(axis=1) > known[:, ~columns].sum(axis=1) / 2
    flagged, cells = (each[~rows][:, ~columns].sum() for each in (flags, known))
    usual = cells >= max(_ENOUGH_TO_CONFIRM, known.sum() / 2) and flagged <= max(1, _RARE * cells)
    return (rows, columns) if usual else None


def _of_lines(
    lines: Floats,
    names: Sequence[str],
    beyond: Flags,
    far: Flags,
    fine: Flags,
    timed: Flags,
    are_columns: bool,
) -> Margins:
    counts = (~np.isnan(lines)).sum(axis=1)
    full = counts > max(1, (~np.isnan(lines)).any(axis=0).sum() / 2)
    enough = counts.sum() >= _ENOUGH_FOR_A_SCALE
    odd = (beyond | fine) & ~timed
    # Only a line at an end, or an odd one, can be a summary; so a long table's names go unread.
    ends = np.flatnonzero(counts)
    named, plainly = np.zeros((2, len(lines)), bool)
    for line in {*ends[: 2 * _MOST_SUMMARIES], *ends[-4 * _MOST_SUMMARIES :], *np.flatnonzero(odd)}:
        name = names[line]
        named[line] = meaning(name).role == "summary"
        plainly[line] = sure_role(name) == "summary" and name.casefold() not in _ALSO_PEOPLE
    sure = named & odd
    body = np.flatnonzero((counts > 0) & ~sure & ~(far & full))
    sure[body[_summaries(lines[body])]] = True
    at_end = _at_an_end((sure | odd | named) & ~timed, counts > 0)
    sure |= far & full & (at_end | are_columns)
    rest = lines[(counts > 0) & ~at_end & ~sure]
    doubtful = (beyond & full & (enough | far)) | (fine & at_end & enough)
    for line in np.flatnonzero(named & at_end & ~sure):
        fits = _is_a_statistic(lines[line], rest)
        sure[line] = fits and (plainly[line] or (named & at_end).sum() > 1)
        doubtful[line] |= fits or plainly[line]
    if are_columns:
        body = np.flatnonzero((counts > 0) & ~sure)
        for line in {*body[:1], *body[-1:]}:
            doubtful[line] |= _is_another_question(lines[line], lines[body[body != line]])
    sure &= ~timed
    return Margins(sure, doubtful & ~sure)


def _is_another_question(column: Floats, others: Floats) -> bool:
    """Everyone has answered it, unlike the others, and with numbers that ratings hardly are."""
    answered = ~np.isnan(others).all(axis=0)
    column, others = column[answered], others[:, answered]
    if np.isnan(column).any() or len(others) < 3 or np.isnan(others).any(axis=1).mean() < 0.5:
        return False
    values = others[~np.isnan(others)]
    if len(np.unique(values)) > _TOPS[2]:  # counts, which have no scale
        return False
    # A favourite has only high ratings, so those say nothing.
    chance = float(np.mean(values <= column.max())) ** len(column)
    return bool(chance < _NO_COINCIDENCE)


def _at_an_end(flags: Flags, filled: Flags) -> Flags:
    """Those that have only their like, or empty lines, between them and an end of the table."""
    passed = flags | ~filled
    return flags & (np.minimum.accumulate(passed) | np.minimum.accumulate(passed[::-1])[::-1])


def _summaries(lines: Floats) -> list[int]:
    """The first line or the last few, if they are sums, means or counts of the others."""
    # Where summaries cross, they follow no one rule.
    for part in (lines, lines[:, :-1]):
        for size in range(min(_MOST_SUMMARIES, len(lines)), 0, -1):
            if all(_summarises(line, part[:-size]) for line in part[-size:]):
                return list(range(len(lines) - size, len(lines)))
        if len(lines) and _summarises(part[0], part[1:]):
            return [0]
    return []


def _summarises(line: Floats, others: Floats) -> bool:
    """Whether `line` is the sum, the mean or the count of the others, whatever it is called."""
    known = ~np.isnan(line)
    if len(others) < 3 or known.sum() < _ENOUGH_TO_CONFIRM or np.ptp(line[known]) == 0:
        return False
    sums, counts = np.nansum(others, axis=0), (~np.isnan(others)).sum(axis=0)
    # Whole numbers may equal a mean by chance.
    means = [sums / np.maximum(counts, 1)] if (line[known] % 0.5).any() else []
    return any(np.allclose(line[known], each[known], atol=0.051) for each in (sums, counts, *means))


def _is_a_statistic(line: Floats, others: Floats) -> bool:
    """Even a rounded one: enough for a line that is named as one."""
    known = ~np.isnan(line) & ~np.isnan(others).all(axis=0)
    line, others = line[known], others[:, known]
    statistics = np.nansum, np.nanmean, np.nanmedian, np.nanmin, np.nanmax
    found = [
        (~np.isnan(others)).sum(axis=0),
        *(each(others, axis=0) for each in statistics if known.any()),
    ]
    return any(np.allclose(line, each, atol=0.501) for each in found)
