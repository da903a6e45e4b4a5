import json

import numpy as np
import pandas as pd
import pytest

import recengine as rec
from tests.reading.helpers import BY_NAME, FILMS, GRID, PEOPLE, doubt, pairs, read, workbook

COUNT = len(GRID)
BARE = GRID.rename_axis(index=None, columns=None)
NUMBERED = {(str(list(GRID.index).index(u) + 1), i): r for (u, i), r in BY_NAME.items()}
STAMPS = [f"3/{day + 13}/2024 9:41:07" for day in range(COUNT)]


def form(before, after=(), grid=GRID):
    columns = {**before, **{name: grid[name].array for name in grid}, **dict(after)}
    return pd.DataFrame(columns).to_csv(index=False)


def with_margins():
    table = GRID.assign(All=GRID.mean(axis=1)).astype(float)
    return pd.concat([table, table.mean().to_frame("All").T]).to_csv()


NAMED = {
    "empty corner": BARE.to_csv(),
    "no corner, as R writes": BARE.to_csv(index_label=False),
    "corner names both": GRID.rename_axis("user / movie").to_csv(),
    "corner names both, items first": GRID.T.rename_axis("movie \\ user").to_csv(),
    "items in rows": GRID.T.rename_axis("Title").to_csv(sep=";"),
    "items in rows with details": form(
        {"Film": GRID.columns, "Year": range(1990, 1997), "Director": list("ABCDEFG")}, grid=GRID.T
    ),
    "dashes": GRID.to_csv(na_rep="-"),
    "question marks": GRID.to_csv(na_rep="?"),
    "r's NA": GRID.to_csv(na_rep="NA", sep="\t"),
    "pandas's two header rows": GRID.rename_axis("user")
    .stack()
    .to_frame("rating")
    .unstack()
    .to_csv(),
    "pandas's margins": with_margins(),
    "excel's pivot table": "Sum of rating,Column Labels\n"
    + GRID.assign(**{"Grand Total": GRID.sum(axis=1)}).rename_axis("Row Labels").to_csv(),
    "short lines": "\n".join(line.rstrip(",") for line in GRID.to_csv().splitlines()),
    "two summary rows": GRID.to_csv()
    + GRID.agg(["mean", "count"]).rename(index=str.title).to_csv(header=False),
    "two summary columns": form(
        {"Name": GRID.index},
        {"Films seen": GRID.count(axis=1).array, "Ø": GRID.mean(axis=1).round(2).array},
    ),
    "google form": form(
        {"Timestamp": STAMPS, "What's your name?": GRID.index, "How old are you?": range(20, 31)},
        {"Any comments?": ["", "Fun!", *[""] * (COUNT - 3), "10"]},
        GRID.add_prefix("Rate these films [").add_suffix("]"),
    ),
    "google form with labels": form(
        {"Timestamp": STAMPS, "Email Address": GRID.index},
        grid=GRID.astype("str").replace({"1": "1 - Hated it", "5": "5 (loved it)"}),
    ),
    "google form with another question": form(
        {"Timestamp": STAMPS, "Name": GRID.index, "How many films do you see a week?": 2},
        grid=GRID.add_prefix("Rate these films [").add_suffix("]"),
    ),
    "microsoft form": form(
        {
            "ID": range(1, COUNT + 1),
            "Start time": STAMPS,
            "Completion time": STAMPS,
            "Email": "anonymous",
            "Name": "",
            "Your name": GRID.index,
        }
    ),
    "age and gender": form({"user": GRID.index, "Age": range(20, 31), "Gender": [*[1, 2] * 5, 1]}),
    "json by user": json.dumps(
        {u: row.dropna().astype(int).to_dict() for u, row in GRID.iterrows()}
    ),
    "json records": GRID.reset_index().to_json(orient="records"),
    "json columns": json.dumps(json.loads(GRID.reset_index().to_json(orient="columns"))),
    "json split": GRID.to_json(orient="split"),
}


@pytest.mark.parametrize("name", NAMED)
def test_named_rows(name):
    ratings = read(NAMED[name])
    assert pairs(ratings) == BY_NAME
    assert not ratings.implicit


@pytest.mark.parametrize("before", [{}, {"Timestamp": STAMPS}])
def test_rows_without_names_are_numbered(before):
    assert pairs(read(form(before))) == NUMBERED


