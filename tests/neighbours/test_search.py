import tracemalloc

import numpy as np
import pytest

import recengine as rec
from recengine import progress
from recengine.neighbours import search
from tests.tables import all_pairs, random_ratings


@pytest.mark.parametrize(
    "method", ["user-knn:k=4", "item-knn:k=4", "knn-vote", "knn-mean:pool=all"]
)
def test_batches_and_threads_do_not_change_a_prediction(monkeypatch, method):
    ratings = random_ratings(1, users=60, items=40, density=0.3)
    model = rec.method(method).fit(ratings)
    in_one_batch = model.predict(*all_pairs(ratings))
    monkeypatch.setattr(search, "_MOST_NEIGHBOURS_A_BATCH", 7)
    np.testing.assert_array_equal(model.predict(*all_pairs(ratings)), in_one_batch)


def test_memory_follows_the_ratings_and_not_users_squared():
    users = np.repeat(np.arange(100_000), 2)
    random = np.random.default_rng(0)
    items = random.integers(0, 2_000, len(users)) * 2 + np.arange(len(users)) % 2
    ratings = rec.Ratings.from_columns(users, items, random.integers(1, 6, len(users)))
    model = rec.method("user-knn")
    model.fit(ratings).predict(0, 0)
    tracemalloc.start()
    predictions = model.fit(ratings).predict(users[::2], items[::-2])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.isfinite(predictions).all()
    assert peak < 100e6


def test_a_long_search_reports_progress_and_can_be_cancelled(movielens):
    model, frame, heard = rec.method("item-knn").fit(movielens), movielens.to_frame(), []

    def cancel_midway(done, _):
        heard.append(done)
        if done > 0.3:
            raise progress.Cancelled

    with pytest.raises(progress.Cancelled), progress.watch(cancel_midway):
        model.predict(frame["user"], frame["item"])
    assert heard == sorted(heard)
    assert 0.3 < heard[-1] < 0.6
