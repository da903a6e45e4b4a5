"""The sheets of an Excel or OpenDocument workbook, each to a table."""

import json

import pyarrow as pa
import pyarrow.csv

from recengine.dataset.report import Report
from recengine.reading.formats.confined import confined
from recengine.reading.formats.header import find_table
from recengine.reading.formats.sheets import sheet_as_csv, sheet_names
from recengine.reading.limits import LINE_BYTES, Limits
from recengine.reading.options import Options
from recengine.reading.table import Table, numbered


def sheets_of(data: bytes, limits: Limits) -> dict[str, int]:
    return dict(json.loads(confined(sheet_names, data, limits.parser_bytes)))


def read_sheet(data: bytes, place: int, limits: Limits, options: Options, report: Report) -> Table:
    shape, _, text = confined(sheet_as_csv, data, limits.parser_bytes, str(place)).partition(b"\n")
    first, height, width = map(int, shape.split())
    limits.check_shape(height, width)
    report.place, names, columns = "row", [str(number) for number in range(width)], []
    if text:
        columns = pyarrow.csv.read_csv(
            pa.BufferReader(text),
            pyarrow.csv.ReadOptions(column_names=names, block_size=LINE_BYTES),
            pyarrow.csv.ParseOptions(newlines_in_values=True),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        ).columns
    return find_table(columns, numbered(height, first), options, report)
