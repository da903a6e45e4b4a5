"""A ridge regression of the items' vectors on their tags, whose ridges it finds by itself."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse

from recengine.dataset.arrays import Codes, Floats
from recengine.dataset.attributes import item_tags
from recengine.dataset.ratings import Ratings
from recengine.dataset.sparse import Sparse, sparse
from recengine.methods.factors.draws import Numbers
from recengine.methods.factors.least_squares import Singles
from recengine.runtime.kernels import kernel

_MOST_TAGS = 6_000
_FIRST_RIDGE = 100.0
"""For an attribute that gives an item one tag."""
_LEAST_RIDGE, _LARGEST_RIDGE = 0.5, 1e6


class SharedTags(NamedTuple):
    """The commonest tags that a rated item shares with some other item."""

    matrix: scipy.sparse.csr_array
    """A row for each item of the catalogue."""
    attributes: Codes
    """Each tag's attribute, by number."""
    names: list[str]

    @classmethod
    def of(cls, ratings: Ratings) -> "SharedTags":
        matrix, attributes, values = item_tags(ratings)
        counts = ratings.counts("item")
        rated = matrix.T @ np.sign(counts) * (matrix.sum(axis=0) > 1)
        commonest = np.lexsort((-(matrix.T @ counts), -rated))[:_MOST_TAGS]
        kept = np.sort(commonest[rated[commonest] > 0])
        numbers, _ = pd.factorize(np.array(attributes, object)[kept])
        names = [f"{attributes[tag]}: {values[tag]}" for tag in kept]
        return cls(matrix[:, kept].astype(np.float32), numbers.astype(np.int32), names)


class TagEffects:
    """Each tag adds a vector of its own to its items' vectors.

    Each attribute has a ridge for the bias and one for the factors, from how alike two items are
    that share one of its tags. So an attribute that tells nothing has next to no effect.
    """

    def __init__(self, tags: SharedTags, rows: Codes, weights: Floats, size: int) -> None:
        """For the items in these `rows` of the catalogue, which count by their `weights`."""
        by_tag = tags.matrix[rows].tocsc()
        by_tag.sort_indices()
        self._items = sparse(by_tag.indptr, by_tag.indices, weights[by_tag.indices], len(rows))
        self._attributes, self._totals = tags.attributes, self._items.row_sums()[:, None]
        self._pairs = self._totals**2 - self._items.row_sums(self._items.values**2)[:, None]
        self._per_item = self._by_attribute(self._totals) / weights.sum()
        self._ridges = _FIRST_RIDGE * np.maximum(self._per_item, 1) * np.ones(2)
        self.vectors = np.zeros((by_tag.shape[1], size), np.float32)
        self.sums = np.zeros((len(rows), size), np.float32)
        """Of each item's tags' vectors."""

    @property
    def signal(self) -> float:
        """The variance of the factors that the tags explain, over that which they leave."""
        return float((self._per_item / self._ridges)[:, 1].sum())

    @property
    def signals(self) -> Floats:
        """For each tag, the variance of its factors over that which the tags leave."""
        return 1 / self._ridges[self._attributes, 1]

    def update(self, targets: Singles, variances: Numbers, noise: Numbers | None = None) -> None:
        """One pass over the tags. The targets have these `variances` around `sums`, by column.

        `noise`, a row a tag with the targets' covariance, makes it a draw and not a fit.
        """
        shares = 1 / (self._totals + self._ridges[self._attributes])
        by_column = shares.astype(np.float32).take(np.sign(np.arange(len(variances))), axis=1)
        shifts = np.zeros_like(by_column) if noise is None else noise * np.sqrt(by_column)
        residuals, products = targets - self.sums, np.empty_like(self.vectors)
        _update(self._items, by_column, shifts, self.vectors, residuals, products)
        self.sums = targets - residuals
        products /= np.maximum(variances, 1e-9).astype(np.float32)
        alike = np.column_stack([products[:, 0], products[:, 1:].mean(1)])
        found, pairs = (self._by_attribute(shares**2 * each) for each in (alike, self._pairs))
        signals = np.clip(found / np.maximum(pairs, 1e-30), 1 / _LARGEST_RIDGE, 1 / _LEAST_RIDGE)
        # Half way, as attributes that say the same would otherwise take turns to say it.
        self._ridges = 2 / (signals + 1 / self._ridges)

    def _by_attribute(self, table: Floats) -> Floats:
        return np.column_stack([np.bincount(self._attributes, column) for column in table.T])


@kernel
def _update(
    items: Sparse,
    shares: Singles,
    shifts: Singles,
    vectors: Singles,
    residuals: Singles,
    products: Singles,
) -> None:
    """Each tag's vector in turn, given all the others.

    `products` gets the sum, over the pairs of its items, of what those others leave of the two.
    """
    size = vectors.shape[1]
    step, squares = np.empty(size, np.float32), np.empty(size, np.float32)
    for tag in range(len(vectors)):
        entries, vector = range(items.starts[tag], items.starts[tag + 1]), vectors[tag]
        for n in range(size):
            step[n] = squares[n] = 0
        for entry in entries:
            residual, weight = residuals[items.indices[entry]], np.float32(items.values[entry])
            for n in range(size):
                left = weight * (residual[n] + vector[n])
                step[n] += left
                squares[n] += left * left
        for n in range(size):
            products[tag, n] = step[n] * step[n] - squares[n]
            step[n] = step[n] * shares[tag, n] + shifts[tag, n] - vector[n]
            vector[n] += step[n]
        for entry in entries:
            residual = residuals[items.indices[entry]]
            for n in range(size):
                residual[n] -= step[n]
