"""Methods side by side on the same held-out ratings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from recengine import progress
from recengine.dataset.arrays import Floats
from recengine.dataset.columns import ITEM, RATING, TITLE, USER
from recengine.dataset.ratings import Ratings
from recengine.evaluation.bootstrap import NDCG, RMSE, Metric, verdict, with_intervals
from recengine.evaluation.experiment import Experiment, Methods, Outcome, entries_for, needs_lists
from recengine.evaluation.ranking import PER_USER

_AROUND = ("", "_low", "_high", "_gap", "_gap_low", "_gap_high")
ERROR_COLUMNS = (*(f"rmse{end}" for end in _AROUND), "mae", "fell_back")
TIME_COLUMNS = ("fit_seconds", "predict_seconds")
LIST_COLUMNS = (*(f"ndcg{end}" for end in _AROUND), *PER_USER[1:], "coverage", "rank_seconds")

NO_LIKED_ITEM = (
    "No training user has a liked item among the test ratings, so no list can be judged."
)


@dataclass(frozen=True, eq=False)
class Comparison:
    experiment: Experiment
    outcomes: Sequence[Outcome]
    ranked: bool
    """Whether top-n lists were judged."""
    table: pd.DataFrame
    """A row a method, in the order given."""

    def __repr__(self) -> str:
        return f"<Comparison of {len(self.outcomes)} methods. {self.verdict}>"

    @property
    def metrics(self) -> list[Metric]:
        """Those that some method has a figure for; the first one decides."""
        measured = self.table.dropna(axis="columns", how="all")
        return [metric for metric in (RMSE, NDCG) if metric.name in measured]

    @property
    def best(self) -> str | None:
        """The label of the method that leads, however narrowly."""
        return self.leaders(1)[0] if self.metrics else None

    def leaders(self, count: int) -> list[str]:
        """The labels of the best few by the metric that decides, the best first."""
        gap = f"{self.metrics[0].name}_gap"
        return list(self.table.dropna(subset=gap).nsmallest(count, gap)["method"])

    @property
    def verdict(self) -> str:
        if self.metrics:
            return verdict(self.metrics[0], self.table)
        if all(outcome.failure for outcome in self.outcomes):
            return "No method finished, so there is nothing to compare."
        if not any(outcome.lists for outcome in self.outcomes):
            return "These methods mean nothing on counts. Choose one that is made for ranking."
        return NO_LIKED_ITEM

    @property
    def protocol(self) -> str:
        """How the figures came about, in words."""
        experiment, ratings = self.experiment, self.experiment.ratings
        sentences = [experiment.folds.description]
        if ratings.implicit:
            sentences.append("The values are counts, not opinions, so only lists are judged.")
        elif RMSE in self.metrics:
            sentences.append("Errors are pooled over all of them, after clipping to the scale.")
        if self.ranked:
            sentences.append(experiment.ranking.describe(ratings))
        if any(outcome.searches for outcome in self.outcomes):
            sentences.append("Tuning sees only the training ratings.")
        sentences.append(
            f"Intervals are 95%, from a bootstrap over users. Seed {experiment.split.seed}."
        )
        return " ".join(sentences)

    @property
    def predicted(self) -> dict[str, Floats]:
        """By label, the predictions of each method that made some. They follow `Folds.tested`."""
        return {each.entry.label: each.scores.values for each in self.outcomes if each.scores}

    def predictions(self, rows: Any = slice(None)) -> pd.DataFrame:
        """A row a test rating (or those at `rows`), and a column a method."""
        folds = self.experiment.folds
        users, items, values, numbers = (column[rows] for column in folds.tested)
        ids = folds.ratings.item_ids
        columns: dict[str, Any] = {USER: folds.ratings.user_ids.ids(users), ITEM: ids.ids(items)}
        if ids.titles is not None:
            columns[TITLE] = pd.Series(ids.labels(items), dtype="str")
        if len(folds) > 1:
            columns["fold"] = numbers + 1
        columns[RATING] = values
        return pd.DataFrame(columns | {name: each[rows] for name, each in self.predicted.items()})

    @property
    def colours(self) -> dict[str, str]:
        """By label."""
        return {each.entry.label: each.entry.model.colour for each in self.outcomes}


def tabulate(experiment: Experiment, outcomes: Sequence[Outcome], ranked: bool) -> pd.DataFrame:
    folds, seed = experiment.folds, experiment.split.seed
    actual, rows, squares, gains = folds.tested.values, [], {}, {}
    for place, outcome in enumerate(outcomes):
        row: dict[str, Any] = {"method": outcome.entry.label, **outcome.seconds}
        if outcome.scores:
            errors = outcome.scores.values - actual
            squares[place] = errors**2
            row |= {"mae": np.abs(errors).mean(), "fell_back": outcome.scores.fell_back.mean()}
        if outcome.lists and len(judged := outcome.lists.users):
            gains[place] = judged["ndcg"].to_numpy()
            row |= {name: judged[name].mean() for name in PER_USER[1:]}
            row["coverage"] = outcome.lists.coverage
        rows.append(row | {"failure": outcome.failure, "note": outcome.note})
    table = pd.DataFrame(rows).astype({"failure": "str", "note": "str"})
    for metric, values in ((RMSE, squares), (NDCG, gains)):
        if values:
            users = folds.tested.users
            if metric is NDCG:  # every method is judged on the same users
                users = folds.ratings.user_ids.codes(judged[USER])
            found = with_intervals(metric, users, list(values.values()), seed)
            table = table.join(found.set_axis(list(values)))
    lists = LIST_COLUMNS if ranked else ()
    return table.reindex(
        columns=["method", *ERROR_COLUMNS, *TIME_COLUMNS, *lists, "failure", "note"]
    )


def side_by_side(experiment: Experiment, outcomes: Sequence[Outcome], ranked: bool) -> Comparison:
    return Comparison(experiment, outcomes, ranked, tabulate(experiment, outcomes, ranked))


def asks_for_lists(options: dict[str, Any]) -> bool:
    return options.get("n") is not None or options.get("liked") is not None


def compare(
    ratings: Ratings,
    methods: Methods = None,
    seed: int = 0,
    *,
    ranking: bool = False,
    scheduler: str | None = None,
    **options: Any,
) -> Comparison:
    """Fit each method on the same training ratings, and judge it on the same held-out ones.

    `methods` are names such as "item-knn:k=20", models, which are left as they are, or functions.
    `split` is "random" (with `test_share`), "time" (with that or `cutoff`), "k-fold" (with
    `folds`), or "per-user" or "latest" (with `per_user`); or `test` gives ratings of your own.
    `ranking` judges top-`n` lists too, where a rating of `liked` or more is a hit. It is on
    for implicit feedback, and where a method only ranks.
    `scheduler` is the address of a Dask cluster to run on, which gives the same figures.
    """
    experiment = Experiment(ratings, seed=seed, scheduler=scheduler, **options)
    entries = entries_for(ratings, methods)
    ranked = ranking or needs_lists(ratings, entries) or asks_for_lists(options)
    outcomes = []
    with experiment.workers() as workers:
        runs = [workers.aside(partial(experiment.run, entry, ranked)) for entry in entries]
        for number, result in enumerate(runs):
            with progress.step(number, len(entries), entries[number].label):
                outcomes.append(result())
    return side_by_side(experiment, outcomes, ranked)
