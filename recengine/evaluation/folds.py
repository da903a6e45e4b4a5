"""The training and the test side of each fold of a split."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from recengine.dataset.arrays import Codes, Flags, Floats
from recengine.dataset.ratings import Ratings
from recengine.evaluation.splits import Plan, Split, SplitName, aligned, plan_folds


class Fold(NamedTuple):
    """Both sides have the same codes."""

    train: Ratings
    test: Ratings


class Tested(NamedTuple):
    """The test pairs, fold after fold."""

    users: Codes
    items: Codes
    values: Floats
    folds: NDArray[np.int16]


class Folds:
    """A fold's own ratings are made on demand, to save memory."""

    def __init__(self, ratings: Ratings, plan: Plan, test: Ratings | None = None) -> None:
        self.held_out, self.description = plan
        self.own_test = test
        """The person's own test ratings, if those are what is predicted."""
        self._test: Ratings | None
        self.ratings, self._test = (ratings, None) if test is None else aligned(ratings, test)

    def __len__(self) -> int:
        return len(self.held_out)

    def __getitem__(self, number: int) -> Fold:
        return Fold(self.train(number), self.test(number))

    def train(self, number: int) -> Ratings:
        return self.ratings.of_events(~self._flags(number))

    def test(self, number: int) -> Ratings:
        return self.ratings.of_events(self._flags(number)) if self._test is None else self._test

    def _flags(self, number: int) -> Flags:
        flags: Flags = self.ratings.by_event(np.zeros(len(self.ratings), bool))
        flags[self.held_out[number]] = True
        return flags

    @cached_property
    def tested(self) -> Tested:
        sides = [self.test(number).pairs()[:3] for number in range(len(self))]
        folds = np.repeat(np.arange(len(self), dtype=np.int16), [len(each[0]) for each in sides])
        return Tested(*map(np.concatenate, zip(*sides, strict=True)), folds)  # type: ignore[call-arg]


def split(
    ratings: Ratings,
    split: SplitName | None = None,
    seed: int = 0,
    *,
    test: Ratings | None = None,
    **options: Any,
) -> list[Fold]:
    """The (train, test) of each fold that `compare` uses with the same options."""
    checked = Split.checked("evaluation", {"split": split, "seed": seed, **options})
    folds = Folds(ratings, plan_folds(ratings, checked, test), test)
    return [folds[number] for number in range(len(folds))]
