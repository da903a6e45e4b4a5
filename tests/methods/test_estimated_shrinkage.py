"""Unless they are given, the shrinkage of the biases and the kNNs' damping suit the ratings."""

import re

import numpy as np
import pytest

import recengine as rec
from recengine.neighbours.agreement import USUAL_DAMPING, agreement
from tests.tables import all_pairs, from_rows, random_frame

SHRUNK = ["bias", "user-knn", "item-knn"]


def simulated(users, items, most, user_spread=0.0, item_spread=0.0, tail=0.0):
    """Biases and noise of spread 1, with 3 to `most` ratings a user: all, training and test."""
    random = np.random.default_rng(users + items)
    chances = random.lognormal(0, tail, items)
    counts = random.integers(3, most + 1, users)
    user = np.repeat(np.arange(users), counts)
    item = np.concatenate([random.choice(items, n, False, chances / chances.sum()) for n in counts])
    values = random.normal(0, user_spread, users)[user] + random.normal(0, item_spread, items)[item]
    values += random.normal(3, 1, len(user))
    held = random.random(len(user)) < 0.2
    train = rec.Ratings.from_columns(user[~held], item[~held], values[~held])
    return train, (user[held], item[held]), values[held]


def against_the_mean(name, train, pairs, actual):
    errors = [
        rec.method(each).fit(train).predict(*pairs) - actual for each in (name, "global-mean")
    ]
    return np.linalg.norm(errors[0]) / np.linalg.norm(errors[1])


@pytest.mark.parametrize(
    "shape",
    [(1000, 10, 3), (1000, 10, 10), (500, 32, 30), (200, 60, 30), (1000, 2000, 30)],
    ids=str,
)
def test_on_pure_noise_they_are_as_good_as_the_global_mean(shape):
    data = simulated(*shape)
    assert max(against_the_mean(name, *data) for name in SHRUNK) < 1.005
    assert against_the_mean("bias:user_reg=3,item_reg=3", *data) > 1.01


@pytest.mark.parametrize("shape", [(2400, 2300, 10), (2000, 60, 20)], ids=str)
def test_they_beat_the_global_mean_on_weak_signals(shape):
    data = simulated(*shape, user_spread=0.15, item_spread=0.2, tail=1)
    assert max(against_the_mean(name, *data) for name in SHRUNK) < 1


@pytest.mark.parametrize("spreads", [(0.5, 0.25), (0.3, 1.0)])
def test_the_estimate_is_the_noise_over_the_variance_of_the_biases(spreads):
    biases = rec.method("bias").fit(simulated(2000, 500, 30, *spreads)[0]).biases
    assert [biases.user_reg, biases.item_reg] == pytest.approx(np.power(spreads, -2), rel=0.25)


def test_one_that_is_given_is_kept(movielens):
    biases = rec.method("bias", user_reg=0).fit(movielens).biases
    assert biases.user_reg == 0
    assert 2 < biases.item_reg < 6


def test_real_tastes_get_the_usual_damping(movielens):
    assert rec.method("user-knn").fit(movielens).damping == USUAL_DAMPING


@pytest.mark.parametrize("name", SHRUNK)
def test_the_values_in_the_explanation_give_the_same_predictions(name):
    ratings = from_rows(random_frame(0, users=40, items=30))
    model = rec.method(name).fit(ratings)
    why = model.explain("u0", "i0")
    regs = re.findall(r"bias \(reg ([\d.]+)\)", " ".join(why.terms["term"]))
    shown = dict(zip(["user_reg", "item_reg"], regs, strict=True))
    if name != "bias":
        shown["damping"] = re.findall(r"\+([\d.]+)\} \\\\", why.worked)[-1]
    again, pairs = rec.method(name, **shown).fit(ratings), all_pairs(ratings)
    np.testing.assert_array_equal(again.predict(*pairs), model.predict(*pairs))


def test_agreement_is_the_mean_product_of_four_deviations():
    frame = random_frame(1, values=(-2, -1, 1, 3))
    table = frame.pivot(index="user", columns="item", values="rating").fillna(0).to_numpy()
    four = np.einsum("ui,uj,vi,vj->uvij", table, table, table, table)
    four *= 1 - np.eye(len(table))[:, :, None, None]
    four *= 1 - np.eye(table.shape[1])
    four, ratings = four[four != 0], from_rows(frame)
    found = agreement(ratings.by_user, ratings.by_item)
    assert found.strength == pytest.approx(four.mean() / np.sqrt((four**2).mean()))
