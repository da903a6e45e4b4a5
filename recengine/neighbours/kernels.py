"""One row's similarities, without the n x n matrix.

Walk the row's entries and each entry's column, adding to one record a neighbour; then turn the
records of the neighbours that matter into similarities.
"""

import numpy as np

from recengine.dataset.arrays import Codes, Floats
from recengine.neighbours.measures import (
    CORRELATION,
    ROUNDING,
    SHARED_COSINE,
    SQUARED_DIFFERENCE,
    WHOLE_COSINE,
    Space,
)
from recengine.neighbours.records import SUMS, add_to_record
from recengine.runtime.kernels import kernel

# records[0, neighbour] holds the first four sums; only correlation needs records[1].
COUNT, XY, XX, YY = range(SUMS)
X, Y = range(2)

_CACHE_LINE = 64


def new_records(space: Space) -> Floats:
    return aligned_zeros(2 if space.rule == CORRELATION else 1, space.rows.height)


def aligned_zeros(height: int, width: int) -> Floats:
    """A table of records, placed so that none straddles two cache lines."""
    size = height * width * SUMS
    memory = np.zeros(size + _CACHE_LINE)
    skip = -memory.ctypes.data % _CACHE_LINE // memory.itemsize
    return memory[skip : skip + size].reshape(height, width, SUMS)


@kernel
def accumulate(space: Space, row: int, records: Floats) -> int:
    """Add up all that `row` shares with the other rows. Returns the number of additions."""
    rows, columns = space.rows, space.columns
    products, totals = records[0], records[-1]
    additions = 0
    for entry in range(rows.starts[row], rows.starts[row + 1]):
        x, column = rows.values[entry], rows.indices[entry]
        start, stop = columns.starts[column], columns.starts[column + 1]
        others, ys = columns.indices[start:stop], columns.values[start:stop]
        additions += len(others)
        squared, linear, constant = (0.0, 0.0, 0.0, 1.0), (0.0, x, 0.0, 0.0), (1.0, 0.0, x * x, 0.0)
        for n in range(len(others)):
            add_to_record(products, others[n], ys[n], squared, linear, constant)
        if space.rule == CORRELATION:
            squared, linear, constant = (
                (0.0, 0.0, 0.0, 0.0),
                (0.0, 1.0, 0.0, 0.0),
                (x, 0.0, 0.0, 0.0),
            )
            for n in range(len(others)):
                add_to_record(totals, others[n], ys[n], squared, linear, constant)
    return additions


@kernel
def clear(others: Codes, records: Floats) -> None:
    for layer in range(len(records)):
        for other in others:
            for lane in range(SUMS):
                records[layer, np.uint32(other), lane] = 0.0


@kernel
def finish(space: Space, row: int, records: Floats, others: Codes, scratch: Floats) -> None:
    """Write the similarities of `row` to `others` into scratch[0], and the overlaps into [2]."""
    tops, squared_bottoms, overlaps = scratch[0], scratch[1], scratch[2]
    rule, norms, least = space.rule, space.squared_norms, float(space.least_shared)
    for place in range(len(others)):
        other = np.uint32(others[place])  # unsigned, to spare the check for a negative index
        n, xy = records[0, other, COUNT], records[0, other, XY]
        xx, yy = records[0, other, XX], records[0, other, YY]
        if rule == SHARED_COSINE:
            top, squared_bottom = xy, xx * yy * (n >= least)
        elif rule == WHOLE_COSINE:
            top, squared_bottom = xy, norms[row] * norms[other]
        elif rule == CORRELATION:
            x, y = records[1, other, X], records[1, other, Y]
            top = n * xy - x * y
            squared_bottom = _remainder(n * xx, x * x) * _remainder(n * yy, y * y)
        elif rule == SQUARED_DIFFERENCE:
            top, squared_bottom = n, (n + _remainder(xx + yy, 2 * xy)) ** 2
        else:
            top, squared_bottom = n, (space.sizes[row] + space.sizes[other] - n) ** 2
        tops[place], squared_bottoms[place], overlaps[place] = top, squared_bottom, n
    _divide(space, len(others), scratch)


@kernel
def finish_without(space: Space, row: int, column: int, records: Floats, scratch: Floats) -> None:
    """Like `finish` for a whole cosine to the rows in `column`, with that column left out."""
    start, stop = space.columns.starts[column], space.columns.starts[column + 1]
    others, ys = space.columns.indices[start:stop], space.columns.values[start:stop]
    x, shared = 0.0, 0.0
    for place in range(len(others)):
        if others[place] == row:
            x, shared = ys[place], 1.0
    own_norm = _remainder(space.squared_norms[row], x * x)
    for place in range(len(others)):
        other, y = np.uint32(others[place]), ys[place]
        scratch[0, place] = records[0, other, XY] - x * y
        scratch[1, place] = own_norm * _remainder(space.squared_norms[other], y * y)
        scratch[2, place] = records[0, other, COUNT] - shared
    _divide(space, len(others), scratch)


@kernel
def _remainder(whole: float, part: float) -> float:
    return whole - part if whole - part > ROUNDING * whole else 0.0


@kernel
def _divide(space: Space, count: int, scratch: Floats) -> None:
    """The roots and divisions have a loop of their own, so that they compile to vector code."""
    tops, squared_bottoms, overlaps = scratch[0], scratch[1], scratch[2]
    shrinkage = space.shrinkage
    smallest = 0.0 if space.rule == SQUARED_DIFFERENCE else ROUNDING
    for place in range(count):
        top, bottom = tops[place], np.sqrt(squared_bottoms[place])
        defined = (bottom > 0) & (abs(top) > smallest * bottom)
        if shrinkage > 0:
            top *= overlaps[place] - 1
            bottom *= overlaps[place] - 1 + shrinkage
        tops[place] = max(-1.0, min(1.0, top / bottom)) + 0.0 if defined else 0.0  # never -0.0
