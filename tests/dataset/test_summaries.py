import numpy as np
import pandas as pd
import pytest

import recengine as rec
from recengine.dataset import summaries
from recengine.recommending.completion import completed
from tests.tables import from_rows, random_ratings


def test_the_suggested_pair_is_a_gap(textbook, movielens):
    assert summaries.suggested_pair(textbook) == ("User3", "ItemC")
    assert movielens.position(*summaries.suggested_pair(movielens)) is None


def test_the_distribution_counts_every_rating(movielens):
    counts = summaries.distribution(movielens).set_index("rating")["count"]
    assert counts.to_dict() == movielens.to_frame()["rating"].value_counts().to_dict()
    continuous = random_ratings(0, values=None)
    assert summaries.distribution(continuous)["count"].agg(["size", "sum"]).tolist() == [
        30,
        len(continuous),
    ]


def test_the_long_tail_is_thinned_but_true(movielens):
    counts = movielens.to_frame()["item"].value_counts().to_numpy()
    tail = summaries.long_tail(movielens, "item")
    assert len(tail) <= 300
    assert list(tail["count"]) == list(counts[tail["rank"] - 1])
    assert (tail["label"].iloc[0], tail["share"].iloc[-1]) == ("Forrest Gump (1994)", 1)


def test_ratings_over_time(movielens, textbook):
    months = pd.to_datetime(movielens.to_frame()["timestamp"], unit="s").dt.to_period("M")
    counts = summaries.over_time(movielens)
    assert counts.name == "month"
    assert list(counts) == list(months.value_counts().sort_index())
    assert summaries.over_time(textbook) is None


def test_the_corner_holds_the_busiest_users_ratings(movielens):
    frame, corner = movielens.to_frame(), summaries.corner(movielens)
    assert corner.index[0] == frame["user"].value_counts().index[0]
    gump = frame[frame["item"] == "356"].set_index("user")["rating"]
    np.testing.assert_array_equal(corner["Forrest Gump (1994)"], gump.reindex(corner.index))


def test_only_gaps_are_filled_in(textbook):
    filled = completed(rec.method("adjusted-average").fit(textbook))
    assert list(filled.values.loc["User3"]) == pytest.approx([4, 3, 3.841506, 5])
    assert filled.predicted.sum(axis=None) == 1


def test_damping_favours_the_well_attested():
    rows = [
        ("a", "lucky", 5),
        *((u, "good", 4.5) for u in "abcde"),
        *((u, "bad", 1) for u in "abc"),
    ]
    best = [summaries.items_by_mean(from_rows(rows), damping)["label"][0] for damping in (0, 5)]
    assert best == ["lucky", "good"]
    assert summaries.items_by_mean(from_rows(rows), 0, best=False)["label"][0] == "bad"


def test_generous_and_harsh_raters(textbook):
    assert set(summaries.raters_by_bias(textbook)["label"]) == {"User1", "User3"}
    assert list(summaries.raters_by_bias(textbook, generous=False)["label"]) == ["User2"]
