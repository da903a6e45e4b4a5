"""Scales, marks for "unrated", dates, repeats, filters, and the cleaned file."""

from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest

import recengine as rec
from recengine.reading.cleaned import cleaned_csv
from tests.reading.helpers import ROWS, doubt, lines, pairs, read, with_values

STARS = [1, 2, 3, 3, 4, 4, 4, 5, 5, 3] * 4


@pytest.mark.parametrize(
    ("values", "scale"),
    [
        ([9, 8], (8, 9)),
        ([-1, 0, 1] * 9, (-1, 1)),
        ([-1, 1] * 9, (-1, 1)),
        ([-2, -1, 0, 1, 2] * 9, (-2, 2)),
        ([0, 1] * 9, (0, 1)),
        ([0, 1, 2, 3, 4, 5] * 9, (0, 5)),
        ([0, 20, 35, 60, 85, 99, 100] * 9, (0, 100)),
        ([0, 0.25, 0.5, 1] * 9, (0, 1)),
        ([1] * 8 + [2] * 2, (1, 2)),
        ([5] * 20, (5, 5)),
        ([*STARS, -1], (1, 5)),
        ([*STARS, 99, 99, -99], (1, 5)),
        ([*STARS, *[0] * 60], (1, 5)),
    ],
)
def test_the_scale_comes_from_the_values(values, scale):
    ratings = read(with_values(values))
    assert ratings.scale == scale
    assert len(ratings) == sum(scale[0] <= value <= scale[1] for value in values)
    assert not ratings.implicit


def test_a_peak_at_zero_raises_a_question():
    text = with_values([*STARS, *[0] * 25])
    assert "--unrated" in str(doubt(text))
    assert read(text, unrated=0).scale == (1, 5)
    assert read(text, unrated="none").scale == (0, 5)


def test_a_peak_at_zero_is_seen_beside_ratings_that_are_equally_common():
    assert doubt(with_values([*[1, 2, 3, 4, 5] * 10, *[0] * 48])).option == "unrated"


def test_a_peak_at_zero_is_seen_beside_few_low_ratings():
    values = np.repeat(range(6), [45, 12, 30, 70, 83, 60])
    assert doubt(with_values(values)).option == "unrated"


def test_a_slip_of_the_finger_does_not_stretch_the_scale():
    text = with_values([*STARS, 44])
    assert [len(read(text, scale=scale)) for scale in doubt(text).choices] == [40, 41]


@pytest.mark.parametrize("values", [STARS[:10], [1] * 30 + [2, 3, 5]])
def test_one_typo_raises_a_question_in_a_small_or_a_skewed_table(values):
    assert doubt(with_values([*values, 55])).option == "scale"
    assert doubt(with_values([*values, 55]), unrated="none", feedback="explicit").option == "scale"


def test_the_scale_can_be_set():
    assert read("a,x,9\nb,y,8", scale=(1, 10)).scale == (1, 10)
    assert read("a,x,-1\nb,y,0", scale="-2-2").scale == (-2, 2)


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("rating", [1] * 20),
        ("rating", [1, 1, 2, 3, 5, 9, 14, 40, 90, 660]),
        ("plays", [1, 2, 3]),
        ("n", [1] * 30 + [2] * 5 + [3]),
    ],
)
def test_counts_are_implicit_feedback(column, values):
    ratings = read(with_values(values, column))
    assert ratings.implicit
    assert sorted(ratings.values) == values
    assert not read(with_values(values, column), feedback="explicit").implicit


@pytest.mark.parametrize(
    ("typed", "value"),
    [('"3,5"', 3.5), (" 4 ", 4), ("+2", 2), ("−2", -2), ("★★★½", 3.5), ("４", 4), ("4 stars", 4)],
)
def test_numbers_as_people_write_them(typed, value):
    assert pairs(read(with_values([typed, 1])))["u0", "i0"] == value


def test_a_mark_that_may_be_for_thousands_raises_a_question():
    text = with_values(['"1,250"', 300, 7], "plays")
    assert doubt(text).option == "decimal"
    assert read(text, decimal="point").scale == (7, 1250)


