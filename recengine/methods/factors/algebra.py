"""Linear algebra on the rows of small padded tables, where a call to LAPACK would cost too much."""

import numpy as np

from recengine.methods.factors.simd import (
    LANES,
    Table,
    cell,
    load,
    repeat,
    store,
    times,
    times_plus,
    total,
)
from recengine.runtime.kernels import helper

Row = int | np.uint32
"""Unsigned, to spare the check for a negative index."""

_TILE = 4


@helper
def dot(left: Table, left_row: int, right: Table, right_row: Row) -> np.float32:
    sums = repeat(0.0)
    for at in range(0, left.shape[1], LANES):
        sums = times_plus(load(left, left_row, at), load(right, right_row, at), sums)
    return total(sums)


@helper
def set_scaled(target: Table, row: int, factor: np.float32, source: Table, source_row: Row) -> None:
    for at in range(0, target.shape[1], LANES):
        store(target, row, at, times(repeat(factor), load(source, source_row, at)))


@helper
def add_scaled(target: Table, row: int, factor: np.float32, source: Table, source_row: Row) -> None:
    for at in range(0, target.shape[1], LANES):
        added = times_plus(repeat(factor), load(source, source_row, at), load(target, row, at))
        store(target, row, at, added)


@helper
def set_identity(square: Table, size: int) -> None:
    for row in range(-(-size // _TILE) * _TILE):
        for at in range(0, square.shape[1], LANES):
            store(square, row, at, repeat(0.0))
        square[row, row] = 1.0


@helper
def add_gram(square: Table, size: int, rows: Table, count: int) -> None:
    """Add the outer products of the first `count` rows to the upper triangle."""
    for top in range(0, size, _TILE):
        _add_band(square, size, top, rows, count, np.float32(1))


@helper
def _add_band(
    square: Table, size: int, top: int, rows: Table, count: int, sign: np.float32
) -> None:
    for at in range(top - top % LANES, size, LANES):
        first = second = third = fourth = repeat(0.0)
        for n in range(count):
            across = load(rows, n, at)
            first = times_plus(repeat(cell(rows, n, top)), across, first)
            second = times_plus(repeat(cell(rows, n, top + 1)), across, second)
            third = times_plus(repeat(cell(rows, n, top + 2)), across, third)
            fourth = times_plus(repeat(cell(rows, n, top + 3)), across, fourth)
        signs = repeat(sign)
        store(square, top, at, times_plus(signs, first, load(square, top, at)))
        store(square, top + 1, at, times_plus(signs, second, load(square, top + 1, at)))
        store(square, top + 2, at, times_plus(signs, third, load(square, top + 2, at)))
        store(square, top + 3, at, times_plus(signs, fourth, load(square, top + 3, at)))


@helper
def cholesky(square: Table, size: int) -> None:
    """Turn the identity plus a Gram matrix into U, upper triangular, with U'U the same."""
    for top in range(0, size, _TILE):
        _add_band(square, size, top, square, top, np.float32(-1))
        for row in range(top, min(top + _TILE, size)):
            # The identity keeps every pivot at 1 or more, whatever rounding has done.
            pivot = np.sqrt(max(cell(square, row, row), np.float32(1)))
            for at in range(top - top % LANES, size, LANES):
                store(square, row, at, times(repeat(np.float32(1) / pivot), load(square, row, at)))
            square[row, row] = pivot
            for below in range(row + 1, top + _TILE):
                factor = repeat(-cell(square, row, below))
                for at in range(top - top % LANES, size, LANES):
                    rest = times_plus(factor, load(square, row, at), load(square, below, at))
                    store(square, below, at, rest)


@helper
def solve_lower(
    upper: Table, size: int, shift: np.float32, vectors: Table, given: int, answer: int
) -> None:
    """Solve (U' + shift I) x = `vectors[given]`, which is used up, into `vectors[answer]`."""
    for row in range(size):
        value = cell(vectors, given, row) / (cell(upper, row, row) + shift)
        vectors[answer, row] = value
        for at in range(row - row % LANES, size, LANES):
            rest = times_plus(repeat(-value), load(upper, row, at), load(vectors, given, at))
            store(vectors, given, at, rest)


@helper
def solve_upper(
    upper: Table, size: int, given: Table, row: int, answers: Table, answer: int
) -> None:
    """Solve U x = `given[row]` into `answers[answer]`."""
    for at in range(0, answers.shape[1], LANES):
        store(answers, answer, at, repeat(0.0))
    for place in range(size - 1, -1, -1):
        sums = repeat(0.0)
        for at in range(place - place % LANES, size, LANES):
            sums = times_plus(load(upper, place, at), load(answers, answer, at), sums)
        answers[answer, place] = (cell(given, row, place) - total(sums)) / cell(upper, place, place)
