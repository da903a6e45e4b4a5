"""What the Data page keeps of an upload."""

from dashboard.server.store import Store
from dashboard.server.uploads import File, Request
from recengine.charts.overview import count_ranges
from tests.reading.helpers import read, with_values


def test_the_bytes_count_in_the_store_for_as_long_as_they_are_kept():
    store, file = Store(10**7), File("1", "a.csv", bytes(10**6))
    store.hold(file)
    assert 10**6 <= store.used < 1.01 * 10**6
    del file
    assert store.used == 0


def test_another_sheet_forgets_the_columns_of_the_last():
    request = Request(File("1", "a.xlsx", b""), options={"user_column": "who", "scale": "1-5"})
    assert request.with_option("sheet", "B").options == {"scale": "1-5", "sheet": "B"}
    assert request.with_option("scale", "").options == {"user_column": "who"}


def test_a_failure_keeps_the_preview():
    report, ratings, error = Request(File("1", "a.csv", b"item,rating\nx,4")).read()
    assert (ratings, report.preview.to_numpy().tolist()) == (None, [["x", "4"]])
    assert "no user column" in str(error)


def test_counts_are_drawn_in_ranges_that_double():
    ranges = count_ranges(read(with_values([1, 1, 2, 3, 4, 16], "plays")))
    assert ranges.to_dict() == {"1": 2, "2": 1, "3–4": 2, "5–8": 0, "9–16": 1}
