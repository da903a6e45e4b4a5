import gzip
import io
import json
import tracemalloc

import pandas as pd
import pytest

import recengine as rec
from recengine.reading.limits import LINE_BYTES, Limits
from tests.reading.helpers import GRID, ROWS, lines, read, workbook, zipped

PLAIN = lines("user,item,rating", "{u},{i},{r}")
FRAME = pd.read_csv(io.StringIO(PLAIN))
FORMS = {
    "csv": lambda: PLAIN,
    "wide": GRID.to_csv,
    "parquet": FRAME.to_parquet,
    "json": lambda: FRAME.to_json(orient="records"),
    "json lines": lambda: FRAME.to_json(orient="records", lines=True),
    "json rows": lambda: json.dumps(FRAME.to_numpy().tolist()),
    "xlsx": lambda: workbook({"a": FRAME.to_numpy().tolist()}),
    "ods": lambda: workbook({"a": FRAME.to_numpy().tolist()}, "ods"),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "limit", [{"file_bytes": 99}, {"ratings": 40}, {"columns": 2}, {"cells": 90}]
)
def test_every_form_keeps_to_the_limits(form, limit):
    assert len(read(FORMS[form]())) == len(ROWS)
    with pytest.raises(rec.DataError, match="too large to read: the limit is"):
        read(FORMS[form](), limits=Limits(**limit))


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped({"ratings.csv": data})])
def test_a_packed_file_is_refused_before_it_fills_memory(pack):
    packed = pack(b"a,x,1\n" * 4_000_000)
    tracemalloc.start()
    with pytest.raises(rec.DataError, match="10,000,000 bytes after unpacking"):
        read(packed, limits=Limits(unpacked_bytes=10_000_000))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2_000_000


def test_an_endless_stream_is_refused():
    class Endless:
        def read(self, size):
            return b"a" * size

    with pytest.raises(rec.DataError, match="bytes in a file"):
        rec.load(Endless(), limits=Limits(file_bytes=3_000_000))


@pytest.mark.parametrize("start", ["", PLAIN])
def test_a_line_without_end_is_refused(start):
    with pytest.raises(rec.DataError, match="bytes in a line"):
        read(start + "a" * (2 * LINE_BYTES + 1))


def test_one_far_cell_does_not_make_a_huge_sheet():
    book = pytest.importorskip("openpyxl").Workbook()
    book.active["A1"], book.active["XFD1000000"] = "user", 1
    book.save(saved := io.BytesIO())
    with pytest.raises(rec.DataError, match="cells in a sheet"):
        read(saved.getvalue())
