"""What a factor model keeps of its items, and how they score."""

from typing import NamedTuple

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from recengine.dataset.arrays import Codes, Floats, Offsets, distinct
from recengine.methods.factors.simd import (
    LANES,
    Table,
    cell,
    doubled,
    load,
    readable,
    repeat,
    times_plus,
    total,
)
from recengine.runtime.kernels import kernel

Numbers = NDArray[np.floating]


class Items(NamedTuple):
    """A user's vector x scores `offsets + design @ x`. The last row is for an unknown item.

    With biases, the offset is the item's, and a first column of ones picks up the user's.
    """

    design: Numbers
    offsets: Numbers

    @classmethod
    def with_biases(cls, vectors: Numbers, dtype: type[np.floating] = np.float32) -> "Items":
        """From rows that hold a bias, then the factors."""
        design = vectors.astype(dtype)
        design[:, 0] = 1
        return cls(design, vectors[:, 0].astype(np.float32))

    def take(self, codes: Codes | slice, dtype: type[np.floating] = np.float32) -> "Items":
        return Items(*(part[codes].astype(dtype, copy=False) for part in self))

    def score(self, vectors: Numbers, rows: Codes, items: Codes) -> Floats:
        """For each pair of a row of `vectors` and an item."""
        scores = np.zeros(len(rows))
        self.add_scores(vectors, rows, items, scores)
        return scores

    def add_scores(self, vectors: Numbers, rows: Codes, items: Codes, scores: Floats) -> None:
        precise = np.ascontiguousarray(vectors, np.float64)
        _add_scores(precise, rows, readable(self.design), self.offsets, items, scores)


class Tagged(NamedTuple):
    """Of some items, those that have tags."""

    places: Offsets
    tags: Codes
    matrix: scipy.sparse.csr_array
    """A row for each of those places, and a column for each of those tags."""

    @classmethod
    def among(cls, items: scipy.sparse.csr_array) -> "Tagged | None":
        if not items.nnz:
            return None
        (places,), (tags, columns) = np.diff(items.indptr).nonzero(), distinct(items.indices)
        starts = np.append(items.indptr[places], items.nnz)
        return cls(places, tags, scipy.sparse.csr_array((items.data, columns, starts)))


class Draw(NamedTuple):
    """One state of the item side. `bayes` averages over many; the other models have one."""

    rated: Items
    """As a user's ratings are weighed against them."""
    scored: Items
    """As they are scored. `bayes` has their conditional means here, which hold less noise."""
    coefficients: Floats
    """A user's vector has the prior mean `features @ coefficients`..."""
    cholesky: Floats
    """...and the prior covariance `cholesky @ cholesky.T`."""
    tags: Numbers | None = None
    """What each tag adds to the bias and the factors of an item without a rating."""

    def tagged(self, items: Items, tagged: Tagged | None) -> Items:
        """`items`, a copy, moved in place by the tags that some of them have."""
        if tagged is not None and self.tags is not None:
            places, tags, matrix = tagged
            added = matrix @ self.tags[tags].astype(np.float32)
            # In single precision whatever the tables', so that every way gives the same score.
            items.offsets[places] = items.offsets[places].astype(np.float32) + added[:, 0]
            items.design[places, 1:] = items.design[places, 1:].astype(np.float32) + added[:, 1:]
        return items


def with_unknown(vectors: Numbers, unknown: Numbers | float = 0.0) -> NDArray[np.float32]:
    """One more row at the end, which the code `UNKNOWN` picks."""
    return np.vstack([vectors, np.broadcast_to(unknown, vectors.shape[1])], dtype=np.float32)


@kernel
def _add_scores(
    vectors: Floats, rows: Codes, design: Table, offsets: Numbers, items: Codes, scores: Floats
) -> None:
    """In double precision, so that a matrix product gives the same. -1 is the last item."""
    size = design.shape[1]
    whole = size - size % LANES
    for pair in range(len(scores)):
        row, item = rows[pair], items[pair] + len(design) * (items[pair] < 0)
        sums = doubled(repeat(0.0))
        for at in range(0, whole, LANES):
            sums = times_plus(load(vectors, row, at), doubled(load(design, item, at)), sums)
        score = total(sums) + offsets[np.uint32(item)]
        for at in range(whole, size):
            score += vectors[row, at] * cell(design, item, at)
        scores[pair] += score
