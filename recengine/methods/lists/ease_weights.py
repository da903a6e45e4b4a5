"""The item x item weights of `ease`, through whichever Gram matrix is smaller.

With L the diagonal matrix of penalties and P = (X'X + L)^-1, the weight of item j toward item i
is -P[j, i] / P[i, i], and an item has none toward itself. By the Woodbury identity,
L P L = L - X' (X L^-1 X' + I)^-1 X, which needs the inverse of a users x users matrix only.
"""

from math import isqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recengine.dataset.arrays import Codes, Floats, Offsets, frozen
from recengine.dataset.sparse import Sparse, sparse
from recengine.methods.lists.gram import Square, inverse_gram
from recengine.runtime.kernels import kernel
from recengine.runtime.threads import one_blas_thread

Singles = NDArray[np.float32]
Weighted = tuple[Offsets, Codes, Floats]
"""The starts and the items of some histories, and several rows of weights for those items."""

ROUNDER = 2.0**12
"""Adding this and taking it off makes a tie of scores that differ only by rounding."""


class FromItems:
    """The weights themselves, among the most rated `items` that there is room for."""

    def __init__(self, rated: Sparse, penalties: Floats, budget: int) -> None:
        counts = np.bincount(rated.indices)
        side, precision = _items_square(int(np.count_nonzero(counts)), budget)
        most_rated = np.argsort(-counts, kind="stable")
        kept = most_rated[:side]
        self.items: Codes = np.sort(kept).astype(np.int32)
        self._places = np.full(rated.width, -1, np.int32)
        self._places[self.items] = np.arange(len(kept))
        raters = rated.transposed().take(self.items)
        self._weights = inverse_gram(raters, penalties[self.items], precision)
        self._weights /= -self._weights.diagonal().copy()
        np.fill_diagonal(self._weights, 0.0)

    def times(self, histories: Sparse) -> Floats:
        placed = histories._replace(indices=frozen(self._places[histories.indices], np.int32))
        sums = _sum_rows(placed, self._weights)
        if len(self.items) == histories.width:
            return sums
        scores = np.zeros((histories.height, histories.width))
        scores[:, self.items] = sums
        return scores

    def fill(self, histories: Weighted, factors: Singles, sums: Singles) -> None:
        """`times` for each row of weights, in single precision, and times the items' `factors`."""
        _fill_sums(*histories, self._places, self.items, self._weights, factors, sums)

    def toward(self, item: int) -> Floats:
        weights = np.zeros(len(self._places))
        if self._places[item] >= 0:
            weights[self.items] = self._weights[:, self._places[item]]
        return weights


class FromUsers:
    """The weights as a product that is never multiplied out."""

    def __init__(self, rated: Sparse, penalties: Floats) -> None:
        self.items: Codes = np.flatnonzero(np.bincount(rated.indices)).astype(np.int32)
        self._raters, self._penalties = rated.transposed(), penalties
        scaled = rated.with_values(rated.values / np.sqrt(penalties)[rated.indices])
        self._inverse = inverse_gram(scaled, np.ones(rated.height), np.dtype(np.float64))
        self._own = _quadratic_forms(self._raters, self._inverse) / penalties

    def times(self, histories: Sparse) -> Floats:
        scaled = histories.with_values(histories.values / self._penalties[histories.indices])
        users = self._inverse @ _sum_sparse_rows(scaled, self._raters).T
        scores = _sum_rows(self._raters, users).T
        own = histories.values * self._own[histories.indices]
        scores[histories.row_codes(), histories.indices] -= own
        scores /= 1 - self._own
        return scores

    def fill(self, histories: Weighted, factors: Singles, sums: Singles) -> None:
        starts, items, weights = histories
        with one_blas_thread:
            for own, values in zip(sums, weights, strict=True):
                exact = self.times(sparse(starts, items, values, len(factors)))
                own[:] = (exact + ROUNDER - ROUNDER) * factors

    def toward(self, item: int) -> Floats:
        users = _sum_rows(self._raters.take(np.array([item], np.int32)), self._inverse)[0]
        weights: Floats = self._raters.to_scipy() @ users / self._penalties / (1 - self._own[item])
        weights[item] = 0.0
        return weights


