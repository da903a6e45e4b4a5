"""From a block of scores to top-n lists."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from recengine.dataset.arrays import Codes, Flags, Floats, frozen
from recengine.dataset.columns import ITEM, RANK, SCORE, TITLE, USER
from recengine.dataset.ids import as_column
from recengine.dataset.ratings import Ratings
from recengine.dataset.sparse import Sparse
from recengine.runtime.kernels import kernel
from recengine.runtime.parameters import unknown_name


class Listed(NamedTuple):
    """A row for each place on each list."""

    owners: NDArray[np.intp]
    ranks: NDArray[np.intp]
    items: Codes
    scores: Floats

    def owned_by(self, places: NDArray[np.intp]) -> "Listed":
        return self._replace(owners=places[self.owners])


def top_lists(scores: Floats, seen: Sparse | None, allowed: Flags, n: int) -> Listed:
    """The n best allowed items for each row of `scores`, but for those in that row of `seen`."""
    if seen is not None:
        scores[seen.row_codes(), seen.indices] = -np.inf
    best = np.empty((len(scores), min(n, scores.shape[1])), np.int32)
    lengths = _best(frozen(scores, np.float64), frozen(allowed, np.bool_), best)
    rows, places = np.nonzero(np.arange(best.shape[1]) < lengths[:, None])
    items = best[rows, places]
    return Listed(rows, places + 1, items, scores[rows, items])


def catalogue_columns(ratings: Ratings, names: str | Iterable[str]) -> dict[str, pa.Array]:
    """By its name in a list, where an attribute must not take that of another column."""
    titles = ratings.item_ids.titles
    known = ratings.catalogue.attributes | ({} if titles is None else {TITLE: titles})
    carried = {}
    for name in [names] if isinstance(names, str) else names:
        if name not in known:
            raise unknown_name("catalogue column", name, known)
        carried[f"item {name}" if name in (USER, RANK, ITEM, SCORE) else name] = known[name]
    return carried


def lists_table(
    ratings: Ratings, names: pa.Array, parts: list[Listed], carried: dict[str, pa.Array]
) -> pd.DataFrame:
    """The lists in the order of their owners' `names`."""
    nothing = Listed(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0, np.int32), np.empty(0))
    owners, ranks, items, scores = map(np.concatenate, zip(nothing, *parts, strict=True))
    order = np.argsort(owners, kind="stable")
    return pd.DataFrame(
        {
            USER: as_column(names.take(owners[order])),
            RANK: ranks[order],
            ITEM: as_column(ratings.item_ids.text.take(items[order])),
            SCORE: scores[order],
            **{name: column.take(items[order]).to_pandas() for name, column in carried.items()},
        },
        copy=False,
    )


@kernel
def _best(scores: Floats, allowed: Flags, best: Codes) -> Codes:
    """Fill each row of `best`, and say how far. Of equal scores, the first column leads."""
    n = best.shape[1]
    lengths = np.zeros(len(scores), np.int32)
    kept = np.empty(2 * n + 32, np.int32)
    for row in range(len(scores)):
        own, count, bar = scores[row], 0, -np.inf
        for column in range(len(own)):
            if own[column] > bar and allowed[column]:
                kept[count] = column
                count += 1
                if count == len(kept):
                    count = _keep_best(own, kept, n)
                    bar = own[kept[n - 1]]
        lengths[row] = count = _keep_best(own, kept[:count], n)
        for place in range(count):
            best[row, place] = kept[place]
    return lengths


@kernel
def _keep_best(scores: Floats, columns: Codes, n: int) -> int:
    """Move the n best of `columns` to its front, best first."""
    ordered = columns[np.argsort(-scores[columns], kind="mergesort")]
    for place in range(min(n, len(columns))):
        columns[place] = ordered[place]
    return min(n, len(columns))
