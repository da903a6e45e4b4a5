"""`Ratings`: who rated what, in an order that does not depend on the file's."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import scipy.sparse

from recengine.dataset.arrays import UNKNOWN, Codes, Flags, Floats, frozen
from recengine.dataset.columns import ITEM, RATING, TIMESTAMP, USER
from recengine.dataset.ids import Id, Ids, Side, as_text
from recengine.dataset.report import Report
from recengine.dataset.sparse import Sparse, sparse
from recengine.errors import DataError

LARGEST_RATING = 1e15
"""Beyond this size, whole numbers are no longer exact and sums of squares lose all meaning."""


class Scale(NamedTuple):
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.low:g} to {self.high:g}"


@dataclass(frozen=True, eq=False, repr=False)
class Ratings:
    """An immutable table with one rating a (user, item) pair. `recengine.load` makes one.

    Every user and item has at least one rating. The ratings are ordered by user, then item;
    `user_codes`, `item_codes`, `values` and `timestamps` all follow that order.
    """

    users: Ids
    items: Ids
    by_user: Sparse
    scale: Scale
    timestamps: Floats | None = None
    """Seconds since 1970 (UTC); NaN where a rating has no time."""
    genres: pa.Array | None = None
    """For each item, its genres joined by "|", or null."""
    implicit: bool = False
    """The values count plays, clicks or purchases; they are not opinions on a scale."""
    report: Report | None = None
    """How the file was read."""

    @classmethod
    def from_columns(cls, users: Any, items: Any, values: Any, timestamps: Any = None) -> "Ratings":
        """Ratings from clean columns: nothing missing, and no pair twice."""
        return cls.from_codes(
            *Ids.encode("user", users), *Ids.encode("item", items), values, timestamps
        )

    @classmethod
    def from_codes(
        cls,
        users: Ids,
        user_codes: Codes,
        items: Ids,
        item_codes: Codes,
        values: Any,
        timestamps: Any = None,
    ) -> "Ratings":
        """Like `from_columns`, for encoded ids. Ids that no rating uses are left out."""
        values = np.asarray(values, dtype=np.float64)
        if not len(values):
            raise DataError("There are no ratings.")
        if not (np.abs(values) <= LARGEST_RATING).all():
            raise DataError(f"Every rating must be a number no larger than {LARGEST_RATING:g}.")
        user_kept, user_codes = _compact(user_codes, len(users))
        item_kept, item_codes = _compact(item_codes, len(items))
        # Sorting the row numbers as a sparse matrix is a counting sort, far faster than lexsort.
        rows = scipy.sparse.coo_array(
            (np.arange(len(values), dtype=np.int32), (user_codes, item_codes)),
            shape=(len(user_kept), len(item_kept)),
        ).tocsr()
        if rows.nnz < len(values):
            raise DataError("A user has rated an item more than once; `load` merges such repeats.")
        if timestamps is not None:
            timestamps = frozen(np.asarray(timestamps)[rows.data], np.float64)
        return cls(
            users.take(user_kept),
            items.take(item_kept),
            sparse(rows.indptr, rows.indices, values[rows.data], len(item_kept)),
            Scale(float(values.min()), float(values.max())),
            timestamps,
        )

    def with_titles(self, ids: Any, titles: Any, genres: Any = None) -> "Ratings":
        """The same ratings, with the titles and genres of the items that `ids` lists."""
        rows = Ids("item", as_text(ids)).codes(self.items.text)
        listed = pa.array(rows, mask=rows == UNKNOWN)
        return replace(
            self,
            items=Ids("item", self.items.text, as_text(titles).take(listed)),
            genres=None if genres is None else as_text(genres).take(listed),
        )

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return (
            f"<Ratings: {len(self):,} by {len(self.users):,} users "
            f"of {len(self.items):,} items, from {self.scale}>"
        )

    @property
    def user_codes(self) -> Codes:
        return self.by_user.row_codes()

    @property
    def item_codes(self) -> Codes:
        return self.by_user.indices

    @property
    def values(self) -> Floats:
        return self.by_user.values

    @property
    def density(self) -> float:
        return len(self) / (len(self.users) * len(self.items))

    @property
    def mean(self) -> float:
        return float(self.values.mean())

    @property
    def by_item(self) -> Sparse:
        # Not a cached_property: before Python 3.12 that holds one lock across all instances.
        if "_by_item" not in self.__dict__:
            self.__dict__["_by_item"] = self.by_user.transposed()
        by_item: Sparse = self.__dict__["_by_item"]
        return by_item

    @cached_property
    def digest(self) -> str:
        """A hash of the whole content: equal for equal ratings, whatever file they came from."""
        digest = hashlib.sha256(repr((tuple(self.scale), self.implicit, len(self))).encode())
        for text in (self.users.text, self.items.text, self.items.titles, self.genres):
            digest.update(repr(None if text is None else text.to_pylist()).encode())
        for array in (self.by_user.starts, self.item_codes, self.values, self.timestamps):
            if array is not None:
                digest.update(array.data)
        return digest.hexdigest()

    def ids(self, side: Side) -> Ids:
        return self.users if side == "user" else self.items

    def by(self, side: Side) -> Sparse:
        """The matrix with that side in its rows."""
        return self.by_user if side == "user" else self.by_item

    def position(self, user: Id, item: Id) -> int | None:
        """Where this pair's rating is in `values`, or None if it has none."""
        pair = np.array([[self.users.code(user)], [self.items.code(item)]], np.int32)
        position = int(self.by_user.find(*pair)[0])
        return None if position < 0 else position

    def pair_at(self, position: int) -> tuple[int, int]:
        """The codes of the user and the item whose rating is at this place in `values`."""
        user = np.searchsorted(self.by_user.starts, position, "right") - 1
        return int(user), int(self.item_codes[position])

    def subset(self, keep: Flags) -> "Ratings":
        """The ratings flagged in `keep`, on the same scale."""
        positions = np.flatnonzero(keep)
        if not len(positions):
            raise DataError("No ratings are left.")
        starts = np.searchsorted(positions, self.by_user.starts)
        user_kept = np.flatnonzero(np.diff(starts))
        item_kept, item_codes = _compact(self.item_codes[positions], len(self.items))
        starts = np.append(starts[user_kept], len(positions))
        times = self.timestamps
        return replace(
            self,
            users=self.users.take(user_kept),
            items=self.items.take(item_kept),
            by_user=sparse(starts, item_codes, self.values[positions], len(item_kept)),
            timestamps=None if times is None else frozen(times[positions], np.float64),
            genres=None if self.genres is None else self.genres.take(item_kept),
            report=None,
        )

    def to_frame(self) -> pd.DataFrame:
        """Columns user, item, rating and, if there is one, timestamp (seconds since 1970)."""
        frame = pd.DataFrame(
            {
                USER: self.users.ids(self.user_codes),
                ITEM: self.items.ids(self.item_codes),
                RATING: self.values,
            }
        )
        if self.timestamps is not None:
            whole = (self.timestamps % 1 == 0).all()
            frame[TIMESTAMP] = self.timestamps.astype(np.int64 if whole else np.float64)
        return frame


def _compact(codes: Codes, size: int) -> tuple[Codes, Codes]:
    """The codes in use, and `codes` renumbered among them."""
    used = np.zeros(size, bool)
    used[codes] = True
    if not used.all():
        codes = (np.cumsum(used, dtype=np.int32) - 1)[codes]
    return np.flatnonzero(used).astype(np.int32), codes
