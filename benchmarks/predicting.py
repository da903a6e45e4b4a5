"""Fit plus prediction of the held-out ratings, beside the peers."""

from collections.abc import Iterator

import numpy as np

import recengine as rec
from benchmarks.race import race, reference_split
from benchmarks.suite import Case
from recengine.evaluation.measuring import rmse
from recengine.methods.factors.bayes import Bayes

_SWEEPS = (10, 20, 40, 80, 160, 320)


def knn(case: Case) -> Iterator[dict[str, object]]:
    for task in ("user-knn", "item-knn"):
        yield from race(case, task, ("surprise", "lenskit", "cornac"))


def factors(case: Case) -> Iterator[dict[str, object]]:
    """At equal settings."""
    yield from race(case, "svd", ("surprise", "cornac"))
    yield from race(case, "als", ("lenskit",))
    for task in ("nmf", "slope-one", "svdpp"):
        yield from race(case, task, ("surprise",))


def bayes(case: Case) -> Iterator[dict[str, object]]:
    """At its defaults; then at myFM's rank, with ever more sweeps until it has myFM's RMSE."""
    ours, myfm = race(case, "bayes", ("myfm",))
    yield from (ours, myfm)
    for sweeps in _SWEEPS:
        (tried,) = race(case, f"bayes:factors=10,sweeps={sweeps}", ())
        yield tried | {"times recengine's": myfm["seconds"] / tried["seconds"]}
        if not tried["rmse"] > myfm.get("rmse", np.nan):
            break


def accuracy(case: Case) -> Iterator[dict[str, object]]:
    """RMSE of every method at its defaults, and how many ratings its 80% intervals hold."""
    train, test = reference_split(case.rows)
    ratings = rec.Ratings.from_columns(*(train[name] for name in train))
    pairs, actual = (test["user"], test["item"]), test["rating"].to_numpy()
    for model in map(rec.method, rec.method_names()):
        if not model.predicts_ratings:
            continue
        row = {"method": model.name, "rmse": rmse(model.fit(ratings).predict(*pairs) - actual)}
        if "timestamp" in test:
            row["rmse given times"] = rmse(
                model.predict(*pairs, timestamps=test["timestamp"]) - actual
            )
        if isinstance(model, Bayes):
            low, high = model.predict_interval(*pairs)
            row["in the interval"] = np.mean((low <= actual) & (actual <= high))
        yield row
