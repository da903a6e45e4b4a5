"""A workbook's sheets as plain text. This runs confined, as its library builds a sheet whole."""

import csv
import io
import json
from collections.abc import Iterator
from contextlib import contextmanager

from python_calamine import CalamineError, SheetTypeEnum, load_workbook

from recengine.reading.formats.confined import too_large


@contextmanager
def _within_its_cells() -> Iterator[None]:
    """The library has a limit of its own, on a sheet's area."""
    try:
        yield
    except CalamineError as error:
        if "limit exceeded" in str(error):
            raise MemoryError from None
        raise


@_within_its_cells()
def sheet_names(data: bytes, memory: int, _: str) -> bytes:
    """As JSON, with each one's place among all the sheets."""
    sheets = enumerate(load_workbook(io.BytesIO(data)).sheets_metadata)
    found = {each.name: place for place, each in sheets if each.typ == SheetTypeEnum.WorkSheet}
    return json.dumps(found).encode()


@_within_its_cells()
def sheet_as_csv(data: bytes, memory: int, place: str) -> bytes:
    """After a line with its first row's number, its height and its width."""
    book = load_workbook(io.BytesIO(data))
    sheet = book.get_sheet_by_name(book.sheet_names[int(place)], load_merged_cells=False)
    output = io.BytesIO()
    text = io.TextIOWrapper(output, "utf-8", newline="")
    print((sheet.start or (0, 0))[0] + 1, sheet.height, sheet.width, file=text)
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    for row in sheet.to_python():
        # A workbook holds every number as a float, ids too.
        writer.writerow(str(c).removesuffix(".0") if isinstance(c, float) else c for c in row)
        if output.tell() > memory / 4:
            raise too_large(memory)
    text.flush()
    return output.getvalue()
