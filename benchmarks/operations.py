"""Every operation of every method, through Python. Each method has a process of its own."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

import recengine as rec
from benchmarks.memory import peak_megabytes
from benchmarks.suite import Case

_LISTED_USERS = 100


def every_method(case: Case) -> Iterator[dict[str, object]]:
    for name in case.methods or rec.method_names():
        print(f"  {name}", file=sys.stderr)
        command = [sys.executable, "-m", __name__, str(case.file), name, *case.pair]
        printed = subprocess.check_output(command, cwd=Path(__file__).parents[1])
        yield {"method": name, **json.loads(printed)}


def _measure(ratings: rec.Ratings, name: str, user: str, item: str) -> dict[str, float]:
    """In seconds. It predicts a random fifth of the rated pairs."""
    figures: dict[str, float] = {}

    def timed[Result](operation: str, work: Callable[[], Result]) -> Result:
        start = time.perf_counter()
        result = work()
        figures[operation] = time.perf_counter() - start
        return result

    asked = np.flatnonzero(np.random.default_rng(0).random(len(ratings)) < 0.2)
    users = ratings.user_ids.text.take(ratings.user_codes[asked])
    items = ratings.item_ids.text.take(ratings.item_codes[asked])
    model = rec.method(name)
    estimate = model.estimate(ratings, len(asked) * model.predicts_ratings)
    timed("fit", lambda: model.fit(ratings))
    if model.predicts_ratings:
        timed("predict", lambda: model.predict(users, items))
    figures["estimate of both"] = estimate.seconds
    timed("explain", lambda: model.explain(user, item))
    timed("a list", lambda: model.recommend(user))
    timed(f"{_LISTED_USERS} lists", lambda: model.recommend(ratings.user_ids.text[:_LISTED_USERS]))
    if name in ("user-knn", "item-knn"):
        who = (user, None) if name == "user-knn" else (None, item)
        timed("similar", lambda: rec.similar(ratings, user=who[0], item=who[1]))
    if model.predicts_ratings:
        model = model.unfitted()
        timed("compare", lambda: rec.compare(ratings, model))
    return figures | {"estimated MB": estimate.bytes / 1e6}


def _main(file: str, name: str, user: str, item: str) -> None:
    small = rec.sample()
    _measure(
        small.subset(small.user_codes < 20).compact(),
        name,
        small.user_ids.id(0),
        small.item_ids.id(0),
    )
    start = time.perf_counter()
    ratings = rec.load(file, unrated="none")
    figures = {"load": time.perf_counter() - start} | _measure(ratings, name, user, item)
    print(json.dumps(figures | {"peak MB": peak_megabytes()}))


if __name__ == "__main__":
    _main(*sys.argv[1:])
