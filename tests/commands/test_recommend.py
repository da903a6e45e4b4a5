import io
import json
import shutil

import pandas as pd
import pytest

import recengine as rec
from recengine.runtime.locations import PROJECT
from tests.commands.test_commands import TEXTBOOK
from tests.commands.test_commands import run as run
from tests.tables import FILES

SAMPLE = PROJECT / "data" / "movielens-ratings.parquet"


@pytest.fixture
def films(known_films):
    return known_films / "ratings.csv", "--items", known_films / "movies.csv"


def test_a_users_list_has_titles_and_reasons(run, films):
    filters = ("-n", 3, "--genre", "War", "--genre", "Western", "--min-ratings", 90)
    listed = json.loads(run("recommend", *films, "--user", 3, *filters, "--json")[1])
    model = rec.method("hybrid").fit(rec.load(films[0], items=films[2]))
    expected = rec.explain_list(model, 3, 3, genres=["War", "Western"], min_ratings=90)
    assert len(listed) == 3
    assert listed == expected.to_dict("records")
    assert listed[0]["reason"] in run("recommend", *films, "--user", 3, *filters)[1]


def test_a_newcomer_types_ratings_or_gives_a_file(run, films, tmp_path):
    (file := tmp_path / "mine.csv").write_text("item,rating\n1,5\n")
    typed = run("recommend", *films, "--rate", "Toy Story (1995)=5", "--rate", "364=4")
    assert "Toy Story (1995)" in typed[1]
    assert run("recommend", *films, "--rated", file, "--rate", "364=4") == typed


def test_more_like_an_item(run, films):
    assert "Toy Story 2" in run("recommend", *films, "--like", "Toy Story (1995)")[1]


def test_everyones_lists_as_csv_json_or_parquet(run, tmp_path):
    file = FILES / "play-counts.tsv"
    ratings = rec.load(file)
    expected = rec.method("hybrid").fit(ratings).recommend(ratings.user_ids.text, 2)
    command, path = ("recommend", file, "--all", "-n", 2), tmp_path / "lists.parquet"
    assert run(*command, "-o", path)[:2] == (0, "")
    for lists in (
        pd.read_parquet(path),
        pd.read_csv(io.StringIO(run(*command)[1]), dtype={"user": "str", "item": "str"}),
        pd.DataFrame(json.loads(run(*command, "--json")[1])),
    ):
        pd.testing.assert_frame_equal(lists, expected)


def test_an_empty_list_says_why(run):
    status, output, errors = run("recommend", TEXTBOOK, "--user", "User1", "--json")
    assert (status, json.loads(output)) == (0, [])
    assert "no item is left" in errors


def test_a_limited_catalogue_is_told(run):
    errors = run("recommend", SAMPLE, "--user", 1, "--method", "ease:memory=1")[2]
    assert "500 most rated" in errors


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "Give one of"),
        (("--user", "User3", "--all"), "Give one of"),
        (("--user", "User9"), "Near matches"),
        (("--rate", "ItemA"), "ITEM=RATING"),
        (("--rate", "ItemA=50"), "must be a number from"),
        (("--rated", "nowhere.csv"), "nowhere.csv"),
        (("--user", "User3", "--genre", "War"), "no genres"),
        (("--user", "User3", "-o", "lists.csv"), "goes with --all"),
        (("--all", "-o", "lists.xlsx"), ".jsonl or .parquet"),
        (("--all", "-o", "nowhere/lists.csv"), "folder that exists"),
        (("--like", "ItemA", "--method", "ease"), "no --method"),
        (("--all", "--feedback", "implicit", "--method", "bias"), "mean nothing"),
    ],
)
def test_bad_input_gets_one_sentence(run, arguments, message):
    status, output, _ = run("recommend", TEXTBOOK, *arguments)
    assert message in status
    assert not output


def test_the_ratings_are_never_written_over(run, tmp_path):
    file = shutil.copy(FILES / "literal-names.csv", tmp_path)
    assert "would write over" in run("recommend", file, "--all", "-o", file)[0]
    assert rec.load(file).digest == rec.load(FILES / "literal-names.csv").digest
