"""Finds where the table starts in a grid of text, and whether its first row names the columns."""

import re
from statistics import median_low
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from recengine.dataset.arrays import Codes, Flags, Floats
from recengine.dataset.report import Report
from recengine.errors import DataError
from recengine.reading.cells import Cells, matches
from recengine.reading.names import LABELS, SIDES, first_role, meaning, names_both_sides, sure_role
from recengine.reading.numbers import read_numbers
from recengine.reading.options import AmbiguousInputError, Options
from recengine.reading.table import Table, texts
from recengine.reading.times import DATE
from recengine.runtime.text import counted, listed, quoted

_ROWS_SEARCHED = 60
_TITLE_ROWS = 4
_RARE = 0.05
_ENOUGH_TO_RECUR = 20
_BLOCK_START = r"^\d+:$"
_MOST_OVERFLOWING = 0.1


class _Top(NamedTuple):
    """The first rows of the grid."""

    rows: list[list[str]]
    filled: Flags
    values: Flags
    """Where a cell is a number or a date."""
    numbers: Floats


def find_table(
    columns: list[pa.ChunkedArray], lines: Codes, options: Options, report: Report
) -> Table:
    """A null cell lies beyond the end of its line; an empty one is ""."""
    top = _top(columns)
    if not top.filled.any():
        raise DataError("There are no ratings: the table is empty.")
    if _is_in_blocks(top):
        return _from_blocks(columns, lines, report)
    start, named = _start(top)
    whole = Table([column[start:] for column in columns], None, lines[start:], report)
    has_header = (
        options.header == "yes" if options.header else named or _is_header(top, start, whole)
    )
    while not has_header and start and _is_like_the_next(top, start - 1):
        start -= 1
    if len(above := lines[:start][top.filled[:start].any(axis=1)]):
        report.decisions.append(
            f"Passed over the text above the table ({report.place} {listed(above)})."
        )
    if not has_header:
        report.decisions.append("No row names the columns.")
        whole = Table([column[start:] for column in columns], None, lines[start:], report)
        return _without_overflow(whole, _usual_width(whole))
    report.decisions.append(f"{report.place.capitalize()} {lines[start]} names the columns.")
    names = top.rows[start]
    width = sum(column[start].is_valid for column in columns)
    below = top.rows[start + 1] if start + 1 < len(top.rows) else [""]
    if sure_role(below[0]) in ("user", "item") and not any(below[1:]):
        names[0], start = below[0], start + 1  # pandas names a pivot table's rows on their own line
    table = Table([column[start + 1 :] for column in columns], names, lines[start + 1 :], report)
    if _has_row_names(table, width):
        table.names, width = ["", *names[:-1]], width + 1
    return _without_overflow(table, width)


def _top(columns: list[pa.ChunkedArray]) -> _Top:
    if not columns:
        return _Top([], np.zeros((0, 0), bool), np.zeros((0, 0), bool), np.zeros((0, 0)))
    text, codes = Cells.of(*(column[:_ROWS_SEARCHED] for column in columns))
    codes = codes.reshape(len(columns), -1).T
    values = ~np.isnan(numbers := read_numbers(text)) | matches(text, DATE)
    words = np.array(text.to_pylist(), object)
    return _Top(words[codes].tolist(), (words != "")[codes], values[codes], numbers[codes])


def _is_in_blocks(top: _Top) -> bool:
    first = top.rows[0]
    return len(first) > 1 and bool(re.match(_BLOCK_START, first[0])) and not any(first[1:])


def _from_blocks(columns: list[pa.ChunkedArray], lines: Codes, report: Report) -> Table:
    """The layout of the Netflix Prize: a line "17:", and then the ratings of item 17."""
    starts = matches(columns[0], _BLOCK_START)
    items = pc.utf8_rtrim(columns[0].filter(starts), ":").take(np.cumsum(starts) - 1)
    report.decisions.append('Each line such as "17:" names the item of the ratings below it.')
    kept = [column.filter(~starts) for column in (items, *columns[:3])]
    return Table(kept, ["item", "user", "rating", "date"][: len(kept)], lines[~starts], report)


def _start(top: _Top) -> tuple[int, bool]:
    """The table's first row, and whether its words alone show it to be a header."""
    worded, filled = top.values.sum(axis=1) == 0, top.filled.sum(axis=1)
    # The corner of a wide table may be empty.
    reach = 1 + top.filled[:, 1:].sum(axis=1)
    full = reach >= max(2, median_low(reach[filled > 0].tolist()))
    bare_numbers = (top.values.sum(axis=1) == filled) & (filled > 1)
    start = int(np.argmax(full | bare_numbers if full.any() else filled > 0))
    if start and _lacks_corner(top, start - 1):
        return start - 1, True
    # A title may have a header's words, but it does not span the table, and it comes first.
    named = [
        (bool(full[place]), roles, place)
        for place, row in enumerate(top.rows[: start + _TITLE_ROWS])
        if worded[place]
        and (place >= start or not worded[start])
        and (roles := _roles(row)) >= 2 - _heads_a_grid(top, place)
        and (full[place] or names_both_sides(map(sure_role, row)))
    ]
    if named:
        return max(named)[-1], True
    if worded[start] and start + 1 < len(top.rows):
        own, next_names = (set(row[1:]) - {""} for row in top.rows[start : start + 2])
        groups = len(own) < len(next_names) and (worded[start + 1] or len(own) == 1)
        start += groups and len(next_names) == top.filled[start + 1, 1:].sum()
    return start, False


