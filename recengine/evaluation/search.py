"""The search for a method's best parameters. It is handed training ratings, and nothing else."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from recengine import progress
from recengine.errors import DataError, OptionError
from recengine.evaluation.certainty import NDCG, RMSE, Metric
from recengine.evaluation.measuring import has_rmse, measure, rmse
from recengine.evaluation.ranking import Ranking
from recengine.evaluation.splits import FEWEST_TO_SPLIT, KINDS, Fold, Folds, Split, plan_folds
from recengine.methods.registry import AnyMethod
from recengine.parameters import Parameter
from recengine.ratings import Ratings

MOST_TRIALS = 1_000


class Search(NamedTuple):
    best: AnyMethod
    """Unfitted."""
    metric: Metric
    trials: pd.DataFrame
    """A row a trial: its number, its `metric` on the validation rows, and its parameters."""


def searchable(model: AnyMethod) -> list[Parameter]:
    declared = model.Parameters.declared().values()
    return [each for each in declared if each.usual or each.choices or each.kind is bool]


def require_searchable(model: AnyMethod) -> None:
    if not searchable(model):
        raise OptionError(f"{model.name} has no parameters to tune.")


def search(
    model: AnyMethod,
    train: Ratings,
    split: Split,
    ranking: Ranking,
    trials: int,
    seconds: float | None = None,
) -> Search:
    """Try the model as given, then what Optuna suggests, until the trials or the seconds end."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    metric = RMSE if has_rmse(model, train) else NDCG
    judge = _judge(
        _validation(train, split), split.seed, None if metric.is_error else ranking.within(train)
    )
    study = optuna.create_study(
        direction="minimize" if metric.is_error else "maximize",
        sampler=optuna.samplers.TPESampler(seed=split.seed),
    )
    space = searchable(model)
    given = {each.name: getattr(model.parameters, each.name) for each in space}
    # Optuna takes no value from outside the range, so it is told of the nearest one inside.
    study.enqueue_trial({each.name: _within(each, given[each.name]) for each in space})
    rows: list[dict[str, Any]] = []
    start = time.perf_counter()
    while len(rows) < trials:
        spent = (time.perf_counter() - start) / seconds if seconds else 0.0
        if rows and spent >= 1:
            break
        trial = study.ask()
        suggested = {each.name: _suggest(trial, each) for each in space}
        values = suggested if rows else given
        try:
            with progress.step(max(len(rows), int(spent * trials)), trials):
                score = judge(model.unfitted(**values))
            study.tell(trial, score)
        except (ArithmeticError, ValueError):  # one set that diverges need not end the search
            if not rows:
                raise
            score = np.nan
            study.tell(trial, state=optuna.trial.TrialState.FAIL)
        rows.append({"trial": len(rows) + 1, metric.name: score, **values})
    scores = [row[metric.name] for row in rows]
    winner = rows[np.nanargmin(scores) if metric.is_error else np.nanargmax(scores)]
    changes = {name: winner[name] for name in given if winner[name] != given[name]}
    return Search(model.unfitted(**changes), metric, pd.DataFrame(rows))


def _validation(train: Ratings, split: Split) -> Fold:
    """A part of the training ratings: the latest where the test is of the future, else random."""
    if len(train) < FEWEST_TO_SPLIT:
        raise DataError(
            f"Tuning needs at least {FEWEST_TO_SPLIT} training ratings, but there are {len(train)}."
        )
    inner = split if KINDS[split.split].needs_time else Split(seed=split.seed)
    return Folds(train, *plan_folds(train, inner))[0]


def _judge(fold: Fold, seed: int, ranking: Ranking | None) -> Callable[[AnyMethod], float]:
    known: dict[str, float] = {}  # a small space soon repeats itself

    def judge(model: AnyMethod) -> float:
        if model.label not in known:
            scores, lists, *_ = measure(model, fold, seed, ranking)
            if lists is not None and lists.users.empty:
                raise DataError("No validation rating counts as liked, so lists cannot be tuned.")
            if lists is not None:
                known[model.label] = float(lists.users["ndcg"].mean())
            elif scores is not None:
                known[model.label] = rmse(scores.values - fold.test.values)
        return known[model.label]

    return judge


def _within(parameter: Parameter, value: Any) -> Any:
    return parameter.kind(np.clip(value, *parameter.usual)) if parameter.usual else value


def _suggest(trial: Any, parameter: Parameter) -> Any:
    if parameter.usual is None:
        return trial.suggest_categorical(parameter.name, parameter.choices or (False, True))
    low, high = parameter.usual
    if parameter.kind is int:
        return trial.suggest_int(parameter.name, int(low), int(high))
    value = trial.suggest_float(parameter.name, low, high, log=0 < 100 * low <= high)
    return _within(parameter, float(f"{value:.3g}"))  # short enough to type
