"""Tables and arrays whose columns already have types, and Parquet files, to a table."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.ipc
import pyarrow.parquet
import scipy.sparse

from recengine.dataset.columns import ITEM, USER
from recengine.dataset.ids import as_text
from recengine.dataset.report import Report
from recengine.errors import DataError
from recengine.reading.cells import tidy
from recengine.reading.formats import parquet
from recengine.reading.formats.confined import confined
from recengine.reading.limits import Limits
from recengine.reading.table import Table, numbered

_WIDEST_UNNAMED_LONG = 4


def is_in_memory(source: object) -> bool:
    """Tables of polars, Arrow and others all hand themselves over as Arrow's streams."""
    array = isinstance(source, np.ndarray) or scipy.sparse.issparse(source)
    return array or isinstance(source, pd.DataFrame) or hasattr(source, "__arrow_c_stream__")


def read_in_memory(source: Any, limits: Limits, report: Report) -> Table:
    """The rows and columns of an array are numbered from 0, as they are in Python."""
    if isinstance(source, pd.DataFrame):
        return _read_frame(source, limits, report)
    if isinstance(source, pd.Series) or getattr(getattr(source, "dtype", None), "names", None):
        return _read_frame(pd.DataFrame(source), limits, report)
    if hasattr(source, "__arrow_c_stream__"):
        return _read_arrow(pa.table(source), limits, report)
    if source.ndim != 2:
        raise DataError(f"An array of ratings has two dimensions, not {source.ndim}.")
    if scipy.sparse.issparse(source):
        stored = source.tocoo()
        values = stored.data.astype(np.result_type(stored.data, np.int8))  # flags count as 1
        triples = pa.table({USER: stored.row, ITEM: stored.col, "value": values})
        return _read_arrow(triples, limits, report)
    limits.check_shape(*source.shape)
    columns = [_column(column) for _, column in pd.DataFrame(source).items()]
    return replace(typed_table(columns, None, report), first_id=0)


def _read_frame(frame: pd.DataFrame, limits: Limits, report: Report) -> Table:
    limits.check_shape(*frame.shape)
    columns = [_column(frame.iloc[:, place]) for place in range(frame.shape[1])]
    names = list(frame.columns.get_level_values(-1))
    index = frame.index
    if names == list(range(len(names))) and len(names) <= _WIDEST_UNNAMED_LONG and not index.name:
        return typed_table(columns, None, report)
    columns += [_column(index.get_level_values(level)) for level in range(index.nlevels)]
    return typed_table(columns, [*names, *index.names], report)


def read_parquet(data: bytes, limits: Limits, report: Report) -> Table:
    about = pyarrow.parquet.read_metadata(pa.BufferReader(data))
    limits.check_shape(about.num_rows, about.num_columns)
    if limits.distrust:
        stream = confined(parquet.as_stream, data, limits.parser_bytes)
        table = pyarrow.ipc.open_stream(stream).read_all()
    else:
        table = parquet.decoded(data, limits.parser_bytes)
    table.validate(full=True)
    return _read_arrow(table, limits, report)


def _read_arrow(table: pa.Table, limits: Limits, report: Report) -> Table:
    limits.check_shape(*table.shape)
    columns, names = table.columns, table.column_names
    with suppress(
        LookupError, TypeError, OverflowError
    ):  # pandas keeps a range of ids in the metadata alone
        index = table.schema.pandas_metadata["index_columns"][0]
        ids = range(index["start"], index["stop"], index["step"])
        if len(ids) == len(table) and (index["name"] or ids != range(len(table))):
            columns = [pa.chunked_array([np.arange(ids.start, ids.stop, ids.step)]), *columns]
            names = [index["name"], *names]
    return typed_table(columns, names, report)


def typed_table(
    columns: list[pa.ChunkedArray], names: list[object] | None, report: Report
) -> Table:
    report.place = "row"
    text = None if names is None else tidy(as_text([_name(name) for name in names])).to_pylist()
    lines = numbered(len(columns[0]) if columns else 0)
    return Table([_plain(column) for column in columns], text, lines, report)


def _name(name: object) -> object:
    return name if name is None or isinstance(name, int | float) else str(name)


def _column(values: pd.Series | pd.Index) -> pa.ChunkedArray:
    try:
        array = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError):  # numbers and text in one column
        array = as_text([one if pd.api.types.is_scalar(one) else str(one) for one in values])
    return array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """As numbers, times or text: the types that the rest of the reader knows."""
    kind = column.type
    if pa.types.is_dictionary(kind):  # each value is converted once, however often it is used
        chunks = [
            (each.indices, _plain(pa.chunked_array([each.dictionary]))) for each in column.chunks
        ]
        if chunks and pa.types.is_large_string(chunks[0][1].type):
            coded = [
                pa.DictionaryArray.from_arrays(places, text.combine_chunks())
                for places, text in chunks
            ]
            return pa.chunked_array(coded)
        return _plain(column.cast(kind.value_type))
    if pa.types.is_float32(kind):  # by way of text, so that 3.1 does not become 3.0999999
        return column.cast(pa.string()).cast(pa.float64())
    if pa.types.is_integer(kind) or pa.types.is_float64(kind) or pa.types.is_timestamp(kind):
        return column
    try:
        return column.cast(pa.large_string())
    except pa.ArrowException:  # lists, or objects such as UUIDs
        cells = [None if one is None else str(one) for one in column.to_pylist()]
        return pa.chunked_array([cells], pa.large_string())
