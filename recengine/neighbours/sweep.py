"""A row's weighted sums for every column at once, as whole lists need them.

`search` chooses the k best among each column's candidates in turn. Here the row's neighbours are
sorted once, and each, best first, adds itself to those of its columns that still lack their k.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from recengine.dataset.arrays import Codes, Floats, frozen
from recengine.dataset.sparse import Sparse
from recengine.neighbours.kernels import accumulate, finish, new_records
from recengine.neighbours.measures import Space
from recengine.neighbours.records import SUMS
from recengine.neighbours.search import ALL, NeighbourSelection, rank
from recengine.neighbours.top_k import INELIGIBLE
from recengine.runtime.kernels import helper, kernel
from recengine.runtime.threads import THREADS, run_all

Packed = NDArray[np.uint64]
"""A place in the low half, and in the high half a number that is lower for a better key."""

_SUMS_A_BATCH = 100_000
_KEY_BYTES = 4
_FEW = 48
_LOOKS_A_SORTED = 32
"""Looking at so many records takes about as long as sorting one more into a list."""


def sweep(
    space: Space,
    rows: Codes,
    values: Sparse,
    selection: NeighbourSelection,
    use: Callable[[slice, Floats], None],
) -> None:
    """Call `use(batch, sums)` for batches of `rows`, on all threads.

    `values` has a row for each possible neighbour. `sums[row, column]` holds the sum of similarity
    x value and the sum of the similarities' sizes, over the k nearest with a value in that column.
    """
    others = frozen(np.flatnonzero(values.counts()), np.int32)
    if space.sizes[others].sum() < len(space.columns.values):  # so that no time goes to the rest
        theirs = space.rows.take(others).transposed()
        space = space._replace(columns=theirs.with_columns(others, space.columns.width))
    size = max(1, min(_SUMS_A_BATCH // values.width, -(-len(rows) // (4 * THREADS))))

    def add_up(batch: slice) -> None:
        own = frozen(rows[batch], np.int32)
        sums = np.empty((len(own), values.width, 2))
        _sweep(space, own, others, values, selection, new_records(space), sums)
        use(batch, sums)

    run_all(add_up, [slice(start, start + size) for start in range(0, len(rows), size)])


@kernel
def _sweep(
    space: Space,
    rows: Codes,
    others: Codes,
    values: Sparse,
    selection: NeighbourSelection,
    records: Floats,
    sums: Floats,
) -> None:
    scratch, keys = np.empty((3, len(others))), np.empty(len(others), np.int32)
    touched = np.empty(len(others) + 1, np.int32)
    places, spare = np.empty(len(others) + 1, np.uint64), np.empty(len(others) + 1, np.uint64)
    room = np.empty(values.width, np.int32)
    for at in range(len(rows)):
        additions = accumulate(space, rows[at], records)
        if additions * _LOOKS_A_SORTED < len(others):
            count = _list_by_walking(space, rows[at], touched)
        else:
            count = _list_by_looking(others, records, touched)
        near = touched[:count]
        finish(space, rows[at], records, near, scratch)
        rank(space.selves[rows[at]], near, scratch, selection, keys)
        for layer in range(len(records)):
            for other in near:
                for lane in range(SUMS):
                    records[layer, np.uint32(other), lane] = 0.0
        order = _eligible(keys[:count], places)
        if selection.k != ALL:
            order = _best_first(order, scratch[2], spare[: len(order)])
        own = sums[at]
        own[:] = 0.0
        room[:] = selection.k
        for place in order:
            other, similarity = np.uint32(near[np.uint32(place)]), scratch[0, np.uint32(place)]
            size = abs(similarity)
            for entry in range(
                np.uint64(values.starts[other]), np.uint64(values.starts[other + 1])
            ):
                column = np.uint32(values.indices[entry])
                counts = room[column] > 0
                room[column] -= 1
                own[column, 0] += similarity * values.values[entry] * counts
                own[column, 1] += size * counts
        if selection.min_k > 1:
            for each in range(values.width):
                if selection.k - room[each] < selection.min_k:
                    own[each, 0] = own[each, 1] = 0.0


@kernel
def _list_by_looking(others: Codes, records: Floats, touched: Codes) -> int:
    """Write those whose record is in use into `touched`, in order. Returns how many there are."""
    count = 0
    for other in others:
        touched[np.uint32(count)] = other
        count += records[0, np.uint32(other), 0] > 0
    return count


@kernel
def _list_by_walking(space: Space, row: int, touched: Codes) -> int:
    """The same, in a time that follows the additions and not the number of others."""
    rows, columns, met = space.rows, space.columns, 0
    for entry in range(rows.starts[row], rows.starts[row + 1]):
        column = rows.indices[entry]
        for at in range(columns.starts[column], columns.starts[column + 1]):
            touched[met] = columns.indices[at]
            met += 1
    if met < 2:
        return met
    touched[:met].sort()
    count = 1
    for other in touched[1:met]:
        touched[count] = other
        count += other != touched[count - 1]
    return count


@kernel
def _eligible(keys: Codes, places: Packed) -> Packed:
    count = 0
    for place in range(len(keys)):
        worse = np.uint64(2**31 - 1 - keys[place])
        places[np.uint32(count)] = worse << np.uint64(32) | np.uint64(place)
        count += keys[place] != INELIGIBLE
    return places[:count]


@kernel
def _best_first(places: Packed, overlaps: Floats, spare: Packed) -> Packed:
    """By key, then overlap, then place. A radix sort leaves next to nothing to the insertion."""
    count = len(places)
    if count > _FEW:
        starts = np.zeros((1 + _KEY_BYTES, 256), np.uint32)
        for number in places:
            for digit in range(1 + _KEY_BYTES):
                starts[digit, _digit(number, digit, overlaps)] += 1
        for digit in range(1 + _KEY_BYTES):
            own, total = starts[digit], 0
            for value in range(256):
                own[value], total = total, total + own[value]
            for number in places:
                byte = _digit(number, digit, overlaps)
                spare[own[byte]] = number
                own[byte] += 1
            places, spare = spare, places
    for n in range(1, count):
        number, at = places[n], n
        while at > 0 and _precedes(number, places[at - 1], overlaps):
            places[at] = places[at - 1]
            at -= 1
        places[at] = number
    return places


@helper
def _digit(number: np.uint64, digit: int, overlaps: Floats) -> np.uint8:
    """The least significant is the overlap, as far as a byte goes; then come the key's bytes."""
    if digit == 0:
        return np.uint8(255 - min(overlaps[np.uint32(number)], 255.0))
    return np.uint8(number >> np.uint64(24 + 8 * digit))


@helper
def _precedes(first: np.uint64, second: np.uint64, overlaps: Floats) -> bool:
    if first >> np.uint64(32) != second >> np.uint64(32):
        return bool(first < second)
    return bool(overlaps[np.uint32(first)] > overlaps[np.uint32(second)])
