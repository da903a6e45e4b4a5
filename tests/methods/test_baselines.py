import numpy as np
import pytest

import recengine as rec
from tests import naive
from tests.tables import all_pairs, from_rows, random_frame


@pytest.mark.parametrize("side", ["user", "item"])
@pytest.mark.parametrize("damping", [0, 5])
def test_means_match_pandas(side, damping):
    frame = random_frame(0)
    groups = frame.groupby(side)["rating"]
    means = (groups.sum() + damping * frame["rating"].mean()) / (groups.size() + damping)
    model = rec.method(f"{side}-mean", damping=damping).fit(from_rows(frame))
    np.testing.assert_allclose(model.predict(frame["user"], frame["item"]), means[frame[side]])


@pytest.mark.parametrize(
    "settings", [{"user_reg": 3, "item_reg": 3}, {"user_reg": 0, "item_reg": 12, "sweeps": 2}]
)
def test_bias_matches_the_definition(settings):
    frame = random_frame(1)
    ratings, expected = from_rows(frame), naive.baseline(naive.table_of(frame), **settings)
    users, items = all_pairs(ratings)
    users, items = [*users, "new", "u0"], [*items, "i0", "new"]
    found = rec.method("bias", **settings).fit(ratings).predict(users, items, clip=False)
    np.testing.assert_allclose(found, list(map(expected, users, items)))


def test_the_scale_comes_from_the_data():
    model = rec.method("item-mean").fit(from_rows([("a", "x", 9), ("b", "y", 8)]))
    assert list(model.predict(["b", "a"], ["x", "y"])) == [9, 8]
