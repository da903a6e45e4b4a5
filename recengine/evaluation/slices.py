"""Where the methods of a comparison differ."""

from itertools import pairwise
from typing import Literal

import numpy as np
import pandas as pd

from recengine import progress
from recengine.dataset.columns import RATING
from recengine.dataset.ids import Side
from recengine.errors import OptionError
from recengine.evaluation.comparison import Comparison
from recengine.evaluation.experiment import Experiment
from recengine.evaluation.folds import Folds
from recengine.evaluation.measuring import has_rmse, seeded
from recengine.methods.base import AnyMethod
from recengine.methods.knn.by_k import has_k, squared_errors_by_k
from recengine.runtime.estimates import admitted

SliceName = Literal["activity", "popularity", "rating"]
SLICES: dict[SliceName, tuple[str, str, str]] = {
    "activity": (
        "Error by user activity",
        "Ratings that the user has in training",
        "From newcomers on the left to regulars on the right.",
    ),
    "popularity": (
        "Error by item popularity",
        "Ratings that the item has in training",
        "From unknown items on the left to hits on the right.",
    ),
    "rating": ("Error by true rating", "True rating", "Which opinions are hardest to foresee."),
}
"""Each slice's title, what its bands measure, and a caption."""
LARGEST_K = 100

_COUNT_EDGES = (0, 1, 3, 10, 30, 100, 300, 1_000, 3_000, 10_000)
_MOST_RATING_BANDS = 11
_QUANTILES = {"p05": 0.05, "p25": 0.25, "median": 0.5, "p75": 0.75, "p95": 0.95}


def errors_by(comparison: Comparison, by: SliceName) -> pd.DataFrame:
    """Columns method, band, ratings and rmse. The bands ascend, and none is empty."""
    folds = comparison.experiment.folds
    actual = folds.tested.values
    if by == "rating":
        bands = _rating_bands(folds)
    else:
        bands = _count_bands(folds, "user" if by == "activity" else "item")
    parts = {
        label: pd.Series((values - actual) ** 2)
        .groupby(bands, observed=True)
        .agg(ratings="size", rmse="mean")
        for label, values in comparison.predicted.items()
    }
    table = pd.concat(parts, names=["method", "band"]).reset_index()
    return table.assign(rmse=np.sqrt(table["rmse"]))


def predicted_against_actual(comparison: Comparison, label: str) -> pd.DataFrame:
    """For each band of true ratings: their count and mean, and quantiles of the predictions."""
    folds = comparison.experiment.folds
    both = pd.DataFrame({"actual": folds.tested.values, "predicted": comparison.predicted[label]})
    bands = both.groupby(_rating_bands(folds), observed=True)
    spread = bands["predicted"].quantile(np.array([*_QUANTILES.values()])).unstack()
    table = bands["actual"].agg(ratings="size", actual="mean")
    return table.join(spread.set_axis(list(_QUANTILES), axis=1)).reset_index(names="band")


def worst_misses(comparison: Comparison, label: str, n: int = 10) -> pd.DataFrame:
    """The test ratings that one method got most wrong, with its prediction and error."""
    predicted = comparison.predicted[label]
    errors = predicted - comparison.experiment.folds.tested.values
    worst = pd.Series(np.abs(errors)).nlargest(n).index.to_numpy()
    table = comparison.predictions(worst).loc[:, :RATING]
    return table.assign(predicted=predicted[worst], error=errors[worst])


def with_curves(comparison: Comparison) -> list[AnyMethod]:
    """A comparison's untuned neighbourhood methods, less those that differ only in k."""
    models: dict[object, AnyMethod] = {}
    if comparison.experiment.folds.plan.history_only is not None:
        return []
    for outcome in comparison.outcomes:
        model, trials, *_ = outcome.entry
        if outcome.scores and not trials and has_k(model):
            models.setdefault((model.name, model.unfitted(k=1).parameters), model)
    return list(models.values())


def rmse_by_k(experiment: Experiment, model: AnyMethod, largest: int = LARGEST_K) -> pd.DataFrame:
    """Columns method, k and rmse on the test ratings, for every k up to `largest`, in one pass."""
    if not (has_k(model) and has_rmse(model, experiment.ratings)):
        raise OptionError(f"{model.name} has no RMSE that depends on k, on these ratings.")
    if experiment.folds.plan.history_only is not None:
        raise OptionError("There is no curve over k where a part of the history is not learnt.")
    folds, sums = experiment.folds, np.zeros(1)
    widest = seeded(model, experiment.split.seed).unfitted(k=largest)
    for number in range(len(folds)):
        with progress.step(number, len(folds)):
            train, test = folds[number]
            with admitted(widest.estimate(train, len(test)), model.label):
                sums = sums + squared_errors_by_k(widest.fit(train), test)  # type: ignore[arg-type]
    curve = {"k": np.arange(largest) + 1, "rmse": np.sqrt(sums / len(folds.tested.values))}
    return pd.DataFrame({"method": model.label, **curve})


def _count_bands(folds: Folds, side: Side) -> pd.Categorical:
    """For each test row, how many ratings its user or item had in that fold's training."""
    names = [f"{low:,}–{above - 1:,}" for low, above in pairwise(_COUNT_EDGES)]
    names = ["0", *names[1:], f"{_COUNT_EDGES[-1]:,}+"]
    return pd.cut(folds.counts_known(side), [*_COUNT_EDGES, np.inf], right=False, labels=names)


def _rating_bands(folds: Folds) -> pd.Categorical:
    actual = folds.tested.values
    distinct = np.unique(actual)
    if len(distinct) <= _MOST_RATING_BANDS:
        bands, names = np.searchsorted(distinct, actual), [f"{each:.15g}" for each in distinct]
    else:
        edges = np.linspace(distinct[0], distinct[-1], _MOST_RATING_BANDS)
        digits = 1 - int(np.log10(edges[1] - edges[0]) // 1)
        bands = np.searchsorted(edges[1:-1], actual, side="right")
        names = [f"{low:.15g} to {high:.15g}" for low, high in pairwise(edges.round(digits))]
    # Ratings that differ only in their last digits get the same name, and so the same band.
    places, distinct_names = pd.factorize(np.array(names))
    return pd.Categorical.from_codes(places[bands], distinct_names, ordered=True)