@pytest.mark.parametrize("missing", ["NaN", "", "inf", "#N/A", "1e999"])
def test_a_row_without_a_number_is_left_out_and_reported(missing, caplog):
    ratings = read(f"a,x,1\nb,x,{missing}\nb,y,1\n")
    assert pairs(ratings) == {("a", "x"): 1, ("b", "y"): 1}
    assert ratings.report.changed_rows()["line"].tolist() == [2]
    assert "line 2" in caplog.text


@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d.%m.%Y", "%d/%m/%y", "%m/%d/%Y %I:%M %p"),
        *("%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d 02:00:00+02:00", "%Y-%m-%d %H:%M:%S UTC", "%d-%b-%y"),
        *("%d %B %Y", "%b %d, %Y", "%A, %B %d, %Y", "%Y年%m月%d日", "%Y/%m/%d 1:00:00 AM GMT+1"),
    ],
)
def test_dates(spelling):
    ratings = read(lines("user;item;rating;date", f"{{u}};{{i}};{{r}};{{date:{spelling}}}"))
    assert sorted(ratings.timestamps) == sorted(row.time for row in ROWS)


@pytest.mark.parametrize("number", [1614816000, 1614816000000, 1614816000000000000, 44259])
def test_times_as_numbers(number):
    assert read(f"user,item,rating,time\na,x,1,{number}").timestamps.tolist() == [1614816000]


def day(*date):
    return datetime(*date, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("written", "options", "times", "unit"),
    [
        ([2019, 2024], {}, [day(2019, 1, 1), day(2024, 1, 1)], "years"),
        (
            [20240131, 2024021, 20240301],
            {},
            [day(2024, 1, 31), np.nan, day(2024, 3, 1)],
            "yyyymmdd",
        ),
        (
            [20240131, 20241341, 20240301],
            {},
            [day(2024, 1, 31), np.nan, day(2024, 3, 1)],
            "yyyymmdd",
        ),
        ([20_001, 20_002, 20_007], {}, [20_001, 20_002, 20_007], "order"),
        ([2019, 2024], {"time_unit": "order"}, [2019, 2024], "order"),
        ([20_001], {"time_unit": "days"}, [day(1954, 10, 4)], "days"),
        ([5_000], {"time_unit": "milliseconds"}, [5], "milliseconds"),
    ],
)
def test_the_unit_of_time(written, options, times, unit):
    rows = (f"a,i{place},1,{time}" for place, time in enumerate(written))
    ratings = read("\n".join(["user,item,rating,time", *rows]), **options)
    np.testing.assert_array_equal(ratings.timestamps, times)
    assert ratings.report.time_unit == unit
    assert bool(ratings.report.doubts) == np.isnan(times).any()


def test_a_column_named_time_that_holds_words_is_no_time():
    ratings = read("user,item,rating,Time\na,x,1,morning\nb,x,2,evening")
    assert (ratings.timestamps, ratings.report.warnings()) == (None, [])


def test_day_or_month_first_raises_a_question():
    text = "user,item,rating,date\na,x,1,01/02/2024"
    assert doubt(text).option == "dates"
    assert read(text, dates="day-first").timestamps == datetime(2024, 2, 1, tzinfo=UTC).timestamp()


def test_an_unreadable_date_keeps_its_rating():
    ratings = read("user,item,rating,date\na,x,1,2024-01-02\na,y,2,soon\nb,x,3,2024-01-03")
    assert np.isnan(ratings.timestamps).tolist() == [False, True, False]
    assert '"soon" (line 3)' in str(ratings.report)


@pytest.mark.parametrize(
    ("text", "options", "kept"),
    [
        ("b,y,1\nb,y,5", {}, 3),
        ("user,item,rating,time\nb,y,1,9\nb,y,5,8", {}, 1),
        ("user,item,rating,time\nb,y,1,9\nb,y,5,8\nb,y,2,9\nb,y,4,", {}, 1.5),
        ("user,item,rating,time\nb,y,1,9\nb,y,5,8", {"repeats": "mean"}, 3),
        ("user,item,plays\nb,y,1\nb,y,5", {}, 6),
        ("user,item\nb,y\nb,y", {}, 2),
    ],
)
def test_repeats(text, options, kept):
    ratings = read(text, **options)
    assert pairs(ratings) == {("b", "y"): kept}
    assert set(ratings.report.changed_rows()["action"]) == {"Merged"}


