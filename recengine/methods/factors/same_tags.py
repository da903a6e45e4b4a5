"""What a person made of the items that share a tag with another, such as its author's books."""

from typing import NamedTuple

import numpy as np
import scipy.sparse

from recengine.dataset.arrays import Codes, Floats
from recengine.dataset.sparse import Sparse

_DAMPING = 0.01


class SameTags(NamedTuple):
    matrix: scipy.sparse.csr_array
    """A row for each item of the catalogue, and an empty last one for `UNKNOWN`."""
    weights: Floats
    """Of each tag. Two items are as alike as the weights of the tags that they share."""

    @classmethod
    def of(cls, matrix: scipy.sparse.csr_array, signals: Floats) -> "SameTags":
        """A tag weighs what its attribute tells, shared out among its items."""
        padded = matrix.copy()
        padded.resize(matrix.shape[0] + 1, matrix.shape[1])
        return cls(padded, signals / matrix.sum(axis=0))

    def means(self, histories: Sparse, items: Codes, rows: Codes | None) -> tuple[Floats, Floats]:
        """A damped mean of a history's values, by likeness to an item; and its weights' sum.

        For each item with the history in `rows` beside it or, without those, a table of all.
        """
        asked = self.matrix[items] @ scipy.sparse.diags_array(self.weights)
        sums, totals = (
            _products(histories.with_values(values).to_scipy() @ self.matrix[:-1], asked, rows)
            for values in (histories.values, np.ones(len(histories.values)))
        )
        return sums / (totals + _DAMPING), totals / (totals + _DAMPING)


def _products(
    people: scipy.sparse.csr_array, items: scipy.sparse.csr_array, rows: Codes | None
) -> Floats:
    if rows is None:
        return np.asarray((people @ items.T).toarray())
    if not items.nnz:
        return np.zeros(len(rows))
    people.sort_indices()
    pairs = np.repeat(np.arange(len(rows)), np.diff(items.indptr))
    products = people[rows[pairs], items.indices] * items.data
    return np.asarray(np.bincount(pairs, products, len(rows)), np.float64)
