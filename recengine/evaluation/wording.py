"""A comparison's figures under headings for people: the same on the page, in print and reports."""

from typing import NamedTuple

import pandas as pd

from recengine.evaluation.certainty import RMSE, Metric
from recengine.evaluation.comparison import Comparison


class Column(NamedTuple):
    heading: str
    pattern: str
    help: str


_GAP_HELP = "On the same users. An interval that includes 0 is too close to call."
_FIT = Column("Fit", "{:.3f} s", "Time to learn from the training ratings, over all folds.")
ERRORS = {
    "rmse": Column("RMSE", "{:.4f}", "Root mean squared error: large misses count most."),
    "rmse_low": Column("95% interval", "{:.4f}", "Where the RMSE would lie on other such users."),
    "rmse_gap": Column("Behind best", "{:.4f}", _GAP_HELP),
    "rmse_gap_low": Column("95% interval of gap", "{:.4f}", _GAP_HELP),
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
    "ndcg_gap": Column("Behind best", "{:.4f}", _GAP_HELP),
    "ndcg_gap_low": Column("95% interval of gap", "{:.4f}", _GAP_HELP),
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
    """The rows and columns of the table that go with this metric, as text."""
    table = comparison.table.dropna(subset=metric.name)
    shown = {"Method": table["method"]}
    for name, (heading, pattern, _) in columns_for(metric).items():
        cells = table[name].map(pattern.format)
        if name.endswith("_low"):
            cells += " to " + table[name.replace("_low", "_high")].map(pattern.format)
        shown[heading] = cells.where(table[name].notna(), "")
    return pd.DataFrame(shown)


def remarks(comparison: Comparison) -> list[str]:
    """What the table cannot say: which methods failed, and what tuning chose."""
    said = []
    for outcome in comparison.outcomes:
        label, searches = outcome.entry.label, outcome.searches
        if outcome.failure:
            said.append(f"{label} failed. {outcome.failure}")
        elif searches:
            where = f" in the first of {len(searches)} folds" if len(searches) > 1 else ""
            said.append(f"{label} chose {searches[0].best.label}{where}.")
    return said
