"""DataFrames and Parquet files, whose columns already have names and types, to a table."""

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from recengine.dataset.ids import as_text
from recengine.dataset.report import Report
from recengine.reading.cells import tidy
from recengine.reading.limits import Limits
from recengine.reading.table import Table, numbered

_WIDEST_UNNAMED_LONG = 4


def read_frame(frame: pd.DataFrame, limits: Limits, report: Report) -> Table:
    limits.check_shape(*frame.shape)
    columns = [_column(frame.iloc[:, place]) for place in range(frame.shape[1])]
    names = list(frame.columns.get_level_values(-1))
    index = frame.index
    if names == list(range(len(names))) and len(names) <= _WIDEST_UNNAMED_LONG and not index.name:
        return typed_table(columns, None, report)
    columns += [_column(index.get_level_values(level)) for level in range(index.nlevels)]
    return typed_table(columns, [*names, *index.names], report)


def read_parquet(data: bytes, limits: Limits, report: Report) -> Table:
    file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
    about = file.metadata
    limits.check_shape(about.num_rows, about.num_columns)
    groups = map(about.row_group, range(about.num_row_groups))
    limits.check_unpacked(sum(group.total_byte_size for group in groups))
    table = file.read(
        [each.name for each in file.schema_arrow if not pa.types.is_nested(each.type)]
    )
    table.validate(full=True)
    return typed_table(table.columns, table.column_names, report)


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
    if pa.types.is_dictionary(kind):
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
