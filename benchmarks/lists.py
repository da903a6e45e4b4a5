"""Top-n lists: every user's beside LensKit's, a newcomer's, and how good they are."""

import time
from collections.abc import Iterator

import numpy as np
import pandas as pd

import recengine as rec
from benchmarks.contenders.recengine import prepare
from benchmarks.contenders.top_ten import N, judge
from benchmarks.race import race, reference_split
from benchmarks.suite import COLUMNS, Case

_NEWCOMERS, _RATED = 20, 10


def everyone(case: Case) -> Iterator[dict[str, object]]:
    """Fit plus every user's top ten."""
    for task in ("ease", "item-knn"):
        yield from race(case, task, ("lenskit_lists",), ours="recengine_lists")


def newcomer(case: Case) -> Iterator[dict[str, object]]:
    """A top ten from each fitted method, for people who rated ten mostly well-known items."""
    ratings, random = prepare(case.rows), np.random.default_rng(0)
    items, shares = ratings.item_ids.text.to_pylist(), ratings.by_item.counts() / len(ratings)
    size = min(_RATED, len(items))
    newcomers = [
        dict(zip(random.choice(items, size, False, shares), values, strict=True))
        for values in random.choice(ratings.values, (_NEWCOMERS, size))
    ]
    for model in map(rec.method, rec.method_names()):
        model.fit(ratings).recommend(newcomers[0], N)  # compiles
        seconds = []
        for rated in newcomers:
            start = time.perf_counter()
            model.recommend(rated, N)
            seconds.append(time.perf_counter() - start)
        median, slowest = 1000 * np.quantile(seconds, [0.5, 1])
        yield {"method": model.name, "median ms": median, "slowest ms": slowest}


def quality(case: Case) -> Iterator[dict[str, object]]:
    """nDCG of every method that only ranks, at its defaults. The split is blind to times."""
    train, test = reference_split(case.rows[COLUMNS])
    for items, ratings in with_and_without_items(case, train):
        for model in map(rec.method, rec.method_names()):
            if not model.predicts_ratings and (model.scores_new_items or not items):
                lists = model.fit(ratings).recommend(ratings.users, N)
                yield {"method": model.name, "items file": items, **judge(lists, train, test)}


def with_and_without_items(case: Case, rows: pd.DataFrame) -> Iterator[tuple[bool, rec.Ratings]]:
    yield False, rec.load(rows)
    if case.items:
        yield True, rec.load(rows, items=case.items)
