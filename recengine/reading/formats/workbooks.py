"""The sheets of an Excel or OpenDocument workbook, each to a table."""

import io
import re
import zipfile
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import zip_longest

import pyarrow as pa
from python_calamine import CalamineWorkbook, SheetTypeEnum, load_workbook

from recengine.dataset.report import Report
from recengine.reading.formats.header import find_table
from recengine.reading.limits import Limits
from recengine.reading.options import Options
from recengine.reading.table import Table, numbered


def open_workbook(data: bytes, limits: Limits) -> tuple[CalamineWorkbook, list[str]]:
    """The workbook, and the names of its worksheets."""
    if data.startswith(b"PK"):
        _check_size(zipfile.ZipFile(io.BytesIO(data)), limits)
    book = load_workbook(io.BytesIO(data))
    return book, [each.name for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]


def read_sheet(
    book: CalamineWorkbook, name: str, limits: Limits, options: Options, report: Report
) -> Table:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    limits.check_sheet(sheet.height, sheet.width)
    report.place = "row"
    return read_rows(sheet.to_python(), options, report, first=(sheet.start or (0, 0))[0] + 1)


def read_rows(
    rows: Sequence[Iterable[object]], options: Options, report: Report, first: int = 1
) -> Table:
    columns = [pa.chunked_array([_as_typed(cells)], pa.string()) for cells in zip_longest(*rows)]
    return find_table(columns, numbered(len(rows), first), options, report)


def _as_typed(cells: Iterable[object]) -> list[str]:
    """A workbook holds every number as a float, ids too."""
    return [
        "" if cell is None else str(cell).removesuffix(".0" if isinstance(cell, float) else "")
        for cell in cells
    ]


def _check_size(archive: zipfile.ZipFile, limits: Limits) -> None:
    """A sheet takes memory for every cell up to its last, so one stray cell can make it huge."""
    limits.check_document(sum(each.file_size for each in archive.infolist()))
    for name in archive.namelist():
        with archive.open(name) as part:
            found = re.search(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', part.read(4096))
        if found:
            width = reduce(lambda number, letter: number * 26 + letter - ord("@"), found[1], 0)
            limits.check_sheet(int(found[2]), width)
