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
from recengine.evaluation.folds import Fold
from recengine.evaluation.list_scores import Lists, judge_lists
from recengine.evaluation.listing import tells_items_apart
from recengine.evaluation.predictions import Submission
from recengine.evaluation.ranking import Ranking
from recengine.methods.base import AnyMethod, Scores
from recengine.runtime.estimates import admitted

_READS_TIME = (
    "Uses the time of each test rating, which helps only where the user rated other items "
    "around then, and so hardly for future ratings."
)
_ARBITRARY = "No figure for its lists, as all items get the same score, which is no order to judge."
_NO_LISTS = "A file of predictions holds no lists to judge."


class Measured(NamedTuple):
    scores: Scores | None
    lists: Lists | None
    seconds: dict[str, float]
    caveats: list[str]
    """What to say beside the figures."""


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
    predicts = has_rmse(model, fold.train) and (ranking is None or bool(ranking.error_metrics))
    with admitted(model.estimate(fold.train, len(fold.test) * predicts), model.label):
        return _measure(seeded(model, seed), fold, seed, ranking, predicts)


def _measure(
    model: AnyMethod, fold: Fold, seed: int, ranking: Ranking | None, predicts: bool
) -> Measured:
    train, test = fold
    scores = lists = None
    seconds: dict[str, float] = {}
    steps, caveats = 2 if ranking is None else 3, []
    if (
        train.timestamps is not None
        and (other := model.for_any_time())
        and not fold.is_of_the_future
    ):
        model = other
        caveats.append(f"The test events are not later ones, so it is judged as {model.label}.")
    with progress.step(0, steps), _timed(seconds, "fit_seconds"):
        model.fit(train)
    caveats += [model.limitation] if model.limitation else []
    if predicts:
        queries = fold.queries(test.user_codes, test.timestamps)
        with progress.step(1, steps), _timed(seconds, "predict_seconds"):
            values, fell_back = model.answer(queries, test.item_codes)
        if not np.isfinite(values).all():
            raise ArithmeticError("some of its predictions are not numbers")
        scores = Scores(np.clip(values, *train.scale), fell_back)
        if test.timestamps is not None and model.uses_time:
            caveats.append(_READS_TIME)
    if ranking is not None and (why_not := _why_no_lists(model, fold)):
        caveats.append(why_not)
    elif ranking is not None:
        with progress.step(2, steps), _timed(seconds, "rank_seconds"):
            lists = judge_lists(model, fold, ranking, seed)
    # The time that it takes to look an answer up says nothing of the method that gave it.
    return Measured(scores, lists, {} if isinstance(model, Submission) else seconds, caveats)


def _why_no_lists(model: AnyMethod, fold: Fold) -> str | None:
    if isinstance(model, Submission):
        return None if model.has_lists else _NO_LISTS
    in_doubt = not model.suits(fold.train) or fold.new_items is not None
    return _ARBITRARY if in_doubt and not tells_items_apart(model, fold) else None


@contextmanager
def _timed(seconds: dict[str, float], name: str) -> Iterator[None]:
    """Leaves out compiling and loading kernels, which only the first method to run would pay."""
    compiling: list[float] = []
    start = time.perf_counter()
    with event.install_timer("numba:compiler_lock", compiling.append):
        yield
    seconds[name] = time.perf_counter() - start - sum(compiling)
