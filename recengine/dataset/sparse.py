"""A compressed sparse matrix in which zero is a value like any other."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from recengine.dataset.arrays import UNKNOWN, Codes, Flags, Floats, Offsets, frozen


class Sparse(NamedTuple):
    """Row r holds `values[starts[r]:starts[r + 1]]` at the same slice of `indices`, ascending.

    A named tuple, so that the compiled kernels take it as it is.
    """

    starts: Offsets
    indices: Codes
    values: Floats
    width: int

    @property
    def height(self) -> int:
        return len(self.starts) - 1

    def counts(self) -> Offsets:
        return np.diff(self.starts)

    def row_codes(self) -> Codes:
        """The row of every entry."""
        return np.repeat(np.arange(self.height, dtype=np.int32), self.counts())

    def row(self, row: int) -> tuple[Codes, Floats]:
        entries = slice(self.starts[row], self.starts[row + 1])
        return self.indices[entries], self.values[entries]

    def row_sums(self, values: NDArray[Any] | None = None) -> Floats:
        """Sums of the entries, or of `values` laid out like them."""
        sums, filled = np.zeros(self.height), self.counts() > 0
        values = self.values if values is None else values
        sums[filled] = np.add.reduceat(values, self.starts[:-1][filled])
        return sums

    def row_means(self) -> Floats:
        """0 for an empty row."""
        return self.row_sums() / np.maximum(self.counts(), 1)

    def find(self, rows: Codes, columns: Codes) -> Offsets:
        """The entry at each (row, column), or -1 where there is none."""
        low, stop = self.starts[rows], self.starts[rows + 1]
        high, last = stop, len(self.indices) - 1
        while (searching := low < high).any():
            middle = (low + high) // 2
            before = self.indices[np.minimum(middle, last)] < columns
            low = np.where(searching & before, middle + 1, low)
            high = np.where(searching & ~before, middle, high)
        return np.where((low < stop) & (self.indices[np.minimum(low, last)] == columns), low, -1)

    def find_all(self, rows: Codes, columns: Codes) -> Offsets:
        """`find` for each of these rows with each of these columns, as a table."""
        entries = self.find(np.repeat(rows, len(columns)), np.tile(columns, len(rows)))
        return entries.reshape(len(rows), len(columns))

    def block(self, rows: Codes, columns: Codes) -> Floats:
        """The dense table of these rows and columns, with NaN in the gaps."""
        entries = self.find_all(rows, columns)
        return np.where(entries < 0, np.nan, self.values[entries])

    def take(self, rows: Codes) -> "Sparse":
        """These rows alone. An `UNKNOWN` one is empty."""
        if len(rows) == 1 and rows[0] != UNKNOWN:
            indices, values = self.row(rows[0])
            return Sparse(
                frozen(np.array([0, len(indices)]), np.int64), indices, values, self.width
            )
        starts, entries = spans(self.starts, rows)
        return sparse(starts, self.indices[entries], self.values[entries], self.width)

    def with_rows(self, more: "Sparse") -> "Sparse":
        """A copy with these rows at the end."""
        return sparse(
            np.append(self.starts, self.starts[-1] + more.starts[1:]),
            np.append(self.indices, more.indices),
            np.append(self.values, more.values),
            self.width,
        )

    def where(self, kept: Flags) -> "Sparse":
        """The flagged entries alone."""
        entries = np.flatnonzero(kept)
        starts = np.searchsorted(entries, self.starts)
        return sparse(starts, self.indices[entries], self.values[entries], self.width)

    def with_columns(self, places: Codes, width: int) -> "Sparse":
        """Each column moved to its place, in the same order. One placed at `UNKNOWN` goes."""
        moved = sparse(self.starts, places[self.indices], self.values, width)
        kept = moved.indices != UNKNOWN
        return moved if kept.all() else moved.where(kept)

    def with_values(self, values: Floats) -> "Sparse":
        return self._replace(values=frozen(values, np.float64))

    def to_scipy(self) -> scipy.sparse.csr_array:
        # scipy would copy the indices to 64 bits to match `starts`.
        starts = self.starts.astype(np.int32)
        return scipy.sparse.csr_array(
            (self.values, self.indices, starts), shape=(self.height, self.width)
        )

    def transposed(self) -> "Sparse":
        flipped = self.to_scipy().tocsc()
        return sparse(flipped.indptr, flipped.indices, flipped.data, self.height)

    def __reduce__(self) -> tuple[Callable[..., "Sparse"], tuple[object, ...]]:
        # Unpickled arrays are writable, which the kernels would compile for a second time.
        return sparse, tuple(self)


def sparse(
    starts: NDArray[np.integer], indices: NDArray[np.integer], values: Floats, width: int
) -> Sparse:
    """A read-only `Sparse` over these arrays."""
    return Sparse(
        frozen(starts, np.int64), frozen(indices, np.int32), frozen(values, np.float64), int(width)
    )


def spans(starts: Offsets, rows: Codes) -> tuple[Offsets, Offsets]:
    """The entries of these rows, one row after another; before them, where each row starts."""
    counts = np.where(rows == UNKNOWN, 0, starts[rows + 1] - starts[rows])
    taken = np.append(0, np.cumsum(counts))
    return taken, np.repeat(starts[rows] - taken[:-1], counts) + np.arange(taken[-1])
