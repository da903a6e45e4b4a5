"""A row's weighted sums for every column at once, as whole lists need them.

`search` chooses the k best among each column's candidates in turn. Here the row's neighbours are
sorted once, and each, best first, adds itself to those of its columns that still lack their k.
"""

from collections.abc import Callable

import numpy as np

from recengine.dataset.arrays import Codes, Floats, frozen
from recengine.dataset.sparse import Sparse
from recengine.neighbours.kernels import aligned_zeros
from recengine.neighbours.measures import Space
from recengine.neighbours.ordering import Ordering, among, in_order
from recengine.neighbours.records import SUMS, add_below
from recengine.neighbours.search import NeighbourSelection
from recengine.runtime.kernels import kernel
from recengine.runtime.threads import THREADS, run_all

_SUMS_A_BATCH = 100_000


def sweep(
    space: Space,
    rows: Codes,
    values: Sparse,
    selection: NeighbourSelection,
    use: Callable[[slice, Floats], None],
) -> None:
    """Call `use(batch, sums)` for batches of `rows`, on all threads.

    `values` has a row for each possible neighbour. `sums[row, column]` starts with the sum of
    similarity x value and the sum of the similarities' sizes, over the k nearest with a value in
    that column.
    """
    space, others = among(space, values.counts() > 0)
    size = max(1, min(_SUMS_A_BATCH // values.width, -(-len(rows) // (4 * THREADS))))

    def add_up(batch: slice) -> None:
        own = frozen(rows[batch], np.int32)
        sums = aligned_zeros(len(own), values.width)
        _sweep(space, own, values, selection, Ordering.among(space, others, selection), sums)
        use(batch, sums)

    run_all(add_up, [slice(start, start + size) for start in range(0, len(rows), size)])


@kernel
def _sweep(
    space: Space,
    rows: Codes,
    values: Sparse,
    selection: NeighbourSelection,
    room: Ordering,
    sums: Floats,
) -> None:
    (starts, columns, ys, width), k = values, float(selection.k)
    for at in range(len(rows)):
        order, near, similarities = in_order(space, rows[at], selection, room)
        own = sums[at]
        for place in order:
            other, similarity = np.uint32(near[np.uint32(place)]), similarities[np.uint32(place)]
            linear, constant = (similarity, 0.0, 0.0, 0.0), (0.0, abs(similarity), 0.0, 1.0)
            for entry in range(np.uint64(starts[other]), np.uint64(starts[other + 1])):
                add_below(own, columns[entry], ys[entry], linear, constant, k)
        if selection.min_k > 1:
            for each in range(width):
                if own[each, SUMS - 1] < selection.min_k:
                    own[each, 0] = own[each, 1] = 0.0
