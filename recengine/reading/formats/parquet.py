"""Decodes Parquet within a budget. A text that is stored once for many rows stays stored once."""

import pyarrow as pa
import pyarrow.ipc
import pyarrow.parquet

from recengine.reading.formats.confined import too_large

_MOST_ROWS_AT_ONCE = 1 << 20


def decoded(data: bytes, memory: int) -> pa.Table:
    file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
    about = file.metadata
    chunks = [
        about.row_group(group).column(column)
        for group in range(about.num_row_groups)
        for column in range(about.num_columns)
    ]
    names = [each.name for each in file.schema_arrow if not pa.types.is_nested(each.type)]
    if (
        sum(chunk.total_uncompressed_size for chunk in chunks if chunk.path_in_schema in names)
        > memory
    ):
        raise too_large(memory)
    # Arrow writes out every value of these, and each may be as long as its whole chunk.
    spelled_out = [
        chunk
        for chunk in chunks
        if "BYTE_ARRAY" in chunk.physical_type
        and ("FIXED" in chunk.physical_type or "DELTA" in "".join(chunk.encodings))
    ]
    coded = set(names) - {chunk.path_in_schema for chunk in spelled_out}
    file = pyarrow.parquet.ParquetFile(pa.BufferReader(data), read_dictionary=list(coded))
    longest = max((chunk.total_uncompressed_size for chunk in spelled_out), default=1)
    rows = min(max(1, memory // 4 // max(longest, 1)), _MOST_ROWS_AT_ONCE)
    batches, size = [], 0
    for batch in file.iter_batches(rows, columns=names, use_threads=False):
        batches.append(batch)
        if (size := size + batch.nbytes) > memory / 2:
            raise too_large(memory)
    table = pa.Table.from_batches(batches) if batches else file.schema_arrow.empty_table()
    return table.replace_schema_metadata(file.schema_arrow.metadata)


def as_stream(data: bytes, memory: int, _: str) -> bytes:
    """For `confined`."""
    table, output = decoded(data, memory), pa.BufferOutputStream()
    with pyarrow.ipc.new_stream(output, table.schema) as writer:
        writer.write_table(table)
    return bytes(output.getvalue())
