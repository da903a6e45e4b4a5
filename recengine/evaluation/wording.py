"""A comparison's figures under headings for people: the same on the page, in print and reports."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from recengine.evaluation.bootstrap import RMSE, Metric
from recengine.evaluation.comparison import NO_LIKED_ITEM, Comparison
from recengine.evaluation.experiment import Outcome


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

_FIT = Column("Fit", "{:.3f} s", "Time to learn from the training ratings, over all folds.")
ERRORS = {
    "rmse": Column(
        "RMSE",
        "{:.4f}",
        "Root mean squared error: the size of a typical miss, where large ones count most.",
    ),
    "rmse_low": Column("95% interval", "{:.4f}", "Where the RMSE would lie on other such users."),
    "rmse_gap": Column("Behind best", "{:.4f}", PAIRED),
    "rmse_gap_low": Column("95% interval of gap", "{:.4f}", PAIRED),
    "mae": Column("MAE", "{:.4f}", "Mean absolute error: the size of the average miss."),
    "fell_back": Column(
        "Fell back", "{:.1%}", "Predictions where the method lacked data, and used a simpler one."
    ),
    "fit_seconds": _FIT,
    "predict_seconds": Column("Predict", "{:.3f} s", "Time to predict all test ratings."),
}
LISTS = {
    "ndcg": Column("nDCG", "{:.4f}", "1 if the liked items lead the list; 0 if none is on it."),
    "ndcg_low": Column("95% interval", "{:.4f}", "Where the nDCG would lie on other such users."),
    "ndcg_gap": Column("Behind best", "{:.4f}", PAIRED),
    "ndcg_gap_low": Column("95% interval of gap", "{:.4f}", PAIRED),
    "precision": Column("Precision", "{:.4f}", "The share of the list's places with a liked item."),
    "recall": Column("Recall", "{:.4f}", "The share of the liked items that is on the list."),
    "hit_rate": Column("Hit rate", "{:.1%}", "Users with at least one liked item on their list."),
    "coverage": Column("Coverage", "{:.1%}", "The share of all items that is on some list."),
    "novelty": Column(
        "Novelty", "{:.1f} bits", "Higher for rarer items: -log2 of the share of users who rated."
    ),
    "fit_seconds": _FIT,
    "rank_seconds": Column("Rank", "{:.3f} s", "Time to make and judge all lists."),
}


def columns_for(metric: Metric) -> dict[str, Column]:
    return ERRORS if metric is RMSE else LISTS


def readable(comparison: Comparison, metric: Metric) -> pd.DataFrame:
    """The rows and columns of the table that go with this metric, as text, the best first."""
    gap = f"{metric.name}_gap"
    table = comparison.table.dropna(subset=gap).sort_values(gap, kind="stable", ignore_index=True)
    shown = {"Method": table["method"]}
    for name, (heading, pattern, _) in columns_for(metric).items():
        cells = table[name].map(pattern.format)
        if name.endswith("_low"):
            cells += " to " + table[name.replace("_low", "_high")].map(pattern.format)
        if name.startswith(gap):
            cells[0] = "best" if name == gap else ""
        shown[heading] = cells.where(table[name].notna(), "")
    return pd.DataFrame(shown)


def notes(comparison: Comparison) -> list[str]:
    """Which figures are missing, or say little, and why."""
    labels: dict[str, list[str]] = {}
    for outcome in comparison.outcomes:
        if outcome.note:
            labels.setdefault(outcome.note, []).append(outcome.entry.label)
    said = [f"{', '.join(names)}: {note}" for note, names in labels.items()]
    ratings = comparison.experiment.ratings
    if comparison.predicted and not np.ptp(ratings.values):
        said.append(f"Every rating is {ratings.values[0]:g}, so there is nothing to learn.")
    if comparison.ranked and comparison.metrics == [RMSE]:
        said.append(NO_LIKED_ITEM)
    return said


def failures(comparison: Comparison) -> list[str]:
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


def remarks(comparison: Comparison) -> list[str]:
    """What the table cannot say: which methods failed or have no figure, and what tuning chose."""
    tuned = (f"{one.entry.label}: {chosen(one)}" for one in comparison.outcomes if one.searches)
    return [*failures(comparison), *notes(comparison), *tuned]
