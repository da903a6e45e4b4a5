"""Fit plus prediction of the held-out ratings, beside the peers."""

from collections.abc import Iterator

import numpy as np

import recengine as rec
from benchmarks.race import race, reference_split
from benchmarks.suite import Case


def knn(case: Case) -> Iterator[dict[str, object]]:
    for task in ("user-knn", "item-knn"):
        yield from race(case, task, ("surprise", "lenskit", "cornac"))


def accuracy(case: Case) -> Iterator[dict[str, object]]:
    """RMSE of every method at its defaults."""
    train, test = reference_split(case.rows)
    ratings = rec.Ratings.from_columns(train["user"], train["item"], train["rating"])
    for model in map(rec.method, rec.method_names()):
        if model.predicts_ratings:
            errors = model.fit(ratings).predict(test["user"], test["item"]) - test["rating"]
            yield {"method": model.name, "rmse": np.sqrt(np.mean(errors**2))}
