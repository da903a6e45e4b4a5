import pickle
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

import recengine as rec
from benchmarks.contenders.top_ten import judge
from benchmarks.race import reference_split
from recengine.methods.filters import listable
from recengine.methods.lists.confidence import Strength
from recengine.methods.lists.gram import inverse_gram
from tests.tables import from_rows, random_frame, random_ratings


def ridge_scores(frame, reg, popular_reg, novelty):
    """One regression an item, by scikit-learn."""
    table = frame.pivot(index="user", columns="item", values="rating")
    strengths = ((table / 4) ** 2).fillna(0)
    x = np.sqrt(strengths / ((frame["rating"] / 4) ** 2).mean())
    roots = np.sqrt(reg + popular_reg * (x**2).sum())
    scores = {}
    for item in table:
        others = table.columns.drop(item)
        weights = Ridge(1, fit_intercept=False).fit((x / roots)[others], x[item]).coef_
        personal = (
            (strengths * (table > 2) / roots)[others] @ weights / table[item].count() ** novelty
        )
        scores[item] = personal + 0.001 * (x[item] ** 2).mean()
    return pd.DataFrame(scores)


@pytest.mark.parametrize(("users", "items"), [(25, 9), (9, 25)], ids=["by items", "by users"])
def test_it_is_a_ridge_regression_of_each_item_on_the_others(users, items):
    frame = random_frame(0, users=users, items=items)
    parameters = {"reg": 3, "popular_reg": 0.4, "novelty": 0.2}
    model = rec.method("ease", **parameters).fit(from_rows(frame))
    expected = ridge_scores(frame, **parameters)
    for user, item, score in model.recommend(expected.index, 99)[["user", "item", "score"]].values:
        assert score == pytest.approx(expected.loc[user, item], abs=1e-9)
    for user, item, _ in frame.head(5).to_numpy():
        why = model.explain(user, item)
        assert why.unclipped == pytest.approx(expected.loc[user, item], abs=1e-9)
    assert model.limitation is None


@pytest.mark.parametrize(("precision", "tolerance"), [("float64", 1e-13), ("float32", 1e-5)])
def test_the_inverse_by_blocks_is_numpys(precision, tolerance):
    rows = random_ratings(1, users=450, items=60, density=0.1).by_user
    dense, diagonal = rows.to_scipy().toarray(), np.linspace(20, 50, rows.height)
    np.testing.assert_allclose(
        inverse_gram(rows, diagonal, np.dtype(precision)),
        np.linalg.inv(dense @ dense.T + np.diag(diagonal)),
        atol=tolerance,
    )


@pytest.mark.parametrize(("factor", "shift"), [(1, -3), (25, -25), (0.01, 0)])
def test_the_scale_changes_no_list(factor, shift):
    frame = random_frame(2)
    moved = frame.assign(rating=frame["rating"] * factor + shift)
    pd.testing.assert_frame_equal(
        *(rec.method("ease").fit(from_rows(f)).recommend(frame["user"]) for f in (frame, moved))
    )


def test_60_000_items_stay_in_the_budget_and_the_limit_is_told():
    random = np.random.default_rng(0)
    items = np.concatenate([np.arange(60_000), random.integers(0, 300, 20_000)])
    pairs = pd.DataFrame({"user": random.integers(0, 9_000, len(items)), "item": items})
    ratings = from_rows(pairs.drop_duplicates().assign(rating=1))
    rec.method("ease", memory=1).fit(
        random_ratings(0, users=600, items=400, density=0.02)
    )  # compiles
    tracemalloc.start()
    model = rec.method("ease", memory=4).fit(ratings)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6
    assert "the 1,000 most rated of the 60,000 items" in model.limitation
    listed = model.recommend("7", n=60_000)
    assert len(listed) == 60_000 - len(ratings.by_user.row(ratings.user_ids.code("7"))[0])
    assert int(listed["item"][0]) < 300
    assert model.explain("7", listed["item"][0]).unclipped == pytest.approx(listed["score"][0])
    assert model.explain("7", "59999").fallback == model.limitation


def test_on_the_sample_it_is_small_and_far_ahead_of_popular(movielens):
    train, test = reference_split(movielens.to_frame())
    ratings = from_rows(train[["user", "item", "rating"]])
    models = [rec.method(name).fit(ratings) for name in ("ease", "popular")]
    ease, popular = (
        judge(m.recommend(ratings.user_ids.text), train, test)["ndcg@10"] for m in models
    )
    assert ease > 1.8 * popular
    assert len(pickle.dumps(models[0])) < 15e6


def test_five_well_known_childrens_films_nearly_always_give_a_childrens_list(movielens):
    model, random = rec.method("ease").fit(movielens), np.random.default_rng(0)
    cartoons = np.flatnonzero(
        listable(movielens, genres="Children", min_ratings=90)
        & listable(movielens, genres="Animation")
    )
    suitable = listable(movielens, genres=["Children", "Animation"])
    counts = []
    for _ in range(100):
        rated = dict.fromkeys(movielens.item_ids.ids(random.choice(cartoons, 5, replace=False)), 5)
        counts.append(suitable[movielens.item_ids.codes(model.recommend(rated)["item"])].sum())
    assert np.mean(np.array(counts) > 5) > 0.9


def test_strength_rises_with_the_rating_and_is_1_for_a_good_one():
    stars = from_rows([("a", "x", 1), ("a", "y", 5)])
    assert list(Strength.of(stars)(np.array([1, 2, 4, 5]))) == [1 / 16, 1 / 4, 1, 25 / 16]
    counts = replace(from_rows([("a", "x", 1), ("a", "y", 3), ("a", "z", 660)]), implicit=True)
    assert list(Strength.of(counts)(np.array([0, 3, 9, 21]))) == [1 / 16, 1, 2, 3]
    assert list(Strength.of(from_rows([("a", "x", 0)]))(np.zeros(1))) == [1]
