"""Every item's neighbours in order, for a model that is asked for one list after another.

A single list works out the similarities of all that its user rated. Once such lists have cost
half as much as the whole table would, it is made, if it fits. The scores are the same either way.
"""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from recengine.dataset.arrays import Codes, Flags, Floats, Offsets
from recengine.dataset.sparse import Sparse
from recengine.neighbours.measures import Space
from recengine.neighbours.ordering import Ordering, among, fewest_shared, in_order
from recengine.neighbours.records import SUMS
from recengine.neighbours.search import NeighbourSelection
from recengine.runtime.kernels import kernel
from recengine.runtime.machine import memory
from recengine.runtime.threads import THREADS, run_all
from recengine.runtime.units import MEGABYTE

FEWEST_RATINGS = 50_000
"""With fewer, a list is quick without the table."""
_MOST_BYTES, _SHARE_OF_MEMORY = 128 * MEGABYTE, 0.05
_BYTES_A_NEIGHBOUR = 12
_PARTS = 16
_STRIDE = 32


class _Part(NamedTuple):
    """Of every sixteenth row."""

    rows: Codes
    starts: Offsets
    neighbours: Codes
    similarities: Floats


class NeighbourTable(NamedTuple):
    parts: list[_Part]

    @classmethod
    def of(cls, space: Space, selection: NeighbourSelection) -> "NeighbourTable | None":
        """None if it does not fit. The first part shows that, at a sixteenth of the cost."""
        most = int(min(_MOST_BYTES, _SHARE_OF_MEMORY * memory()) / _BYTES_A_NEIGHBOUR / _PARTS)
        space, others = among(space, space.sizes >= fewest_shared(space, selection))

        def part(first: int) -> _Part | None:
            rows, room = others[first::_PARTS].copy(), most + most // 2 * bool(first)
            tables = np.zeros(len(rows) + 1, np.int64), np.empty(room, np.int32), np.empty(room)
            made, ordering = _Part(rows, *tables), Ordering.among(space, others, selection)
            return made if _fill(space, selection, ordering, made) else None

        if (sample := part(0)) is None:
            return None
        parts = [each for each in (sample, *run_all(part, range(1, _PARTS))) if each is not None]
        return cls(parts) if len(parts) == _PARTS else None

    def sums(self, rated: Sparse, selection: NeighbourSelection) -> Floats:
        """What `sweep` gives for every row, and the one user whose values these are."""
        values, is_rated = np.zeros(rated.width), np.zeros(rated.width, bool)
        values[rated.indices], is_rated[rated.indices] = rated.values, True
        sums = np.zeros((rated.width, 1, SUMS))

        def add_up(first: int) -> None:
            for part in self.parts[first::THREADS]:
                _add_up(*part, is_rated, values, selection.k, selection.min_k, sums)

        run_all(add_up, range(min(THREADS, _PARTS)))
        return sums


_KEPT: "WeakKeyDictionary[TableKeeper, NeighbourTable]" = WeakKeyDictionary()
"""One at most, so that many models take no more memory than one. None is saved or pickled."""


class TableKeeper:
    def __init__(self) -> None:
        self._spent = 0.0
        """On lists, as a share of the table's cost."""

    def after_list(
        self, space: Space, selection: NeighbourSelection, rated: Codes
    ) -> NeighbourTable | None:
        """The table, if it is worth having for the list of one who rated these."""
        ratings = len(space.rows.values)
        if (table := _KEPT.get(self)) is not None or ratings < FEWEST_RATINGS:
            return table
        if self._spent < 0.5:
            self._spent += space.sizes[rated].sum() / ratings
            return None
        self._spent = -np.inf  # no other thread starts on it, and one that is too large stays so
        if (table := NeighbourTable.of(space, selection)) is not None:
            _KEPT.clear()
            _KEPT[self], self._spent = table, 0.0
        return table


@kernel
def _fill(space: Space, selection: NeighbourSelection, room: Ordering, part: _Part) -> bool:
    """Returns whether the part had room."""
    rows, starts, neighbours, similarities = part
    for at in range(len(rows)):
        order, near, found = in_order(space, rows[at], selection, room)
        starts[at + 1] = starts[at] + len(order)
        if starts[at + 1] > len(neighbours):
            return False
        for n, place in enumerate(order):
            neighbours[starts[at] + n] = near[np.uint32(place)]
            similarities[starts[at] + n] = found[np.uint32(place)]
    return True


@kernel
def _add_up(
    rows: Codes,
    starts: Offsets,
    neighbours: Codes,
    similarities: Floats,
    is_rated: Flags,
    values: Floats,
    k: int,
    min_k: int,
    sums: Floats,
) -> None:
    """Hits come too irregularly for a branch, so they are noted a stride at a time without one."""
    enough = max(k, min_k)
    hits = np.empty(min(enough, len(values)) + _STRIDE + 1, np.uint64)
    for at in range(len(rows)):
        found, first, stop = np.uint64(0), starts[at], starts[at + 1]
        while first < stop and found < enough:
            for entry in range(np.uint64(first), np.uint64(min(first + _STRIDE, stop))):
                hits[found] = entry
                found += np.uint64(is_rated[np.uint32(neighbours[entry])])
            first += _STRIDE
        weighted, weight = 0.0, 0.0
        for entry in hits[:found][: k if found >= min_k else 0]:
            weighted += similarities[entry] * values[np.uint32(neighbours[entry])]
            weight += abs(similarities[entry])
        sums[rows[at], 0, 0], sums[rows[at], 0, 1] = weighted, weight
