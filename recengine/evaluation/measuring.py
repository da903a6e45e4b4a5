"""One model on one fold: fit it, ask it, and time both."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from numba.core import event

from recengine import progress
from recengine.dataset.arrays import Floats
from recengine.dataset.query import Queries
from recengine.dataset.ratings import Ratings
from recengine.evaluation.folds import Fold
from recengine.evaluation.ranking import Lists, Ranking, judge_lists, tells_items_apart
from recengine.methods.base import AnyMethod, Scores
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
        queries = Queries.of_users(train, test.user_codes, test.timestamps)
        with progress.step(1, steps), _timed(seconds, "predict_seconds"):
            values, fell_back = model.answer(queries, test.item_codes)
        if not np.isfinite(values).all():
            raise ArithmeticError("some of its predictions are not numbers")
        scores = Scores(np.clip(values, *train.scale), fell_back)
    if ranking is not None:
        with progress.step(2, steps), _timed(seconds, "rank_seconds"):
            lists = judge_lists(model, fold, ranking)
    arbitrary = not model.suits(train) and not tells_items_apart(model)
    caveats = [model.limitation] if model.limitation else []
    if scores is not None and test.timestamps is not None and model.uses_time:
        caveats.append(_READS_TIME)
    return Measured(scores, lists, seconds, caveats, arbitrary)


@contextmanager
def _timed(seconds: dict[str, float], name: str) -> Iterator[None]:
    """Leaves out compiling and loading kernels, which only the first method to run would pay."""
    compiling: list[float] = []
    start = time.perf_counter()
    with event.install_timer("numba:compiler_lock", compiling.append):
        yield
    seconds[name] = time.perf_counter() - start - sum(compiling)
