"""A few steps toward each row's least-squares answer, at a small part of the cost of solving.

Where the prior is most of the precision, as in `ials`, whitening is a good preconditioner.
"""

import numpy as np

from recengine.methods.factors.algebra import add_scaled, dot, set_scaled
from recengine.methods.factors.least_squares import Entries, Regression, Singles, tasks
from recengine.methods.factors.simd import (
    LANES,
    Table,
    load,
    padded,
    repeat,
    store,
    times_plus,
    total,
)
from recengine.runtime.kernels import helper, kernel
from recengine.runtime.threads import run_all

_RESIDUAL, _DIRECTION, _PRODUCT = range(3)
_CONVERGED = 1e-12


def improve(regression: Regression, entries: Entries, vectors: Singles, steps: int) -> None:
    """In place, for a prior mean of 0 and columns without offsets or weights."""

    def improve_run(run: slice) -> None:
        whitened, scratch = regression.whitened(vectors[run]), padded(3, regression.size)
        _improve_rows(entries.of_rows(run), regression.design, steps, whitened, scratch)
        regression.restore(whitened, vectors[run])

    run_all(improve_run, tasks(np.diff(entries.starts)))


@kernel
def _improve_rows(
    entries: Entries, design: Table, steps: int, vectors: Table, scratch: Table
) -> None:
    zero, one = np.float32(0), np.float32(1)
    for row in range(len(vectors)):
        set_scaled(scratch, _DIRECTION, one, vectors, row)
        _gradient(entries, row, design, one, scratch)
        set_scaled(scratch, _RESIDUAL, -one, scratch, _PRODUCT)
        earlier = np.float32(np.inf)
        for _ in range(steps):
            left = dot(scratch, _RESIDUAL, scratch, _RESIDUAL)
            if left < _CONVERGED:
                break
            set_scaled(scratch, _DIRECTION, left / earlier, scratch, _DIRECTION)
            add_scaled(scratch, _DIRECTION, one, scratch, _RESIDUAL)
            _gradient(entries, row, design, zero, scratch)
            length, earlier = left / dot(scratch, _DIRECTION, scratch, _PRODUCT), left
            add_scaled(vectors, row, length, scratch, _DIRECTION)
            add_scaled(scratch, _RESIDUAL, -length, scratch, _PRODUCT)


@helper
def _gradient(entries: Entries, row: int, design: Table, share: np.float32, scratch: Table) -> None:
    """Of the row's loss, at the direction. With none of the values as its `share`, that is the
    precision times the direction.

    Four entries at a time, so that each part of the two vectors is fetched once for all of them.
    """
    starts, indices, values, weights = entries
    set_scaled(scratch, _PRODUCT, np.float32(1), scratch, _DIRECTION)
    last = starts[row + 1] - 1
    for a in range(starts[row], last + 1, 4):
        b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
        columns = indices[a], indices[b], indices[c], indices[d]
        first = second = third = fourth = repeat(0.0)
        for at in range(0, design.shape[1], LANES):
            direction = load(scratch, _DIRECTION, at)
            first = times_plus(direction, load(design, columns[0], at), first)
            second = times_plus(direction, load(design, columns[1], at), second)
            third = times_plus(direction, load(design, columns[2], at), third)
            fourth = times_plus(direction, load(design, columns[3], at), fourth)
        first = repeat(weights[a] * (total(first) - share * values[a]))
        second = repeat(weights[b] * (total(second) - share * values[b]) if b > a else 0)
        third = repeat(weights[c] * (total(third) - share * values[c]) if c > b else 0)
        fourth = repeat(weights[d] * (total(fourth) - share * values[d]) if d > c else 0)
        for at in range(0, design.shape[1], LANES):
            sums = times_plus(first, load(design, columns[0], at), load(scratch, _PRODUCT, at))
            sums = times_plus(second, load(design, columns[1], at), sums)
            sums = times_plus(third, load(design, columns[2], at), sums)
            store(scratch, _PRODUCT, at, times_plus(fourth, load(design, columns[3], at), sums))
