"""How much each item of a history counts, in each of several ways to look at it."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from recengine.dataset.arrays import Codes, Floats, Offsets, frozen
from recengine.dataset.query import Queries
from recengine.dataset.sparse import spans
from recengine.methods.lists.confidence import Strength
from recengine.runtime.kernels import kernel


class View(IntEnum):
    LAST = 0
    RECENT = 1
    """These two fade with each step back."""
    HAD_JUST_NOW = 2
    HAD_LATELY = 3
    """These two fade with time."""
    HAD_OFTEN = 4
    ALL = 5


_VIEWS = len(View)
_STEP_DECAYS = 0.2, 0.7
_FAINTEST = 0.01
"""What fades with each step ends here, so that a long history costs little more than a short."""


class Clock(NamedTuple):
    """Fading goes by the span of the data, so that it suits a week's log and a decade's."""

    now: float
    span: float

    @classmethod
    def of(cls, times: Floats | None) -> "Clock":
        known = np.empty(0) if times is None else times[np.isfinite(times)]
        if not len(known):
            return cls(0.0, 0.0)
        # The earliest few may be placeholders, such as 1970.
        return cls(float(known.max()), float(known.max() - np.quantile(known, 0.01)))

    def half_lives(self, *shares: float) -> Floats:
        return np.array(shares) * (self.span or 1.0)


class Histories(NamedTuple):
    """The items that each asker had and did not dislike, with a row of `weights` a `View`."""

    starts: Offsets
    items: Codes
    weights: Floats

    @classmethod
    def of(cls, queries: Queries, strength: Strength, clock: Clock, occasions: bool) -> "Histories":
        """With `occasions`, an item's value is its number of events, where those have times."""
        source = queries.source
        starts, pairs = spans(source.by_user.starts, queries.rows)
        if not (liking := strength.liking(source.values[pairs])).all():
            kept = np.flatnonzero(liking)
            starts, pairs, liking = np.searchsorted(kept, starts), pairs[kept], liking[kept]
        if source.repeats is None:
            firsts, stops, times = pairs, pairs + 1, source.timestamps
        else:
            by_pair, _, times = source.repeats
            firsts, stops = by_pair[pairs], by_pair[pairs + 1]
        if occasions and times is not None:
            liking = strength(1.0 * (stops - firsts))
        times = frozen(np.empty(0) if times is None else times, np.float64)
        half_lives = clock.half_lives(1 / 25, 1 / 4)
        weights = _weigh(starts, firsts, stops, times, liking, clock.now, half_lives)
        return cls(starts, source.item_codes[pairs], weights)


@kernel
def _weigh(
    starts: Offsets,
    firsts: Offsets,
    stops: Offsets,
    times: Floats,
    liking: Floats,
    now: float,
    half_lives: Floats,
) -> Floats:
    """A pair's events are at `firsts` to `stops` in `times`, which is empty if there are none.

    The events of one moment share their steps' weights equally. One without a time is the oldest.
    """
    weights = np.zeros((_VIEWS, len(liking)))
    for asker in range(len(starts) - 1):
        low, high = starts[asker], starts[asker + 1]
        count, total = 0, 0.0
        for pair in range(low, high):
            weights[View.HAD_OFTEN.value, pair] = stops[pair] - firsts[pair]
            count, total = count + stops[pair] - firsts[pair], total + liking[pair]
        pairs, ages, at = np.empty(count, np.int64), np.empty(count), 0
        for pair in range(low, high):
            for event in range(firsts[pair], stops[pair]):
                is_timed = len(times) > 0 and not np.isnan(times[event])
                pairs[at], ages[at] = pair, now - times[event] if is_timed else np.inf
                at += 1
        for pair in range(low, high):
            weights[View.ALL.value, pair] = liking[pair] / np.sqrt(total)
        order, first = np.argsort(ages, kind="mergesort"), 0
        while first < count:
            stop, age = first + 1, ages[order[first]]
            while stop < count and ages[order[stop]] == age:
                stop += 1
            for view, decay in enumerate(_STEP_DECAYS):
                if decay**first >= _FAINTEST:
                    share = (decay**first - decay**stop) / (1 - decay) / (stop - first)
                    for event in order[first:stop]:
                        weights[view, pairs[event]] += share * min(1.0, liking[pairs[event]])
            for view, half_life in enumerate(half_lives):
                left = np.exp2(-(age - min(0.0, ages[order[0]])) / half_life)
                for event in order[first:stop]:
                    weights[View.HAD_JUST_NOW.value + view, pairs[event]] += left
            first = stop
    return weights
