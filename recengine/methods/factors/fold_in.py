"""Users' vectors from their ratings, with the items fixed: one regression a user and a draw."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from recengine import progress
from recengine.dataset.arrays import Codes, Floats, distinct, frozen
from recengine.methods.factors.algebra import set_scaled
from recengine.methods.factors.draws import Draw, Numbers
from recengine.methods.factors.least_squares import Entries, Singles, Solved, solve_whitened, tasks
from recengine.methods.factors.simd import (
    LANES,
    Table,
    cell,
    load,
    padded,
    readable,
    repeat,
    store,
    times_plus,
)
from recengine.runtime.kernels import kernel
from recengine.runtime.threads import one_blas_thread, run_all

_ENTRIES_AT_ONCE = 20_000
"""With few ratings, the calls would cost more than the work, so several draws share them."""


class Placed(NamedTuple):
    """A row a user, under one draw."""

    means: Singles
    deviations: Singles
    """Added to the means, they make a draw from the posterior. Empty if no noise was given."""


class FoldIn:
    """The matrix products are in double precision. In single precision, the last digit of a
    user's vector would depend on how many are solved with it."""

    def __init__(self, draws: list[Draw], item_weights: Floats) -> None:
        self._rated = [draw.rated for draw in draws]
        self._item_weights = item_weights
        roots = np.array([draw.cholesky for draw in draws], np.float64)
        coefficients = np.array([draw.coefficients for draw in draws], np.float64)
        self._size = size = roots.shape[1]
        spare = (0, 0), (0, 0), (0, -size % LANES)
        self._roots = np.pad(roots, spare)
        self._singles = self._roots.astype(np.float32)
        self._coefficients = np.pad(coefficients @ np.linalg.inv(roots).mT, spare)

    def place(
        self, entries: Entries, features: Singles, weights: Floats, noise: Singles | None
    ) -> Iterator[Placed]:
        """For each draw in turn. `features` and `weights` go by user, and `noise` by draw."""
        items, places = distinct(entries.indices)
        items = np.append(items, np.zeros(-len(items) % 4, np.int32))  # for `_whiten`
        entries = entries._replace(indices=places)
        at_once = max(1, _ENTRIES_AT_ONCE // (len(places) + len(weights) + 1))
        firsts = range(0, len(self._rated), at_once)
        for number, first in enumerate(firsts):
            with one_blas_thread, progress.step(number, len(firsts)):
                some = slice(first, first + at_once)
                placed = self._place(some, entries, items, features, weights, noise)
            yield from map(Placed, *placed)

    def _place(
        self,
        some: slice,
        entries: Entries,
        items: Codes,
        features: Singles,
        weights: Floats,
        noise: Singles | None,
    ) -> tuple[Singles, Singles]:
        """Each draw has its own copy of the users, and of the items that they rated."""
        draws, roots, size = self._rated[some], self._roots[some], self._size
        design = self._tables(len(draws), len(items))
        columns = np.empty((len(draws), len(items), 2), np.float32)
        columns[..., 1] = self._item_weights[items]
        for (rated, offsets), *tables in zip(
            draws, self._singles[some], design, columns, strict=True
        ):
            _whiten(readable(rated), offsets, items, *tables)
        means = self._tables(len(draws), len(weights))
        np.matmul(features, self._coefficients[some], out=means)
        deviations = self._tables(len(draws), 0 if noise is None else len(weights))
        if noise is not None:
            deviations[..., :size] = noise[some, None]
        stacked = _stacked(entries, len(draws), len(items))
        row_weights = frozen(np.tile(weights, len(draws)), np.float32)
        misfits = np.empty(len(row_weights))

        def solve(run: slice) -> None:
            own = Solved(_rows(means)[run], _rows(deviations)[run], misfits[run])
            given = stacked.of_rows(run), row_weights[run], _rows(design), _rows(columns)
            solve_whitened(*given, size, own)

        run_all(solve, tasks(np.diff(stacked.starts)))
        return (means @ roots.mT).astype(np.float32), (deviations @ roots.mT).astype(np.float32)

    def _tables(self, count: int, rows: int) -> Table:
        return padded(count * rows, self._size).reshape(count, rows, self._roots.shape[2])


def _rows(tables: Table) -> Table:
    return tables.reshape(-1, tables.shape[2])


def _stacked(entries: Entries, copies: int, width: int) -> Entries:
    """The copies lie along a diagonal: each has its own rows and its own columns."""
    starts, indices, values, weights = entries
    numbers = np.arange(copies, dtype=np.int32)[:, None]
    return Entries(
        frozen(np.concatenate([starts[:1], (starts[1:] + numbers * starts[-1]).ravel()]), np.int64),
        frozen((indices + numbers * width).ravel(), np.int32),
        *(frozen(each[None].repeat(copies, 0).ravel(), np.float32) for each in (values, weights)),
    )


@kernel
def _whiten(
    items: Table, offsets: Numbers, codes: Codes, root: Table, design: Table, columns: Table
) -> None:
    """Write these items' rows times `root` into `design`, four at a time."""
    size, own = items.shape[1], np.empty((4, design.shape[1]), np.float32)
    whole = size - size % LANES
    for place, item in enumerate(codes):
        columns[place, 0] = offsets[item]
        for at in range(0, whole, LANES):
            store(design, place, at, load(items, item, at))
        for at in range(whole, size):
            design[place, at] = cell(items, item, at)
    for top in range(0, len(codes), 4):
        for below in range(4):
            set_scaled(own, below, np.float32(1), design, top + below)
        for at in range(0, size, LANES):
            first = second = third = fourth = repeat(0.0)
            for factor in range(size):
                across = load(root, factor, at)
                first = times_plus(repeat(cell(own, 0, factor)), across, first)
                second = times_plus(repeat(cell(own, 1, factor)), across, second)
                third = times_plus(repeat(cell(own, 2, factor)), across, third)
                fourth = times_plus(repeat(cell(own, 3, factor)), across, fourth)
            for below, sums in enumerate((first, second, third, fourth)):
                store(design, top + below, at, sums)
