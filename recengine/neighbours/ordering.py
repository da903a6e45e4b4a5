"""All of one row's eligible neighbours, best first."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recengine.dataset.arrays import Codes, Flags, Floats, frozen
from recengine.neighbours.kernels import accumulate, clear, finish, new_records
from recengine.neighbours.measures import Space
from recengine.neighbours.search import ALL, NeighbourSelection, rank
from recengine.neighbours.top_k import INELIGIBLE
from recengine.runtime.kernels import helper, kernel

Packed = NDArray[np.uint64]
"""A place in the low half, and in the high half a number that is lower for a better key."""

_KEY_BYTES = 4
_FEW = 48
_LOOKS_A_SORTED = 32
"""Looking at so many records takes about as long as sorting one more into a list."""


class Ordering(NamedTuple):
    """Room to order the neighbours of one row after another."""

    others: Codes
    """The rows that can be neighbours."""
    least_shared: int
    records: Floats
    scratch: Floats
    codes: Codes
    places: Packed

    @classmethod
    def among(cls, space: Space, others: Codes, selection: NeighbourSelection) -> "Ordering":
        room, least = len(others) + 1, fewest_shared(space, selection)
        tables = np.empty((3, room)), np.empty((2, room), np.int32), np.empty((2, room), np.uint64)
        return cls(frozen(others, np.int32), least, new_records(space), *tables)


def among(space: Space, possible: Flags) -> tuple[Space, Codes]:
    """The `possible` neighbours, and a space in which no time goes to the rest."""
    others = np.flatnonzero(possible).astype(np.int32)
    if space.sizes[others].sum() < len(space.columns.values):
        theirs = space.rows.take(others).transposed()
        space = space._replace(columns=theirs.with_columns(others, space.columns.width))
    return space, others


def fewest_shared(space: Space, selection: NeighbourSelection) -> int:
    """With fewer shared ratings, a neighbour is not eligible."""
    for_a_similarity = max(space.least_shared, 2 if space.shrinkage else 1)
    return max(selection.min_overlap, for_a_similarity if selection.positive_only else 1)


@kernel
def in_order(
    space: Space, row: int, selection: NeighbourSelection, room: Ordering
) -> tuple[Packed, Codes, Floats]:
    """The neighbours' places, best first; and by place, each one's row and similarity."""
    others, least, records, scratch, codes, places = room
    touched, keys = codes[0], codes[1]
    if space.sizes[row] < least:
        return places[0][:0], touched, scratch[0]
    if accumulate(space, row, records) * _LOOKS_A_SORTED < len(others):
        count = _list_by_walking(space, row, touched)
        finish(space, row, records, touched[:count], scratch)
        clear(touched[:count], records)
    else:
        count = _list_by_looking(others, least, records, touched)
        finish(space, row, records, touched[:count], scratch)
        clear(others, records)
    rank(space.selves[row], touched[:count], scratch, selection, keys)
    order = _eligible(keys[:count], places[0])
    if selection.k != ALL:
        order = _best_first(order, scratch[2], places[1][: len(order)])
    return order, touched, scratch[0]


@kernel
def _list_by_looking(others: Codes, least: int, records: Floats, touched: Codes) -> int:
    """Write those that share enough ratings into `touched`, in order. Returns their number."""
    count = 0
    for other in others:
        touched[np.uint32(count)] = other
        count += records[0, np.uint32(other), 0] >= least
    return count


@kernel
def _list_by_walking(space: Space, row: int, touched: Codes) -> int:
    """All that share a rating, in a time that follows the additions and not the others."""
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
