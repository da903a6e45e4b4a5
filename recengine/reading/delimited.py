"""Delimited text, as UTF-8 with "\\n" line ends, to a table."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from recengine.arrays import Codes
from recengine.export import GUARDED_TEXT
from recengine.reading import limits
from recengine.reading.cells import matches, rewritten
from recengine.reading.header import find_table
from recengine.reading.options import Options
from recengine.reading.report import Report
from recengine.reading.table import Table, numbered

# On a tie the earlier wins, as it is the less likely to be part of a value.
_SEPARATORS = {
    "\t": "tabs",
    "::": '"::"',
    ";": "semicolons",
    ",": "commas",
    "|": '"|"',
    " ": "spaces",
}
_ONE_BYTE = "\x1f"
"""Stands in for "::", since the parsers take one character."""
_LINES_SAMPLED = 200


def read_delimited(data: bytes, options: Options, report: Report) -> Table:
    limits.LINE_BYTES.check(len(io.BytesIO(data).readline(limits.LINE_BYTES.most + 1)))
    sample = [
        line.decode(errors="ignore")
        for line in islice(io.BytesIO(data[: limits.LINE_BYTES.most]), _LINES_SAMPLED)
    ]
    separator = max(_SEPARATORS, key=lambda each: _fit(sample, each))
    report.decisions.append(f"The columns are separated by {_SEPARATORS[separator]}.")
    width = Counter(_widths(sample, separator) or [1]).most_common(1)[0][0]
    if separator == "::":
        data, separator = data.replace(b"::", _ONE_BYTE.encode()), _ONE_BYTE
    elif separator == " " and b'"' not in data:  # columns may be aligned with runs of spaces
        data = rewritten(_whole(data), (r"[ \t]+", " "), (r"(?m)^ | $", ""))[0].as_py().encode()
    columns, lines = _grid(data, separator, width)
    if re.search(rb"'[=+\-@\t\n]", data):
        columns = [rewritten(column, (GUARDED_TEXT, r"\1")) for column in columns]
    return find_table(columns, lines, options, report)


def _split(line: str, separator: str) -> list[str]:
    line = line.strip(" \n")
    if separator == "::":
        return line.split(separator)
    if separator == " ":
        line = line.replace("\t", " ")
    escape = "\\" if re.search(r'\\"[^,;\t]', line) else None
    with suppress(csv.Error):
        return next(
            csv.reader([line], delimiter=separator, skipinitialspace=True, escapechar=escape)
        )
    return line.split(separator)


def _widths(sample: list[str], separator: str) -> list[int]:
    return [len(_split(line, separator)) for line in sample if line.strip()]


def _fit(sample: list[str], separator: str) -> float:
    """How many lines the separator splits, and how many of them into equally many cells."""
    if any(line.strip(' "\n') == f"sep={separator}" for line in sample[:1]):  # as told to Excel
        return np.inf
    widths = Counter(width for width in _widths(sample, separator) if width > 1)
    if not widths:
        return 0
    usual, agreeing = widths.most_common(1)[0]
    return (
        (widths.total() + agreeing) * (0.9 if usual == 2 else 1) * (0.93 if separator == " " else 1)
    )


def _whole(data: bytes) -> pa.Array:
    """All the text as one Arrow value, without a copy."""
    ends = pa.py_buffer(np.array([0, len(data)], np.int64))
    return pa.Array.from_buffers(pa.large_string(), 1, [None, ends, pa.py_buffer(data)])


def _grid(data: bytes, separator: str, width: int) -> tuple[list[pa.ChunkedArray], Codes]:
    """Arrow parses the lines that have `width` cells; the others are split one by one."""
    line_count = data.count(b"\n") + (not data.endswith(b"\n"))
    limits.check_shape(line_count, width)
    # One stray quote would swallow the lines after it, so quotes count only if all are in order.
    cell = rf'(?:"(?:[^"]|"")*"| *(?:[^ "\n{separator}][^\n{separator}]*)?)'
    has_quotes = b'"' in data
    quoting = has_quotes and matches(_whole(data), rf"^(?:{cell}[\n{separator}])*{cell}$")[0]
    uneven: dict[int, list[str]] = {}

    def split_later(row: pyarrow.csv.InvalidRow) -> str:
        uneven[row.number - 1] = _split(row.text, separator)
        return "skip"

    names = [str(number) for number in range(width)]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(data if data.endswith(b"\n") else data + b"\n"),
        # With threads, Arrow does not tell the numbers of uneven rows.
        pyarrow.csv.ReadOptions(
            column_names=names, use_threads=False, block_size=limits.LINE_BYTES.most
        ),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            quote_char='"' if quoting else False,
            newlines_in_values=bool(quoting),
            ignore_empty_lines=False,
            invalid_row_handler=split_later,
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()), check_utf8=False
        ),
    )
    if has_quotes and not quoting:
        table = pa.table([_unquoted(column) for column in table.columns], names)
    columns = (_with_rows(table, uneven) if uneven else table).columns
    lines = numbered(len(columns[0]))
    if len(lines) < line_count:  # some cells span lines
        breaks = sum(np.array(pc.count_substring(each, "\n").fill_null(0)) for each in columns)
        lines += (np.cumsum(breaks) - breaks).astype(np.int32)
    return columns, lines


def _unquoted(column: pa.ChunkedArray) -> pa.ChunkedArray:
    wrapped = r'^ *"((?:[^"]|""|\\")*)" *$'
    inner = rewritten(column, (wrapped, r"\1"), (r'["\\]"', '"'))
    return pc.if_else(pc.match_substring_regex(column, wrapped), inner, column)


def _with_rows(table: pa.Table, rows: dict[int, list[str]]) -> pa.Table:
    """The table with these rows put in at their places, padded with nulls."""
    height, width = len(table) + len(rows), max(map(len, rows.values()))
    limits.check_shape(height, width)
    added = pa.table(
        {
            str(place): pa.array(
                [row[place] if place < len(row) else None for row in rows.values()], pa.string()
            )
            for place in range(max(width, 1))
        }
    )
    is_added = np.zeros(height, bool)
    is_added[list(rows)] = True
    order = np.where(is_added, len(table) + np.cumsum(is_added), np.cumsum(~is_added)) - 1
    return pa.concat_tables([table, added], promote_options="default").take(order)
