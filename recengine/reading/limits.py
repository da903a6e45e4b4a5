"""The most that the reader takes. Each is checked before the memory that it guards is spent."""

from typing import NamedTuple

from recengine.errors import DataError


class Limit(NamedTuple):
    most: int
    of: str

    def check(self, amount: int) -> None:
        if amount > self.most:
            raise DataError(f"This is too large to read: the limit is {self.most:,} {self.of}.")


BYTES = Limit(2_000_000_000, "bytes in a file")
UNPACKED_BYTES = Limit(2_000_000_000, "bytes after unpacking")
DOCUMENT_BYTES = Limit(500_000_000, "bytes in an unpacked workbook or one JSON document")
LINE_BYTES = Limit(4_000_000, "bytes in a line")
ROWS = Limit(50_000_000, "rows or ratings")
COLUMNS = Limit(20_000, "columns")
CELLS = Limit(250_000_000, "cells in a table")
SHEET_CELLS = Limit(30_000_000, "cells in a sheet, up to its last used row and column")
PARTS = Limit(1_000, "files in a zip")


def check_shape(rows: int, columns: int) -> None:
    ROWS.check(rows)
    COLUMNS.check(columns)
    CELLS.check(rows * columns)
