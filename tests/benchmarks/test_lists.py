import sys

import numpy as np
import pandas as pd
import pytest

from benchmarks import lists, next_items
from benchmarks.contenders.top_ten import judge
from benchmarks.generated import generate, with_times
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


def test_the_next_items_are_judged_with_and_without_repeats():
    train = [(user, item, 1.0, 1e9) for user, own in (("a", "xy"), ("b", "xyz")) for item in own]
    later = [("a", "x", 1.0, 2e9), ("a", "z", 1.0, 2e9), ("new", "x", 1.0, 2e9)]
    rows = pd.DataFrame(train + later, columns=["user", "item", "rating", "timestamp"])
    case = Case("", rows, sys.executable, ["popular"], cutoff="2020-01-01")
    figures = {row["task"]: row["ndcg@10"] for row in next_items.quality(case)}
    assert figures == pytest.approx(
        {"new items only": 1, "repeats count": (1 + 1 / 2) / (1 + 1 / np.log2(3))}
    )


def test_each_users_last_event_is_held_out():
    rows = with_times(generate(2_000, 100, 200))
    train, test = next_items.split_last(next_items.in_order(rows))
    latest = rows.groupby("user")["timestamp"].agg(["max", "size"]).query("size >= 5")
    assert test.set_index("user")["timestamp"].to_dict() == latest["max"].to_dict()
    assert len(train) == (latest["size"] - 1).sum()
