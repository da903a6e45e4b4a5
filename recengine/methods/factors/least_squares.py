"""One small ridge regression a row: the step that `als`, `ials`, `bayes` and newcomers share.

A row's vector x has a normal prior. Each of its entries says that x · design[column] is about
value - offset[column], with a weight. The posterior's mean is the least-squares answer.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recengine.dataset.arrays import Codes, Floats, Offsets, frozen
from recengine.dataset.sparse import Sparse
from recengine.methods.factors import algebra
from recengine.methods.factors.algebra import add_scaled, dot, set_scaled
from recengine.methods.factors.simd import Table, as_padded, padded
from recengine.runtime.kernels import helper, kernel
from recengine.runtime.threads import run_all

Singles = NDArray[np.float32]
Noise = Callable[[int, int], Singles]
"""Gives standard normal vectors for a run of rows, from the first one's number and their count."""

_GATHERED = 64
_MOST_TASKS = 64
_LEAST_WORK_A_TASK = 200_000
_LEAST_WORK_TO_SHARE = 15_000
_WORK_A_ROW = 16
"""In entries."""

_GIVEN, _HALFWAY, _SOLVED = range(3)


class Entries(NamedTuple):
    """Laid out like a `Sparse`."""

    starts: Offsets
    indices: Codes
    values: Singles
    weights: Singles

    @classmethod
    def of(cls, rows: Sparse, values: Floats, weights: Floats | float = 1.0) -> "Entries":
        weights = np.broadcast_to(weights, values.shape)
        return cls(rows.starts, rows.indices, *(frozen(x, np.float32) for x in (values, weights)))

    def of_rows(self, run: slice) -> "Entries":
        return self._replace(starts=self.starts[run.start : run.stop + 1])


class Solved(NamedTuple):
    means: Table
    deviations: Table
    """Added to the means, they make a draw from the posterior. Empty if no noise was given."""
    misfits: Floats
    """For each row, the weighted sum of the draw's squared errors."""


class Regression:
    """What the rows have in common. The prior's covariance is `root @ root.T`.

    The kernels work on whitened vectors, whose prior covariance is the identity.
    """

    def __init__(
        self,
        design: NDArray[np.floating],
        root: Floats,
        offsets: NDArray[np.floating] | float = 0.0,
        weights: NDArray[np.floating] | float = 1.0,
    ) -> None:
        """`offsets` and `weights` go by column."""
        self.size = len(root)
        self._root, self._inverse = as_padded(root), as_padded(np.linalg.inv(root).T)
        self.design = np.matmul(design, self._root, out=padded(len(design), self.size))
        self.columns = np.empty((len(design), 2), np.float32)
        self.columns[:, 0], self.columns[:, 1] = offsets, weights

    def whitened(self, vectors: NDArray[np.floating]) -> Table:
        return np.matmul(vectors, self._inverse, out=padded(len(vectors), self.size))

    def restore(self, whitened: Table, vectors: Singles) -> None:
        np.matmul(whitened, self._root.T, out=vectors)

    def solve(
        self,
        entries: Entries,
        prior_means: NDArray[np.floating] | None = None,
        weights: NDArray[np.floating] | float = 1.0,
        noise: Noise | None = None,
    ) -> Solved:
        """`prior_means` and `weights` go by row. With `noise`, it draws too."""
        counts, size = np.diff(entries.starts), self.size
        row_weights = frozen(np.broadcast_to(weights, len(counts)), np.float32)
        drawn = 0 if noise is None else len(counts)
        solved = Solved(
            np.empty((len(counts), size), np.float32),
            np.empty((drawn, size), np.float32),
            np.empty(drawn),
        )

        def solve_run(run: slice) -> None:
            count = run.stop - run.start
            own = Solved(
                padded(count, size) if prior_means is None else self.whitened(prior_means[run]),
                padded(0, size) if noise is None else as_padded(noise(run.start, count)),
                solved.misfits[run],
            )
            solve_whitened(
                entries.of_rows(run), row_weights[run], self.design, self.columns, size, own
            )
            self.restore(own.means, solved.means[run])
            self.restore(own.deviations, solved.deviations[run])

        run_all(solve_run, tasks(counts))
        return solved


def solve_whitened(
    entries: Entries, weights: Singles, design: Table, columns: Table, size: int, solved: Solved
) -> None:
    """In place: the means come in as the prior's, and the deviations as noise.

    `columns` has an offset and a weight for each row of `design`.
    """
    scratch = (padded(count, size) for count in (design.shape[1], _GATHERED, 3))
    _solve_rows(entries, weights, design, columns, size, *solved, *scratch)


