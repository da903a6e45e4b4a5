"""The inverse of a large Gram matrix, in the memory of the result alone.

scipy's LAPACK holds the GIL, which would freeze the dashboard for everyone, and cannot be
cancelled. Gauss-Jordan elimination by blocks takes as many operations, all in matrix products.
"""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recengine import progress
from recengine.dataset.arrays import Floats
from recengine.dataset.sparse import Sparse
from recengine.runtime.kernels import kernel
from recengine.runtime.threads import one_blas_thread, run_all

Square = NDArray[Any]
"""In single or double precision."""

_BLOCK = 192
_STRIP = 32


def inverse_gram(rows: Sparse, diagonal: Floats, precision: np.dtype[Any]) -> Square:
    """(rows rows' + diag(diagonal))^-1. Only the lower triangle is worked on until the end."""
    size, columns = rows.height, rows.transposed()
    square = np.zeros((size, size), precision)
    blocks = [slice(start, min(start + _BLOCK, size)) for start in range(0, size, _BLOCK)]
    with progress.step(0, len(blocks) + 1):
        run_all(lambda own: _fill(rows, columns, own.start, square[own]), blocks)
    square[np.diag_indices(size)] += diagonal
    with one_blas_thread:
        for step, pivot in enumerate(blocks, 1):
            with progress.step(step, len(blocks) + 1):
                _eliminate(square, pivot, blocks)
    _negate_and_mirror(square)
    return square


def _eliminate(square: Square, pivot: slice, blocks: list[slice]) -> None:
    """After this has been done for every block, `square` holds minus its inverse."""
    corner = np.tril(square[pivot, pivot])
    inverse = np.linalg.inv(corner + np.tril(corner, -1).T)
    panel = np.concatenate([square[pivot, : pivot.start].T, corner, square[pivot.stop :, pivot]])
    run_all(partial(_update, square, pivot, panel, inverse), blocks[::-1])


def _update(square: Square, pivot: slice, panel: Square, inverse: Square, rows: slice) -> None:
    if rows == pivot:
        square[pivot, : pivot.start] = inverse @ panel[: pivot.start].T
        square[pivot, pivot] = -inverse
        return
    factors = panel[rows] @ inverse
    square[rows, : rows.stop] -= factors @ panel[: rows.stop].T
    if rows.start > pivot.start:
        square[rows, pivot] = factors


@kernel
def _fill(rows: Sparse, columns: Sparse, first: int, block: Square) -> None:
    for row in range(first, first + len(block)):
        sums = block[row - first]
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            x, column = rows.values[entry], rows.indices[entry]
            at, stop = np.uint64(columns.starts[column]), np.uint64(columns.starts[column + 1])
            while at < stop and columns.indices[at] <= row:
                sums[np.uint32(columns.indices[at])] += x * columns.values[at]
                at += np.uint64(1)


@kernel
def _negate_and_mirror(square: Square) -> None:
    """In strips that stay in the processor's cache."""
    for first in range(0, len(square), _STRIP):
        for row in range(first, len(square)):
            for column in range(first, min(first + _STRIP, row + 1)):
                square[column, row] = square[row, column] = -square[row, column]
