"""The most that the reader takes. This module stays light: `--help` imports it."""

from dataclasses import dataclass

from recengine.errors import DataError
from recengine.runtime.units import MEGABYTE

LINE_BYTES = 4_000_000
_FILES_IN_A_ZIP = 1_000


@dataclass(frozen=True)
class Limits:
    """Each is checked before the memory that it guards is spent."""

    file_bytes: int = 2_000_000_000
    unpacked_bytes: int = 2_000_000_000
    ratings: int = 50_000_000
    """Also the most rows."""
    columns: int = 20_000
    cells: int = 240_000_000

    @property
    def file_megabytes(self) -> int:
        """Rounded up, for the web server, so that it refuses nothing that the reader takes."""
        return -(-self.file_bytes // MEGABYTE)

    def check_file(self, size: int) -> None:
        _check(size, self.file_bytes, "bytes in a file")

    def check_unpacked(self, size: int) -> None:
        _check(size, self.unpacked_bytes, "bytes after unpacking")

    def check_ratings(self, count: int) -> None:
        _check(count, self.ratings, "rows or ratings")

    def check_shape(self, rows: int, columns: int) -> None:
        self.check_ratings(rows)
        _check(columns, self.columns, "columns")
        _check(rows * columns, self.cells, "cells in a table")

    # Workbooks and JSON documents become Python objects, which take several times the room.

    def check_document(self, size: int) -> None:
        _check(size, self.unpacked_bytes // 4, "bytes in an unpacked workbook or a JSON document")

    def check_sheet(self, rows: int, columns: int) -> None:
        _check(rows * columns, self.cells // 8, "cells in a sheet, up to its last used cell")
        self.check_shape(rows, columns)


LIMITS = Limits()


def check_line(size: int) -> None:
    _check(size, LINE_BYTES, "bytes in a line")


def check_zip(files: int) -> None:
    _check(files, _FILES_IN_A_ZIP, "files in a zip")


def _check(amount: int, most: int, of: str) -> None:
    if amount > most:
        raise DataError(f"This is too large to read: the limit is {most:,} {of}.")