def test_numbers_for_ids():
    grid = GRID.set_axis(range(1, COUNT + 1)).set_axis(range(1, len(FILMS) + 1), axis=1)
    right = {(str(u), str(i)): r for (u, i), r in grid.stack().dropna().items()}
    assert pairs(read(grid.to_csv())) == right
    assert pairs(read(grid.rename_axis("userId").to_csv())) == right
    assert pairs(read(grid.T.rename_axis("movieId").to_csv())) == right
    assert pairs(read(grid.to_csv(header=False, index=False))) == right
    assert pairs(rec.load(grid)) == right


def test_a_sheet_of_jokes_with_a_count_first_and_99_for_unrated():
    random = np.random.default_rng(0)
    values = random.uniform(-10, 10, (30, 20)).round(2)
    rated = random.random(values.shape) < 0.4
    rows = np.column_stack([rated.sum(axis=1), np.where(rated, values, 99)]).tolist()
    right = {(str(u + 1), str(i + 1)): values[u, i] for u, i in np.argwhere(rated)}
    assert pairs(read(workbook({"jokes": rows}, "xls"))) == right
    assert pairs(read("\n".join(",".join(map(str, row)) for row in rows))) == right


@pytest.mark.parametrize("films", [["Alien", "Up"], ["Time", "Max", "Up"], ["1917", "300", "Up"]])
def test_few_columns_with_any_names(films):
    grid = GRID.iloc[:, : len(films)].set_axis(films, axis=1)
    assert pairs(read(grid.to_csv())) == grid.stack().dropna().to_dict()


def test_films_named_like_columns():
    films = ["The Player", "Scary Movie", "A Star", "The Game", "Up", "Heat", "Big"]
    grid = GRID.set_axis(films, axis=1)
    assert pairs(read(grid.to_csv())) == grid.stack().dropna().to_dict()
    films = ["Time", "Game", "Stars", "Country", "Up", "Heat", "Big"]
    grid = GRID.set_axis(films, axis=1)
    assert pairs(read(grid.to_csv())) == grid.stack().dropna().to_dict()


def test_the_orientation_can_be_set_and_is_pointed_out_where_nothing_tells_it():
    text = BARE.T.to_csv()
    assert any("rows are users" in each for each in read(text).report.doubts)
    assert pairs(read(text, layout="items-in-rows")) == BY_NAME
    assert not read(GRID.to_csv()).report.doubts


def test_zeros_in_a_table_without_gaps_raise_a_question():
    text = GRID.fillna(0).to_csv()
    assert doubt(text).option == "unrated"
    assert pairs(read(text, unrated=0)) == BY_NAME
    assert len(read(text, unrated="none")) == len(PEOPLE) * len(FILMS)


def test_columns_lined_up_with_spaces_need_something_in_every_cell():
    grid = GRID.astype(float).rename(columns=lambda film: film.replace(" ", "_"))
    grid = grid.rename_axis(index=None, columns=None)
    assert pairs(read(grid.to_string(na_rep="-"))) == grid.stack().dropna().to_dict()
    with pytest.raises(rec.DataError, match="lined up with spaces"):
        read(grid.to_string(na_rep=""))


def test_ticks_are_bare_interactions():
    ratings = read(GRID.notna().replace({True: "x", False: ""}).to_csv())
    assert pairs(ratings) == dict.fromkeys(BY_NAME, 1)
    assert ratings.implicit


def test_a_grid_of_words_is_refused_and_says_why():
    words = GRID.astype("str").replace(
        dict(zip("12345", ["Bad", "Poor", "OK", "Good", "Top"], strict=True))
    )
    for before in ({"Name": GRID.index}, {"Timestamp": STAMPS}):
        with pytest.raises(rec.DataError, match=r"(?i)number"):
            read(form(before, grid=words))


@pytest.mark.parametrize("header", [",Up,Her", "mtumiaji,500,513"])
def test_an_item_with_one_rating_and_one_mark_for_unrated_is_kept(header):
    _, first, second = header.split(",")
    right = {("Ana", first): 2, ("Ben", first): 3, ("Ben", second): 1}
    assert pairs(read(f"{header}\nAna,2,-\nBen,3,1\n")) == right
