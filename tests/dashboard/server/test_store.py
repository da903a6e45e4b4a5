import numpy as np
import pytest

import recengine as rec
from dashboard.server.store import Store, size_of


def block(megabytes):
    return np.zeros(int(megabytes * 1e6), np.uint8)


def test_the_least_recently_used_result_makes_way():
    store = Store(2_500_000)
    store["a"], store["b"] = block(1), block(1)
    store["a"]
    store["c"] = block(1)
    assert store.remember("a", lambda: "gone").size
    assert store.remember("b", lambda: "gone") == "gone"
    assert store.used <= store.budget


def test_a_result_past_the_budget_is_returned_but_not_kept():
    store = Store(1_000)
    assert store.remember("big", lambda: block(1)).size
    assert store.used == 0


def test_held_data_pushes_out_results_but_never_other_data():
    store, data = Store(5_000_000), block(2)
    store["result"] = block(4)
    store.hold(data)
    assert store.remember("result", lambda: "gone") == "gone"
    with pytest.raises(rec.DataError, match="server is full"):
        store.hold(block(1))
    with pytest.raises(rec.DataError, match="limit is 2 MB, and this data takes 3 MB"):
        store.hold(block(3))
    del data
    assert store.used < 1_000


def test_a_model_counts_with_all_that_it_keeps_alive(movielens):
    assert size_of(movielens) > 20 * len(movielens)
    assert size_of(rec.method("item-knn").fit(movielens)) > size_of(movielens) + 16 * len(movielens)
