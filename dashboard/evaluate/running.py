"""Each method is a job and a stored result of its own, so adding one computes only that one."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from dashboard import work
from dashboard.evaluate.results import figures
from dashboard.store import STORE
from recengine.evaluation.comparison import Comparison, tabulate
from recengine.evaluation.experiment import Entry, Experiment, Outcome
from recengine.evaluation.slices import rmse_by_k, with_curves
from recengine.evaluation.splits import plan_folds
from recengine.ratings import Ratings

Result = TypeVar("Result")


def set_up(ratings: Ratings, options: dict[str, Any]) -> Experiment:
    return Experiment(ratings, partial(work.run, plan_folds), **options)


def outcome_key(experiment: Experiment, entry: Entry, ranked: bool) -> Hashable:
    return "outcome", experiment.key, entry.label, experiment.ranking if ranked else None


def compare(experiment: Experiment, entries: list[Entry], ranked: bool) -> Comparison:
    """While some methods are still running, the table shows those that are done."""
    keys = [outcome_key(experiment, entry, ranked) for entry in entries]
    done: dict[Hashable, Outcome] = {}
    for key in keys:
        with suppress(KeyError):
            done[key] = STORE[key]

    def so_far() -> Comparison:
        finished = tuple(key for key in keys if key in done)
        outcomes = [done[key] for key in finished]
        table = STORE.remember(finished, partial(tabulate, experiment, outcomes, ranked))
        return Comparison(experiment, outcomes, ranked, table)

    frame = st.container()
    waiting, interim = frame.container(), frame.empty()
    for key, entry in zip(keys, entries, strict=True):
        if key in done:
            continue
        if done and (partly := so_far()).metrics:
            with interim:
                figures(partly, partly.metrics[0])
        with waiting:
            doing = f"{entry.label} ({len(done) + 1} of {len(keys)})"
            done[key] = work.keyed(key, partial(experiment.run, entry, ranked), doing)
    interim.empty()
    return so_far()


def sliced(comparison: Comparison, function: Callable[..., Result], *details: Hashable) -> Result:
    """`function(comparison, *details)`, for what depends on the predictions alone."""
    key = function.__name__, comparison.experiment.key, tuple(comparison.predicted), details
    return work.keyed(key, partial(function, comparison, *details))


def curves(comparison: Comparison, get: Callable[..., Any] = work.keyed) -> list[pd.DataFrame]:
    experiment = comparison.experiment
    return [
        get(("by k", experiment.key, model.label), partial(rmse_by_k, experiment, model))
        for model in with_curves(comparison)
    ]
