"""One model on one fold: fit it, ask it, and time both."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from numba.core import event

from recengine import progress
from recengine.dataset.arrays import Floats
from recengine.dataset.ratings import Ratings
from recengine.evaluation.ranking import Lists, Ranking, judge_lists, tells_items_apart
from recengine.evaluation.splits import Fold
from recengine.methods.base import Scores
from recengine.methods.registry import AnyMethod
from recengine.runtime.estimates import admitted

_READS_TIME = (
    "Uses the time of each test rating, which helps only where the user rated other items "
    "around then, and so hardly for future ratings."
)


class Measured(NamedTuple):
    scores: Scores | None
    lists: Lists | None
    seconds: dict[str, float]
    caveats: list[str]
    """What to say beside the figures."""
    arbitrary: bool
    """A predictor of ratings, given counts, scored all items alike."""


def has_rmse(model: AnyMethod, ratings: Ratings) -> bool:
    """An error in counts of plays or purchases would mean nothing."""
    return model.predicts_ratings and not ratings.implicit


def is_misfit(model: AnyMethod, ratings: Ratings) -> bool:
    """Whether the method is made for ratings, and these are counts."""
    return ratings.implicit and not model.suits_implicit


def rmse(errors: Floats) -> float:
    return float(np.sqrt(np.mean(errors**2)))


def seeded(model: AnyMethod, seed: int) -> AnyMethod:
    """An unfitted copy that follows the run's seed, unless it was given one of its own."""
    follows = "seed" in model.Parameters.declared().keys() - model.parameters.model_fields_set
    return model.unfitted(seed=seed) if follows else model.unfitted()


def measure(model: AnyMethod, fold: Fold, seed: int, ranking: Ranking | None = None) -> Measured:
    predictions = len(fold.test) * has_rmse(model, fold.train)
    with admitted(model.estimate(fold.train, predictions), model.label):
        return _measure(seeded(model, seed), fold, ranking)


def _measure(model: AnyMethod, fold: Fold, ranking: Ranking | None) -> Measured:
    train, test = fold
    scores = lists = None
    seconds: dict[str, float] = {}
    steps = 2 if ranking is None else 3
    with progress.step(0, steps), _timed(seconds, "fit_seconds"):
        model.fit(train)
    if has_rmse(model, train):
        users, items = test.users.text.take(test.user_codes), test.items.text.take(test.item_codes)
        with progress.step(1, steps), _timed(seconds, "predict_seconds"):
            scores = model.predict_in_full(users, items, timestamps=test.timestamps)
        if not np.isfinite(scores.values).all():
            raise ArithmeticError("some of its predictions are not numbers")
    if ranking is not None:
        with progress.step(2, steps), _timed(seconds, "rank_seconds"):
            lists = judge_lists(model, fold, ranking)
    arbitrary = is_misfit(model, train) and not tells_items_apart(model)
    caveats = [model.limitation] if model.limitation else []
    if scores is not None and test.timestamps is not None and _reads_time(model):
        caveats.append(_READS_TIME)
    return Measured(scores, lists, seconds, caveats, arbitrary)


def _reads_time(model: AnyMethod) -> bool:
    """Whether the timestamps move a few of its predictions for the training ratings."""
    train, few = model.ratings, slice(None, None, max(1, len(model.ratings) // 8))
    if train.timestamps is None:
        return False
    pairs = train.users.ids(train.user_codes[few]), train.items.ids(train.item_codes[few])
    with progress.watch(lambda done, doing: None):
        timed = model.predict(*pairs, timestamps=train.timestamps[few], clip=False)
        return bool((timed != model.predict(*pairs, clip=False)).any())


@contextmanager
def _timed(seconds: dict[str, float], name: str) -> Iterator[None]:
    """Leaves out compiling and loading kernels, which only the first method to run would pay."""
    compiling: list[float] = []
    start = time.perf_counter()
    with event.install_timer("numba:compiler_lock", compiling.append):
        yield
    seconds[name] = time.perf_counter() - start - sum(compiling)
