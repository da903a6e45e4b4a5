"""Delimited text, as UTF-8 with "\\n" line ends, to a table."""

import io
import re
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from recengine.dataset.arrays import Codes
from recengine.dataset.report import Report
from recengine.errors import DataError
from recengine.reading.cells import matches, rewritten
from recengine.reading.formats.header import find_table
from recengine.reading.formats.separators import SEPARATORS, Separator, find_separator, usual_width
from recengine.reading.limits import LINE_BYTES, Limits, check_line
from recengine.reading.names import names_both_sides, sure_role
from recengine.reading.options import OPTIONS, Options
from recengine.reading.table import Table, numbered
from recengine.runtime.export import may_be_guarded, unguarded
from recengine.runtime.text import counted

_ONE_BYTE = "\x1f"
"""Stands in for "::", since the parsers take one character."""
_LINES_SAMPLED = 200
_COMMENTS = re.compile(rb"(?:%%MatrixMarket.*\n(?:%.*\n)*.*\n|[#%]+(?: .*)?\n){1,1000}")
_QUOTED_WHOLE = r'(?m)^"((?:[^"\n]|"")*)";*$'
_ID_AS_FORMULA = r'^="([\dX]*)"$'


def read_delimited(data: bytes, limits: Limits, options: Options, report: Report) -> Table:
    check_line(len(io.BytesIO(data).readline(LINE_BYTES + 1)))
    data, comments = _without_comments(data, report)
    if all(re.match(_QUOTED_WHOLE, line) for line in _sample(data).split("\n") if line.strip()):
        # Excel had each line in one cell.
        data = _rewritten(data, (_QUOTED_WHOLE, r"\1"), ('""', '"'))
    sample = _sample(data)
    name = options.separator or find_separator(sample)
    separator, said = SEPARATORS[name], OPTIONS["separator"].meanings[name]
    report.decisions.append(f"The columns are separated by {said.lower()}.")
    rows = separator.rows(sample)
    if separator.mark == "::":
        data, separator = data.replace(b"::", _ONE_BYTE.encode()), Separator(_ONE_BYTE)
    elif separator.runs:
        _check_aligned(sample, rows)
        data = _rewritten(data, (r'((?:"[^"\n]*"|\S)+)[ \t]*', r"\1 "), (r"(?m)^[ \t]+| $", ""))
    columns, lines = _grid(data, separator, usual_width(rows), limits)
    if b'="' in data or may_be_guarded(data):
        columns = [unguarded(rewritten(column, (_ID_AS_FORMULA, r"\1"))) for column in columns]
    return replace(find_table(columns, lines, options, report), comments=comments)


def _sample(data: bytes) -> str:
    lines = islice(io.BytesIO(data[:LINE_BYTES].lstrip(b"\n")), _LINES_SAMPLED)
    return b"".join(lines).decode(errors="ignore")


def _check_aligned(sample: str, rows: list[list[str]]) -> None:
    """Where spaces line up a wide table, an empty cell would shift all that follows it."""
    body = [len(row) for row in rows[len(rows) // 3 :]]
    if len(set(body)) > 1 and max(body) > 3 and re.search(r"\d[ \t]{2,}[-\d]", sample):
        raise DataError(
            "The columns are lined up with spaces, and some lines have fewer cells than others. "
            "Write a dash in each empty cell, or separate the columns by commas."
        )


def _without_comments(data: bytes, report: Report) -> tuple[bytes, list[str]]:
    """The comments at the top become empty lines, unless the last is the header, as numpy's is."""
    if not (found := _COMMENTS.match(data)):
        return data, []
    comments, rest = found[0].decode().split("\n")[:-1], data[found.end() :]
    last, below = comments[-1].lstrip("#% "), _sample(rest).partition("\n")[0]
    is_header = any(
        len(cells := separator.split(last)) == len(separator.split(below)) > 1
        and (separator.mark != " " or names_both_sides(map(sure_role, cells)))
        for separator in SEPARATORS.values()
    ) and not names_both_sides(map(sure_role, re.findall(r"\w+", below)))
    if is_header:
        comments, rest = comments[:-1], f"{last}\n".encode() + rest
    if comments:
        report.decisions.append(f"Passed over {counted(len(comments), 'line')} of comments.")
    return b"\n" * len(comments) + rest, comments


def _rewritten(data: bytes, *rules: tuple[str, str]) -> bytes:
    return bytes(rewritten(_whole(data), *rules)[0].as_buffer())


def _whole(data: bytes) -> pa.Array:
    """All the text as one Arrow value, without a copy."""
    ends = pa.py_buffer(np.array([0, len(data)], np.int64))
    return pa.Array.from_buffers(pa.large_string(), 1, [None, ends, pa.py_buffer(data)])


def _grid(
    data: bytes, separator: Separator, width: int, limits: Limits
) -> tuple[list[pa.ChunkedArray], Codes]:
    """Arrow parses the lines that have `width` cells; the others are split one by one."""
    line_count = data.count(b"\n") + (not data.endswith(b"\n"))
    limits.check_shape(line_count, width)
    # One stray quote would swallow the lines after it, so quotes count only if all are in order.
    cell = rf'(?:"(?:[^"]|"")*"| *(?:[^ "\n{separator.mark}][^\n{separator.mark}]*)?)'
    has_quotes = b'"' in data
    quoting = has_quotes and matches(_whole(data), rf"^(?:{cell}[\n{separator.mark}])*{cell}$")[0]
    uneven: dict[int, list[str]] = {}

    def split_later(row: pyarrow.csv.InvalidRow) -> str:
        uneven[row.number - 1] = separator.split(row.text)
        return "skip"

    names = [str(number) for number in range(width)]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(data if data.endswith(b"\n") else data + b"\n"),
        # With threads, Arrow does not tell the numbers of uneven rows.
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=LINE_BYTES),
        pyarrow.csv.ParseOptions(
            delimiter=separator.mark,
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
    columns = (_with_rows(table, uneven, limits) if uneven else table).columns
    lines = numbered(len(columns[0]))
    if len(lines) < line_count:  # some cells span lines
        breaks = sum(np.array(pc.count_substring(each, "\n").fill_null(0)) for each in columns)
        lines += (np.cumsum(breaks) - breaks).astype(np.int32)
    return columns, lines


def _unquoted(column: pa.ChunkedArray) -> pa.ChunkedArray:
    wrapped = r'^ *"((?:[^"]|""|\\")*)" *$'
    inner = rewritten(column, (wrapped, r"\1"), (r'["\\]"', '"'))
    return pc.if_else(pc.match_substring_regex(column, wrapped), inner, column)


def _with_rows(table: pa.Table, rows: dict[int, list[str]], limits: Limits) -> pa.Table:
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
