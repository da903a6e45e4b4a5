"""One person's list takes work and memory in proportion to what it needs."""

import tracemalloc

import numba
import numpy as np
import pytest

import recengine as rec
from recengine.neighbours import ordering, sweep, table
from recengine.neighbours.records import add_below as add
from tests.tables import random_ratings


def rated_twice(items, users=100):
    """The more items there are, the more each user has rated."""
    random = np.random.default_rng(0)
    first = random.integers(0, users, items)
    raters = np.append(first, (first + random.integers(1, users, items)) % users)
    values = random.integers(1, 6, 2 * items)
    return rec.Ratings.from_columns(raters, np.tile(np.arange(items), 2), values)


@pytest.mark.parametrize("settings", ["similarity=cosine", "similarity=msd,k=2,min_k=2"])
def test_where_items_share_little_lists_still_score_as_predictions_do(settings):
    model = rec.method(f"item-knn:{settings},shrinkage=0,damping=0").fit(rated_twice(6_000))
    listed = model.recommend("7", n=6_000, exclude_seen=False)
    scores = model.predict_in_full("7", listed["item"], clip=False)
    assert scores.fell_back.mean() < 0.7
    np.testing.assert_allclose(listed["score"], scores.values, atol=1e-9)


def test_an_item_is_not_set_against_all_that_the_user_rated(monkeypatch):
    ratings, steps = rated_twice(20_000, users=400), []
    model = rec.method("item-knn").fit(ratings)
    expected = model.recommend("7")  # which also compiles, before anything is replaced
    accumulate, look = ordering.accumulate, ordering._list_by_looking

    def counted_additions(*arguments):
        steps.append(accumulate(*arguments))
        return steps[-1]

    def counted_looks(others, *rest):
        steps.append(len(others))
        return look(others, *rest)

    monkeypatch.setattr(sweep, "_sweep", sweep._sweep.py_func)
    monkeypatch.setattr(
        sweep, "add_below", numba.njit(lambda r, i, y, a, b, k: add(r, i, y, a, b, k))
    )
    monkeypatch.setattr(sweep, "in_order", ordering.in_order.py_func)
    monkeypatch.setattr(ordering, "accumulate", counted_additions)
    monkeypatch.setattr(ordering, "_list_by_looking", counted_looks)
    among = [*ratings.to_frame().query("user == '7'")["item"], *expected["item"], *range(1_000)]
    assert model.recommend("7", among=among).equals(expected)
    assert 0 < sum(steps) < 3 * len(among)  # the user has rated about 100


@pytest.mark.parametrize("name", ["user-knn", "user-knn:centering=zscore", "item-knn"])
@pytest.mark.parametrize("who", ["u3", {"i1": 5, "i2": 1, "i3": 4}], ids=["user", "newcomer"])
def test_one_list_copies_no_matrix(name, who):
    random = np.random.default_rng(0)
    users, items = np.nonzero(
        random.random((1_000, 1_000)) < np.linspace(0.005, 0.4, 1_000)[:, None]
    )
    names = np.char.add("u", users.astype(str)), np.char.add("i", items.astype(str))
    ratings = rec.Ratings.from_columns(*names, random.integers(1, 6, len(users)))
    model = rec.method(name).fit(ratings)
    rec.explain_list(model, who, n=1)
    tracemalloc.start()
    rec.explain_list(model, who, n=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < ratings.values.nbytes / 2


@pytest.mark.parametrize(
    "settings",
    [
        "k=30",
        "k=3,similarity=msd",
        "k=2,min_k=30,negative=true",
        "similarity=jaccard,min_overlap=9",
    ],
)
def test_the_table_of_neighbours_changes_no_list(settings, monkeypatch):
    ratings = random_ratings(0, users=40, items=90)
    model = rec.method(f"item-knn:{settings}").fit(ratings)
    people = [*ratings.users, {"i0": 5, "i1": 1, "i7": 2}]
    expected = [model.recommend(who, 90) for who in people]
    assert model._tables not in table._KEPT
    monkeypatch.setattr(table, "FEWEST_RATINGS", 0)
    for who, listed in zip(people, expected, strict=True):
        assert model.recommend(who, 90).equals(listed)
    assert list(table._KEPT) == [model._tables]


def test_a_table_that_does_not_fit_is_tried_once(monkeypatch):
    model, tries = rec.method("item-knn").fit(random_ratings(0, users=40, items=90)), []
    fill = table._fill
    monkeypatch.setattr(table, "FEWEST_RATINGS", 0)
    monkeypatch.setattr(table, "_MOST_BYTES", 2_000)
    monkeypatch.setattr(table, "_fill", lambda *given: tries.append(fill(*given)))
    for user in model.ratings.users:
        assert len(model.recommend(user)) == 10
    assert tries == [False]
