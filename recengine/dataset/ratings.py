"""`Ratings`: who rated what, in an order that does not depend on the file's."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse

from recengine.dataset.arrays import UNKNOWN, Codes, Flags, Floats, Offsets, frozen
from recengine.dataset.catalogue import Catalogue
from recengine.dataset.columns import ITEM, RATING, TIMESTAMP, USER
from recengine.dataset.events import Events, MergeRule, Repeats, merge, merge_sorted
from recengine.dataset.ids import Id, Ids, Side
from recengine.dataset.report import Report
from recengine.dataset.scale import LARGEST_RATING, Scale, frequencies
from recengine.dataset.sparse import Sparse, sparse
from recengine.errors import DataError
from recengine.runtime.notebooks import as_html, bar_chart

_ROWS_SHOWN = 5


@dataclass(frozen=True, eq=False, repr=False)
class Ratings:
    """Events, a catalogue, and the matrix with one value a pair. `recengine.load` makes one.

    It never changes. Every part of it has the same codes, so a row or a column of the matrix may
    be empty. The pairs are ordered by user, then item; `user_codes`, `item_codes`, `values` and
    `timestamps` all follow that order.
    """

    user_ids: Ids
    catalogue: Catalogue
    scale: Scale
    by_user: Sparse
    timestamps: Floats | None = None
    """Seconds since 1970 (UTC); NaN where a rating has no time."""
    repeats: Repeats | None = None
    merge_rule: MergeRule = "latest"
    implicit: bool = False
    """The values count plays, clicks or purchases; they are not opinions on a scale."""
    report: Report | None = None
    """How the file was read."""

    @classmethod
    def from_columns(cls, users: Any, items: Any, values: Any, timestamps: Any = None) -> "Ratings":
        """Ratings from clean columns, in which nothing is missing."""
        (user_ids, rows), (item_ids, columns) = Ids.encode("user", users), Ids.encode("item", items)
        times = None if timestamps is None else np.asarray(timestamps, np.float64)
        events = Events(rows, columns, np.asarray(values, np.float64), times)
        return cls.from_events(user_ids, item_ids, events)

    @classmethod
    def from_events(
        cls, users: Ids, items: Ids, events: Events, rule: MergeRule = "latest"
    ) -> "Ratings":
        """Ids that no event uses are left out."""
        if not len(events.values):
            raise DataError("There are no ratings.")
        if not (np.abs(events.values) <= LARGEST_RATING).all():
            raise DataError(f"Every rating must be a number no larger than {LARGEST_RATING:g}.")
        merged = merge(events, (len(users), len(items)), rule)
        scale = Scale.of(merged.by_user.values)
        return cls(users, Catalogue(items), scale, *merged, rule).compact()

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return (
            f"<Ratings: {len(self):,} by {len(self.users):,} users "
            f"of {len(self.items):,} items, from {self.scale}>"
        )

    def _repr_html_(self) -> str:
        values, counts = frequencies(self.values)
        first = self.frame_of(self.pairs().take(np.arange(min(len(self), _ROWS_SHOWN))))
        chart = bar_chart((f"{value:.4g}" for value in values), counts)
        notes = ["How often each value occurs, and the first rows of .to_frame():"]
        return as_html(repr(self)[1:-1], notes, first, chart)

    @cached_property
    def users(self) -> pd.Index:
        """The ids of the users who have a rating."""
        return pd.Index(self.user_ids.ids(self.with_ratings("user")), name=USER)

    @cached_property
    def items(self) -> pd.Index:
        """The ids of the items that have a rating. The catalogue may have more."""
        return pd.Index(self.item_ids.ids(self.with_ratings("item")), name=ITEM)

    @property
    def item_ids(self) -> Ids:
        return self.catalogue.ids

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

    @cached_property
    def mean(self) -> float:
        return float(self.values.mean())

    @cached_property
    def extremes(self) -> Floats:
        """The two lowest values and the two highest, in order. It takes two ratings."""
        ends = [0, 1, -2, -1]
        return np.partition(self.values, ends)[ends]

    @cached_property
    def by_item(self) -> Sparse:
        return self.by_user.transposed()

    @cached_property
    def digest(self) -> str:
        """A hash of the whole content: equal for equal ratings, whatever file they came from."""
        attributes, rule = self.catalogue.attributes, self.repeats and self.merge_rule
        facts = *self.scale, self.scale.declared, self.implicit, len(self), rule, *attributes
        digest = hashlib.sha256(repr((facts, self.catalogue.chosen)).encode())
        for text in (self.user_ids.text, self.item_ids.text, self.item_ids.titles):
            digest.update(repr(None if text is None else text.to_pylist()).encode())
        for column in attributes.values():
            digest.update(repr(column.to_pylist()).encode())
        for array in (*self.by_user[:3], self.timestamps, *(self.repeats or ())):
            if array is not None:
                digest.update(array.data)
        return digest.hexdigest()

    def ids(self, side: Side) -> Ids:
        return self.user_ids if side == "user" else self.item_ids

    def by(self, side: Side) -> Sparse:
        """The matrix with that side in its rows."""
        return self.by_user if side == "user" else self.by_item

    def counts(self, side: Side) -> Offsets:
        """The number of ratings, by code."""
        return self._counts[side]

    @cached_property
    def _counts(self) -> dict[Side, Offsets]:
        items = np.zeros(len(self.catalogue), np.int64)
        np.add.at(items, self.item_codes, 1)  # bincount would copy the codes to 64 bits
        return {"user": frozen(self.by_user.counts(), np.int64), "item": frozen(items, np.int64)}

    def with_ratings(self, side: Side) -> Codes:
        """The codes that have a rating."""
        return np.flatnonzero(self.counts(side)).astype(np.int32)

    def if_rated(self, side: Side, codes: Any) -> Any:
        """One code or many, with `UNKNOWN` in place of those that have no rating."""
        return np.where(self.counts(side)[codes] > 0, codes, UNKNOWN).astype(np.int32)[()]

    def position(self, user: Id, item: Id) -> int | None:
        """Where this pair's rating is in `values`, or None if it has none."""
        pair = np.array([[self.user_ids.code(user)], [self.item_ids.code(item)]], np.int32)
        position = int(self.by_user.find(*pair)[0])
        return None if position < 0 else position

    def pairs(self) -> Events:
        """Each pair's merged value, as if it were one event."""
        return Events(self.user_codes, self.item_codes, self.values, self.timestamps)

    def log(self) -> Events:
        """Every event, in the order of the pairs and then of time."""
        if self.repeats is None:
            return self.pairs()
        _, values, times = self.repeats
        return Events(self.by_event(self.user_codes), self.by_event(self.item_codes), values, times)

    def by_event(self, by_pair: Any) -> Any:
        """An array with a cell a pair, stretched to a cell an event."""
        return by_pair if self.repeats is None else np.repeat(by_pair, np.diff(self.repeats.starts))

    def subset(self, pairs: Flags) -> "Ratings":
        """The flagged pairs, with all their events."""
        return self.of_events(self.by_event(pairs))

    def of_events(self, kept: Flags) -> "Ratings":
        """The events that are flagged in the order of `log`, merged anew."""
        if self.repeats is None:
            times = None if self.timestamps is None else frozen(self.timestamps[kept], np.float64)
            return self._with(self.by_user.where(kept), times, None)
        return self._with(*merge_sorted(self.log().take(kept), self._shape, self.merge_rule))

    def merged_by(self, rule: MergeRule) -> "Ratings":
        merged = self._with(*merge_sorted(self.log(), self._shape, rule))
        return replace(merged, merge_rule=rule)

    @property
    def _shape(self) -> tuple[int, int]:
        return self.by_user.height, self.by_user.width

    def _with(self, by_user: Sparse, times: Floats | None, repeats: Repeats | None) -> "Ratings":
        scale = self.scale.for_part(by_user.values)
        return replace(
            self, scale=scale, by_user=by_user, timestamps=times, repeats=repeats, report=None
        )

    def recoded(self, user_ids: Ids, catalogue: Catalogue) -> "Ratings":
        """The same events under the codes of these ids. Those of any other id are left out."""
        rows, columns = user_ids.codes(self.user_ids.text), catalogue.ids.codes(self.item_ids.text)
        kept = self
        if self.counts("user")[rows < 0].any() or self.counts("item")[columns < 0].any():
            kept = self.subset((rows[self.user_codes] >= 0) & (columns[self.item_codes] >= 0))
        counts = np.zeros(len(user_ids) + 1, np.int64)
        counts[rows + 1] = kept.counts("user")
        by_user = sparse(counts.cumsum(), columns[kept.item_codes], kept.values, len(catalogue))
        return replace(kept, user_ids=user_ids, catalogue=catalogue, by_user=by_user)

    def compact(self) -> "Ratings":
        """Without empty rows and columns, and so with codes of its own."""
        users, items = self.with_ratings("user"), self.with_ratings("item")
        if (len(users), len(items)) == self._shape:
            return self
        return self.recoded(self.user_ids.take(users), self.catalogue.on(self.item_ids.take(items)))

    def with_catalogue(self, catalogue: Catalogue) -> "Ratings":
        """With these descriptions of the items, and with those of them that have no rating."""
        ids = self.item_ids.union(catalogue.ids)
        rated = self.if_rated("item", self.item_ids.codes(ids.text)) != UNKNOWN
        return self.recoded(self.user_ids, catalogue.on(Ids("item", ids.text, preferred=rated)))

    def to_sparse(self) -> scipy.sparse.csr_array:
        """A row for each of `users` and a column for each of `items`. A stored 0 is a rating."""
        return self.compact().by_user.to_scipy().copy()

    def to_frame(self) -> pd.DataFrame:
        """A row a pair: user, item, rating and, if there is one, timestamp (seconds since 1970)."""
        return self.frame_of(self.pairs())

    def events(self) -> pd.DataFrame:
        """The columns of `to_frame`, with a row an event: repeats are not merged."""
        return self.frame_of(self.log())

    def frame_of(self, events: Events) -> pd.DataFrame:
        frame = pd.DataFrame(
            {
                USER: self.user_ids.ids(events.users),
                ITEM: self.item_ids.ids(events.items),
                RATING: events.values,
            }
        )
        if events.times is not None:
            whole = (events.times % 1 == 0).all()
            frame[TIMESTAMP] = events.times.astype(np.int64 if whole else np.float64)
        return frame


def require_ratings(given: object, who: str) -> None:
    if not isinstance(given, Ratings):
        raise DataError(f"{who} takes Ratings, not {type(given).__name__}: use load() first.")
