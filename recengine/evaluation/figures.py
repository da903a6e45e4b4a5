"""From what each method did to the table of a comparison, with an interval for every figure."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from recengine.dataset.columns import USER
from recengine.evaluation.bootstrap import Metric, with_intervals, with_jackknife
from recengine.evaluation.experiment import Experiment, Outcome
from recengine.evaluation.list_scores import JACKKNIFE_GROUPS
from recengine.evaluation.metrics import LOSSES, MAE, RMSE
from recengine.evaluation.predictions import Submission
from recengine.evaluation.ranking import MANY

_AROUND = ("", "_low", "_high", "_gap", "_gap_low", "_gap_high")
_OF_PREDICTIONS = (*(f"rmse{end}" for end in _AROUND), "mae", "fell_back")


def tabulate(experiment: Experiment, outcomes: Sequence[Outcome], ranked: bool) -> pd.DataFrame:
    """A row a method. The main figures come first, and the intervals of the others after them."""
    rows: list[dict[str, Any]] = []
    for each in outcomes:
        row = {"method": each.entry.label, "failure": each.failure, "note": each.note}
        rows.append(row | each.seconds)
        if each.scores and not isinstance(each.entry.model, Submission):
            rows[-1]["fell_back"] = each.scores.fell_back.mean()
    table = pd.DataFrame(rows).astype({"failure": "str", "note": "str"})
    table = pd.concat(
        [table, *_of_errors(experiment, outcomes), *_of_lists(experiment, outcomes)], axis=1
    )
    main = ["method", *_OF_PREDICTIONS, "fit_seconds", "predict_seconds"]
    if ranked:
        first, *others = (metric.name for metric in experiment.ranking.list_metrics)
        main += [*(first + end for end in _AROUND), *others, "rank_seconds"]
    last = ["failure", "note"]
    return table.reindex(columns=[*main, *table.columns.drop(main + last, errors="ignore"), *last])


def _of_errors(experiment: Experiment, outcomes: Sequence[Outcome]) -> Iterator[pd.DataFrame]:
    folds, seed = experiment.folds, experiment.split.seed
    predicted = {place: each.scores.values for place, each in enumerate(outcomes) if each.scores}
    if not predicted:
        return
    users, _, actual, _ = folds.tested
    new, places = folds.by_new_user, list(predicted)
    counts = {"users": len(np.unique(users))}
    parts: dict[str, Any] = {}
    if new.mean() >= MANY:
        counts["new_users"] = len(np.unique(users[new]))
        parts = {part: rows for part, rows in (("known", ~new), ("new", new)) if rows.any()}
    for metric in (RMSE, MAE):
        losses = [LOSSES[metric](values - actual) for values in predicted.values()]
        yield with_intervals(metric, users, losses, seed).set_axis(places)
        for part, rows in parts.items():
            own = [each[rows] for each in losses]
            yield with_intervals(metric.among(part), users[rows], own, seed).set_axis(places)
    yield pd.DataFrame(counts, places)


def _of_lists(experiment: Experiment, outcomes: Sequence[Outcome]) -> Iterator[pd.DataFrame]:
    lists = {place: each.lists for place, each in enumerate(outcomes) if each.lists}
    if not lists:
        return
    ranking, places = experiment.ranking, list(lists)
    judged = lists[places[0]].users  # every method is judged on the same users
    users, new = experiment.folds.ratings.user_ids.codes(judged[USER]), judged["new"].to_numpy()
    if new.all():
        return
    parts = (ranking.shown_apart.among(part) for part in ("new", "repeats", "finds"))
    for metric in (*ranking.list_metrics, *parts):
        if metric.name in judged:
            scores = pd.DataFrame({place: each.users[metric.name] for place, each in lists.items()})
            yield _of_means(metric, scores.set_axis(users), experiment.split.seed)
        elif metric.name in lists[places[0]].overall:
            figures = np.array([each.overall[metric.name] for each in lists.values()])
            filled = np.append(0, 1 + np.unique(users[~new] % JACKKNIFE_GROUPS))
            yield with_jackknife(metric, figures[:, filled]).set_axis(places)
    counts = {"list_users": len(np.unique(users[~new]))}
    if new.any():
        counts["new_list_users"] = len(np.unique(users[new]))
    yield pd.DataFrame(counts, places)


def _of_means(metric: Metric, scores: pd.DataFrame, seed: int) -> pd.DataFrame:
    """From a row a user and a column a method. An empty list has no novelty, and moves no mean."""
    scores = scores.dropna(how="all").dropna(how="all", axis="columns")
    if scores.empty:
        return pd.DataFrame(index=scores.columns)
    values = list(scores.fillna(scores.mean()).to_numpy().T)
    return with_intervals(metric, scores.index.to_numpy(), values, seed).set_axis(scores.columns)


def user_scores(experiment: Experiment, outcomes: Sequence[Outcome]) -> pd.DataFrame:
    """Errors are over all of a user's test ratings, and list metrics the mean over their folds."""
    tested, ids = experiment.folds.tested, experiment.folds.ratings.user_ids
    tables = {}
    for outcome in outcomes:
        parts = []
        if outcome.scores:
            errors = outcome.scores.values - tested.values
            losses = pd.DataFrame({metric.name: loss(errors) for metric, loss in LOSSES.items()})
            by_user = losses.groupby(ids.ids(tested.users).rename(USER))
            means = by_user.mean().assign(ratings=by_user.size())
            parts.append(means.assign(rmse=np.sqrt(means["rmse"])))
        if outcome.lists:
            parts.append(outcome.lists.users.drop(columns="new").groupby(USER).mean())
        if parts:
            tables[outcome.entry.label] = pd.concat(parts, axis=1)
    if not tables:
        return pd.DataFrame(columns=["method", USER])
    return pd.concat(tables, names=["method", USER]).reset_index()
