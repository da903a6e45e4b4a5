"""Ratings on which a factor model could lose to a plain average."""

import numpy as np
import pandas as pd
import pytest

import recengine as rec
from benchmarks.race import reference_split
from tests.methods.test_estimated_shrinkage import against_the_mean, simulated
from tests.tables import from_rows

BAYES = "bayes:sweeps=60"


@pytest.mark.parametrize("shape", [(1000, 10, 3), (200, 60, 30), (1000, 2000, 10)], ids=str)
@pytest.mark.parametrize("name", ["als", BAYES])
def test_on_pure_noise_they_are_as_good_as_the_global_mean(name, shape):
    assert against_the_mean(name, *simulated(*shape)) < 1.005


def test_als_does_not_learn_the_noise_of_busy_items():
    assert against_the_mean("als", *simulated(3000, 200, 30, tail=1.5)) < 1.005


def test_als_shows_its_shrinkage():
    ratings = simulated(600, 200, 30, user_spread=0.5, item_spread=0.25)[0]
    model = rec.method("als", factors=2).fit(ratings)
    assert (model.user_reg, model.item_reg) == pytest.approx((4, 16), rel=0.4)
    shown = f"Item's bias (bias_reg {model.item_reg:g} for items, {model.user_reg:g} for users)"
    assert shown in set(model.explain(0, 0).terms["term"])


def test_bayes_finds_tastes_where_there_are_no_biases():
    random = np.random.default_rng(0)
    users, items = np.nonzero(random.random((80, 60)) < 0.3)
    values = 3 + (-1.0) ** (users + items) + random.normal(0, 0.5, len(users))
    train, test = reference_split(pd.DataFrame({"user": users, "item": items, "rating": values}))
    predictions = rec.method(BAYES).fit(from_rows(train)).predict(test["user"], test["item"])
    assert np.std(predictions - test["rating"]) < 0.6


@pytest.mark.parametrize(
    "recode",
    [lambda stars: 1.0 * (stars >= 2), lambda stars: np.minimum(np.ceil(stars + 1.5), 5)],
    ids=["thumbs", "mostly five stars"],
)
def test_bayes_keeps_up_with_bias_where_most_ratings_are_the_top_one(movielens, recode):
    rows = movielens.to_frame()
    rows = rows[rows.groupby("item")["user"].transform("size") >= 90]
    train, test = reference_split(rows.assign(rating=recode(rows["rating"])))
    pairs, actual = (test["user"], test["item"]), test["rating"]
    bayes, bias = (rec.method(name).fit(from_rows(train)) for name in (BAYES, "bias"))
    errors = [np.linalg.norm(model.predict(*pairs) - actual) for model in (bayes, bias)]
    assert errors[0] <= errors[1]
    for chance in (0.5, 0.8, 0.95):
        low, high = bayes.predict_interval(*pairs, chance)
        assert np.mean((low <= actual) & (actual <= high)) == pytest.approx(chance, abs=0.04)


def test_on_thumbs_an_explanation_gives_the_chance_of_the_likelier_one():
    rows = simulated(100, 30, 20, user_spread=1, item_spread=1)[0].to_frame()
    model = rec.method(BAYES).fit(from_rows(rows.assign(rating=1.0 * (rows["rating"] > 3))))
    whys = [model.explain(user, 0) for user in range(12)]
    assert {why.interval.low for why in whys} == {0, 1}
    for why in whys:
        chance = min(max(why.prediction, 1 - why.prediction), 0.99)
        assert why.interval == pytest.approx((round(why.prediction),) * 2 + (chance,))
