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

_GATHERED = 64
_MOST_TASKS = 64
_LEAST_WORK_A_TASK = 60_000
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


class Solved(NamedTuple):
    means: Table
    deviations: Table
    """Added to the means, they make a draw from the posterior. Empty if no noise was given."""
    misfits: Floats
    """For each row, the weighted sum of the draw's squared errors."""


class Regression:
    """What the rows have in common. The prior's covariance is `cholesky @ cholesky.T`.

    `offsets` and `weights` go by column. `steady` makes the matrix products in double precision,
    since in single precision a row's last digit depends on how many rows are solved with it.
    """

    def __init__(
        self,
        design: NDArray[np.floating],
        cholesky: Floats,
        offsets: NDArray[np.floating],
        weights: NDArray[np.floating] | float = 1.0,
        steady: bool = False,
    ) -> None:
        # The kernel works where the prior's covariance is the identity.
        self._size = len(cholesky)
        self._cholesky, self._inverse = (
            as_padded(square).astype(np.float64 if steady else np.float32, copy=False)
            for square in (cholesky, np.linalg.inv(cholesky).T)
        )
        self._design = np.matmul(design, self._cholesky, out=padded(len(design), self._size))
        self._columns = np.empty((len(design), 2), np.float32)
        self._columns[:, 0], self._columns[:, 1] = offsets, weights

    def solve(
        self,
        entries: Entries,
        prior_means: NDArray[np.floating] | None = None,
        weights: NDArray[np.floating] | float = 1.0,
        noise: Callable[[int, int], Singles] | None = None,
    ) -> Solved:
        """`prior_means` and `weights` go by row.

        To draw too, `noise(first, count)` gives standard normal vectors for a run of rows.
        """
        counts = np.diff(entries.starts)
        row_weights = frozen(np.broadcast_to(weights, len(counts)), np.float32)
        drawn = 0 if noise is None else len(counts)
        solved = Solved(
            np.empty((len(counts), self._size), np.float32),
            np.empty((drawn, self._size), np.float32),
            np.empty(drawn),
        )

        def solve_run(run: slice) -> None:
            means, deviations = padded(run.stop - run.start, self._size), padded(0, self._size)
            if prior_means is not None:
                np.matmul(prior_means[run], self._inverse, out=means)
            if noise is not None:
                deviations = as_padded(noise(run.start, len(means)))
            _solve_rows(
                entries._replace(starts=entries.starts[run.start :]),
                row_weights[run],
                self._design,
                self._columns,
                self._size,
                means,
                deviations,
                solved.misfits[run],
                *(padded(count, self._size) for count in (means.shape[1], _GATHERED, 3)),
            )
            np.matmul(means, self._cholesky.T, out=solved.means[run])
            np.matmul(deviations, self._cholesky.T, out=solved.deviations[run])

        run_all(solve_run, tasks(counts))
        return solved


def seconds_to_solve(entries: int, rows: int, size: int) -> float:
    """Roughly, on two cores. A row with fewer entries than `size` needs a smaller system."""
    system = min(size, entries / rows)
    return entries * size * (1e-10 + 8e-12 * system) + rows * (size + system**2) * 2e-9


def tasks(counts: NDArray[np.integer]) -> list[slice]:
    """Runs of rows of about equal work. They depend on the data alone, never on the threads."""
    work = np.cumsum(counts + _WORK_A_ROW)
    if not len(work):
        return []
    pairs = int(np.clip(work[-1] // (2 * _LEAST_WORK_A_TASK), 0, _MOST_TASKS // 2))
    count = 2 * pairs or (2 if work[-1] > _LEAST_WORK_A_TASK // 4 else 1)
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
    """`means` comes in as the prior's, and `deviations` as noise."""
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


@kernel
def pair_products(left: Table, left_rows: Codes, right: Table, right_rows: Codes) -> Floats:
    """The dot product of each pair of rows, in double precision. -1 is the last row."""
    products = np.empty(len(left_rows))
    for pair in range(len(products)):
        first, second = left[left_rows[pair]], right[right_rows[pair]]
        even = odd = 0.0
        for n in range(0, len(first) - 1, 2):
            even += np.float64(first[n]) * second[n]
            odd += np.float64(first[n + 1]) * second[n + 1]
        products[pair] = even + odd + (np.float64(first[-1]) * second[-1] if len(first) % 2 else 0)
    return products
