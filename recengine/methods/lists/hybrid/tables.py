"""Sparse tables in single precision, in which a row keeps only its strongest entries."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from recengine.dataset.arrays import Codes, Floats, Offsets, frozen
from recengine.dataset.sparse import spans
from recengine.methods.lists.ease_weights import Singles as Singles
from recengine.runtime.kernels import kernel
from recengine.runtime.threads import run_all

_ROWS_A_TASK = 1024


class LinkTable(NamedTuple):
    """Laid out like a `Sparse`, but with a row's entries in any order. All are above 0."""

    starts: Offsets
    indices: Codes
    values: Singles

    @classmethod
    def of(cls, starts: NDArray[np.integer], indices: Codes, values: Singles) -> "LinkTable":
        return cls(frozen(starts, np.int64), frozen(indices, np.int32), frozen(values, np.float32))

    @classmethod
    def from_scipy(cls, matrix: scipy.sparse.sparray) -> "LinkTable":
        rows = scipy.sparse.csr_array(matrix)
        return cls.of(rows.indptr, rows.indices, rows.data)

    @classmethod
    def stacked(cls, tables: Sequence["LinkTable"]) -> "LinkTable":
        counts = np.concatenate([[0], *(np.diff(table.starts) for table in tables)])
        _, indices, values = map(np.concatenate, zip(*tables, strict=True))
        return cls.of(counts.cumsum(), indices, values)

    @property
    def height(self) -> int:
        return len(self.starts) - 1

    def entries(self, rows: Codes) -> tuple[Offsets, Codes, Singles]:
        """Each entry of these rows: its row's place among them, its column and its value."""
        starts, found = spans(self.starts, rows)
        places = np.repeat(np.arange(len(rows)), np.diff(starts))
        return places, self.indices[found], self.values[found]

    def column(self, rows: Codes, column: int) -> Floats:
        places, columns, values = self.entries(rows)
        return np.bincount(places, values * (columns == column), len(rows)).astype(np.float64)


def by_blocks(height: int, keep: int, fill: Callable[[int, Codes, Singles], None]) -> LinkTable:
    """`fill(first, columns, values)` writes the rows from `first` on, and leaves 0 in the gaps."""

    def block(first: int) -> LinkTable:
        shape = min(_ROWS_A_TASK, height - first), keep
        columns, values = np.zeros(shape, np.int32), np.zeros(shape, np.float32)
        fill(first, columns, values)
        kept = values > 0
        return LinkTable(np.append(0, kept.sum(1).cumsum()), columns[kept], values[kept])

    return LinkTable.stacked(run_all(block, range(0, height, _ROWS_A_TASK)))


def product(
    left: LinkTable, right: LinkTable, width: int, keep: int, *, diagonal: bool = True
) -> LinkTable:
    def fill(first: int, columns: Codes, values: Singles) -> None:
        _multiply(left, right, width, diagonal, first, columns, values)

    return by_blocks(left.height, keep, fill)


def strongest(table: LinkTable, keep: int) -> LinkTable:
    """A square table with fewer entries a row."""
    size = table.height
    return product(LinkTable.from_scipy(scipy.sparse.eye_array(size)), table, size, keep)


@kernel
def _multiply(
    left: LinkTable,
    right: LinkTable,
    width: int,
    diagonal: bool,
    first: int,
    columns: Codes,
    values: Singles,
) -> None:
    sums, touched = np.zeros(width), np.empty(width + 1, np.int32)
    for place in range(len(columns)):
        row, count = first + place, 0
        for entry in range(left.starts[row], left.starts[row + 1]):
            factor, inner = np.float64(left.values[entry]), left.indices[entry]
            for at in range(right.starts[inner], right.starts[inner + 1]):
                column = right.indices[at]
                if diagonal or column != row:
                    touched[count] = column
                    count += sums[column] == 0
                    sums[column] += factor * right.values[at]
        take_strongest(sums, touched[:count], columns[place], values[place])


@kernel
def take_strongest(sums: Floats, touched: Codes, columns: Codes, values: Singles) -> None:
    """Move the largest sums to a row, and clear all. A tie at the cut goes, so no id decides."""
    found = np.empty(len(touched), np.float32)
    for place in range(len(touched)):
        found[place] = sums[touched[place]]
        sums[touched[place]] = 0
    bar = _after_largest(found, len(columns))
    count = 0
    for place in range(len(touched)):
        if found[place] > bar:
            columns[count], values[count] = touched[place], found[place]
            count += 1


@kernel
def _after_largest(values: Singles, n: int) -> float:
    """The largest value after the n largest, or 0. Positive numbers sort as their bits do."""
    if len(values) <= n:
        return 0.0
    bits, found = values.view(np.int32), np.zeros(1, np.int32)
    for bit in range(30, -1, -1):
        trial, count = np.int32(found[0] | (1 << bit)), 0
        for place in range(len(bits)):
            count += bits[place] >= trial
        if count > n:
            found[0] = trial
    return float(found.view(np.float32)[0])
