import numpy as np
import pandas as pd
import pytest
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.preprocessing import normalize

import recengine as rec
from tests.tables import from_rows, random_ratings

DAY = 86_400
GENRES = {"a": "War|Drama", "b": "War", "c": "Drama|Comedy", "d": "Comedy", "new": "War|Comedy"}


@pytest.fixture
def films():
    rows = [("u", "a", 5), ("u", "c", 3), ("u", "d", 1), ("v", "b", 4), ("v", "a", 2)]
    items = pd.DataFrame({"item": GENRES.keys(), "genres": GENRES.values()})
    return rec.load(pd.DataFrame(rows, columns=["user", "item", "rating"]), items=items)


def genre_vectors():
    table = pd.Series(GENRES).str.get_dummies()
    return pd.DataFrame(normalize(table * np.log1p(5 / table.sum())), table.index)


def test_content_is_the_cosine_of_a_profile_and_an_item(films):
    vectors = genre_vectors()
    profile = (5 / 4) ** 2 * vectors.loc["a"] + (3 / 4) ** 2 * vectors.loc["c"]
    model = rec.method("content").fit(films)
    assert model.score("u", list(GENRES)) == pytest.approx(cosine_similarity([profile], vectors)[0])
    listed = rec.explain_list(model, "u").set_index("item")
    assert listed["reason"]["new"] == "Same genres as a: War"
    assert list(model.explain("u", "new").terms["term"]) == ["genres: War", "genres: Comedy"]


def test_content_says_when_it_has_nothing_to_go_by():
    assert "load an items file" in rec.method("content").fit(random_ratings(0)).limitation


def test_an_unrated_item_has_neighbours_by_its_attributes(films):
    near = rec.more_like(films, "new", exclude="d")
    expected = (genre_vectors() @ genre_vectors().loc["new"]).drop(["new", "d"])
    assert near.set_index("item")["similarity"].to_dict() == pytest.approx(expected.to_dict())
    assert near["similarity"].is_monotonic_decreasing
    assert near.set_index("item")["shared"]["c"] == "genres: Comedy"


def test_buy_again_counts_orders_and_then_goes_by_popularity():
    days = {
        ("u", "milk"): [0, 5, 9],
        ("u", "jam"): [1, 1, 1, 1],
        ("v", "jam"): [21],
        ("v", "tea"): [2],
    }
    rows = [(*pair, 1e9 + DAY * day) for pair, own in days.items() for day in own]
    model = rec.method("buy-again").fit(
        rec.load(pd.DataFrame(rows, columns=["user", "item", "timestamp"]))
    )
    listed = rec.explain_list(model, "u", exclude_seen=False)
    assert list(listed["item"]) == ["milk", "jam", "tea"]
    assert list(listed["score"]) == pytest.approx([3 + 1 / 3, 1 + 2 / 3, 1 / 3])
    assert list(listed["reason"][:2]) == [
        "Chosen 3 times, last 12 days ago",
        "Chosen once, 20 days ago",
    ]


def test_popularity_halves_with_each_half_life():
    rows = [("u", "old", 1, 1e9), ("v", "old", 1, 1e9), ("u", "fresh", 1, 1e9 + 20 * DAY)]
    model = rec.method("popular", half_life=10).fit(from_rows(rows))
    assert model.score("w", ["old", "fresh"]) == pytest.approx([0.5, 1])
    with pytest.raises(rec.OptionError, match="no dates"):
        model.fit(random_ratings(0))


def test_random_lists_are_even_and_follow_the_seed():
    ratings = random_ratings(0, users=1000, items=10, density=0.3)
    first, again, other = (
        rec.method("random", seed=seed).fit(ratings).recommend(ratings.users, 1, exclude_seen=False)
        for seed in (0, 0, 1)
    )
    assert first.equals(again)
    assert (first["item"] == other["item"]).mean() < 0.15
    assert first["item"].value_counts().between(65, 135).sum() == 10
