"""Which ratings are held out. No split looks at a rating's value, or at the file's order."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from recengine.dataset.arrays import UNKNOWN, Flags, Floats, Offsets
from recengine.dataset.ratings import Ratings, Scale
from recengine.errors import DataError, OptionError
from recengine.runtime.parameters import Parameters, usually

SplitName = Literal["random", "k-fold", "per-user", "time", "latest"]

FEWEST_TO_SPLIT = 50
"""With fewer ratings, a random share says next to nothing, so each is held out in turn."""


class Kind(NamedTuple):
    title: str
    size: str
    """The parameter that says how much it holds out."""
    needs_time: bool = False


KINDS: dict[SplitName, Kind] = {
    "random": Kind("A random share", "test_share"),
    "k-fold": Kind("K-fold", "folds"),
    "per-user": Kind("A few of each user's ratings", "per_user"),
    "time": Kind("Everything after a date", "test_share", needs_time=True),
    "latest": Kind("Each user's latest ratings", "per_user", needs_time=True),
}


class Split(Parameters):
    split: SplitName = Field("random", description="Which ratings are held out.")
    test_share: float = Field(
        0.2,
        ge=0.01,
        le=0.9,
        description="The share of the ratings that is held out.",
        json_schema_extra=usually(0.05, 0.5),
    )
    folds: int = Field(
        5,
        ge=2,
        le=100,
        description="The ratings are dealt into this many parts, each held out in turn.",
        json_schema_extra=usually(2, 10),
    )
    per_user: int = Field(
        1,
        ge=1,
        le=1_000,
        description="How many ratings are held out of each user who has more than that.",
        json_schema_extra=usually(1, 20),
    )
    seed: int = Field(
        0, ge=0, le=2**32 - 1, description="Drives the split, the methods, intervals and tuning."
    )


class Fold(NamedTuple):
    train: Ratings
    test: Ratings


class Plan(NamedTuple):
    held_out: list[Offsets]
    """For each fold, the ascending positions in the ratings that its training must not see."""
    description: str


@dataclass(frozen=True, eq=False)
class Folds:
    """Ratings with their `Plan`. A fold's own ratings are made on demand, to save memory."""

    ratings: Ratings
    held_out: list[Offsets]
    description: str
    test: Ratings | None = None
    """The person's own test ratings, if those are what is predicted."""

    def __len__(self) -> int:
        return len(self.held_out)

    def __getitem__(self, number: int) -> Fold:
        flags = np.zeros(len(self.ratings), bool)
        flags[self.held_out[number]] = True
        test = self.ratings.subset(flags) if self.test is None else self.test
        train = self.ratings.subset(~flags)
        # A scale that goes by the values would tell the model of the most extreme test ratings.
        return Fold(train if self.scale_is_set else replace(train, scale=_span(train)), test)

    @cached_property
    def scale_is_set(self) -> bool:
        report = self.ratings.report
        given = report is not None and "scale" in report.options
        return given or self.ratings.scale != _span(self.ratings)

    @property
    def source(self) -> Ratings:
        """The ratings that the test rows come from."""
        return self.ratings if self.test is None else self.test

    @property
    def rows(self) -> Offsets:
        """Where the test rows are in `source`, fold after fold."""
        return np.concatenate(self.held_out) if self.test is None else np.arange(len(self.test))

    @property
    def actual(self) -> Floats:
        return self.source.values[self.rows]


