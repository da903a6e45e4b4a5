"""The search for a method's best parameters. It sees scores, and never a rating."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from recengine import progress
from recengine.errors import OptionError
from recengine.evaluation.bootstrap import Metric
from recengine.evaluation.search_space import Range, declared_ranges
from recengine.evaluation.workers import ClusterError, Pending
from recengine.methods.base import AnyMethod

MOST_TRIALS = 1_000

# Trials are proposed in batches that a cluster can run at once. The sizes are the same without
# one, so that the number of workers changes no figure.
_RANDOM_TRIALS = 10
_GUIDED_AT_ONCE = 4


class Search(NamedTuple):
    best: AnyMethod
    """Unfitted."""
    metric: Metric
    trials: pd.DataFrame
    """A row a trial: its number, its `metric` on the validation rows, and its parameters."""


def searchable(model: AnyMethod) -> bool:
    return bool(declared_ranges(model))


def search(
    model: AnyMethod,
    start_trial: Callable[[AnyMethod], Pending[float]],
    metric: Metric,
    seed: int,
    trials: int,
    seconds: float | None = None,
    ranges: tuple[Range, ...] = (),
) -> Search:
    """Try the model as given, then what Optuna suggests, until the trials or the seconds end.

    With `ranges` of one's own, only those parameters move, and the first trial keeps to them too.
    """
    import optuna

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(
        direction="minimize" if metric.lowest_wins else "maximize",
        # The "liar" keeps the trials of one batch away from each other.
        sampler=optuna.samplers.TPESampler(
            n_startup_trials=_RANDOM_TRIALS, seed=seed, constant_liar=True
        ),
    )
    space = ranges or declared_ranges(model)
    given = {each.name: getattr(model.parameters, each.name) for each in space}
    # Optuna takes no value from outside the range, so it is told of the nearest one inside.
    # Of one that is left to the data, it is told nothing.
    stated = [each for each in space if given[each.name] is not None]
    study.enqueue_trial({each.name: each.nearest(given[each.name]) for each in stated})

    @cache  # a small space soon repeats itself
    def started(**values: Any) -> Pending[float]:
        return cache(start_trial(model.unfitted(**values)))

    def propose() -> tuple[Any, dict[str, Any]]:
        trial = study.ask()
        first = not (trial.number or ranges)
        suggested = {each.name: each.suggest(trial) for each in (stated if first else space)}
        values = given if first else suggested
        with suppress(OptionError):  # values that do not go together fail when their turn comes
            started(**values)
        return trial, values

    rows: list[dict[str, Any]] = []
    batch: list[tuple[Any, dict[str, Any]]] = []
    start = time.perf_counter()
    while len(rows) < trials:
        spent = (time.perf_counter() - start) / seconds if seconds else 0.0
        if rows and spent >= 1:
            break
        if not batch:
            size = _GUIDED_AT_ONCE if rows else _RANDOM_TRIALS
            batch = [propose() for _ in range(min(size, trials - len(rows)))]
        trial, values = batch.pop(0)
        try:
            with progress.step(max(len(rows), int(spent * trials)), trials):
                score = started(**values)()
            study.tell(trial, score)
        except (ArithmeticError, ValueError) as error:  # one that diverges need not end the search
            if not rows or isinstance(error, ClusterError):
                raise
            score = np.nan
            study.tell(trial, state=optuna.trial.TrialState.FAIL)
        rows.append({"trial": len(rows) + 1, metric.name: score, **values})
    scores = [row[metric.name] for row in rows]
    winner = rows[np.nanargmin(scores) if metric.lowest_wins else np.nanargmax(scores)]
    changes = {name: winner[name] for name in given if winner[name] != given[name]}
    return Search(model.unfitted(**changes), metric, pd.DataFrame(rows))
