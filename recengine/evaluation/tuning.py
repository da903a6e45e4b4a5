"""Tune a method on training ratings, then test it once, beside the method as given."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from recengine import progress
from recengine.dataset.ratings import Ratings
from recengine.errors import OptionError
from recengine.evaluation.comparison import Comparison, asks_for_lists, side_by_side
from recengine.evaluation.experiment import Entry, Experiment, Outcome
from recengine.evaluation.measuring import has_rmse, seeded
from recengine.evaluation.metrics import USUAL_FOR_LISTS, metric_named
from recengine.evaluation.search import MOST_TRIALS
from recengine.methods.base import AnyMethod
from recengine.methods.registry import DEFAULT_METHOD

DEFAULT_TRIALS = 40


@dataclass(frozen=True)
class Tuning:
    """With several folds, each is tuned on its own; `model` and `trials` are the first one's."""

    model: AnyMethod
    """The best found, unfitted."""
    trials: pd.DataFrame
    """A row a trial: its number, its score on the validation ratings, and its parameters."""
    comparison: Comparison
    """The method as given and as tuned, on the test ratings."""

    def __repr__(self) -> str:
        return f"<Tuning: {self.model.label}, the best of {len(self.trials)} trials>"


def tune(
    ratings: Ratings,
    method: str | AnyMethod = DEFAULT_METHOD,
    trials: int | None = None,
    seed: int = 0,
    *,
    seconds: float | None = None,
    metric: str | None = None,
    ranges: Mapping[str, object] | None = None,
    ranking: bool = False,
    scheduler: str | None = None,
    **options: Any,
) -> Tuning:
    """Search for `trials` trials or `seconds` seconds, whichever ends first; by default 40 trials.

    It tunes for `metric`, such as "recall@20": by default nDCG where lists are judged, else RMSE.
    `ranges` names the parameters to search, each with a tuple (low, high) or a list of values.
    Trials are scored on `validation` ratings, if those are given. The other options are those of
    `compare`.
    """
    entry = Entry.of(method)
    if trials is None:
        trials = entry.trials or (DEFAULT_TRIALS if seconds is None else MOST_TRIALS)
    entry = entry.tuned(trials, metric, ranges)
    experiment = Experiment(ratings, seed=seed, scheduler=scheduler, **options)
    ranked = ranking or asks_for_lists(options) or experiment.needs_lists([entry])
    entry = _aimed(experiment, entry, ranked)
    ranked |= not experiment.goal_of(entry).is_error
    with experiment.workers() as workers:
        as_given = workers.aside(partial(experiment.run, Entry(entry.model), ranked))
        tuned = tune_within(experiment, entry, ranked, seconds)
        with progress.step(MOST_TRIALS - 1, MOST_TRIALS, entry.model.label):
            given = as_given()
    first = tuned.searches[0]
    comparison = side_by_side(experiment, [given, tuned], ranked)
    return Tuning(seeded(first.best, seed), first.trials, comparison)


def _aimed(experiment: Experiment, entry: Entry, ranked: bool) -> Entry:
    """With its goal, where that is not the usual one. The goal then decides the verdict too."""
    ranking, predicts = experiment.ranking, has_rmse(entry.model, experiment.ratings)
    if entry.goal is None and ranked and predicts and not ranking.named:
        entry = entry._replace(goal=metric_named("ndcg"))
    if entry.goal is not None:
        errors = ("rmse", "mae") if predicts else ()
        others = ranking.named or (*errors, *USUAL_FOR_LISTS * ranked)
        experiment.ranking = ranking.led_by(entry.goal, others)
    return entry


def tune_within(
    experiment: Experiment, entry: Entry, ranked: bool, seconds: float | None
) -> Outcome:
    """The outcome's entry has the number of trials that were made, and so repeats it."""
    if seconds is not None and not (isinstance(seconds, int | float) and 0 < seconds < math.inf):
        raise OptionError(f'The time for tuning must be some seconds above 0, not "{seconds}".')
    with experiment.workers():  # the data stays there from the search to the test
        with progress.step(0, 1, f"Tuning {entry.model.label}"):
            searches = experiment.tune(entry, seconds)
        made = entry.tuned(len(searches[0].trials))
        with progress.step(MOST_TRIALS - 1, MOST_TRIALS, f"Testing {entry.model.label} as tuned"):
            outcome = experiment.run_or_raise(made, ranked, searches)
    if not outcome.searches:
        raise OptionError(f"{entry.model.name} cannot be tuned. {outcome.note}")
    return outcome