def plan_folds(ratings: Ratings, split: Split, test: Ratings | None = None) -> Plan:
    for given in (ratings, ratings if test is None else test):
        if not isinstance(given, Ratings):
            raise DataError(f"Ratings are needed, not {type(given).__name__}: use load() first.")
    _refuse_idle_options(split, test)
    if test is not None:
        return _own_test(ratings, test)
    count = len(ratings)
    if count < 2:
        raise DataError("There is only one rating, so nothing is left to predict it from.")
    shuffled = np.random.default_rng(split.seed).permutation(count)
    match split.split:
        case "random" if count >= FEWEST_TO_SPLIT:
            held = shuffled < max(1, round(split.test_share * count))
            what = f"{held.sum():,} of {count:,} ratings are held out at random."
        case "k-fold" if count > split.folds:
            parts = [np.flatnonzero(shuffled % split.folds == n) for n in range(split.folds)]
            what = f"All {count:,} ratings are dealt into {split.folds} folds, held out in turn."
            return Plan(parts, what)
        case "random" | "k-fold":
            what = f"{count} ratings are too few to split, so each is held out in turn."
            return Plan(list(np.arange(count)[:, None]), what)
        case "time":
            held, what = _after_cut_off(_times(ratings), split.test_share)
        case _:
            held, what = _of_each_user(ratings, split, shuffled)
    if KINDS[split.split].needs_time and (undated := np.isnan(_times(ratings)).sum()):
        what += f" Ratings without a time ({undated:,}) stay in training."
    return Plan([np.flatnonzero(held)], what)


def _span(ratings: Ratings) -> Scale:
    return Scale(float(ratings.values.min()), float(ratings.values.max()))


def _refuse_idle_options(split: Split, test: Ratings | None) -> None:
    """`folds=10` alone must not quietly give a single random split."""
    used = {"seed"} if test is not None else {"seed", "split", KINDS[split.split].size}
    for name in sorted(split.model_fields_set - used):
        if test is not None:
            raise OptionError(f"With test ratings of your own, {name} has no meaning.")
        kinds = " or ".join(each for each, kind in KINDS.items() if kind.size == name)
        raise OptionError(f"{name} belongs to the split {kinds}, but the split is {split.split}.")


def _own_test(ratings: Ratings, test: Ratings) -> Plan:
    users = ratings.users.codes(test.users.text)[test.user_codes]
    items = ratings.items.codes(test.items.text)[test.item_codes]
    known = (users != UNKNOWN) & (items != UNKNOWN)
    found = ratings.by_user.find(users[known], items[known])
    shared = found[found >= 0]
    if len(shared) == len(ratings):
        raise DataError("Every rating is in the test ratings too, so none is left to learn from.")
    what = f"Your own {len(test):,} test ratings are predicted."
    if len(shared):
        what += f" Those that were among the training ratings too ({len(shared):,}) are taken out."
    return Plan([shared], what)


def _times(ratings: Ratings) -> Floats:
    if ratings.timestamps is None or np.isnan(ratings.timestamps).all():
        raise DataError("These ratings have no timestamps, so they cannot be split by time.")
    return ratings.timestamps


def _after_cut_off(times: Floats, share: float) -> tuple[Flags, str]:
    dated = np.sort(times[~np.isnan(times)])
    later = dated[dated > dated[0]]
    if not len(later):
        raise DataError("All ratings have the same timestamp, so no date divides them.")
    cut = max(dated[-max(1, round(share * len(dated)))], later[0])
    held = times >= cut
    try:
        date = f"{datetime.fromtimestamp(cut, UTC):%Y-%m-%d %H:%M} UTC"
    except (OverflowError, OSError, ValueError):
        date = f"time {cut:g}"
    return held, f"The {held.sum():,} of {len(times):,} ratings from {date} on are held out."


def _of_each_user(ratings: Ratings, split: Split, shuffled: Offsets) -> tuple[Flags, str]:
    users, n, latest = ratings.user_codes, split.per_user, split.split == "latest"
    times = _times(ratings) if latest else np.zeros(len(ratings))
    order = np.lexsort((shuffled, -times, users))  # NaN goes last
    held = np.zeros(len(ratings), bool)
    held[order] = np.arange(len(ratings)) - ratings.by_user.starts[users] < n
    held &= (ratings.by_user.counts() > n)[users] & ~np.isnan(times)
    if not held.any():
        raise DataError(f"No user has more than {n} of the ratings, so none can be held out.")
    which = f"The latest {n}" if latest else f"A random {n}"
    return held, (
        f"{which} of each user's ratings, where they have more, "
        f"{'is' if n == 1 else 'are'} held out: {held.sum():,} of {len(ratings):,}."
    )
