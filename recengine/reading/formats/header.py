"""Finds where the table starts in a grid of text, and whether its first row names the columns."""

import re
from collections import Counter
from itertools import chain, compress
from statistics import median_low
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from recengine.dataset.arrays import Codes, Flags, Floats
from recengine.dataset.report import Report
from recengine.errors import DataError
from recengine.reading.cells import Cells, matches
from recengine.reading.names import LABELS, meaning, sure_role
from recengine.reading.numbers import read_numbers
from recengine.reading.options import AmbiguousInputError, Options
from recengine.reading.scales import TOP_OF_SCALE
from recengine.reading.table import Table, texts
from recengine.reading.times import DATE
from recengine.runtime.text import counted, listed, quoted

_ROWS_SEARCHED = 60
_TITLE_ROWS = 4
_RARE = 0.05
_ENOUGH_TO_RECUR = 20
_BLOCK_START = r"^\d+:$"
_MOST_OVERFLOWING = 0.1
_TELLING = (*LABELS, "rating", "count", "time", "genres")


class _Top(NamedTuple):
    """The first rows of the grid."""

    rows: list[list[str]]
    filled: Flags
    values: Flags
    """Where a cell is a number or a date."""
    numbers: Floats

    def numeric(self, row: int) -> Flags:
        """The columns that hold mostly numbers or dates, from this row on."""
        return self.values[row:].sum(axis=0) > self.filled[row:].sum(axis=0) / 2

    def without_margins(self) -> "_Top":
        """The columns that the later rows span: a title may start further left, or be longer."""
        rows = self.filled[self.filled.sum(axis=1) > 1]
        used = np.flatnonzero(rows[len(rows) // 2 :].any(axis=0)).tolist() or [0]
        span = slice(used[0], used[-1] + 1)
        return _Top(
            [row[span] for row in self.rows],
            self.filled[:, span],
            self.values[:, span],
            self.numbers[:, span],
        )


def find_table(
    columns: list[pa.ChunkedArray], lines: Codes, options: Options, report: Report
) -> Table:
    """A null cell lies beyond the end of its line; an empty one is ""."""
    if not columns or not (top := _top(columns)).filled.any():
        raise DataError("There are no ratings: the table is empty.")
    if re.fullmatch(_BLOCK_START, "".join(top.rows[0])):
        return _from_blocks(columns, lines, report)

    def from_row(row: int, names: list[str] | None = None) -> Table:
        return Table([column[row:] for column in columns], names, lines[row:], report)

    start, has_header = _start(top.without_margins(), from_row(0), options.header)
    if len(above := lines[:start][top.filled[:start].any(axis=1)]):
        report.decisions.append(
            f"Passed over the text above the table ({report.place} {listed(above)})."
        )
    if not has_header:
        report.decisions.append("No row names the columns.")
        table = from_row(start)
        return _without_overflow(table, _usual_width(table))
    report.decisions.append(f"{report.place.capitalize()} {lines[start]} names the columns.")
    names = top.rows[start]
    width = sum(column[start].is_valid for column in columns)
    if _goes_on(top, start):
        start += 1
        names = [lower or upper for upper, lower in zip(names, top.rows[start], strict=True)]
    table = from_row(start + 1, names)
    if _has_row_names(table, width):
        table.names, width = ["", *names[:-1]], width + 1
    return _without_overflow(table, width)


def _top(columns: list[pa.ChunkedArray]) -> _Top:
    text, codes = Cells.of(*(column[:_ROWS_SEARCHED] for column in columns))
    codes = codes.reshape(len(columns), -1).T
    values = ~np.isnan(numbers := read_numbers(text)) | matches(text, DATE)
    words = np.array(text.to_pylist(), object)
    return _Top(words[codes].tolist(), (words != "")[codes], values[codes], numbers[codes])


def _goes_on(top: _Top, row: int) -> bool:
    """Whether the next row has names too: of a pivot table's rows, or of a question's items."""
    if row + 1 == len(top.rows) or top.values[row + 1].any():
        return False
    first, *others = top.rows[row + 1]
    lacking = _words(top, row + 1).intersection(compress(top.rows[row + 1], ~top.filled[row]))
    return len(lacking) > 1 if any(others) else sure_role(first) in ("user", "item")


def _from_blocks(columns: list[pa.ChunkedArray], lines: Codes, report: Report) -> Table:
    """The layout of the Netflix Prize: a line "17:", and then the ratings of item 17."""
    starts = matches(columns[0], _BLOCK_START)
    items = pc.utf8_rtrim(columns[0].filter(starts), ":").take(np.cumsum(starts) - 1)
    report.decisions.append('Each line such as "17:" names the item of the ratings below it.')
    kept = [column.filter(~starts) for column in (items, *columns[:3])]
    return Table(kept, ["item", "user", "rating", "date"][: len(kept)], lines[~starts], report)


def _start(top: _Top, whole: Table, said: str | None) -> tuple[int, bool]:
    """The table's first row, and whether it is a header.

    Of the first rows that could name the columns, that is the one which names the most.
    """
    reach = 1 + top.filled[:, 1:].sum(axis=1)  # the corner may be empty
    usual = max(2, median_low(reach[top.filled.any(axis=1)].tolist() or [0]))
    first = int(np.argmax(reach >= usual))
    fits = np.where(top.filled, top.values == top.numeric(0), True).all(axis=1)
    is_rated = fits & top.values[:, 1:].any(axis=1)
    first_rated = np.argmax([*is_rated & (reach >= usual), True])
    merits = {
        row: (len(set(top.rows[row][1:]) - {""}), _roles(top, row), -top.values[row].sum())
        for row in range(len(reach))[: first + _TITLE_ROWS]
        if reach[row] + (reach[row] > 2) >= usual  # R writes no corner at all
        and (
            max(_roles(top, row), len(_words(top, row)) - 1) > 1
            or (row <= first_rated and _is_unlike_below(top, row))
        )
    }
    if merits or said == "yes":
        return max(merits, key=merits.__getitem__, default=first), said != "no"
    # A row of data may be as short as a title, but it has numbers where others do, or their items.
    uses = Counter(filter(None, chain.from_iterable(row[1:] for row in top.rows)))
    shares = np.array([any(uses[cell] > 1 for cell in row[1:]) for row in top.rows])
    start = int(np.argmax(is_rated | shares | (reach >= usual)))
    if not (said or top.values[start].any()) and _alone_is_new(whole, start):
        names = quoted(*filter(None, top.rows[start]))
        raise AmbiguousInputError(f"Does the first row ({names}) name the columns?", "header")
    return start, False


def _roles(top: _Top, row: int) -> int:
    """How many of user, item, rating and the like a row of words names, if it plainly names one."""
    if top.values[row].any() or not any(map(sure_role, top.rows[row])):
        return 0
    return len({meaning(cell).role for cell in top.rows[row]}.intersection(_TELLING))


def _words(top: _Top, row: int) -> set[str]:
    """Those that stand above columns of numbers."""
    return set(compress(top.rows[row], top.numeric(row + 1) & ~top.values[row])) - {""}


def _is_unlike_below(top: _Top, row: int) -> bool:
    cells, below = top.rows[row], top.rows[row + 1 :]
    names, labels = [*filter(None, cells)], [each[0] for each in below if each[0] and each != cells]
    if not below or cells[0] in labels:
        return False
    words, width = _words(top, row), top.numeric(row + 1)[top.filled[row]].sum()
    labelled = _mostly_differ(labels)
    # The ids of items are larger than the ratings below them.
    largest = np.fmax.reduce(top.numbers[row + 1 :, 1:])
    larger = top.numbers[row, 1:] > np.maximum(2 * largest, TOP_OF_SCALE)
    if larger.sum() > 1 and labelled:
        words.update(compress(cells[1:], larger))
    # Beside the corner of a wide table, the columns may be named by any numbers.
    is_corner = cells[0] in ("", *words) or meaning(cells[0]).role in LABELS
    return (
        len(words) >= max(1, width / 2)
        or (is_corner and _mostly_differ(names) and (labelled or cells[0] in words))
        or _roles(top, row) > 0
        # pandas numbers the columns for want of names.
        or (names == [*map(str, range(len(names)))] and len(below) > _ENOUGH_TO_RECUR)
    )


def _mostly_differ(names: list[str]) -> bool:
    return len(set(names)) >= 0.9 * len(names)


def _alone_is_new(table: Table, row: int) -> bool:
    """Whether its first two words occur nowhere else, while those of nearly all other rows do."""
    codes = (table.cells(column).codes for column in range(len(table.columns))[:2])
    alone = np.all([np.bincount(each)[each] == 1 for each in codes], axis=0)
    return bool(alone[row] and alone.mean() < _RARE)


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
