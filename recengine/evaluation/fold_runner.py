"""The data of an experiment, and the two tasks that are run on it: a fold, and a trial."""

from recengine.dataset.ratings import Ratings
from recengine.errors import DataError
from recengine.evaluation.bootstrap import Metric
from recengine.evaluation.folds import Fold, Folds
from recengine.evaluation.measuring import Measured, measure
from recengine.evaluation.metrics import mean_error, plain_name
from recengine.evaluation.own_test import apart_from
from recengine.evaluation.ranking import Ranking
from recengine.evaluation.splits import FEWEST_TO_SPLIT, Split, plan_folds
from recengine.methods.base import AnyMethod


class FoldRunner:
    def __init__(
        self, folds: Folds, split: Split, ranking: Ranking, validation: Ratings | None = None
    ) -> None:
        self._folds, self._split, self._ranking = folds, split, ranking
        self._validation = validation
        self._latest: tuple[int, Fold, Ranking] | None = None

    def test(self, model: AnyMethod, fold: int, ranked: bool) -> Measured:
        return measure(
            model, self._folds[fold], self._split.seed, self._ranking if ranked else None
        )

    def validate(self, model: AnyMethod, fold: int, metric: Metric) -> float:
        """The model's figure, from none of the fold's test ratings."""
        latest = self._latest  # a fold's trials come one after another
        if latest is None or latest[0] != fold:
            train = self._folds.train(fold)
            latest = fold, self._validation_for(train, fold), self._ranking.within(train)
            self._latest = latest
        _, part, ranking = latest
        judged = None if metric.is_error else ranking.only(metric)
        scores, lists, _, caveats = measure(model, part, self._split.seed, judged)
        if scores is not None:
            return mean_error(metric, scores.values - part.test.values)
        if lists is None:
            raise DataError(f"{model.name} cannot be tuned. {caveats[-1]}")
        if lists.users["new"].all():
            raise DataError("No validation rating counts as liked, so lists cannot be tuned.")
        name = plain_name(metric)
        return float(lists.overall[name][0] if name in lists.overall else lists.users[name].mean())

    def _validation_for(self, train: Ratings, fold: int) -> Fold:
        if self._validation is None:
            return _part_of(train, self._split)
        kept = apart_from(self._validation, self._folds.test(fold))
        if not kept.any():
            raise DataError("Every validation rating is a test rating too, so it cannot be used.")
        own = self._validation.of_events(kept)
        return Folds(train, plan_folds(train, Split(), own), own)[0]


def _part_of(train: Ratings, split: Split) -> Fold:
    """Held out of the training ratings as the test was: the latest, whole users, or at random."""
    if len(train) < FEWEST_TO_SPLIT:
        raise DataError(
            f"Tuning needs at least {FEWEST_TO_SPLIT} training ratings, but there are {len(train)}."
        )
    inner = Split(seed=split.seed) if split.split in ("random", "k-fold", "per-user") else split
    if split.cutoff:  # no training event is that late
        inner = Split(split="time", seed=split.seed)
    return Folds(train, plan_folds(train, inner))[0]
