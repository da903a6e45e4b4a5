"""Who asks: a user or a newcomer, their history, and the moment."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from recengine.dataset.arrays import UNKNOWN, Codes, Flags, Floats, distinct
from recengine.dataset.events import Events, merge_sorted
from recengine.dataset.history import History, report_skipped, require_on_scale
from recengine.dataset.ids import Ids, as_text
from recengine.dataset.ratings import Ratings, require_ratings
from recengine.dataset.sparse import Sparse, spans

_ENOUGH_TO_SHOW_A_SCALE = 50

NEWCOMER = "you"
"""What stands in a result where a user's id would."""


@dataclass(frozen=True, eq=False)
class Queries:
    """Some queries to a fitted model. The same person may ask many."""

    users: Codes
    """Who asks, among the users that the model has learned of; else `UNKNOWN`."""
    source: Ratings
    """Holds their histories, under the model's item codes."""
    rows: Codes
    """Who asks, in `source`; `UNKNOWN` for an id that it lacks."""
    as_fitted: bool
    """Whether `source` is what the model was fitted on, so what it learned of them holds."""
    moments: Floats | None = None
    """When each is asked, in seconds since 1970; NaN where that is not known."""

    @classmethod
    def of_users(cls, ratings: Ratings, users: Codes, moments: Floats | None = None) -> "Queries":
        """Users of the ratings that the model was fitted on, with the histories they have there."""
        return cls(ratings.if_rated("user", users), ratings, users, True, moments)

    @classmethod
    def of_newcomer(cls, ratings: Ratings, history: History) -> "Queries":
        return cls.of_events(ratings, UNKNOWN, Events(np.zeros_like(history.items), *history))

    @classmethod
    def of_events(cls, ratings: Ratings, user: int, events: Events) -> "Queries":
        """One person with these events, whose `users` are 0. `user` may be `UNKNOWN`."""
        require_on_scale(ratings, events.items, events.values)
        name = as_text(NEWCOMER) if user == UNKNOWN else ratings.user_ids.text[user : user + 1]
        order = np.lexsort((events.values, events.moments(), events.items))
        merged = merge_sorted(events.take(order), (1, len(ratings.catalogue)), ratings.merge_rule)
        source = Ratings(
            Ids("user", name),
            ratings.catalogue,
            ratings.scale,
            *merged,
            ratings.merge_rule,
            ratings.implicit,
        )
        users = ratings.if_rated("user", np.array([user]))
        return cls(users, source, np.zeros(1, np.int32), False)

    @classmethod
    def of_histories(cls, ratings: Ratings, histories: Ratings) -> "Queries":
        """A query for each row of `histories`. Items that the catalogue lacks are skipped."""
        require_ratings(histories, "history")
        source = histories.recoded(histories.user_ids, ratings.catalogue)
        report_skipped(histories.items[ratings.item_ids.codes(histories.items) == UNKNOWN])
        source = replace(source.merged_by(ratings.merge_rule), implicit=ratings.implicit)
        if ratings.scale.declared or ratings.implicit or _is_far_outside(ratings, source.values):
            require_on_scale(ratings, *source.log()[1:3])
        users = ratings.if_rated("user", ratings.user_ids.codes(source.user_ids.text))
        return cls(users, source, np.arange(len(users), dtype=np.int32), False)

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, places: Any) -> "Queries":
        moments = None if self.moments is None else self.moments[places]
        return replace(self, users=self.users[places], rows=self.rows[places], moments=moments)

    def at(self, moments: Floats | None) -> "Queries":
        return self if moments is self.moments else replace(self, moments=moments)

    def people(self) -> tuple["Queries", Codes]:
        """One query for each who asks, without a moment; and which of them each of these is by."""
        if len(self) == 1:
            return self.at(None), np.zeros(1, np.int32)
        rows, places = distinct(self.rows)
        users = np.empty(len(rows), np.int32)
        users[places] = self.users
        return replace(self, users=users, rows=rows, moments=None), places

    def ids(self) -> pd.Series:
        return self.source.user_ids.ids(self.rows)

    def has_history(self) -> Flags:
        return np.asarray(self.source.if_rated("user", self.rows) != UNKNOWN)

    def histories(self) -> Sparse:
        """A row a query, with one value an item."""
        return self.source.by_user.take(self.rows)

    def history(self) -> History:
        """That of a single query."""
        return History(*self.histories().row(0))

    def rating_of(self, item: int) -> float | None:
        """The value that a single query's history has for this item."""
        items, values = self.history()
        return float(values[items == item][0]) if item in items else None

    def in_order(self) -> Events:
        """Each query's events, by time and then by item. `users` holds the query's place."""
        source = self.source
        starts, values, times = source.repeats or (None, source.values, source.timestamps)
        by_pair = source.by_user.starts
        by_event = by_pair if starts is None else starts[by_pair]
        firsts, events = spans(by_event, self.rows)
        owners = np.repeat(np.arange(len(self), dtype=np.int32), np.diff(firsts))
        pairs = events if starts is None else np.searchsorted(starts, events, "right") - 1
        found = Events(
            owners,
            source.item_codes[pairs],
            values[events],
            None if times is None else times[events],
        )
        return found.take(np.lexsort((found.moments(), owners)))

    def without(self, item: int) -> "Queries":
        """A single query, with that item taken out of its history."""
        source, (row,) = self.source, self.rows
        kept = np.zeros(len(source), bool)
        own = slice(*source.by_user.starts[row : row + 2])
        kept[own] = source.item_codes[own] != item
        return replace(self, source=source.subset(kept), as_fitted=False)


def _is_far_outside(ratings: Ratings, values: Floats) -> bool:
    """A scale that goes by the values may lack a star, but not its whole length again."""
    low, high = ratings.scale
    far = (values < 2 * low - high) | (values > 2 * high - low)
    return len(ratings) >= _ENOUGH_TO_SHOW_A_SCALE and high - low > 1 and bool(far.any())
