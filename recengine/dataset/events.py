"""What the file said, a row an event, and how a pair's events merge into one value."""

from typing import Literal, NamedTuple

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from recengine.dataset.arrays import Codes, Flags, Floats, Offsets, frozen
from recengine.dataset.sparse import Sparse, sparse

MergeRule = Literal["latest", "mean", "sum"]


class Events(NamedTuple):
    users: Codes
    items: Codes
    values: Floats
    times: Floats | None = None
    """Seconds since 1970 (UTC); NaN where an event has no time."""

    def take(self, rows: NDArray[np.integer] | Flags) -> "Events":
        times = None if self.times is None else self.times[rows]
        return Events(self.users[rows], self.items[rows], self.values[rows], times)

    def moments(self) -> Floats:
        """For sorting: an event without a time comes before all others."""
        if self.times is None:
            return np.zeros(len(self.values))
        return np.where(np.isnan(self.times), -np.inf, self.times)


class Repeats(NamedTuple):
    """The events of the matrix's entry e are at `starts[e]:starts[e + 1]`, earliest first."""

    starts: Offsets
    values: Floats
    times: Floats | None


class Merged(NamedTuple):
    by_user: Sparse
    timestamps: Floats | None
    """Of each pair's latest event."""
    repeats: Repeats | None
    """None where no pair comes twice, as the matrix then holds every event."""


def merge(events: Events, shape: tuple[int, int], rule: MergeRule) -> Merged:
    """From events in any order."""
    count = len(events.values)
    # Sorting the row numbers as a sparse matrix is a counting sort, far faster than lexsort.
    rows = scipy.sparse.coo_array((np.arange(count, dtype=np.int32), events[:2]), shape).tocsr()
    if rows.nnz < count:
        return merge_sorted(events.take(_order(events, shape[1])), shape, rule)
    times = None if events.times is None else frozen(events.times[rows.data], np.float64)
    return Merged(
        sparse(rows.indptr, rows.indices, events.values[rows.data], shape[1]), times, None
    )


def merge_sorted(events: Events, shape: tuple[int, int], rule: MergeRule) -> Merged:
    """From events in the order of user, item, time and value."""
    users, items, values, times = events
    is_first = np.ones(len(values), bool)
    is_first[1:] = (users[1:] != users[:-1]) | (items[1:] != items[:-1])
    repeats = None
    if not is_first.all():
        starts = np.append(np.flatnonzero(is_first), len(values))
        repeats = Repeats(starts, values, times)
        users, items, _, times = events.take(starts[1:] - 1)
        values = _merged_values(events, starts, rule)
    by_user = sparse(np.searchsorted(users, np.arange(shape[0] + 1)), items, values, shape[1])
    return Merged(by_user, None if times is None else frozen(times, np.float64), repeats)


def _order(events: Events, width: int) -> NDArray[np.intp]:
    """By value last, so that the rounding of a sum does not depend on the order of the rows."""
    pairs = events.users.astype(np.int64) * width + events.items
    order = np.argsort(pairs)
    pairs = pairs[order]
    same = pairs[1:] == pairs[:-1]
    repeated = np.flatnonzero(np.append(same, False) | np.append(False, same))
    own = events.take(order[repeated])
    order[repeated] = order[repeated][np.lexsort((own.values, own.moments(), pairs[repeated]))]
    return order


def _merged_values(events: Events, starts: Offsets, rule: MergeRule) -> Floats:
    counted = np.ones(len(events.values), bool)
    if rule == "latest":  # equally late ones count equally
        moments = events.moments()
        counted = moments == np.repeat(moments[starts[1:] - 1], np.diff(starts))
    sums: Floats = np.add.reduceat(events.values * counted, starts[:-1])
    return sums if rule == "sum" else sums / np.add.reduceat(counted, starts[:-1], dtype=np.int32)
