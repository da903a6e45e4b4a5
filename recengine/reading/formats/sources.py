"""Opens and unpacks a file, and lists its tables. Content decides the format, not the name."""

import bz2
import gzip
import io
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import filterfalse, islice
from pathlib import Path, PurePosixPath
from typing import IO, Any

import chardetng_py
import pyarrow as pa
import webencodings

from recengine.dataset.report import Report
from recengine.errors import DataError, InputError, OptionError
from recengine.reading.formats.delimited import read_delimited
from recengine.reading.formats.frames import is_in_memory, read_in_memory, read_parquet
from recengine.reading.formats.json_text import is_json, read_json
from recengine.reading.formats.workbooks import read_sheet, sheets_of
from recengine.reading.limits import LINE_BYTES, Limits, check_line, check_zip
from recengine.reading.options import Options, flag
from recengine.reading.table import Table
from recengine.runtime.text import quoted

type Source = str | os.PathLike[str] | IO[bytes] | Any
"""A path, an open binary file, or a table or array of pandas, polars, Arrow, SciPy or NumPy."""
Part = Callable[[Options, Report], Table]
"""Reads one table."""

_PACKED: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_ZIP, _OLD_EXCEL, _PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_WORKBOOKS_IN_A_ZIP = 40
_LINES_FOR_THE_ENCODING = 2_000
_FIRST_BYTES = 100
_WORKBOOK_NAME = r"(?i)\.(xls[xmb]?|ods)$"
_NO_TABLE_NAME = (
    r"(?i)(^|/)(\.|__MACOSX|readme|licen[cs]e)|(/|\.(sh|pl|py|md|html?|pdf|png|jpe?g))$"
)
_DAMAGE = (
    *(OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile),
    *(pa.ArrowException, ValueError),
    RuntimeError,  # a zip's password or unknown method, and JSON nested without end
)


def name_of(source: Source) -> str | None:
    if is_in_memory(source):
        return None
    name = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    return Path(name).name if isinstance(name, str | os.PathLike) else None


def parts_of(source: Source, limits: Limits) -> dict[str, Part]:
    """The tables by name. A file that is just one table has it under ""."""
    if is_in_memory(source):
        return {"": _readable()(lambda _, report: read_in_memory(source, limits, report))}
    data = _contents(source, limits)
    parts = _parts(data, limits.for_file(len(data)), in_zip=False)
    if not parts:
        raise DataError("There are no ratings: the file holds no table.")
    return parts


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _DAMAGE as error:
        if "straddl" in str(error):  # Arrow's word for a line that is longer than its blocks
            check_line(LINE_BYTES + 1)
        raise DataError(
            f"The file is damaged, cut short or locked: {quoted(str(error))}."
        ) from None


def _contents(source: str | os.PathLike[str] | IO[bytes], limits: Limits) -> bytes:
    if isinstance(source, str | os.PathLike):
        try:
            with Path(source).expanduser().open("rb") as file:
                return _contents(file, limits)
        except OSError as error:
            raise DataError(f'Cannot open "{source}": {error.strerror}.') from None
    if not hasattr(source, "read") or isinstance(source, io.TextIOBase):
        raise DataError(
            "Ratings come from a path, a file opened in binary mode, a table or an array."
        )
    if getattr(source, "seekable", bool)():
        limits.check_file(source.seek(0, os.SEEK_END) or 0)
        source.seek(0)
        return source.read()
    pieces = io.BytesIO()
    while piece := source.read(1 << 20):
        limits.check_file(pieces.tell() + pieces.write(piece))
    return pieces.getvalue()


@_readable()
def _parts(data: bytes, limits: Limits, in_zip: bool) -> dict[str, Part]:
    data = _unpacked(data, limits)
    if data.startswith(_ZIP):
        archive = zipfile.ZipFile(io.BytesIO(data))
        if not _WORKBOOK_PARTS & set(archive.namelist()):
            return {} if in_zip else _members(archive, limits)
    elif not data.startswith(_OLD_EXCEL):
        return {"": partial(_read, lambda: data, limits)}
    sheets = sheets_of(data, limits).items()
    return {name: _readable()(partial(read_sheet, data, place, limits)) for name, place in sheets}


def _unpacked(data: bytes, limits: Limits) -> bytes:
    for start, opened in _PACKED.items():
        if re.match(start, data):
            # Seeking measures the content without keeping it.
            limits.check_unpacked(opened(io.BytesIO(data)).seek(limits.most_unpacked + 1))
            return bytes(opened(io.BytesIO(data)).read())
    return data


def _members(archive: zipfile.ZipFile, limits: Limits) -> dict[str, Part]:
    def contents(name: str) -> bytes:
        limits.check_unpacked(size := archive.getinfo(name).file_size)
        with archive.open(name) as member:  # no more is unpacked than the zip has claimed
            return _unpacked(member.read(size), limits)

    check_zip(len(archive.namelist()))
    paths = sorted(path for path in archive.namelist() if not re.search(_NO_TABLE_NAME, path))
    names = [PurePosixPath(path).name for path in paths]
    books = [path for path in paths if re.search(_WORKBOOK_NAME, path)]
    check_zip(len(books), "workbooks", _WORKBOOKS_IN_A_ZIP)
    limits.check_unpacked(sum(archive.getinfo(path).file_size for path in books))
    parts: dict[str, Part] = {}
    for path, name in zip(paths, names if len(set(names)) == len(names) else paths, strict=True):
        if path in books:
            sheets = _parts(contents(path), limits, in_zip=True)
            parts |= {f"{name}: {sheet}": part for sheet, part in sheets.items()}
        else:
            parts[name] = partial(_read, partial(contents, path), limits)
    return parts


@_readable()
def _read(contents: Callable[[], bytes], limits: Limits, options: Options, report: Report) -> Table:
    data = contents()
    if data.startswith(_PARQUET) and data.endswith(_PARQUET):
        return read_parquet(data, limits, report)
    if data[257:262] == b"ustar":
        raise DataError("This is a tar archive; unpack it, and load the ratings file from inside.")
    data = _as_utf8(data, options.encoding, report)
    if not data or data.isspace():
        raise DataError("There are no ratings: the file is empty.")
    return (read_json if is_json(data) else read_delimited)(data, limits, options, report)


def _as_utf8(data: bytes, encoding: str | None, report: Report) -> bytes:
    if encoding is None:
        # Plain lines say nothing of the encoding, and would only slow the detector down.
        telling = islice(filterfalse(bytes.isascii, io.BytesIO(data)), _LINES_FOR_THE_ENCODING)
        guess = chardetng_py.detect(b"".join(telling), allow_utf8=True)
        encoding = webencodings.decode(data[:_FIRST_BYTES], guess)[1].codec_info.name
    utf8 = io.BytesIO()
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding)
        while piece := text.read(1 << 20):
            piece = piece if utf8.tell() else piece.removeprefix("\ufeff")
            if not utf8.tell() and piece.count("\0", 0, _FIRST_BYTES) > 2:  # it is no text
                raise UnicodeError
            utf8.write(piece.encode())
    except LookupError:
        raise OptionError(f"There is no text encoding {quoted(encoding)}.") from None
    except UnicodeError:
        raise DataError(
            f"This is not a table that can be read, or its text is not in the encoding {encoding}. "
            f"Save it as CSV in UTF-8, Excel, ODS, Parquet or JSON, or set {flag('encoding')}."
        ) from None
    if not data.isascii():
        report.decisions.append(f"The text is in the encoding {encoding}.")
    return utf8.getvalue()
