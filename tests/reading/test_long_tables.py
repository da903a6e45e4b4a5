"""Tables with one rating a row that are doubtful, damaged or very small."""

import pandas as pd
import pytest

import recengine as rec
from tests.reading.helpers import BY_NAME, ROWS, doubt, lines, pairs, read


@pytest.mark.parametrize("header", ["user,item,rating", "Name,Game,Rating", "wie,wat,hoeveel"])
def test_a_name_written_once_for_its_rows_is_refused(header):
    rows = [r._replace(name="") if r.n and ROWS[r.n - 1].u == r.u else r for r in ROWS]
    with pytest.raises(rec.DataError, match="write the user in every row"):
        read(lines(header, "{name},{film},{r}", rows))


def test_two_columns_that_could_be_the_rating_raise_a_question():
    text = lines("user,item,food,service", "{name},{film},{r},3")
    assert list(doubt(text).choices) == ["food", "service", "none"]
    assert pairs(read(text, rating_column="food")) == BY_NAME


def test_one_of_many_columns_is_not_taken_for_the_rating_without_a_question():
    text = lines("customer,product,price,store", "{name},{film},9.99,{r}")
    assert list(doubt(text).choices) == ["store", "none"]


def test_ratings_in_words_are_not_taken_for_bare_interactions():
    words = ["", "Awful", "Poor", "Fine", "Good", "Great"]
    rows = [row._replace(r=words[row.r]) for row in ROWS]
    for header in ("user,item,rating", "user,item,opinion", ""):
        with pytest.raises(rec.DataError, match=r"(?i)number"):
            read(lines(header, "{name},{film},{r}", rows))


def test_a_mix_of_words_and_a_few_numbers_is_reported():
    ratings = read("user,item,rating\na,x,4\na,y,good\nb,x,3\nb,y,2\n")
    assert ratings.report.warnings() == ['Left out 1 row: no usable number, but "good" (line 3).']


def test_decimal_commas_between_commas_are_refused():
    for header in ("user,item,rating", ""):
        rows = [row._replace(r=f"{row.r},5" if row.n % 3 else row.r) for row in ROWS]
        with pytest.raises(rec.DataError):
            read(lines(header, "{name},{film},{r}", rows))


def test_an_unquoted_comma_loses_its_row_alone():
    ratings = read(lines("user,item,rating", "{name},{film},{r}") + "Zoe,I, Robot,4\n")
    assert pairs(ratings) == BY_NAME
    assert ratings.report.changed_rows()["line"].tolist() == [len(ROWS) + 2]


def test_a_stray_quote_swallows_nothing():
    text = lines('user,item,rating\nZoe,"Heat,4', "{name},{film},{r}") + 'Zoe,12" single,2\n'
    assert pairs(read(text)).items() >= BY_NAME.items()


def test_files_joined_end_to_end():
    text = "".join(lines("user,item,rating", "{name},{film},{r}", p) for p in (ROWS[:9], ROWS[9:]))
    assert pairs(read(text)) == BY_NAME


def test_lines_are_counted_through_cells_that_span_lines():
    text = 'user,item,rating,text\na,x,4,"one\ntwo"\n\nb,x,,\nb,y,2,\n'
    assert read(text).report.changed_rows()["line"].tolist() == [5]


@pytest.mark.parametrize("header", ["user,item,rating\n", "userId,movieId,rating\n", ""])
@pytest.mark.parametrize(
    "rows",
    [
        "a,x,3",
        "1,1,1",
        "1,2,3\n4,5,6",
        "0,1,2\n1,0,5",
        "1,1,5\n2,2,3\n3,3,4",
        "a,x,9\nb,y,8",
        "a,x,0\nb,x,1\nb,y,0",
        "a,x,-1\na,y,0\nb,x,1",
        "a,a,5\nA,b,5",
        "1,10,4.5\n2,10,3\n3,20,3.125",
        "a,x,85\nb,x,99\nb,y,20",
        "Max,Time,4\nMax,Up,2\nSum,Up,3",
        "User 1,Item 1,5\nUser 2,Item 2,3",
        "user1,item1,5",
        "NA,null,2\nNone,nan,3",
        "007,7,1\n7,007,2",
        "a,x y z,1\nb,y z w,2",
    ],
)
def test_a_tiny_clean_file_needs_no_options(header, rows):
    ratings = read(header + rows)
    cells = [line.split(",") for line in rows.splitlines()]
    assert pairs(ratings) == {(user, item): float(rating) for user, item, rating in cells}
    assert not ratings.implicit


@pytest.mark.parametrize("index", [[0, 1], [7, 3]])
def test_a_frames_index_is_no_column_of_grades_and_no_attribute(index):
    rows = pd.DataFrame({"user": "a", "item": ["x", "y"], "timestamp": [1e9, 2e9]}, index)
    items = pd.DataFrame({"item": ["x", "y"], "title": ["Up", "Her"], "size": [4, 4]}, index)
    ratings = rec.load(rows, items=items)
    assert (len(ratings), list(ratings.catalogue.attributes)) == (2, ["size"])
