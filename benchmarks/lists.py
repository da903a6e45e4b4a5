"""Top-n lists: beside LensKit's and implicit's, one at a time, and how good they are."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import recengine as rec
from benchmarks.contenders.recengine import prepare
from benchmarks.contenders.top_ten import EVERYONE, FIT, SINGLY, N, judge
from benchmarks.race import race, reference_split
from benchmarks.suite import COLUMNS, Case

_ASKED, _RATED = 50, 10


def everyone(case: Case) -> Iterator[dict[str, object]]:
    """Fit plus every user's top ten."""
    for task in ("ease", "item-knn"):
        yield from race(case, task, ("lenskit_lists",), ours="recengine_lists")


def beside_implicit(case: Case) -> Iterator[dict[str, object]]:
    for task in (FIT, EVERYONE, SINGLY):
        yield from race(case, task, ("implicit",), ours="recengine_ials")


def one_at_a_time(case: Case) -> Iterator[dict[str, object]]:
    """Milliseconds for one answer. Each is for another person, so none is remembered.

    A newcomer has rated ten mostly well-known items.
    """
    ratings, random = prepare(case.rows), np.random.default_rng(0)
    items, shares = ratings.item_ids.text.to_pylist(), ratings.by_item.counts() / len(ratings)
    size, users = min(_RATED, len(items)), random.permutation(ratings.users).tolist()
    newcomers = [
        dict(zip(random.choice(items, size, False, shares), values, strict=True))
        for values in random.choice(ratings.values, (_ASKED, size))
    ]
    for model in map(rec.method, case.methods or rec.method_names()):
        model.fit(ratings)
        lists = _milliseconds(model.recommend, users[:_ASKED])
        scores = _milliseconds(partial(model.score, items=case.pair[1]), users[-_ASKED:])
        yield {
            "method": model.name,
            "a user's list, median": np.median(lists),
            "slowest": max(lists),
            "a newcomer's list": np.median(_milliseconds(model.recommend, newcomers)),
            "a prediction": np.median(scores),
        }


def _milliseconds(answer: Callable[[Any], object], people: Sequence[object]) -> list[float]:
    """Of all but the first, which may compile."""
    moments = []
    for person in people:
        answer(person)
        moments.append(time.perf_counter())
    return list(1000 * np.diff(moments))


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
