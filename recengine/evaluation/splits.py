"""Which ratings are held out. No split looks at a rating's value, or at the file's order."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, field_validator, model_validator

from recengine.dataset.arrays import Codes, Flags, Floats, Offsets
from recengine.dataset.moments import moment, seconds
from recengine.dataset.ratings import Ratings
from recengine.dataset.scale import LARGEST_RATING
from recengine.errors import DataError, OptionError
from recengine.evaluation.own_test import apart_from
from recengine.runtime.parameters import Parameters, spelled, usually

SplitName = Literal["random", "k-fold", "per-user", "time", "latest", "users", "items"]

FEWEST_TO_SPLIT = 50
"""With fewer ratings, a random share says next to nothing, so each is held out in turn."""


class Kind(NamedTuple):
    title: str
    size: str
    """The parameter that says how much it holds out."""
    needs_time: bool = False
    others: tuple[str, ...] = ()
    """The further parameters that it takes."""


KINDS: dict[SplitName, Kind] = {
    "random": Kind("A random share", "test_share"),
    "k-fold": Kind("K-fold", "folds"),
    "per-user": Kind("A few of each user's ratings", "per_user"),
    "time": Kind("Everything after a date", "test_share", True, ("cutoff",)),
    "latest": Kind("Each user's latest ratings", "per_user", True, ("ties", "history_only")),
    "users": Kind("Whole users, as newcomers", "test_share", others=("history_share",)),
    "items": Kind("Whole items, as new ones", "test_share"),
}


class Split(Parameters):
    split: SplitName = Field("random", description="Which ratings are held out.")
    test_share: float = Field(
        0.2,
        ge=0.01,
        le=0.9,
        description="The share of the ratings, or of the users or items, that is held out.",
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
    ties: Literal["random", "together"] = Field(
        "random",
        description="Of a user's equally late events, the seed picks, or all are held out.",
    )
    history_only: int = Field(
        0,
        ge=0,
        le=1_000,
        description="So many events before the held-out ones are not learnt, but given as history.",
    )
    history_share: float = Field(
        0.8,
        ge=0.01,
        le=0.99,
        description="The share of a held-out user's ratings that is given as their history.",
    )
    likes_from: float | None = Field(
        None,
        ge=-LARGEST_RATING,
        le=LARGEST_RATING,
        description="Before the split, ratings of at least this become likes, and the others go.",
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
    history_only: Offsets | None = None
    """Those of the held-out events that are not predicted, but told to the fitted model."""
    new_items: Codes | None = None


def plan_folds(ratings: Ratings, split: Split, test: Ratings | None = None) -> Plan:
    _refuse_idle_options(split, test)
    if test is not None:
        return _own_test(ratings, test)
    if KINDS[split.split].needs_time:
        return _by_time(ratings, split)
    if split.split == "users":
        return _whole_users(ratings, split)
    if split.split == "items":
        return _whole_items(ratings, split)
    parts, what = _at_random(ratings, split)
    return Plan([_events_of(ratings, pairs) for pairs in parts], what)


def noun_for(ratings: Ratings) -> str:
    """What to call the values of the matrix, in the plural."""
    if not ratings.implicit:
        return "ratings"
    return "events" if ratings.repeats is None else "user–item pairs"


def _events_of(ratings: Ratings, pairs: Flags) -> Offsets:
    return np.flatnonzero(ratings.by_event(pairs))


def _at_random(ratings: Ratings, split: Split) -> tuple[Iterable[Flags], str]:
    """Each fold's pairs. The events of a pair stay together."""
    count, noun = len(ratings), noun_for(ratings)
    if count < 2:
        raise DataError("There is only one rating, so nothing is left to predict it from.")
    shuffled = np.random.default_rng(split.seed).permutation(count)
    match split.split:
        case "random" if count >= FEWEST_TO_SPLIT:
            held = shuffled < max(1, round(split.test_share * count))
            return [held], f"{held.sum():,} of {count:,} {noun} are held out at random."
        case "k-fold" if count > split.folds:
            what = f"All {count:,} {noun} are dealt into {split.folds} folds, held out in turn."
            return (shuffled % split.folds == n for n in range(split.folds)), what
        case "random" | "k-fold":
            what = f"{count} {noun} are too few to split, so each is held out in turn."
            return np.eye(count, dtype=bool), what
    held, _, what = _of_each_user(ratings.user_codes, np.zeros(count), split, noun)
    return [held], what


def _whole_items(ratings: Ratings, split: Split) -> Plan:
    if len(rated := ratings.with_ratings("item")) < 2:
        raise DataError("There is only one item, so none can be held out.")
    items = _some(rated, split, len(rated) - 1)
    held = np.isin(ratings.item_codes, items)
    what = (
        f"{len(items):,} of {len(rated):,} items are held out whole, "
        f"with their {held.sum():,} {noun_for(ratings)}."
    )
    return Plan([_events_of(ratings, held)], what, new_items=items)


