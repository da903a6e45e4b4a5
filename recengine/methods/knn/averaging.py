"""From the neighbours' weights and deviations to a prediction."""

from typing import Any

import numpy as np

from recengine.dataset.arrays import Codes, Floats, Offsets
from recengine.neighbours.search import Neighbours
from recengine.runtime.kernels import kernel


def average(
    guess: Any, spread: Any, deviations: Any, weights: Any, damping: float, centred: bool
) -> Any:
    """The prediction from a weighted sum of deviations and the sum of the weights.

    Plain arithmetic, so that it serves both whole arrays and, compiled, single numbers.
    """
    alone = weights == 0
    total = weights + damping + alone
    if centred:
        return guess + spread * deviations / total
    # Damping leans on the fallback: with nothing to lean on it would pull toward 0.
    return alone * guess + (weights != 0) * (deviations + damping * guess) / total


compiled_average = kernel(average)


@kernel
def averages(
    by_row: Floats, by_column: Floats, spreads: Floats, sums: Floats, damping: float, centred: bool
) -> Floats:
    """`average` for a table of sums, where the guess is a row's part plus a column's."""
    values = np.empty((len(by_row), len(by_column)))
    for row in range(len(by_row)):
        for column in range(len(by_column)):
            guess, own = by_row[row] + by_column[column], sums[row, column]
            values[row, column] = compiled_average(
                guess, spreads[row], own[0], own[1], damping, centred
            )
    return values


@kernel
def put_columns(columns: Floats, rows: Offsets, places: Codes, table: Floats) -> None:
    """`table[np.ix_(rows, places)] = columns.T`, off the GIL."""
    for n, row in enumerate(rows):
        for column, place in enumerate(places):
            table[row, place] = columns[column, n]


def in_majority(found: Neighbours, ratings: Floats) -> Floats:
    """1 for those who gave their query's most common rating (the lowest on a tie), else 0."""
    counts = found.counts()
    queries = np.repeat(np.arange(len(counts)), counts)
    values, labels = np.unique(ratings, return_inverse=True)
    _, groups, sizes = np.unique(
        queries * len(values) + labels, return_inverse=True, return_counts=True
    )
    strength = sizes[groups] * len(values) - labels
    strongest = np.zeros(len(counts), np.int64)
    np.maximum.at(strongest, queries, strength)
    return np.asarray(strength == strongest[queries], np.float64)


@kernel
def weighted_sums(starts: Offsets, votes: Floats, entries: Offsets, deviations: Floats) -> Floats:
    """For each query, the sum of vote x deviation and the sum of the votes' sizes."""
    sums = np.empty((2, len(starts) - 1))
    for query in range(len(starts) - 1):
        weighted, weight = 0.0, 0.0
        for n in range(np.uint64(starts[query]), np.uint64(starts[query + 1])):
            weighted += votes[n] * deviations[np.uint64(entries[n])]
            weight += abs(votes[n])
        sums[0, query], sums[1, query] = weighted, weight
    return sums
