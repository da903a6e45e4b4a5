import csv
import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import recengine as rec
from recengine.runtime.export import to_csv, unguarded


def cells(data):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"))))


def test_text_that_a_spreadsheet_would_run_gets_an_apostrophe():
    names = ["=1+1", "+x", "-x", "@x", "'=x", "a=b", "Björn", None]
    table = pd.DataFrame({"=name": names, "rating": -1.5})
    assert cells(to_csv(table)) == [
        ["'=name", "rating"],
        *([name, "-1.5"] for name in ["'=1+1", "'+x", "'-x", "'@x", "''=x", "a=b", "Björn", ""]),
    ]


def test_row_labels_are_guarded_too():
    grid = pd.DataFrame([[1.0, 2.0]], pd.Index(["=a"], name="user"), ["=a", "user"])
    assert cells(to_csv(grid, index=True)) == [["user", "'=a", "user"], ["'=a", "1.0", "2.0"]]


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("seed", range(5))
def test_no_cell_is_a_formula_whatever_the_spreadsheet_splits_at(seed, separator):
    random = np.random.default_rng(seed)
    texts = ["".join(random.choice(list("x';,\t\n =+-@＝＋－＠"), 4)) for _ in range(400)]
    written = to_csv(pd.DataFrame({"first": "a", "text": texts})).decode("utf-8-sig")
    rows = list(csv.reader(io.StringIO(written, newline=""), delimiter=separator))
    assert [cell for row in rows for cell in row if cell.startswith(tuple("=+-@＝＋－＠"))] == []
    if separator == ",":
        assert unguarded(pa.array([row[1] for row in rows[1:]])).to_pylist() == texts


def test_the_reader_takes_every_guard_off():
    names = ["x;=1+1", "＝1", "-5;@a", "'=b", "plain"]
    rows = pd.DataFrame([(user, name, 1 + n) for user in "ab" for n, name in enumerate(names)])
    written = to_csv(rows.set_axis(["user", "item", "rating"], axis=1))
    assert sorted(rec.load(io.BytesIO(written)).items) == sorted(names)