def _whole_users(ratings: Ratings, split: Split) -> Plan:
    """Each of them has something to be known by, and something to be predicted."""
    users, counts, noun = ratings.user_codes, ratings.counts("user"), noun_for(ratings)
    if len(ratings.users) < 2 or counts.max() < 2:
        raise DataError(f"To hold out users takes at least two, and one with two {noun}.")
    chosen = _some(np.flatnonzero(counts > 1), split, len(ratings.users) - 1)
    held = np.isin(users, chosen)
    told = np.clip(np.round(split.history_share * counts), 1, counts - 1)
    given = held & (_places_from_last(users, np.zeros(len(users)), split.seed) < told[users])
    what = (
        f"{len(chosen):,} of {len(ratings.users):,} users are kept out of training. The fitted "
        f"model is told a random {split.history_share:.0%} of each one's {noun}, and judged on "
        f"the other {held.sum() - given.sum():,}."
    )
    return Plan([_events_of(ratings, held)], what, _events_of(ratings, given))


def _some(codes: NDArray[np.integer], split: Split, most: int) -> Codes:
    count = min(max(1, round(split.test_share * len(codes))), most)
    return np.sort(np.random.default_rng(split.seed).permutation(codes)[:count]).astype(np.int32)


def _by_time(ratings: Ratings, split: Split) -> Plan:
    """The events are cut first, and each side is merged afterwards."""
    users, _, _, times = ratings.log()
    noun = "events" if ratings.implicit or ratings.repeats is not None else "ratings"
    if times is None or np.isnan(times).all():
        raise DataError(f"These {noun} have no timestamps, so they cannot be split by time.")
    given = None
    if split.split == "time":
        cut = _cut_off(times, split)
        held = times >= cut
        what = f"The {held.sum():,} of {len(times):,} {noun} from {moment(cut)} on are held out."
    else:
        held, places, what = _of_each_user(users, times, split, noun)
        if split.history_only:
            tested = np.bincount(users, held)[users]
            given = np.flatnonzero((tested > 0) & ~held & (places < tested + split.history_only))
            held[given] = True
            earlier = f"{split.history_only} more of each one's {noun}"
            what += f" Training lacks {earlier}, which the fitted model gets as history."
    if undated := np.isnan(times).sum():
        what += f" {noun.capitalize()} without a time ({undated:,}) stay in training."
    return Plan([np.flatnonzero(held)], what, given)


def _refuse_idle_options(split: Split, test: Ratings | None) -> None:
    """`folds=10` alone must not quietly give a single random split."""
    takes = {name: {"split", kind.size, *kind.others} for name, kind in KINDS.items()}
    cut = bool(split.cutoff) and split.split == "time"
    used = set() if test is not None else {"split", "cutoff"} if cut else takes[split.split]
    for name in sorted(split.model_fields_set - used - {"seed", "likes_from"}):
        if test is not None:
            raise OptionError(f"With test ratings of your own, {name} has no meaning.")
        if cut:
            raise OptionError(f"With a cutoff, {name} has no meaning.")
        kinds = " or ".join(each for each in KINDS if name in takes[each])
        raise OptionError(f"{name} belongs to the split {kinds}, but the split is {split.split}.")


def _own_test(ratings: Ratings, test: Ratings) -> Plan:
    if not (kept := apart_from(ratings, test)).any():
        raise DataError("Every rating is in the test ratings too, so none is left to learn from.")
    noun = noun_for(test)
    what = f"Your own {len(test):,} test {noun} are predicted."
    if len(shared := np.flatnonzero(~kept)):
        what += f" Those that were among the training {noun} too ({len(shared):,}) are taken out."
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


def _places_from_last(users: Codes, times: Floats, seed: int) -> Offsets:
    """0 for each user's latest event, and so on; equally late ones at random. `users` ascend."""
    shuffled = np.random.default_rng(seed).permutation(len(users))
    places = np.empty(len(users), np.int64)
    order = np.lexsort((shuffled, -times, users))  # NaN goes last
    places[order] = np.arange(len(users)) - np.searchsorted(users, users)
    return places


def _of_each_user(
    users: Codes, times: Floats, split: Split, noun: str
) -> tuple[Flags, Offsets, str]:
    """Which are held out, each one's place from its user's last, and the same in words."""
    n, counts = split.per_user, np.bincount(users)
    places = _places_from_last(users, times, split.seed)
    held = (places < n) & ~np.isnan(times)
    earliest = np.full(len(counts), np.inf)
    np.minimum.at(earliest, users[held], times[held])
    tied = ~held & (times == earliest[users])
    if split.ties == "together":
        held |= tied
    held &= (counts > np.maximum(np.bincount(users, held), n) + split.history_only)[users]
    if not held.any():
        least = f"{n + split.history_only} of the {noun}"
        apart = " at different times" if split.ties == "together" else ""
        raise DataError(f"No user has more than {least}{apart}, so none can be held out.")
    which = f"The latest {n}" if split.split == "latest" else f"A random {n}"
    what = (
        f"{which} of each user's {noun}, where they have more, "
        f"{'is' if n == 1 else 'are'} held out: {held.sum():,} of {len(users):,}."
    )
    if split.split == "latest" and tied.any():
        rule = "the seed picks" if split.ties == "random" else "all are held out together"
        what += f" Of equally late ones, {rule}."
    return held, places, what
