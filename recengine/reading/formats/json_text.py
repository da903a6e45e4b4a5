"""JSON and JSON Lines to a table."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest
from typing import Any

import numpy as np
import pyarrow as pa

from recengine.dataset.report import Report
from recengine.errors import DataError
from recengine.reading.formats.frames import typed_table
from recengine.reading.formats.header import find_table
from recengine.reading.limits import Limits
from recengine.reading.names import LABELS, names_both_sides, sure_role
from recengine.reading.options import Options
from recengine.reading.table import Table, numbered

_BATCH = 20_000
# Numbers stay text, as in every other file, so that long ids lose no digits.
_parse = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False).decode


def is_json(data: bytes) -> bool:
    return bool(re.match(rb"""\s*(\{\s*["'}]|\[\s*[\[{\]])""", data))


def read_json(data: bytes, limits: Limits, options: Options, report: Report) -> Table:
    if re.match(rb"\s*\{[^\n]*\}\s*\n\s*\{", data):
        return _read_lines(data, limits, report)
    limits.check_document(len(data))
    try:
        document = _unwrapped(_parse(data.decode()))
    except json.JSONDecodeError as error:
        raise DataError(f"The JSON is broken on line {error.lineno}: {error.msg}.") from None
    if isinstance(document, list) and all(isinstance(row, list) for row in document):
        limits.check_shape(len(document), max(map(len, document), default=0))
        report.place = "row"
        cells = (
            ["" if cell is None else str(cell) for cell in each] for each in zip_longest(*document)
        )
        columns = [pa.chunked_array([each], pa.string()) for each in cells]
        return find_table(columns, numbered(len(document)), options, report)
    table = _table(document if isinstance(document, list) else _records(document), limits, report)
    report.place = "record"
    return table


def _read_lines(data: bytes, limits: Limits, report: Report) -> Table:
    limits.check_ratings(data.count(b"\n"))
    broken: list[int] = []

    def records() -> Iterator[Any]:
        for number, line in enumerate(io.BytesIO(data), 1):
            try:
                yield _parse(line.decode().strip() or "{}")
            except json.JSONDecodeError:
                broken.append(number)
                yield {}

    table = _table(records(), limits, report)
    if not table.columns:
        raise DataError("No line of the file is valid JSON with plain values in it.")
    report.place = "line"
    report.leave_out("not valid JSON", np.array(broken, np.int32))
    return table


def _unwrapped(document: Any) -> Any:
    """The rows inside {"ratings": [...]}, or inside pandas's {"columns": ..., "data": ...}."""
    if not isinstance(document, dict):
        return document
    if all(isinstance(document.get(key), list) for key in ("columns", "data")):
        rows = [row if isinstance(row, list) else [row] for row in document["data"]]
        labels = document.get("index")
        labels = labels if isinstance(labels, list) else range(len(rows))
        labelled = ([label, *row] for label, row in zip(labels, rows, strict=False))
        return [["", *document["columns"]], *labelled]
    for key, inner in document.items():
        holds_rows = key in ("data", "rows", "records", "results", "reviews", "ratings")
        if holds_rows and isinstance(inner, list | dict) and not _names_fields(document):
            return inner
    nested = [inner for inner in document.values() if isinstance(inner, list | dict)]
    first = next(iter(nested[0]), None) if len(nested) == 1 else None
    return nested[0] if isinstance(first, dict) and _names_fields(_flat(first)) else document


def _names_fields(keys: Iterable[str]) -> bool:
    return names_both_sides(map(sure_role, islice(keys, 50)))


def _records(document: dict[str, Any]) -> Iterator[Any]:
    if not any(isinstance(inner, list | dict) for inner in document.values()):
        yield document
    elif _names_fields(document) or sure_role(next(iter(document))) in LABELS:
        # A list or a mapping for each column.
        rows: dict[object, dict[str, Any]] = {}
        for name, column in document.items():
            for row, cell in _entries(column):
                rows.setdefault(row, {})[name] = cell
        yield from rows.values()
    else:
        for user, rated in document.items():
            if isinstance(rated, dict) and _names_fields(rated):  # the key is a row's number
                yield rated
            else:
                yield from ({"user": user} | _rating(key, each) for key, each in _entries(rated))


def _entries(inner: Any) -> Iterable[tuple[object, Any]]:
    if isinstance(inner, dict):
        return inner.items()
    return enumerate(inner if isinstance(inner, list) else [None])


def _rating(key: object, entry: Any) -> dict[str, Any]:
    """A user's entry: "item": 4, "item": {"rating": 4}, {"item": ...}, ["item", 4] or "item"."""
    named = {"item": key} if isinstance(key, str) else {}
    if isinstance(entry, dict):
        return named | entry
    cells = [*named.values(), *(entry if isinstance(entry, list) else [entry])]
    return dict(zip(("item", "rating", "time"), cells, strict=False))


def _table(records: Iterable[Any], limits: Limits, report: Report) -> Table:
    rows, batches, height = map(_flat, records), [pa.table({})], 0
    names: dict[str, None] = {}
    while batch := list(islice(rows, _BATCH)):
        names |= dict.fromkeys(name for row in batch for name in row)
        height += len(batch)
        limits.check_shape(height, len(names))
        columns = {name: pa.array([row.get(name) for row in batch], pa.string()) for name in names}
        batches.append(pa.table(columns | {"\0": pa.nulls(len(batch))}))  # keeps the height
    table = pa.concat_tables(batches, promote_options="default").select(list(names))
    return typed_table(table.columns, list(names), report)


def _flat(record: Any) -> dict[str, str]:
    """The plain values, with those of {"user": {"id": 1}} under "user id"."""
    flat: dict[str, str] = {}
    for name, value in record.items() if isinstance(record, dict) else ():
        if isinstance(value, dict) and sure_role(name):
            flat |= {f"{name} {inner}": cell for inner, cell in _flat(value).items()}
        elif isinstance(value, str | bool):
            flat[name] = str(value)
    return flat
