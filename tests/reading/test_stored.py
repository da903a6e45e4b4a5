"""What a release wrote keeps opening, whole. Each folder is named for the release's commit."""

from pathlib import Path

import pandas as pd

import recengine as rec
from recengine.reading.own_ratings import load_own

FIRST = Path(__file__).parents[1] / "stored" / "1719dc8"


def test_cleaned_ratings_of_the_first_release():
    ratings = rec.load(FIRST / "cleaned-ratings.csv")
    assert ratings.to_frame().fillna(0).values.tolist() == [
        ["Ana", "007", 0, 1_700_000_000],
        ["Ana", "=1+1", 7, 1_700_000_100],
        ["Björn", "007", 0, 1_700_000_200],
        ["Björn", "Fjord", 0, 0],
        ["NA", "=1+1", 0, 1_700_000_500],
        ["NA", "Fjord", 9, 1_700_000_400],
    ]
    assert (ratings.scale, ratings.scale.declared, ratings.implicit) == ((0, 10), True, False)
    catalogue = ratings.catalogue.to_frame()
    assert list(catalogue["title"]) == ["Blue Hour, The (1999)", "Café Nord (2004)", "Fjord (2010)"]
    assert list(map(list, catalogue["genres"])) == [["Drama", "War"], ["Comedy"], ["Drama"]]


def test_cleaned_counts_of_the_first_release():
    ratings = rec.load(file := FIRST / "cleaned-counts.csv")
    written = pd.read_csv(file, dtype={"user": str}).rename(columns={"count": "rating"})
    pd.testing.assert_frame_equal(ratings.to_frame(), written)
    assert ratings.implicit


def test_own_ratings_of_the_first_release(movielens):
    assert load_own(FIRST / "my-ratings.csv", movielens) == {"1": 5, "2571": 4.5, "6": 2}
