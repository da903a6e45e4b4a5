"""A comparison's figures under headings for people: the same on the page, in print and reports."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from recengine.evaluation.bootstrap import Metric
from recengine.evaluation.experiment import Outcome
from recengine.evaluation.metrics import MAE, METRICS, RMSE, USUAL_FOR_LISTS
from recengine.evaluation.ranking import has_many_repeats

if TYPE_CHECKING:
    from recengine.evaluation.comparison import Comparison


class Column(NamedTuple):
    heading: str
    pattern: str
    help: str


PAIRED = "The gap to the best, on the same users. An interval that reaches 0 is too close to call."
BOXES = "Half of the predictions are in a box, 90% within its whiskers. The dotted line is perfect."
CURVES = (
    "The error for every number of neighbours, k. It is measured on the test ratings, so a k "
    "that is picked from here looks better than it is. Tuning has no such flaw."
)
TIMES = "What each gain costs. Quicker methods are on the left; point at a dot for its figures."

NO_LIKED_ITEM = "No known user has a liked item among the test ratings, so no list can be judged."

_PARTS = {
    "known": ("known users", "For the users who have a training rating."),
    "new": ("new users", "For the users who have no training rating."),
    "repeats": ("repeats", "The same lists, where only items that the user has had are hits."),
    "finds": ("new finds", "The same lists, where only items that are new to the user are hits."),
}
_FIT = Column("Fit", "{:.3f} s", "Time to learn from the training ratings, over all folds.")
_BESIDE_ERRORS = {
    "fell_back": Column(
        "Fell back", "{:.1%}", "Predictions where the method lacked data, and used a simpler one."
    ),
    "fit_seconds": _FIT,
    "predict_seconds": Column("Predict", "{:.3f} s", "Time to predict all test ratings."),
}
_BESIDE_LISTS = {
    "fit_seconds": _FIT,
    "rank_seconds": Column("Rank", "{:.3f} s", "Time to make and judge all lists."),
}
_MOSTLY = 0.5


def parts_of(comparison: "Comparison", metric: Metric) -> list[Metric]:
    """The metric for known and new users, or for repeats and new finds, where it is given so."""
    if metric.is_error and metric not in comparison.metrics:
        return []
    return [
        metric.among(part)._replace(title=f"{metric.title}, {who}", help=meaning)
        for part, (who, meaning) in _PARTS.items()
        if metric.among(part).name in comparison.table
    ]


def columns_for(metric: Metric, comparison: "Comparison | None" = None) -> dict[str, Column]:
    """Those that go with a leading metric: in this comparison, or else in the usual one."""
    shown = [RMSE, MAE, *(METRICS[name] for name in USUAL_FOR_LISTS)]
    if comparison is not None:
        shown = [
            one for each in comparison.all_metrics for one in (each, *parts_of(comparison, each))
        ]
    name, pattern = metric.name, metric.pattern
    columns = {
        name: Column(metric.title, pattern, metric.help),
        f"{name}_low": Column(
            "95% interval", pattern, f"Where the {metric.title} would lie on other such users."
        ),
        f"{name}_gap": Column("Behind best", pattern, PAIRED),
        f"{name}_gap_low": Column("95% interval of gap", pattern, PAIRED),
    }
    for each in shown:
        if each.is_error == metric.is_error:
            columns[each.name] = Column(each.title, each.pattern, each.help)
    return columns | (_BESIDE_ERRORS if metric.is_error else _BESIDE_LISTS)


def readable(comparison: "Comparison", metric: Metric) -> pd.DataFrame:
    """The rows and columns of the table that go with this metric, as text, the best first."""
    gap = f"{metric.name}_gap"
    table = comparison.table.dropna(subset=gap).sort_values(gap, kind="stable", ignore_index=True)
    shown = {"Method": table["method"]}
    for name, (heading, pattern, _) in columns_for(metric, comparison).items():
        cells = table[name].map(pattern.format)
        if name.endswith("_low"):
            cells += " to " + table[name.removesuffix("low") + "high"].map(pattern.format)
        if name.startswith(gap):
            cells[0] = "best" if name == gap else ""
        shown[heading] = cells.where(table[name].notna(), "")
    return pd.DataFrame(shown)


def notes(comparison: "Comparison") -> list[str]:
    """Which figures are missing, or say little, and why."""
    labels: dict[str, list[str]] = {}
    for outcome in comparison.outcomes:
        if outcome.note:
            labels.setdefault(outcome.note, []).append(outcome.entry.label)
    said = [f"{', '.join(names)}: {note}" for note, names in labels.items()]
    ratings = comparison.experiment.ratings
    if comparison.predicted and not np.ptp(ratings.values):
        said.append(f"Every rating is {ratings.values[0]:g}, so there is nothing to learn.")
    only_errors = comparison.metrics and all(each.is_error for each in comparison.metrics)
    if only_errors and any(outcome.lists for outcome in comparison.outcomes):
        said.append(NO_LIKED_ITEM)
    folds, ranking = comparison.experiment.folds, comparison.experiment.ranking
    if folds.plan.new_items is None and (share := folds.of_new_item.mean()) >= _MOSTLY:
        said.append(f"{share:.0%} of the test pairs have an item that nobody has in training.")
    repeats = ranking.shown_apart.among("repeats").name
    if comparison.ranked and not ranking.exclude_seen and repeats not in comparison.table:
        said.append("No liked test item is a repeat. Only a split by time can hold repeats out.")
    if comparison.ranked and ranking.exclude_seen and has_many_repeats(ratings):
        said.append("Users often come back to an item here, but repeats are not counted as hits.")
    return said


def failures(comparison: "Comparison") -> list[str]:
    return [
        f"{one.entry.label} failed. {one.failure}" for one in comparison.outcomes if one.failure
    ]


def lowest(curve: pd.DataFrame) -> str:
    k, error = curve.loc[curve["rmse"].idxmin(), ["k", "rmse"]]
    return f"Lowest at k = {k:.0f}, with RMSE {error:.4f}."


def chosen(tuned: Outcome) -> str:
    folds = len(tuned.searches)
    where = f", in the first of {folds} folds," if folds > 1 else ""
    parameters = tuned.model_for(0).label
    if parameters == tuned.entry.model.label:
        return f"No trial{where} did better than {parameters} as it is."
    return f"The best trial{where} was {parameters.replace(',', ', ')}."


def remarks(comparison: "Comparison") -> list[str]:
    """What the table cannot say: which methods failed or have no figure, and what tuning chose."""
    tuned = (f"{one.entry.label}: {chosen(one)}" for one in comparison.outcomes if one.searches)
    return [*failures(comparison), *notes(comparison), *tuned]
