"""Many people's lists from one table of items: screened in single precision, scored in double."""

import numpy as np

from recengine.dataset.arrays import Codes, Flags
from recengine.dataset.sparse import Sparse
from recengine.methods.factors.draws import Items, Numbers
from recengine.methods.top_n import top_lists


def contenders(
    items: Items, vectors: Numbers, seen: Sparse | None, allowed: Flags, n: int
) -> tuple[Codes, Codes]:
    """The pairs of a vector and an item that rounding leaves a chance of being among its n best."""
    rough = vectors @ items.design.T
    rough += items.offsets
    best = top_lists(rough, seen, allowed, n)
    bars = np.full(len(vectors), np.inf, np.float32)
    np.minimum.at(bars, best.owners, best.scores.astype(np.float32))
    largest = np.abs(vectors).sum(axis=1) * max(items.design.max(), -items.design.min())
    bars -= (
        (largest + np.abs(items.offsets).max()) * (vectors.shape[1] + 1) * np.finfo(np.float32).eps
    )
    rows, columns = np.divmod(np.flatnonzero(rough >= bars[:, None]), rough.shape[1])
    return rows[allowed[columns]].astype(np.int32), columns[allowed[columns]].astype(np.int32)
