"""The training and the test side of each fold of a split."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from recengine.dataset.arrays import Codes, Flags, Floats, Offsets
from recengine.dataset.ids import Side
from recengine.dataset.query import Queries
from recengine.dataset.ratings import Ratings, require_ratings
from recengine.dataset.scale import Scale
from recengine.errors import OptionError
from recengine.evaluation.own_test import aligned, require_comparable
from recengine.evaluation.splits import Plan, Split, SplitName, plan_folds

_NEARLY_ALL = 0.9

Planner = Callable[[Ratings, Split, Ratings | None], Plan]


@dataclass(frozen=True, eq=False)
class Fold:
    """It unpacks as (train, test). All its ratings have the same codes."""

    train: Ratings
    test: Ratings
    history: Ratings | None = None
    """All that a fitted model is told of the tested users, where that is more than it learns."""
    new_items: Codes | None = None
    """The items that are held out whole, if the split does that."""

    def __iter__(self) -> Iterator[Ratings]:
        return iter((self.train, self.test))

    def __len__(self) -> int:
        return 2

    def __getitem__(self, side: int) -> Ratings:
        return (self.train, self.test)[side]

    @property
    def known(self) -> Ratings:
        """What the tested users are known to have had."""
        return self.train if self.history is None else self.history

    @property
    def is_of_the_future(self) -> bool:
        """Whether the test events come after those that are known of their users."""
        if self.test.timestamps is None or self.known.timestamps is None:
            return False
        latest = np.full(len(self.test.user_ids), -np.inf)
        np.fmax.at(latest, self.known.user_codes, self.known.timestamps)
        before = latest[self.test.user_codes]
        later = (self.test.timestamps >= before)[np.isfinite(before)]
        return bool(later.sum() >= _NEARLY_ALL * len(later))

    @cached_property
    def candidates(self) -> Codes:
        """The items that every method can list."""
        return self.train.with_ratings("item") if self.new_items is None else self.new_items

    @cached_property
    def is_repeat(self) -> Flags:
        """For each test pair, whether the user has had the item before."""
        return self.known.by_user.find(self.test.user_codes, self.test.item_codes) >= 0

    def queries(self, users: Codes, moments: Floats | None = None) -> Queries:
        if self.history is None:
            return Queries.of_users(self.train, users, moments)
        return Queries.of_histories(self.train, self.history).take(users).at(moments)


class Tested(NamedTuple):
    """The test pairs, fold after fold."""

    users: Codes
    items: Codes
    values: Floats
    folds: NDArray[np.int16]


class Folds:
    """A fold's own ratings are made on demand, to save memory."""

    def __init__(self, ratings: Ratings, plan: Plan, test: Ratings | None = None) -> None:
        self.plan, self.held_out, self.description = plan, plan.held_out, plan.description
        self._test: Ratings | None
        self.ratings, self._test = (ratings, None) if test is None else aligned(ratings, test)

    @classmethod
    def of(
        cls, ratings: Ratings, split: Split, test: Ratings | None, plan: Planner = plan_folds
    ) -> "Folds":
        require_ratings(ratings, "A split")
        if test is not None:
            require_comparable(ratings, test, "test")
            test = as_likes(test, split.likes_from)
        ratings = as_likes(ratings, split.likes_from)
        return cls(ratings, plan(ratings, split, test), test)

    def __len__(self) -> int:
        return len(self.held_out)

    def __getitem__(self, number: int) -> Fold:
        train, test = self.train(number), self.test(number)
        return Fold(train, test, self._history(number), self.plan.new_items)

    def __iter__(self) -> Iterator[Fold]:
        return (self[number] for number in range(len(self)))

    def train(self, number: int) -> Ratings:
        return self.ratings.of_events(~self._flags(self.held_out[number]))

    def test(self, number: int) -> Ratings:
        return self.ratings.of_events(self._is_tested(number)) if self._test is None else self._test

    def known(self, number: int) -> Ratings:
        history = self._history(number)
        return self.train(number) if history is None else history

    def _history(self, number: int) -> Ratings | None:
        if self.plan.history_only is None:
            return None
        users, tested = self.ratings.log().users, self._is_tested(number)
        return self.ratings.of_events(np.isin(users, users[tested]) & ~tested)

    def _is_tested(self, number: int) -> Flags:
        flags = self._flags(self.held_out[number])
        if self.plan.history_only is not None:
            flags[self.plan.history_only] = False
        return flags

    def _flags(self, events: Offsets) -> Flags:
        flags: Flags = self.ratings.by_event(np.zeros(len(self.ratings), bool))
        flags[events] = True
        return flags

    @cached_property
    def tested(self) -> Tested:
        sides = [self.test(number).pairs()[:3] for number in range(len(self))]
        folds = np.repeat(np.arange(len(self), dtype=np.int16), [len(each[0]) for each in sides])
        return Tested(*map(np.concatenate, zip(*sides, strict=True)), folds)  # type: ignore[call-arg]

    @cached_property
    def by_new_user(self) -> Flags:
        """For each of `tested`, whether nothing is known of its user."""
        return self.counts_known("user") == 0

    @cached_property
    def of_new_item(self) -> Flags:
        return self.counts_known("item") == 0

    def counts_known(self, side: Side) -> Offsets:
        """For each of `tested`, how many ratings of its user or its item a method was given."""
        tested, given = self.tested, self.known if side == "user" else self.train
        codes = tested.users if side == "user" else tested.items
        counts = [given(n).counts(side)[codes[tested.folds == n]] for n in range(len(self))]
        return np.concatenate(counts)


def as_likes(ratings: Ratings, least: float | None) -> Ratings:
    """The pairs whose value is at least this, each as a single event that counts 1."""
    if least is None:
        return ratings
    if not (liked := ratings.values >= least).any():
        raise OptionError(f"likes_from={least:g} leaves nothing: the values are {ratings.scale}.")
    kept = ratings.subset(liked)
    ones = kept.by_user.with_values(np.ones(len(kept)))
    return replace(kept, by_user=ones, scale=Scale(1.0, 1.0), repeats=None, implicit=True)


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
    return list(Folds.of(ratings, checked, test))
