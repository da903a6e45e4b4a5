"""What a column is follows from its name and its cells together."""

import pandas as pd
import pytest

import recengine as rec
from tests.reading.helpers import BY_NAME, GRID, ROWS, expected, lines, pairs, read


def test_a_score_that_is_mostly_missing_is_still_the_rating():
    rows = [row._replace(r="NA") if row.n % 3 else row._replace(r=row.n / 10) for row in ROWS]
    ratings = read(lines("user,item,score", "{name},{film},{r}", rows))
    assert pairs(ratings) == {(row.name, row.film): row.r for row in rows if row.r != "NA"}


@pytest.mark.parametrize(("name", "options"), [("rating", {}), ("pts", {"rating_column": "pts"})])
def test_a_named_mark_may_come_before_an_item_of_unknown_name(name, options):
    ratings = read(lines(f"user,{name},dish", "{name},{r}5,{film}"), **options)
    assert pairs(ratings) == expected("{name}", "{film}", "{r}5")


@pytest.mark.parametrize("extra", ["guests", "subscriber", "last"])
def test_a_number_beside_the_ratings_is_no_part_of_the_user(extra):
    assert pairs(read(lines(f"name,item,rating,{extra}", "{name},{film},{r},{u}{r}"))) == BY_NAME


def test_a_first_column_of_ranks_does_not_number_the_rows():
    ranks = pd.DataFrame({"Ana": [2, 1, 3], "Ben": [1, 2, 3], "Cleo": [3, 2, 1]})
    ranks.index = pd.Index(["Up", "Heat", "Big"], name="film")
    assert pairs(rec.load(ranks)) == ranks.T.stack().to_dict()


@pytest.mark.parametrize("first", [0, 101])
def test_the_numbers_in_a_frames_index_are_the_users(first):
    grid = GRID.set_axis(range(first, first + len(GRID)))
    assert pairs(rec.load(grid)) == {(str(u), i): r for (u, i), r in grid.stack().dropna().items()}


def test_a_bare_table_may_have_one_row_for_each_user():
    assert pairs(read(lines("", "{n},{i},{r},{time}"))) == expected("{n}", "{i}")


@pytest.mark.parametrize("row", ["{n},{name},{film},{r}", "{name},Q0,{film},{r}"])
@pytest.mark.parametrize("size", [7, len(ROWS)])
def test_an_index_or_a_constant_in_a_bare_table_has_no_role(row, size):
    right = {(each.name, each.film): each.r for each in ROWS[:size]}
    assert pairs(read(lines("", row, ROWS[:size]))) == right


def test_of_two_columns_that_look_like_times_the_last_is_the_time():
    ratings = read(lines("", "{n},{u},1000000{i},{r},{time}"))
    assert pairs(ratings) == expected("{u}", "1000000{i}")


def test_a_few_numbered_ratings_of_one_person_have_no_user():
    with pytest.raises(rec.DataError, match="no user column"):
        read(lines("id,movie,rating,time", "{n},{film},{r},{time}", ROWS[:6]))


def test_times_need_no_name_in_the_header():
    assert read(lines("user,item,rating,", "{u},{i},{r},{time}")).timestamps is not None


def test_a_second_question_for_a_date_hides_no_item():
    grid = GRID.reset_index()
    grid.insert(0, "Timestamp", "2026-01-13")
    grid.insert(3, "Last at the cinema", "2025-12-24")
    assert pairs(read(grid.to_csv(index=False))) == BY_NAME


def test_a_year_in_brackets_is_no_question_of_a_grid():
    grid = GRID.set_axis([f"{film}[199{n}]" for n, film in enumerate(GRID)], axis=1)
    assert set(read(grid.to_csv()).items) == set(grid)


@pytest.mark.parametrize("form", ["Kid{} (2005)", "07135534{}"])
def test_names_that_look_like_items_do_not_turn_a_table_round(form):
    grid = GRID.set_axis([form.format(10 + n) for n in range(len(GRID))]).rename_axis("Name")
    assert pairs(read(grid.to_csv())) == grid.stack().dropna().to_dict()