def fit_weights(rated: Sparse, penalties: Floats, budget: int) -> FromItems | FromUsers:
    """Weights that take at most `budget` bytes, beside memory that follows the ratings."""
    users = np.flatnonzero(rated.counts()).astype(np.int32)
    if _through_users(len(users), int(np.count_nonzero(np.bincount(rated.indices))), budget):
        return FromUsers(rated.take(users), penalties)
    return FromItems(rated, penalties, budget)


def square_to_invert(users: int, items: int, budget: int) -> tuple[int, np.dtype[Any]]:
    """Its side and precision."""
    if _through_users(users, items, budget):
        return users, np.dtype(np.float64)
    return _items_square(items, budget)


def _through_users(users: int, items: int, budget: int) -> bool:
    return users < items and 8 * users**2 <= budget


def _items_square(items: int, budget: int) -> tuple[int, np.dtype[Any]]:
    precision = np.dtype(np.float64 if 8 * items**2 <= budget else np.float32)
    return min(items, isqrt(budget // precision.itemsize)), precision


@kernel
def _sum_rows(left: Sparse, right: Square) -> Floats:
    """left @ right, in double precision. An index below 0 is skipped."""
    product = np.zeros((len(left.starts) - 1, right.shape[1]))
    for row in range(len(product)):
        sums = product[row]
        for entry in range(left.starts[row], left.starts[row + 1]):
            if left.indices[entry] >= 0:
                factor, line = left.values[entry], right[left.indices[entry]]
                for column in range(len(line)):
                    sums[column] += factor * line[column]
    return product


@kernel
def _fill_sums(
    starts: Offsets,
    items: Codes,
    weights: Floats,
    places: Codes,
    kept: Codes,
    square: Square,
    factors: Singles,
    sums: Singles,
) -> None:
    """Each line of `square` is fetched once for all the rows of `weights`."""
    totals = np.zeros((len(weights), len(kept)), np.float32)
    for row in range(len(starts) - 1):
        for entry in range(starts[row], starts[row + 1]):
            place = places[items[entry]]
            for way in range(len(weights)):
                if place >= 0 and weights[way, entry]:
                    factor, line, own = np.float32(weights[way, entry]), square[place], totals[way]
                    for column in range(len(line)):
                        own[column] += factor * np.float32(line[column])
        for way in range(len(weights)):
            own, found = totals[way], sums[way, row]
            for place in range(len(kept)):
                item = np.uint32(kept[place])
                found[item], own[place] = own[place] * factors[item], 0


@kernel
def _sum_sparse_rows(left: Sparse, right: Sparse) -> Floats:
    """left @ right, as a dense table."""
    product = np.zeros((len(left.starts) - 1, right.width))
    for row in range(len(product)):
        for entry in range(left.starts[row], left.starts[row + 1]):
            factor, inner = left.values[entry], left.indices[entry]
            for at in range(np.uint64(right.starts[inner]), np.uint64(right.starts[inner + 1])):
                product[row, np.uint32(right.indices[at])] += factor * right.values[at]
    return product


@kernel
def _quadratic_forms(rows: Sparse, square: Floats) -> Floats:
    """x' square x for each row x, where `square` is symmetric."""
    forms = np.zeros(len(rows.starts) - 1)
    for row in range(len(forms)):
        own = slice(rows.starts[row], rows.starts[row + 1])
        indices, values = rows.indices[own], rows.values[own]
        for n in range(len(indices)):
            line, total = square[indices[n]], 0.0
            for other in range(n):
                total += values[other] * line[np.uint32(indices[other])]
            forms[row] += values[n] * (2 * total + values[n] * line[indices[n]])
    return forms
