"""Methods side by side on the same held-out ratings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from recengine import progress
from recengine.dataset.arrays import Floats
from recengine.dataset.columns import ITEM, RATING, TITLE, USER
from recengine.dataset.ratings import Ratings
from recengine.evaluation import typesetting, wording
from recengine.evaluation.bootstrap import Metric, verdict
from recengine.evaluation.colours import distinct_colours
from recengine.evaluation.experiment import Experiment, Methods, Outcome, entries_for
from recengine.evaluation.figures import tabulate as tabulate
from recengine.evaluation.figures import user_scores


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

    def _repr_html_(self) -> str:
        return typesetting.html(self)

    @property
    def all_metrics(self) -> list[Metric]:
        """Those that were asked for, and that some method has a figure for."""
        ranking, measured = self.experiment.ranking, self.table.dropna(axis="columns", how="all")
        kinds = [ranking.error_metrics, ranking.list_metrics]
        if ranking.named and ranking.named[0] not in (each.name for each in kinds[0]):
            kinds.reverse()
        return [metric for kind in kinds for metric in kind if metric.name in measured]

    @property
    def metrics(self) -> list[Metric]:
        """The leading one for predictions and that for lists; the first of the two decides."""
        leading: dict[bool, Metric] = {}
        for metric in self.all_metrics:
            leading.setdefault(metric.is_error, metric)
        return list(leading.values())

    @property
    def best(self) -> str | None:
        """The label of the method that leads, however narrowly."""
        return self.leaders(1)[0] if self.metrics else None

    def leaders(self, count: int, metric: Metric | None = None) -> list[str]:
        """The labels of the best few, by default by the metric that decides, the best first."""
        gap = f"{(metric or self.metrics[0]).name}_gap"
        return list(self.table.dropna(subset=gap).nsmallest(count, gap)["method"])

    @property
    def verdict(self) -> str:
        if self.metrics:
            return verdict(self.metrics[0], self.table)
        if all(outcome.failure for outcome in self.outcomes):
            return "No method finished, so there is nothing to compare."
        if not any(outcome.lists for outcome in self.outcomes):
            if self.experiment.split.split == "items":
                return (
                    "These methods cannot tell new items apart. Choose one that reads attributes."
                )
            return "These methods mean nothing on counts. Choose one that is made for ranking."
        return wording.NO_LIKED_ITEM

    @property
    def protocol(self) -> str:
        """How the figures came about, in words."""
        experiment, ratings = self.experiment, self.experiment.ratings
        split, sentences = experiment.split, [experiment.folds.description]
        if split.likes_from is not None:
            likes = f"Values of {split.likes_from:g} or more count as likes, and the others are "
            sentences.insert(0, f"{likes}left out, so only lists are judged.")
        elif ratings.implicit:
            sentences.append("The values are counts, not opinions, so only lists are judged.")
        elif self.predicted:
            sentences.append("Errors are pooled over all of them, after clipping to the scale.")
        if self.ranked:
            sentences.append(experiment.ranking.describe(ratings, split.split == "items"))
        if any(outcome.searches for outcome in self.outcomes):
            sees = "training" if experiment.validation is None else "training and validation"
            sentences.append(f"Tuning sees only the {sees} ratings.")
        several = max((self.table[each.name].count() for each in self.metrics), default=0)
        allowing = f"; those of the gaps allow for {several} methods" if several > 2 else ""
        sentences.append(
            f"Intervals are 95%, from a bootstrap over users{allowing}. Seed {split.seed}."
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

    def user_scores(self) -> pd.DataFrame:
        """A row for each method and user, and a column a metric."""
        return user_scores(self.experiment, self.outcomes)

    def to_latex(self, intervals: bool = False) -> str:
        """The best figure of each metric is bold, and those not clearly behind it underlined."""
        return typesetting.latex(self, intervals)

    def to_markdown(self, intervals: bool = False) -> str:
        """The best figure of each metric is bold, and those not clearly behind it in italics."""
        return typesetting.markdown(self, intervals)

    @property
    def colours(self) -> dict[str, str]:
        """By label. No two are the same."""
        return distinct_colours(
            {each.entry.label: each.entry.model.colour for each in self.outcomes}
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

    `methods` are names such as "item-knn:k=20", models, which are left as they are, functions, or
    what `predictions` gives.
    `split` is "random", "users" or "items" (with `test_share`), "time" (with that or `cutoff`),
    "k-fold" (with `folds`), or "per-user" or "latest" (with `per_user`); or `test` gives ratings of
    your own. `likes_from` first turns the ratings into likes.
    `ranking` judges top-`n` lists too, where a rating of `liked` or more is a hit. It is on
    for implicit feedback, and where a method only ranks. `n` may be several lengths, and `metrics`
    names what to measure; the first of each decides. `exclude_seen=False` counts repeats, and
    `negatives` ranks among so many sampled items. `protocol` names a whole set of options.
    `scheduler` is the address of a Dask cluster to run on, which gives the same figures.
    """
    experiment = Experiment(ratings, seed=seed, scheduler=scheduler, **options)
    entries = entries_for(ratings, experiment.default_methods if methods is None else methods)
    ranked = ranking or experiment.needs_lists(entries) or asks_for_lists(options)
    outcomes = []
    with experiment.workers() as workers:
        runs = [workers.aside(partial(experiment.run, entry, ranked)) for entry in entries]
        for number, result in enumerate(runs):
            with progress.step(number, len(entries), entries[number].label):
                outcomes.append(result())
    return side_by_side(experiment, outcomes, ranked)