def _heads_a_grid(top: _Top, row: int) -> bool:
    """Whether it names the rows in its first cell, and columns of numbers in the others."""
    corner, *names = [cell for cell in top.rows[row] if cell] or [""]
    numbers = top.values.sum(axis=1)
    starts_them = numbers[row : row + _TITLE_ROWS].any() and (numbers[:row] < 2).all()
    return sure_role(corner) in LABELS and len(set(names)) == len(names) > 1 and bool(starts_them)


def _is_like_the_next(top: _Top, row: int) -> bool:
    """A row of ratings with gaps is short, as a title is."""
    filled = top.filled[row]
    known = filled & top.filled[row + 1 :].any(axis=0)
    numeric = top.values[row + 1 :].sum(axis=0) > top.filled[row + 1 :].sum(axis=0) / 2
    return bool(known.sum() == filled.sum() > 1 and (top.values[row] == numeric)[filled].all())


def _lacks_corner(top: _Top, row: int) -> bool:
    """Whether it names all columns but the first, which names the rows, as R and pandas print."""
    labels = [below[0] for below in top.rows[row + 1 :] if any(below)]
    return bool(
        len(top.rows[row]) > 3
        and top.filled[row, :-1].all()
        and len(set(labels)) == len(labels)
        and not any(map(sure_role, top.rows[row + 1]))
        and top.values[row + 1].any()
    )


def _roles(row: list[str]) -> int:
    if not any(map(sure_role, row)):
        return 0
    return len(
        {meaning(cell).role for cell in row} - {"", "other", "trait", "description", "summary"}
    )


def _is_header(top: _Top, start: int, whole: Table) -> bool:
    first, values = top.rows[start], top.values[start]
    names = [name for name in first if name]
    below = top.values[start + 1 :].sum(axis=0)
    numeric = below > top.filled[start + 1 :].sum(axis=0) / 2
    if len(first) < 2 or len(whole) < 2:
        return False
    if not first[0] or meaning(first[0]).role in LABELS or (numeric[0] and not values[0]):
        # The corner of a wide table, whose columns may well be named by numbers.
        unlike_below = not _recurs(whole, 1)[0] or whole.variety(0) == 1
        return len(set(names)) > 0.9 * len(names) and unlike_below
    if names == [str(number) for number in range(len(names))]:  # pandas, for want of names
        return len(whole) > _ENOUGH_TO_RECUR and not _recurs(whole, 0)[0]
    if (numeric & top.filled[start] & ~values).any():
        mostly_words = values.sum() < len(names) / 2
        return bool(mostly_words or first_role(first[0])) and not _recurs(whole, 0)[0]
    if values.any():
        return _heads_smaller_numbers(top, start) and whole.variety(0) == 1
    alone = ~(_recurs(whole, 0) | _recurs(whole, 1))
    if alone[0] and any(sure_role(name) in SIDES for name in names):
        return True
    if alone[0] and alone.mean() < _RARE:
        raise AmbiguousInputError(
            f"Does the first row ({quoted(*names)}) name the columns?", "header"
        )
    return False


def _heads_smaller_numbers(top: _Top, start: int) -> bool:
    """As the ids of items do, above their ratings."""
    own, below = top.numbers[start, 1:], np.nan_to_num(top.numbers[start + 1 :, 1:])
    return bool((own > 2 * np.abs(below).max(axis=0)).sum() > max(1, len(own) / 2))


def _recurs(table: Table, column: int) -> Flags:
    codes = table.cells(column).codes
    return np.bincount(codes)[codes] > 1


def _usual_width(table: Table) -> int:
    """Lines of a long table are equally long; those of a wide one may stop at the last rating."""
    width = sum(column.null_count < len(table) / 2 for column in table.columns)
    lengths = len({column.null_count for column in table.columns})
    return (
        width if width <= 4 and not (lengths > 3 and table.variety(0) == 1) else len(table.columns)
    )


def _has_row_names(table: Table, width: int) -> bool:
    """R writes no name above its column of row names."""
    return (
        len(table.columns) == width + 1
        and not table.columns[width].null_count
        and table.variety(width) > 0
        and table.variety(0) == 1
        and len(table) > 2
    )


def _without_overflow(table: Table, width: int) -> Table:
    """A line with too many cells has a separator inside a value, so its cells cannot be trusted."""
    if width == len(table.columns):
        return table
    extra = Cells.of(*table.columns[width:]).filled().reshape(-1, max(len(table), 1))
    overflows = (extra.sum(axis=0) > 0)[: len(table)]
    lines, columns = table.lines[overflows], table.columns[:width]
    if len(lines) > max(2, _MOST_OVERFLOWING * len(table)):
        row = int(np.argmax(overflows))
        cells = [texts(column[row : row + 1])[0] for column in table.columns[: width + 1]]
        raise DataError(
            f"{counted(len(lines), 'line')} have more than the table's {counted(width, 'column')}, "
            f"such as line {lines[0]} ({quoted(*cells)}); put quotes around values that hold the "
            "separator."
        )
    narrow = Table(columns, table.names and table.names[:width], table.lines, table.report)
    return narrow.without(overflows, "more cells than the table has columns")
