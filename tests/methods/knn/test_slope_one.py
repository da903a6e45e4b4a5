import numpy as np
import pytest

import recengine as rec
from tests.tables import all_pairs, from_rows, random_frame


def naive(frame, variant, user, item):
    table = frame.pivot(index="user", columns="item", values="rating")
    own, others = table.loc[user].drop(item).dropna(), table.drop(user)
    gaps = -others[own.index].sub(others[item], axis="index")
    if not gaps.count().sum():
        return table.loc[user].mean()
    if variant == "unweighted":
        return (own + gaps.mean()).mean()
    if variant == "from-mean":
        return table.loc[user].mean() + gaps.mean().mean()
    return (gaps.count() * (own + gaps.mean())).sum() / gaps.count().sum()


@pytest.mark.parametrize(
    ("users", "items", "density"), [(12, 5, 0.5), (5, 12, 0.5), (12, 12, 0.15)]
)
@pytest.mark.parametrize("variant", ["weighted", "unweighted", "from-mean"])
def test_it_matches_the_definition(users, items, density, variant):
    frame = random_frame(users, users, items, density, values=None)
    model = rec.method("slope-one", variant=variant).fit(from_rows(frame))
    pairs = all_pairs(model.ratings)
    expected = [naive(frame, variant, *pair) for pair in zip(*pairs, strict=True)]
    np.testing.assert_allclose(model.predict(*pairs, clip=False), expected)


def test_half_stars_are_not_truncated():
    ratings = from_rows([("a", "x", 4.5), ("a", "y", 4), ("b", "y", 3)])
    assert rec.method("slope-one").fit(ratings).predict("b", "x") == 3.5


def test_a_newcomer_gets_what_a_refit_would_give():
    frame = random_frame(3)
    rated = dict(frame[frame["user"] == "u0"][["item", "rating"]].to_numpy())
    without = rec.method("slope-one").fit(from_rows(frame[frame["user"] != "u0"]))
    refit = rec.method("slope-one").fit(from_rows(frame))
    np.testing.assert_allclose(without.recommend(rated)["score"], refit.recommend("u0")["score"])
