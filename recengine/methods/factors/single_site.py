"""Gibbs sampling of each row's vector a coordinate at a time, which needs no matrix a row.

The axes are turned so that the average row's posterior has no correlation. A sweep then mixes
nearly as well as a draw of the whole vector.
"""

import numpy as np

from recengine.dataset.arrays import Codes, Floats, frozen
from recengine.methods.factors.draws import Items
from recengine.methods.factors.least_squares import Entries, Noise, Regression, Singles, tasks
from recengine.methods.factors.simd import (
    LANES,
    TILE,
    Table,
    cell,
    gather_transposed,
    load,
    padded,
    repeat,
    store,
    times_plus,
    total,
)
from recengine.runtime.kernels import helper, kernel
from recengine.runtime.threads import run_all


def uncorrelated(other: Items, root: Floats, weights: Floats, counts: Floats) -> Regression:
    """The regression on `other`, whose rows have these weights and these numbers of entries.

    The weights are in its design, and that ends with a row of zeros.
    """
    roots = np.sqrt(np.append(weights, 0), dtype=np.float32)
    design = np.zeros((len(roots), len(root)), np.float32)
    np.multiply(other.design, roots[:-1, None], out=design[:-1])
    gram = (design[:-1].T * counts.astype(np.float32)) @ design[:-1]
    axes = np.linalg.eigh(root.T @ gram @ root)[1]
    return Regression(design, root @ axes, np.append(other.offsets, 0), roots)


def redraw(
    regression: Regression,
    entries: Entries,
    prior_means: Singles,
    weights: Floats,
    noise: Noise,
    vectors: Singles,
) -> Floats:
    """In place, for entries without weights of their own. Returns each row's misfit."""
    counts = np.diff(entries.starts)
    row_weights, misfits = frozen(weights, np.float32), np.empty(len(counts))

    def redraw_run(run: slice) -> None:
        whitened = regression.whitened(vectors[run])
        # Rows a power of two apart would crowd into the same places of the cache.
        block = padded(whitened.shape[1] + 1, LANES * (int(counts[run].max()) // LANES + 1 | 1))
        _redraw_rows(
            entries.of_rows(run),
            row_weights[run],
            regression.design,
            regression.columns,
            regression.whitened(prior_means[run]),
            noise(run.start, len(whitened)),
            whitened,
            misfits[run],
            block,
            np.empty(block.shape[1], np.int32),
        )
        regression.restore(whitened, vectors[run])

    run_all(redraw_run, tasks(counts))
    return misfits


@kernel
def _redraw_rows(
    entries: Entries,
    weights: Singles,
    design: Table,
    columns: Table,
    priors: Table,
    noise: Table,
    vectors: Table,
    misfits: Floats,
    block: Table,
    codes: Codes,
) -> None:
    """`block` gets a row for each coordinate with a column for each entry, and then the errors."""
    size, errors = noise.shape[1], len(block) - 1
    for row in range(len(vectors)):
        length = _gather(entries, row, design, columns, vectors, size, block, codes)
        change = np.float32(0)
        for axis in range(size):
            squares = products = repeat(0.0)
            for at in range(0, length, LANES):
                own, left = load(block, axis, at), _moved(block, max(axis - 1, 0), at, change)
                store(block, errors, at, left)
                squares, products = times_plus(own, own, squares), times_plus(own, left, products)
            variance = np.float32(1) / (np.float32(1) + weights[row] * total(squares))
            pull = weights[row] * total(products) + priors[row, axis] - vectors[row, axis]
            change = variance * pull + np.sqrt(variance) * noise[row, axis]
            vectors[row, axis] += change
        squares = repeat(0.0)
        for at in range(0, length, LANES):
            left = _moved(block, size - 1, at, change)
            squares = times_plus(left, left, squares)
        misfits[row] = total(squares)


@helper
def _moved(block: Table, axis: int, at: int, change: np.float32) -> object:
    """The errors after that coordinate has changed by so much."""
    return times_plus(repeat(-change), load(block, axis, at), load(block, len(block) - 1, at))


@helper
def _gather(
    entries: Entries,
    row: int,
    design: Table,
    columns: Table,
    vectors: Table,
    size: int,
    block: Table,
    codes: Codes,
) -> int:
    """Fill the block for one row. Returns its length, which zeros round up."""
    start, count = entries.starts[row], entries.starts[row + 1] - entries.starts[row]
    length, errors = -(-count // LANES) * LANES, block[len(block) - 1]
    for n in range(np.uint64(count)):
        entry = np.uint64(start) + n
        codes[n] = column = np.uint32(entries.indices[entry])
        errors[n] = columns[column, 1] * (entries.values[entry] - columns[column, 0])
    for spare in range(count, length):
        codes[spare], errors[spare] = len(design) - 1, 0.0
    for at in range(0, length, LANES):
        for axis in range(0, size, TILE):
            gather_transposed(design, codes, at, axis, block)
            gather_transposed(design, codes, at + TILE, axis, block)
        left = load(block, len(block) - 1, at)
        for axis in range(size):
            left = times_plus(repeat(-cell(vectors, row, axis)), load(block, axis, at), left)
        store(block, len(block) - 1, at, left)
    return length
