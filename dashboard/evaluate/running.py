"""Each method is a job and a stored result of its own, so adding one computes only that one."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from dashboard.components import work
from dashboard.evaluate import cluster
from dashboard.evaluate.naming import in_full, named
from dashboard.evaluate.results import figures
from dashboard.server.store import STORE
from dashboard.state.view import View
from recengine.dataset.ratings import Ratings
from recengine.evaluation.comparison import Comparison, tabulate
from recengine.evaluation.experiment import Entry, Experiment, Outcome
from recengine.evaluation.slices import rmse_by_k, with_curves
from recengine.evaluation.splits import plan_folds
from recengine.evaluation.workers import ClusterError


def set_up(ratings: Ratings, options: dict[str, Any]) -> Experiment:
    return Experiment(
        ratings,
        lambda *given: work.run(plan_folds, *given),
        scheduler=cluster.scheduler(),
        **options,
    )


def outcome_key(experiment: Experiment, entry: Entry, ranked: bool) -> Hashable:
    return "outcome", experiment.key, entry.key, ranked, experiment.ranking


def keep(experiment: Experiment, outcome: Outcome, ranked: bool) -> Outcome:
    """Store a tuned method's searches too, so that judging its lists does not tune it again."""
    if outcome.searches:
        STORE[_searches_key(experiment, outcome.entry)] = outcome.searches
    STORE[outcome_key(experiment, outcome.entry, ranked)] = outcome
    return outcome


def compare(
    state: View, experiment: Experiment, entries: list[Entry], ranked: bool
) -> Comparison | None:
    """While methods are running, a table shows those that are done. Cancel keeps those."""

    def run(entry: Entry) -> Outcome:
        searches = ()
        with suppress(KeyError):
            searches = STORE[_searches_key(experiment, entry)] if entry.trials else ()
        outcome = experiment.run(entry, ranked, searches)
        if outcome.interrupted and cluster.scheduler():  # it would fail the others too
            raise ClusterError(outcome.failure)
        return keep(experiment, outcome, ranked)

    def name(entry: Entry) -> str:
        return getattr(state.variants.by_label.get(entry.label), "name", entry.label)

    tasks = [
        work.Task(outcome_key(experiment, entry, ranked), partial(run, entry), name(entry))
        for entry in entries
    ]
    if cluster.scheduler():
        tasks = cluster.all_at_once(tasks)

    def so_far(done: dict[Hashable, Outcome]) -> Comparison:
        finished = tuple(task.key for task in tasks if task.key in done)
        outcomes = [done[key] for key in finished]
        key = finished, tuple(outcome.failure for outcome in outcomes)
        table = STORE.remember(key, partial(tabulate, experiment, outcomes, ranked))
        return named(state, Comparison(experiment, outcomes, ranked, table))

    def show(done: dict[Hashable, Outcome]) -> None:
        if done and (partly := so_far(done)).metrics:
            figures(partly, partly.metrics[0])

    with st.container():
        done = work.in_turn(tasks, show)
        for key, outcome in done.items():
            if outcome.interrupted:  # there may be room by the next click
                STORE.discard(key)
        if missing := [task.doing for task in tasks if task.key not in done]:
            work.offer_restart(tasks, f"Cancelled before these were done: {', '.join(missing)}.")
    return so_far(done) if done else None


def sliced[Result](
    comparison: Comparison, function: Callable[..., Result], *details: Hashable
) -> Result:
    """`function(comparison, *details)`, for what depends on the predictions alone."""
    keys = (each.entry.key for each in in_full(comparison).outcomes if each.scores)
    methods = tuple(comparison.predicted), tuple(keys)
    key = function.__name__, comparison.experiment.key, methods, details
    return work.keyed(key, partial(function, comparison, *details))


def curves(comparison: Comparison, get: Callable[..., Any] = work.keyed) -> list[pd.DataFrame]:
    experiment = comparison.experiment
    return [
        get(("by k", experiment.key, model.label), partial(rmse_by_k, experiment, model))
        for model in with_curves(comparison)
    ]


def tuned_for(experiment: Experiment, entry: Entry) -> Hashable:
    """What a search depends on, whichever settings it starts from."""
    split, _, *goal = experiment.search_key(entry)
    return split, *goal


def _searches_key(experiment: Experiment, entry: Entry) -> Hashable:
    return "searches", experiment.search_key(entry)
