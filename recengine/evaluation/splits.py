"""Which ratings are held out. No split looks at a rating's value, or at the file's order."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import Field, field_validator, model_validator

from recengine.dataset.arrays import Codes, Flags, Floats, Offsets
from recengine.dataset.moments import moment, seconds
from recengine.dataset.ratings import Ratings, require_ratings
from recengine.errors import DataError, OptionError
from recengine.runtime.parameters import Parameters, spelled, usually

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
    cutoff: str | None = Field(
        None,
        description="The events from this moment on are held out, in place of a share.",
        json_schema_extra={"form": "a date such as 2011-11-01, or a timestamp"},
    )
    seed: int = Field(
        0, ge=0, le=2**32 - 1, description="Drives the split, the methods, intervals and tuning."
    )

    @model_validator(mode="before")
    @classmethod
    def _by_time_if_cut_off(cls, given: dict[str, Any]) -> dict[str, Any]:
        given = {name: value for name, value in given.items() if value is not None}
        return {"split": "time"} | given if "cutoff" in given else given

    @field_validator("cutoff", mode="before")
    @classmethod
    def _as_typed(cls, cutoff: object) -> str:
        """As text, so that a command can repeat it."""
        seconds(text := spelled(cutoff).strip())
        return text


class Plan(NamedTuple):
    held_out: list[Offsets]
    """For each fold, the ascending places in the log of events that its training must not see."""
    description: str


def plan_folds(ratings: Ratings, split: Split, test: Ratings | None = None) -> Plan:
    for given in (ratings, ratings if test is None else test):
        require_ratings(given, "A split")
    _refuse_idle_options(split, test)
    if test is not None:
        return _own_test(*aligned(ratings, test))
    if KINDS[split.split].needs_time:
        return _by_time(ratings, split)
    parts, what = _at_random(ratings, split)
    return Plan([np.flatnonzero(ratings.by_event(pairs)) for pairs in parts], what)


def aligned(ratings: Ratings, test: Ratings) -> tuple[Ratings, Ratings]:
    """Both under the same codes, with the catalogue of the first."""
    users, rated = ratings.user_ids.union(test.user_ids), test.compact().item_ids
    catalogue = ratings.with_catalogue(
        ratings.catalogue.on(ratings.item_ids.union(rated))
    ).catalogue
    return ratings.recoded(users, catalogue), test.recoded(users, catalogue)


def _at_random(ratings: Ratings, split: Split) -> tuple[Iterable[Flags], str]:
    """Each fold's pairs. The events of a pair stay together."""
    count = len(ratings)
    if count < 2:
        raise DataError("There is only one rating, so nothing is left to predict it from.")
    shuffled = np.random.default_rng(split.seed).permutation(count)
    match split.split:
        case "random" if count >= FEWEST_TO_SPLIT:
            held = shuffled < max(1, round(split.test_share * count))
            return [held], f"{held.sum():,} of {count:,} ratings are held out at random."
        case "k-fold" if count > split.folds:
            what = f"All {count:,} ratings are dealt into {split.folds} folds, held out in turn."
            return (shuffled % split.folds == n for n in range(split.folds)), what
        case "random" | "k-fold":
            what = f"{count} ratings are too few to split, so each is held out in turn."
            return np.eye(count, dtype=bool), what
    held, what = _of_each_user(ratings.user_codes, np.zeros(count), split, "ratings")
    return [held], what


def _by_time(ratings: Ratings, split: Split) -> Plan:
    """The events are cut first, and each side is merged afterwards."""
    users, _, _, times = ratings.log()
    if times is None or np.isnan(times).all():
        raise DataError("These ratings have no timestamps, so they cannot be split by time.")
    noun = "ratings" if ratings.repeats is None else "events"
    if split.split == "time":
        cut = _cut_off(times, split)
        held = times >= cut
        what = f"The {held.sum():,} of {len(times):,} {noun} from {moment(cut)} on are held out."
    else:
        held, what = _of_each_user(users, times, split, noun)
    if undated := np.isnan(times).sum():
        what += f" {noun.capitalize()} without a time ({undated:,}) stay in training."
    return Plan([np.flatnonzero(held)], what)


def _refuse_idle_options(split: Split, test: Ratings | None) -> None:
    """`folds=10` alone must not quietly give a single random split."""
    size = "cutoff" if split.cutoff and split.split == "time" else KINDS[split.split].size
    used = {"seed"} if test is not None else {"seed", "split", size}
    for name in sorted(split.model_fields_set - used):
        if test is not None:
            raise OptionError(f"With test ratings of your own, {name} has no meaning.")
        if size == "cutoff":
            raise OptionError(f"With a cutoff, {name} has no meaning.")
        kinds = " or ".join(each for each, kind in KINDS.items() if kind.size == name) or "time"
        raise OptionError(f"{name} belongs to the split {kinds}, but the split is {split.split}.")


def _own_test(ratings: Ratings, test: Ratings) -> Plan:
    """A pair that is in both keeps only the training events that came before its test events."""
    events, tested = ratings.log(), test.log()
    found = ratings.by_user.find(tested.users, tested.items)
    first_tested = np.full(len(ratings) + 1, np.inf)  # the last is for the pairs not found
    np.minimum.at(first_tested, found, tested.moments())
    first_tested = ratings.by_event(first_tested[:-1])
    earlier = np.isposinf(first_tested)
    if events.times is not None and tested.times is not None:
        earlier |= events.times < first_tested
    if not earlier.any():
        raise DataError("Every rating is in the test ratings too, so none is left to learn from.")
    what = f"Your own {len(test):,} test ratings are predicted."
    if len(shared := np.flatnonzero(~earlier)):
        what += f" Those that were among the training ratings too ({len(shared):,}) are taken out."
    return Plan([shared], what)


def _cut_off(times: Floats, split: Split) -> float:
    dated = np.sort(times[~np.isnan(times)])
    later = dated[dated > dated[0]]
    if not len(later):
        raise DataError("All ratings have the same timestamp, so no date divides them.")
    if split.cutoff is None:
        return float(max(dated[-max(1, round(split.test_share * len(dated)))], later[0]))
    if not dated[0] < (cut := seconds(split.cutoff)) <= dated[-1]:
        raise OptionError(
            f"The cutoff {split.cutoff} leaves nothing to {'test' if cut > dated[0] else 'learn'}: "
            f"the ratings run from {moment(dated[0])} to {moment(dated[-1])}."
        )
    return cut


def _of_each_user(users: Codes, times: Floats, split: Split, noun: str) -> tuple[Flags, str]:
    """The latest, and of equally late ones some at random. `users` ascend."""
    n, counts = split.per_user, np.bincount(users)
    shuffled = np.random.default_rng(split.seed).permutation(len(users))
    order = np.lexsort((shuffled, -times, users))  # NaN goes last
    held = np.zeros(len(users), bool)
    held[order] = np.arange(len(users)) - (counts.cumsum() - counts)[users] < n
    held &= (counts > n)[users] & ~np.isnan(times)
    if not held.any():
        raise DataError(f"No user has more than {n} of the {noun}, so none can be held out.")
    which = f"The latest {n}" if split.split == "latest" else f"A random {n}"
    return held, (
        f"{which} of each user's {noun}, where they have more, "
        f"{'is' if n == 1 else 'are'} held out: {held.sum():,} of {len(users):,}."
    )
