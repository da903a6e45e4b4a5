"""From a block of scores to top-n lists: which items may be listed, and which are the best."""

from collections.abc import Iterable
from numbers import Integral
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from recengine.dataset.arrays import Codes, Flags, Floats, frozen
from recengine.dataset.columns import ITEM, RANK, SCORE, USER
from recengine.dataset.ratings import Ratings
from recengine.dataset.sparse import Sparse
from recengine.errors import OptionError
from recengine.runtime.kernels import kernel
from recengine.runtime.parameters import unknown_name

Genres = str | Iterable[str] | None


class Listed(NamedTuple):
    """A row for each place on each list."""

    owners: NDArray[np.intp]
    ranks: NDArray[np.intp]
    items: Codes
    scores: Floats


def genre_names(ratings: Ratings) -> list[str]:
    """Every genre that some item has, in alphabetical order."""
    return sorted(ratings.catalogue.genres().unique())


def listable(ratings: Ratings, genres: Genres = None, min_ratings: int = 1) -> Flags:
    """The items that have at least one of these genres, and at least this many ratings."""
    allowed: Flags = ratings.counts("item") >= whole_number("min_ratings", min_ratings, 0)
    wanted = [genres] if isinstance(genres, str) else list(() if genres is None else genres)
    if not wanted:
        return allowed
    known = genre_names(ratings)
    if not known:
        raise OptionError("These items have no genres: load an items file that has them.")
    for genre in wanted:
        if genre.casefold() not in map(str.casefold, known):
            raise unknown_name("genre", genre, known)
    genre = ratings.catalogue.genres()
    matching = genre.index[genre.str.casefold().isin([name.casefold() for name in wanted])]
    return allowed & (np.bincount(matching, minlength=len(allowed)) > 0)


def whole_number(name: str, value: object, least: int) -> int:
    if not isinstance(value, Integral) or int(value) < least:
        raise OptionError(f"{name} must be a whole number of at least {least}, not {value}.")
    return int(value)


def top_lists(
    scores: Floats, seen: Sparse, allowed: Flags, n: int, owners: NDArray[np.intp]
) -> Listed:
    """The n best allowed items for each row of `scores`, but for those in that row of `seen`."""
    scores[seen.row_codes(), seen.indices] = -np.inf
    best = np.empty((len(scores), min(n, scores.shape[1])), np.int32)
    lengths = _best(frozen(scores, np.float64), frozen(allowed, np.bool_), best)
    rows, places = np.nonzero(np.arange(best.shape[1]) < lengths[:, None])
    items = best[rows, places]
    return Listed(owners[rows], places + 1, items, scores[rows, items])


def lists_table(ratings: Ratings, names: pa.Array, parts: list[Listed]) -> pd.DataFrame:
    """The lists in the order of their owners' `names`."""
    nothing = Listed(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0, np.int32), np.empty(0))
    owners, ranks, items, scores = map(np.concatenate, zip(nothing, *parts, strict=True))
    order = np.argsort(owners, kind="stable")
    return pd.DataFrame(
        {
            USER: names.take(owners[order]).to_pandas(),
            RANK: ranks[order],
            ITEM: ratings.item_ids.ids(items[order]),
            SCORE: scores[order],
        }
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
