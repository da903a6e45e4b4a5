"""Items as vectors of their tags, in which a rare tag counts for more."""

import numpy as np
import scipy.sparse


def tag_vectors(tags: scipy.sparse.csr_array) -> scipy.sparse.csr_array:
    """Rows of length 1. A tag weighs ln(1 + items / items that have it)."""
    described = np.count_nonzero(np.diff(tags.indptr))
    weighted = tags.astype(np.float64)
    weighted.data = np.log1p(described / np.bincount(tags.indices)[tags.indices])
    lengths = np.sqrt(weighted.power(2).sum(axis=1))
    weighted.data /= np.repeat(lengths, np.diff(tags.indptr))
    return weighted
