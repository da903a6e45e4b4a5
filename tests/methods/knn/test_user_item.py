import itertools
import random

import numpy as np
import pytest

import recengine as rec
from recengine.neighbours.measures import MEASURES
from tests import naive
from tests.tables import all_pairs, from_rows, random_frame

CENTERINGS = ["none", "mean", "zscore", "baseline"]
CASES = list(itertools.product(["user", "item"], MEASURES, CENTERINGS))


@pytest.mark.parametrize(("side", "similarity", "centering"), CASES)
def test_predictions_match_the_definition(side, similarity, centering):
    seed = CASES.index((side, similarity, centering))
    draw = random.Random(seed).choice
    frame = random_frame(seed, values=draw([(1, 2, 3, 4, 5), (-1, 0, 1), None]))
    settings = {
        "similarity": similarity,
        "centering": centering,
        "k": draw([1, 2, 4, 40]),
        "shrinkage": draw([0, 0, 10]),
        "damping": draw([0, 0.3]),
        "min_overlap": draw([1, 3]),
        "negative": draw([False, True]),
        "user_reg": draw([1, 3]),
        "item_reg": draw([0, 3]),
    }
    ratings, model = from_rows(frame), rec.method(f"{side}-knn", **settings)
    users, items = all_pairs(ratings)
    expected = list(map(naive.knn(naive.table_of(frame), side, **settings), users, items))
    np.testing.assert_allclose(
        model.fit(ratings).predict(users, items, clip=False), expected, atol=1e-9
    )
    # Asked alone, a row's similarities are finished only for the candidates: another path.
    alone = [model.predict(users[at], items[at], clip=False)[0] for at in range(0, len(users), 7)]
    np.testing.assert_allclose(alone, expected[::7], atol=1e-9)


def test_the_defaults_beat_the_baseline_on_real_ratings(movielens):
    table = rec.compare(movielens, ["bias", "user-knn", "item-knn"]).table
    bias, user_knn, item_knn = table["rmse"]
    assert max(user_knn, item_knn) < bias - 0.01


@pytest.mark.parametrize(
    "name",
    ["bias", "adjusted-average", "knn-mean", "user-knn", "item-knn", "item-knn:centering=mean"],
)
def test_zero_is_a_rating_like_any_other(name):
    frame = random_frame(2, values=(-1, 0, 1))
    raised = frame.assign(rating=frame["rating"] + 10)
    pairs = all_pairs(from_rows(frame))
    low, high = (rec.method(name).fit(from_rows(rows)).predict(*pairs) for rows in (frame, raised))
    np.testing.assert_allclose(high, low + 10)


def twins(*names):
    return [(name, item, rating) for name in names for item, rating in (("x", 1), ("y", 5))]


@pytest.mark.parametrize("name", ["weighted-average", "knn-mean", "user-knn:centering=none"])
def test_a_neighbour_who_has_not_rated_the_item_has_no_weight(name):
    ratings = from_rows([*twins("me", "a", "b"), ("a", "z", 4)])
    assert rec.method(name).fit(ratings).predict("me", "z")[0] == pytest.approx(4)


def test_ties_go_by_overlap_and_then_by_id():
    model = rec.method("user-knn", k=1, similarity="msd", centering="none", shrinkage=0, damping=0)
    tied = [*twins("me", "b", "c"), ("a", "x", 1), ("a", "z", 3), ("b", "z", 1), ("c", "z", 5)]
    assert [model.fit(from_rows(rows)).predict("me", "z")[0] for rows in (tied, tied[::-1])] == [
        1,
        1,
    ]


@pytest.mark.parametrize("name", ["user-knn", "item-knn"])
def test_one_strangers_word_is_damped(name):
    model = rec.method(name).fit(from_rows([("a", "x", 3), ("b", "x", 1), ("b", "z", 5)]))
    assert model.recommend("a")["score"][0] < 4
    assert "so this is the baseline alone" in model.explain("a", "z").fallback


def test_models_that_differ_only_in_k_share_their_preparation(movielens):
    first, second, other = (
        rec.method(f"item-knn:{settings}").fit(movielens)
        for settings in ("k=5", "k=9", "k=9,centering=mean")
    )
    assert first._prepared is second._prepared is not other._prepared
    assert [len(model.explain(15, 6).neighbours) for model in (first, second)] == [5, 9]
