"""From a block of scores to top-n lists."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pandas.api.internals import create_dataframe_from_blocks

from recengine.dataset.arrays import Codes, Flags, Floats, Offsets, frozen
from recengine.dataset.columns import ITEM, RANK, SCORE, TITLE, USER
from recengine.dataset.ids import as_column
from recengine.dataset.ratings import Ratings
from recengine.dataset.sparse import Sparse
from recengine.runtime.kernels import kernel
from recengine.runtime.parameters import unknown_name

_COLUMNS = pd.Index([USER, RANK, ITEM, SCORE])
_NO_STARTS, _NO_ITEMS = frozen(np.empty(0), np.int64), frozen(np.empty(0), np.int32)
_PLACES = np.arange(len(_COLUMNS))[:, None]


class Listed(NamedTuple):
    """A row for each place on each list."""

    owners: NDArray[np.intp]
    ranks: NDArray[np.intp]
    items: Codes
    scores: Floats

    def owned_by(self, places: NDArray[np.intp]) -> "Listed":
        return self._replace(owners=places[self.owners])

    @classmethod
    def joined(cls, parts: list["Listed"]) -> "Listed":
        if len(parts) == 1:
            return parts[0]
        nothing = np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0, np.int32), np.empty(0)
        return cls(*map(np.concatenate, zip(nothing, *parts, strict=True)))


def top_lists(scores: NDArray[np.floating], seen: Sparse | None, allowed: Flags, n: int) -> Listed:
    """The n best allowed items for each row of `scores`, but for those in that row of `seen`."""
    starts, skipped = (_NO_STARTS, _NO_ITEMS) if seen is None else seen[:2]
    scores = np.require(scores, np.result_type(scores, np.float32), ["C", "W"])
    allowed = frozen(allowed, np.bool_)
    return Listed(*_best(scores, starts, skipped, allowed, min(n, scores.shape[1])))


def best_of_pairs(owners: Codes, items: Codes, scores: Floats, n: int) -> Listed:
    """`top_lists` among these pairs, which come in the order of their owners and then items."""
    order = np.lexsort((-scores, owners))
    ranks = np.arange(len(owners)) - np.searchsorted(owners, owners) + 1
    kept = order[ranks <= n]
    return Listed(owners[kept].astype(np.intp), ranks[ranks <= n], items[kept], scores[kept])


def catalogue_columns(ratings: Ratings, names: str | Iterable[str]) -> dict[str, pa.Array]:
    """By its name in a list, where an attribute must not take that of another column."""
    titles = ratings.item_ids.titles
    known = ratings.catalogue.attributes | ({} if titles is None else {TITLE: titles})
    carried = {}
    for name in [names] if isinstance(names, str) else names:
        if name not in known:
            raise unknown_name("catalogue column", name, known)
        carried[f"item {name}" if name in _COLUMNS else name] = known[name]
    return carried


def lists_table(
    ratings: Ratings, names: pa.Array, parts: list[Listed], carried: dict[str, pa.Array]
) -> pd.DataFrame:
    """The lists in the order of their owners' `names`."""
    owners, ranks, items, scores = Listed.joined(parts)
    if len(parts) > 1:
        order = np.argsort(owners, kind="stable")
        owners, ranks, items, scores = owners[order], ranks[order], items[order], scores[order]
    # The constructor of a DataFrame would take longer than all the rest of a single list.
    users, ids = as_column(names, owners), as_column(ratings.item_ids.text, items)
    blocks = list(zip((users, ranks[None], ids, scores[None]), _PLACES, strict=True))
    table = create_dataframe_from_blocks(blocks, pd.RangeIndex(len(items)), _COLUMNS.view())
    for name, column in carried.items():
        table[name] = column.take(items).to_pandas()
    return table


@kernel
def _best(
    scores: NDArray[np.floating], starts: Offsets, seen: Codes, allowed: Flags, n: int
) -> tuple[Offsets, Offsets, Codes, Floats]:
    """The columns of `Listed`. Of equal scores, the first column leads."""
    room, used = len(scores) * n, 0
    owners, ranks = np.empty(room, np.int64), np.empty(room, np.int64)
    items, best, kept = np.empty(room, np.int32), np.empty(room), np.empty(2 * n + 32, np.int32)
    for row in range(len(starts) - 1):
        for item in seen[starts[row] : starts[row + 1]]:
            scores[row, item] = -np.inf
    for row in range(len(scores)):
        own, count, bar = scores[row], 0, -np.inf
        for column in range(len(own)):
            if own[column] > bar and allowed[column]:
                kept[count] = column
                count += 1
                if count == len(kept):
                    count = _keep_best(own, kept, n)
                    bar = own[kept[n - 1]]
        for place in range(_keep_best(own, kept[:count], n)):
            owners[used], ranks[used] = row, place + 1
            items[used], best[used] = kept[place], own[kept[place]]
            used += 1
    return owners[:used], ranks[:used], items[:used], best[:used]


@kernel
def _keep_best(scores: NDArray[np.floating], columns: Codes, n: int) -> int:
    """Move the n best of `columns` to its front, best first."""
    ordered = columns[np.argsort(-scores[columns], kind="mergesort")]
    for place in range(min(n, len(columns))):
        columns[place] = ordered[place]
    return min(n, len(columns))
