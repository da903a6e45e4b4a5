import gzip
import io
import json
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

import recengine as rec
from recengine.reading.limits import LINE_BYTES, Limits
from tests.reading.helpers import GRID, ROWS, lines, read, workbook, zipped
from tests.tables import FILES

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


def test_a_coloured_empty_cell_far_away_does_no_harm():
    openpyxl = pytest.importorskip("openpyxl")
    book = openpyxl.Workbook()
    for row in (("user", "item", "rating"), ("a", "x", 1), ("a", "y", 2), ("b", "x", 3)):
        book.active.append(row)
    book.active["XFD1000000"].fill = openpyxl.styles.PatternFill("solid", "FF0000")
    book.save(saved := io.BytesIO())
    assert len(read(saved.getvalue(), limits=Limits(cells=1_000))) == 3


_LOAD_ALL = """
import sys
import recengine as rec
from benchmarks.memory import peak_megabytes

for path in sys.argv[1:]:
    try:
        print(len(rec.load(path)))
    except rec.DataError as error:
        print(str(error).partition(":")[0])
print(peak_megabytes())
"""


@pytest.mark.skipif(sys.platform != "linux", reason="measures memory as Linux does")
def test_a_small_file_cannot_take_much_memory(tmp_path):
    long_texts = pa.table({"user": np.arange(2_000), "note": ["x" * 200_000] * 2_000})
    pyarrow.parquet.write_table(
        long_texts,
        prefixes := tmp_path / "prefixes.parquet",
        use_dictionary=False,
        column_encoding={"note": "DELTA_BYTE_ARRAY"},
    )
    (ragged := tmp_path / "ragged.csv").write_text("a,x,1\n" * 12_000 + "," * 19_000)
    files = [
        prefixes,
        ragged,
        *sorted((FILES.with_name("faults") / "small-but-huge").iterdir())[::-1],
    ]
    command = [sys.executable, "-c", _LOAD_ALL, *files]
    *results, peak = subprocess.check_output(command, cwd=FILES.parents[1], text=True).splitlines()
    assert results[:-1] == ["This is too large to read"] * 5
    assert results[-1].isdecimal()
    assert float(peak) < 300


def test_parquet_from_strangers_is_decoded_in_another_process():
    limits = Limits(distrust=True)
    assert read(FRAME.to_parquet(), limits=limits).digest == read(PLAIN).digest
    with pytest.raises(rec.DataError, match="damaged"):
        read(b"PAR1" + bytes(200) + FRAME.to_parquet()[204:], limits=limits)


def test_one_far_cell_does_not_make_a_huge_sheet():
    book = pytest.importorskip("openpyxl").Workbook()
    book.active["A1"], book.active["XFD1000000"] = "user", 1
    book.save(saved := io.BytesIO())
    with pytest.raises(rec.DataError, match="a cell far from the table"):
        read(saved.getvalue())