def seconds_to_solve(entries: int, rows: int, size: int) -> float:
    """Roughly, on two cores. A row with fewer entries than `size` needs a smaller system."""
    system = min(size, entries / rows)
    return entries * size * (1e-10 + 8e-12 * system) + rows * (size + system**2) * 2e-9


def tasks(counts: NDArray[np.integer]) -> list[slice]:
    """Runs of rows of about equal work. They depend on the data alone, never on the threads."""
    work = np.cumsum(counts + _WORK_A_ROW)
    if not len(work) or work[-1] <= _LEAST_WORK_TO_SHARE:
        return [slice(0, len(work))] * bool(len(work))
    count = 2 * int(np.clip(work[-1] // (2 * _LEAST_WORK_A_TASK), 1, _MOST_TASKS // 2))
    cuts = np.unique([0, *np.searchsorted(work, np.arange(1, count) * work[-1] / count), len(work)])
    return list(map(slice, cuts[:-1], cuts[1:]))


@kernel
def _solve_rows(
    entries: Entries,
    row_weights: Singles,
    design: Table,
    columns: Table,
    size: int,
    means: Table,
    deviations: Table,
    misfits: Floats,
    square: Table,
    gathered: Table,
    vectors: Table,
) -> None:
    starts, indices, values, weights = entries
    zero, one, drawing = np.float32(0), np.float32(1), len(deviations) > 0
    for place in range(len(means)):
        start, stop = starts[place], starts[place + 1]
        count = stop - start
        # With few entries, a system as large as their number is cheaper (the Woodbury identity).
        few = count <= min(2 * size // 3, _GATHERED)
        algebra.set_identity(square, count if few else size)
        set_scaled(vectors, _GIVEN, one, means, place)
        for first in range(start, stop, _GATHERED):
            taken = min(_GATHERED, stop - first)
            for n in range(taken):
                entry = np.uint64(first + n)
                column = np.uint32(indices[entry])
                root = np.sqrt(row_weights[place] * weights[entry] * columns[column, 1])
                target = root * (values[entry] - columns[column, 0])
                set_scaled(gathered, n, root, design, column)
                if few:
                    vectors[_GIVEN, n] = target - dot(gathered, n, means, place)
                    for other in range(n + 1):
                        square[other, n] += dot(gathered, n, gathered, other)
                else:
                    add_scaled(vectors, _GIVEN, target, gathered, n)
            if not few:
                algebra.add_gram(square, size, gathered, taken)
        algebra.cholesky(square, count if few else size)

        if few:
            _add_solution(square, count, zero, vectors, one, gathered, means, place)
        else:
            algebra.solve_lower(square, size, zero, vectors, _GIVEN, _HALFWAY)
            algebra.solve_upper(square, size, vectors, _HALFWAY, means, place)
        if not drawing:
            continue
        if few:  # Andrews's square root of the posterior's covariance
            for n in range(count):
                vectors[_GIVEN, n] = dot(gathered, n, deviations, place)
            _add_solution(square, count, one, vectors, -one, gathered, deviations, place)
        else:
            set_scaled(vectors, _HALFWAY, one, deviations, place)
            algebra.solve_upper(square, size, vectors, _HALFWAY, deviations, place)
        set_scaled(vectors, _SOLVED, one, means, place)
        add_scaled(vectors, _SOLVED, one, deviations, place)
        misfit = 0.0
        for at in range(np.uint64(start), np.uint64(stop)):
            column = np.uint32(indices[at])
            error = values[at] - columns[column, 0] - dot(vectors, _SOLVED, design, column)
            misfit += weights[at] * columns[column, 1] * error * error
        misfits[place] = misfit


@helper
def _add_solution(
    upper: Table,
    count: int,
    shift: np.float32,
    vectors: Table,
    sign: np.float32,
    gathered: Table,
    target: Table,
    place: int,
) -> None:
    """Solve for a share of each gathered row, and add the rows to the target in those shares."""
    algebra.solve_lower(upper, count, shift, vectors, _GIVEN, _HALFWAY)
    algebra.solve_upper(upper, count, vectors, _HALFWAY, vectors, _SOLVED)
    for n in range(count):
        add_scaled(target, place, sign * vectors[_SOLVED, n], gathered, n)
