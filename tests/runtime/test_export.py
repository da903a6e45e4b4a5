import csv
import io

import pandas as pd

from recengine.runtime.export import to_csv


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
