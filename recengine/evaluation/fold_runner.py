"""The data of an experiment, and the two tasks that are run on it: a fold, and a trial."""

from recengine.dataset.ratings import Ratings
from recengine.errors import DataError
from recengine.evaluation.folds import Fold, Folds
from recengine.evaluation.measuring import Measured, has_rmse, measure, rmse
from recengine.evaluation.ranking import Ranking
from recengine.evaluation.splits import FEWEST_TO_SPLIT, KINDS, Split, plan_folds
from recengine.methods.base import AnyMethod


class FoldRunner:
    def __init__(self, folds: Folds, split: Split, ranking: Ranking) -> None:
        self._folds, self._split, self._ranking = folds, split, ranking
        self._latest: tuple[int, Fold, Ranking] | None = None

    def test(self, model: AnyMethod, fold: int, ranked: bool) -> Measured:
        return measure(
            model, self._folds[fold], self._split.seed, self._ranking if ranked else None
        )

    def validate(self, model: AnyMethod, fold: int) -> float:
        """RMSE, or nDCG where there is none, from the fold's training ratings alone."""
        latest = self._latest  # a fold's trials come one after another
        if latest is None or latest[0] != fold:
            train = self._folds.train(fold)
            latest = fold, _validation(train, self._split), self._ranking.within(train)
            self._latest = latest
        _, part, ranking = latest
        ranked = not has_rmse(model, part.train)
        scores, lists, *_ = measure(model, part, self._split.seed, ranking if ranked else None)
        if scores is not None:
            return rmse(scores.values - part.test.values)
        if lists is None or lists.users.empty:
            raise DataError("No validation rating counts as liked, so lists cannot be tuned.")
        return float(lists.users["ndcg"].mean())


def _validation(train: Ratings, split: Split) -> Fold:
    """A part of the training ratings: the latest where the test is of the future, else random."""
    if len(train) < FEWEST_TO_SPLIT:
        raise DataError(
            f"Tuning needs at least {FEWEST_TO_SPLIT} training ratings, but there are {len(train)}."
        )
    inner = split if KINDS[split.split].needs_time else Split(seed=split.seed)
    if split.cutoff:  # no training event is that late
        inner = Split(split="time", seed=split.seed)
    return Folds(train, plan_folds(train, inner))[0]
