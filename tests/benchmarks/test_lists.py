import sys

import numpy as np
import pandas as pd
import pytest

from benchmarks import lists
from benchmarks.contenders.top_ten import judge
from benchmarks.generated import generate
from benchmarks.suite import Case


def test_ndcg_is_over_training_users_with_a_liked_item():
    columns = ["user", "item", "rating"]
    train = pd.DataFrame([("a", "w", 1), ("b", "w", 5), ("c", "w", 3)], columns=columns)
    held_out = [("a", "x", 4), ("a", "y", 3), ("b", "z", 5), ("c", "x", 2), ("new", "x", 5)]
    listed = pd.DataFrame({"user": ["a", "a", "b"], "rank": [1, 2, 1], "item": ["y", "x", "x"]})
    figures = judge(listed, train, pd.DataFrame(held_out, columns=columns))
    assert figures == {"ndcg@10": pytest.approx((1 / np.log2(3) + 0) / 2)}


def test_popular_and_ease_are_far_above_chance():
    rows = generate(4_000, 120, 200).astype({"user": "str", "item": "str"})
    results = {r["method"]: r["ndcg@10"] for r in lists.quality(Case("", rows, sys.executable))}
    assert min(results["popular"], results["ease"]) > 0.1
