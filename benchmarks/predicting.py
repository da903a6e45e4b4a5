"""Fit plus prediction of the held-out ratings, beside the peers."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import recengine as rec
from benchmarks.contenders import K
from benchmarks.race import new_item_split, race, reference_split
from benchmarks.suite import Case
from recengine.dataset.catalogue import Catalogue
from recengine.evaluation.measuring import rmse
from recengine.methods.base import AnyMethod
from recengine.methods.registry import FAMILIES

Rows = Iterator[dict[str, object]]

_SWEEPS = (10, 20, 40, 80, 160, 320)
_PLAIN = "centering=mean,shrinkage=0,damping=0"
_SAME = "the same similarity and k"
_LIKE_PEERS = {
    "surprise": "preset=surprise-baseline,similarity=pearson-baseline",
    "lenskit": f"similarity=adjusted-cosine,{_PLAIN}",
    "cornac": f"similarity=shared-adjusted-cosine,{_PLAIN},negative=true",
}
_DIFFERENCES = {
    ("item-knn", "lenskit"): "the same k; its cosine is around items' means, ours around users'",
    ("item-knn", "cornac"): f"{_SAME}; it predicts around the user's mean, we around the item's",
}


def _noted(case: Case, task: str, peers: list[str], settings: str) -> Rows:
    return (row | {"settings": settings} for row in race(case, task, peers))


def knn(case: Case) -> Rows:
    """Ours at its defaults, and then set like each peer, beside that peer."""
    for name in ("user-knn", "item-knn"):
        yield from _noted(case, f"{name}:k={K}", [], "our defaults")
        for peer, like in _LIKE_PEERS.items():
            settings = _DIFFERENCES.get((name, peer), _SAME)
            rows = _noted(case, f"{name}:k={K},{like}", [peer], settings)
            yield from (row | {"task": f"{name} like {peer}"} for row in rows)


def factors(case: Case) -> Rows:
    same = "the same factors, epochs, rate and regularisation"
    for task, peers, settings in (
        ("svd", ["surprise", "cornac"], same),
        ("svdpp", ["surprise"], same),
        ("nmf", ["surprise"], "the same factors, epochs and regularisation"),
        ("als", ["lenskit"], "the same factors and epochs; each its own ridge"),
        ("slope-one:preset=surprise", ["surprise"], "the same formula"),
    ):
        if not case.methods or task.partition(":")[0] in case.methods:
            yield from _noted(case, task, peers, settings)


def bayes(case: Case) -> Rows:
    """At our rank and at myFM's; then at the latter with ever more sweeps, until it is as good."""
    same = "the same rank and sweeps, from ids alone; bayes also learns from who rated what"
    yield from _noted(case, "bayes:factors=31", ["myfm"], same)
    ours, myfm = race(case, "bayes:factors=10", ["myfm"])
    yield from (row | {"settings": same} for row in (ours, myfm))
    for sweeps in _SWEEPS:
        (tried,) = race(case, f"bayes:factors=10,sweeps={sweeps}", [])
        ratio = myfm["seconds"] / tried["seconds"]
        yield tried | {"times recengine's": ratio, "settings": "until it has myFM's RMSE"}
        if not tried["rmse"] > myfm.get("rmse", np.nan):
            break


def accuracy(case: Case) -> Rows:
    """RMSE of each method at its defaults, and how many ratings its 80% intervals hold.

    With an items file, the methods that learn from attributes are fitted with it too, and are
    tried beside `bias` on items that have lost all their ratings to the test.
    """
    models = [rec.method(name) for name in case.methods or rec.method_names()]
    models = [model for model in models if model.predicts_ratings]
    split = reference_split(case.rows)
    for model in models:
        yield {"held out": "ratings", **_judged(model, *split, None)}
    if case.items:
        catalogue = rec.load(case.rows, items=case.items).catalogue
        learners = [model for model in models if model.name in FAMILIES["Most accurate"]]
        for model in learners:
            yield {"held out": "ratings", **_judged(model, *split, catalogue)}
        for model in (rec.method("bias"), *learners):
            yield {"held out": "items", **_judged(model, *new_item_split(case.rows), catalogue)}


def _judged(
    model: AnyMethod, train: pd.DataFrame, test: pd.DataFrame, catalogue: Catalogue | None
) -> dict[str, object]:
    ratings = rec.Ratings.from_columns(*(train[name] for name in train))
    model = model.unfitted().fit(ratings.with_catalogue(catalogue) if catalogue else ratings)
    pairs, actual = (test["user"], test["item"]), test["rating"].to_numpy()
    row: dict[str, object] = {"method": model.label, "items file": "yes" if catalogue else "no"}
    row["rmse"] = rmse(model.predict(*pairs) - actual)
    if model.uses_time and "timestamp" in test:
        row["rmse given times"] = rmse(model.predict(*pairs, timestamps=test["timestamp"]) - actual)
    if model.name in FAMILIES["Most accurate"]:
        low, high = model.predict_interval(*pairs)
        row["in the interval"] = np.mean((low <= actual) & (actual <= high))
    return row