def test_ids_are_text():
    ratings = read("user,item,rating\n1,007,1\n1,7,2\n2,7,3")
    assert ratings.item_ids.text.to_pylist() == ["007", "7"]
    assert ratings.user_ids.code(1) == ratings.user_ids.code("1")


def test_names_that_differ_in_capitals_raise_a_question():
    text = "user,item,rating\nAna,x,1\nAna ,y,2\nana,z,3"
    assert doubt(text).option == "spellings"
    assert read(text, spellings="merge").user_ids.text.to_pylist() == ["Ana"]
    assert read(text, spellings="keep").user_ids.text.to_pylist() == ["Ana", "ana"]


def test_ids_that_a_spreadsheet_rounded_are_pointed_out():
    assert "rounded" in str(read("user,isbn,rating\na,9.78E+12,1\nb,0345X,2").report)


def test_filters_go_on_until_everyone_has_enough():
    text = "a,x,1\na,y,2\nb,x,3\nb,y,4\nc,y,5\nc,z,1\nd,w,2"
    ratings = read(text, min_user_ratings=2, min_item_ratings=2)
    assert set(pairs(ratings)) == {("a", "x"), ("a", "y"), ("b", "x"), ("b", "y")}
    assert ratings.report.changed_rows()["line"].tolist() == [5, 6, 7]
    with pytest.raises(rec.DataError, match="fewer than 3"):
        read(text, min_user_ratings=3)


def test_the_separator_can_be_set():
    text = "a,b,1|x|4\nc,d,2|y|5"
    assert pairs(read(text, separator="pipe")) == {("a,b,1", "x"): 4, ("c,d,2", "y"): 5}


def test_columns_can_be_set_by_name_or_number():
    text = "user,item,rating,mood\na,x,1,7\nb,y,2,8"
    ratings = read(text, user_column="Item", item_column=1, rating_column="mood")
    assert pairs(ratings) == {("x", "a"): 7, ("y", "b"): 8}
    assert pairs(read(text, user_column="item")) == {("x", "a"): 1, ("y", "b"): 2}
    assert read(text, rating_column="none").implicit


@pytest.mark.parametrize(
    "options",
    [{"scael": "1-5"}, {"scale": "5-1"}, {"layout": "tall"}, {"user_column": "who"}],
)
def test_a_wrong_option_is_refused(options):
    with pytest.raises(rec.OptionError):
        read("user,item,rating\na,x,1", **options)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (with_values([*STARS, *[0] * 60]), {"unrated": "none"}),
        (with_values([*STARS, 99, -1]), {"scale": "-1 to 99"}),
        (with_values([*STARS, 44]), {"scale": "1-44"}),
        (with_values(STARS), {"scale": "0-10"}),
        (with_values(STARS), {"feedback": "implicit"}),
        (with_values([0, 1, 2], "plays"), {"unrated": "none"}),
        (with_values([1] * 20), {"feedback": "explicit"}),
        (with_values([1.125, 50, 70]), {"decimal": "point"}),
        ("user,item,rating\nAna,x,1\nana,x,3", {"spellings": "keep"}),
        ("user,item,rating,date\na,x,1,2024-01-02 10:00:00.25\nb,x,3,", {}),
        ('user,item,rating\nuser,item,1\n"a\nb",-x,2\n# c,\'\'=y,3\n"q""",@z,4', {}),
    ],
)
def test_the_cleaned_file_reads_back_the_same(text, options):
    ratings = read(text, **options)
    assert read(cleaned_csv(ratings)).digest == ratings.digest


def test_the_cleaned_sample_is_a_plain_table_with_its_titles(movielens):
    cleaned = cleaned_csv(movielens)
    assert cleaned.decode("utf-8-sig").startswith("user,item,rating,timestamp,title,genres\r\n")
    assert read(cleaned).digest == movielens.digest
    pd.testing.assert_frame_equal(read(cleaned).to_frame(), movielens.to_frame())


def test_a_table_of_nothing_but_the_mark_for_unrated_has_no_ratings():
    with pytest.raises(rec.DataError, match="no ratings"):
        read("a,x,2\nb,y,2", unrated=2)
