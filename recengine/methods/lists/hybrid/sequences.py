"""Every user's events in order, and the tables of what comes before and after what."""

from typing import NamedTuple

import numpy as np
import scipy.sparse

from recengine.dataset.arrays import Codes, Floats, Offsets, frozen
from recengine.dataset.ratings import Ratings
from recengine.methods.lists.hybrid.tables import LinkTable, Singles, by_blocks, take_strongest
from recengine.runtime.kernels import kernel

_ROW_POWER = 0.5


class Window(NamedTuple):
    """Two events that are n steps apart count `decay ** (n - 1)`, up to `reach` steps."""

    decay: float
    reach: int
    forwards: float
    backwards: float
    column_power: float = 0.3

    def reversed(self) -> "Window":
        return self._replace(forwards=self.backwards, backwards=self.forwards)


class Sequences(NamedTuple):
    """The events by user and time. Those of one moment are shuffled, lest their ids tell."""

    starts: Offsets
    users: Codes
    items: Codes
    moments: Codes
    """The number of each event's moment among its user's, the latest being 0."""
    item_starts: Offsets
    by_item: Codes
    """The events of each item."""

    @classmethod
    def of(cls, ratings: Ratings) -> "Sequences":
        log, starts = ratings.log(), event_starts(ratings)
        order, moments = in_order(ratings)
        items, count = log.items[order], len(order)
        places = np.arange(count + 1, dtype=np.int32)
        shape = count, len(ratings.catalogue)
        by_item = scipy.sparse.csr_array((np.ones(count, bool), items, places), shape).tocsc()
        return cls(
            starts,
            frozen(log.users, np.int32),
            items,
            moments,
            by_item.indptr.astype(np.int64),
            by_item.indices.astype(np.int32, copy=False),
        )

    def table(self, window: Window, keep: int) -> LinkTable:
        """Pair counts, divided by powers of their row's and their column's sums."""
        weights = window.decay ** np.arange(window.reach, dtype=np.float64)
        rows = (self._sums(window, weights) + 1) ** -_ROW_POWER
        columns = (self._sums(window.reversed(), weights) + 1) ** -window.column_power
        ways = float(window.forwards), float(window.backwards)

        def fill(first: int, found: Codes, values: Singles) -> None:
            _count_pairs(self, weights, *ways, rows, columns, first, found, values)

        return by_blocks(len(rows), keep, fill)

    def _sums(self, window: Window, weights: Floats) -> Floats:
        within = np.append(0, weights.cumsum())
        return _window_sums(self, window.forwards * within, window.backwards * within)


def event_starts(ratings: Ratings) -> Offsets:
    """Where each user's events start in the log."""
    starts = ratings.by_user.starts
    return starts if ratings.repeats is None else frozen(ratings.repeats.starts[starts], np.int64)


def in_order(ratings: Ratings) -> tuple[Codes, Codes]:
    """The log's rows by user and time, and how many of the user's moments come after each."""
    times = ratings.log().moments()
    return _sort(event_starts(ratings), times, np.random.default_rng(0).random(len(times)))


@kernel
def _sort(starts: Offsets, times: Floats, lots: Floats) -> tuple[Codes, Codes]:
    order, later = np.empty(len(times), np.int32), np.zeros(len(times), np.int32)
    for user in range(len(starts) - 1):
        first, stop = starts[user], starts[user + 1]
        shuffled = np.argsort(lots[first:stop], kind="mergesort")
        own = np.empty(stop - first)
        for place in range(len(own)):
            own[place] = times[first + shuffled[place]]
        by_time = np.argsort(own, kind="mergesort")
        for place in range(len(own)):
            order[first + place] = first + shuffled[by_time[place]]
        for at in range(stop - 2, first - 1, -1):
            later[at] = later[at + 1] + (times[order[at]] != times[order[at + 1]])
    return order, later


@kernel
def _window_sums(events: Sequences, after: Floats, before: Floats) -> Floats:
    sums, reach = np.zeros(len(events.item_starts) - 1), len(after) - 1
    for user in range(len(events.starts) - 1):
        first, stop = events.starts[user], events.starts[user + 1]
        for at in range(first, stop):
            sums[events.items[at]] += after[min(reach, stop - 1 - at)]
            sums[events.items[at]] += before[min(reach, at - first)]
    return sums


@kernel
def _count_pairs(
    events: Sequences,
    weights: Floats,
    forwards: float,
    backwards: float,
    row_factors: Floats,
    column_factors: Floats,
    first: int,
    columns: Codes,
    values: Singles,
) -> None:
    """Two events of one moment count half each way."""
    items, moments, reach = events.items, events.moments, len(weights)
    sums, touched = np.zeros(len(row_factors)), np.empty(len(row_factors) + 1, np.int32)
    together = (forwards + backwards) / 2
    for place in range(len(columns)):
        item, count = first + place, 0
        for at in events.by_item[events.item_starts[item] : events.item_starts[item + 1]]:
            user = events.users[at]
            low, high = events.starts[user], events.starts[user + 1]
            for other in range(max(low, at - reach), min(high, at + reach + 1)):
                way = forwards if other > at else backwards
                way = together if moments[other] == moments[at] else way
                column = items[other]
                if way > 0 and column != item:
                    touched[count] = column
                    count += sums[column] == 0
                    sums[column] += way * weights[abs(other - at) - 1]
        for column in touched[:count]:
            sums[column] *= row_factors[item] * column_factors[column]
        take_strongest(sums, touched[:count], columns[place], values[place])
