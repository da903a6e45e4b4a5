"""The most that the reader takes. This module stays light: `--help` imports it."""

from dataclasses import dataclass, replace

from recengine.errors import DataError
from recengine.runtime.units import MEGABYTE

LINE_BYTES = 4_000_000
_FILES_IN_A_ZIP = 1_000
_FOR_ITS_SIZE = "for a file of this size"
_PARSER_BYTES = 80 * MEGABYTE


@dataclass(frozen=True)
class Limits:
    """Each is checked before the memory that it guards is spent."""

    file_bytes: int = 2_000_000_000
    unpacked_bytes: int = 2_000_000_000
    ratings: int = 50_000_000
    """Also the most rows."""
    columns: int = 20_000
    cells: int = 240_000_000
    distrust: bool = False
    """Parquet is decoded in a child process too, as workbooks are. For strangers' files."""
    size: int | None = None
    """Of the file at hand. A small one may not unpack to what only a large one would hold."""

    def for_file(self, size: int) -> "Limits":
        return replace(self, size=size)

    @property
    def parser_bytes(self) -> int:
        """The memory for decoding a workbook or Parquet."""
        return _PARSER_BYTES + min(self.unpacked_bytes, 200 * (self.size or self.file_bytes))

    @property
    def most_unpacked(self) -> int:
        return min(self.unpacked_bytes, 20 * MEGABYTE + 100 * (self.size or self.file_bytes))

    @property
    def file_megabytes(self) -> int:
        """Rounded up, for the web server, so that it refuses nothing that the reader takes."""
        return -(-self.file_bytes // MEGABYTE)

    def check_file(self, size: int) -> None:
        _check(size, self.file_bytes, "bytes in a file")

    def check_unpacked(self, size: int) -> None:
        _check(size, self.unpacked_bytes, "bytes after unpacking")
        _check(size, self.most_unpacked, f"bytes after unpacking, {_FOR_ITS_SIZE}")

    def check_ratings(self, count: int) -> None:
        _check(count, self.ratings, "rows or ratings")

    def check_shape(self, rows: int, columns: int) -> None:
        self.check_ratings(rows)
        _check(columns, self.columns, "columns")
        _check(rows * columns, self.cells, "cells in a table")
        if self.size is not None:
            _check(rows, 1_000_000 + 3 * self.size, f"rows, {_FOR_ITS_SIZE}")
            _check(rows * columns, 4_000_000 + 30 * self.size, f"cells, {_FOR_ITS_SIZE}")

    def check_document(self, size: int) -> None:
        """It becomes Python objects, which take several times the room."""
        _check(size, self.most_unpacked // 4, "bytes in a JSON document")


LIMITS = Limits()


def check_line(size: int) -> None:
    _check(size, LINE_BYTES, "bytes in a line")


def check_zip(files: int, kind: str = "files", most: int = _FILES_IN_A_ZIP) -> None:
    _check(files, most, f"{kind} in a zip")


def _check(amount: int, most: int, of: str) -> None:
    if amount > most:
        raise DataError(f"This is too large to read: the limit is {most:,} {of}.")
