"""The item x item weights of `ease`, through whichever Gram matrix is smaller.

With P = (X'X + reg I)^-1, the weight of item j toward item i is -P[j, i] / P[i, i], and an item
has none toward itself. By the Woodbury identity, reg P = I - X' (XX' + reg I)^-1 X.
"""

from math import isqrt

import numpy as np
from scipy.linalg import lapack

from recengine import progress
from recengine.arrays import Codes, Floats
from recengine.parallel import kernel
from recengine.sparse import Sparse

_BYTES_A_NUMBER = 8


class FromItems:
    """The weights themselves, among the `items` that there is room for."""

    def __init__(self, rated: Sparse, reg: float, room: int) -> None:
        counts = np.bincount(rated.indices)
        self.items: Codes = np.sort(np.argsort(-counts, kind="stable")[:room]).astype(np.int32)
        self._width = rated.width
        self._weights = _inverse_gram(rated.transposed().take(self.items), reg)
        self._weights /= -self._weights.diagonal().copy()
        np.fill_diagonal(self._weights, 0.0)

    def times(self, histories: Sparse) -> Floats:
        scores = np.zeros((histories.height, self._width))
        scores[:, self.items] = histories.to_scipy()[:, self.items] @ self._weights
        return scores

    def toward(self, item: int) -> Floats:
        weights = np.zeros(self._width)
        weights[self.items] = self._weights[:, self.items == item].sum(axis=1)
        return weights


class FromUsers:
    """The weights as a product that is never multiplied out."""

    def __init__(self, rated: Sparse, reg: float) -> None:
        self.items: Codes = np.arange(rated.width, dtype=np.int32)
        self._raters = rated.transposed()
        self._inverse = _inverse_gram(rated, reg)
        self._own = _quadratic_forms(self._raters, self._inverse)

    def times(self, histories: Sparse) -> Floats:
        raters = self._raters.to_scipy()
        users = (histories.to_scipy() @ raters).toarray() @ self._inverse
        scores = np.ascontiguousarray((raters @ users.T).T)
        own = histories.values * self._own[histories.indices]
        scores[histories.row_codes(), histories.indices] -= own
        scores /= 1 - self._own
        return scores

    def toward(self, item: int) -> Floats:
        users, values = self._raters.row(item)
        weights: Floats = self._raters.to_scipy() @ (values @ self._inverse[users])
        weights[item] = 0.0
        return np.asarray(weights / (1 - self._own[item]))


def fit_weights(rated: Sparse, reg: float, megabytes: int) -> FromItems | FromUsers:
    room = isqrt(megabytes * 10**6 // _BYTES_A_NUMBER)
    if rated.height < rated.width and rated.height <= room:
        return FromUsers(rated, reg)
    return FromItems(rated, reg, room)


def _inverse_gram(rows: Sparse, reg: float) -> Floats:
    """(rows rows' + reg I)^-1, in the memory of the result alone."""
    gram = _lower_gram(rows, rows.transposed(), reg)
    progress.report(0.2)
    factor, _ = lapack.dpotrf(gram.T, overwrite_a=True, clean=False)
    progress.report(0.5)
    inverse: Floats = lapack.dpotri(factor, overwrite_c=True)[0].T
    _mirror(inverse)
    return inverse


@kernel
def _lower_gram(rows: Sparse, columns: Sparse, reg: float) -> Floats:
    gram = np.zeros((len(rows.starts) - 1, len(rows.starts) - 1))
    for row in range(len(gram)):
        sums = gram[row]
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            x, column = rows.values[entry], rows.indices[entry]
            for at in range(
                np.uint64(columns.starts[column]), np.uint64(columns.starts[column + 1])
            ):
                if columns.indices[at] > row:
                    break
                sums[np.uint32(columns.indices[at])] += x * columns.values[at]
        sums[row] += reg
    return gram


@kernel
def _mirror(square: Floats) -> None:
    """Copy the lower triangle over the upper, in strips that stay in the processor's cache."""
    for first in range(0, len(square), 32):
        for row in range(first, len(square)):
            for column in range(first, min(first + 32, row)):
                square[column, row] = square[row, column]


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
