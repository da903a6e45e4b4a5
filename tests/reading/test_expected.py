import json

import pytest

import recengine as rec
from recengine.reading.cleaned import cleaned_csv
from recengine.reading.options import AmbiguousInputError
from tests.reading.helpers import pairs, read, titles
from tests.tables import FILES

EXPECTED = json.loads((FILES / "expected.json").read_text("utf-8"))
FAULTS = FILES.with_name("faults")
HARDER = json.loads((FAULTS / "expected.json").read_text("utf-8"))
CAUSES = {
    "no-user-column.csv": "no user column",
    "header-only.csv": "no ratings",
    "prose.txt": "a user, an item and a rating",
}


@pytest.mark.parametrize("name", EXPECTED)
def test_each_kind_of_file_gives_its_ratings(name):
    right = EXPECTED[name]
    if right.get("refused"):
        with pytest.raises(rec.DataError, match=CAUSES[name]):
            rec.load(FILES / name)
        return
    try:
        ratings = rec.load(FILES / name)
    except AmbiguousInputError as doubt:
        if not right.get("may_ask") or "--unrated" not in str(doubt):
            raise
        ratings = rec.load(FILES / name, unrated=0)
    sizes = len(ratings), len(ratings.users), len(ratings.items)
    assert sizes == (right["ratings"], right["users"], right["items"])
    assert ratings.scale == (right["min"], right["max"])
    assert ratings.mean == pytest.approx(right["mean"], abs=1e-6)
    user, item, rating = right["contains"]
    assert pairs(ratings)[user, item] == rating
    assert ratings.implicit == ("implicit" in right["note"])
    assert read(cleaned_csv(ratings)).digest == ratings.digest


@pytest.mark.parametrize("name", HARDER)
def test_each_file_that_invites_a_misreading_gives_its_ratings(name):
    right = HARDER[name]
    if right.get("refused"):
        with pytest.raises(rec.DataError, match="listed just once"):
            rec.load(FAULTS / name)
        return
    ratings = rec.load(
        FAULTS / name, items=right.get("items_file") and FAULTS / right["items_file"]
    )
    sizes = len(ratings), len(ratings.users), len(ratings.items), ratings.implicit
    assert sizes == (right["ratings"], right["users"], right["items"], right["implicit"])
    assert ratings.mean == pytest.approx(right["mean"], abs=1e-6)
    if "contains" in right:
        user, item, rating = right["contains"]
        assert pairs(ratings)[user, item] == rating
    if "title" in right:
        assert right["title"] in titles(ratings).values()
    assert read(cleaned_csv(ratings)).events().equals(ratings.events())


def test_bad_rows_are_reported_by_line():
    changed = rec.load(FILES / "bad-rows.csv").report.changed_rows()
    assert changed["line"].tolist() == [11, 12, 13, 14]
    assert changed["reason"].iloc[[0, 3]].tolist() == ["no rating", "no user"]


def test_a_zip_brings_its_titles():
    assert titles(rec.load(FILES / "films.zip"))["101"].startswith("Amber Coast")
