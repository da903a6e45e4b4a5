"""One model's answers, as plain dictionaries. A list takes no DataFrame, which would be slow."""

from functools import lru_cache, partial
from typing import Any

import numpy as np

from recengine.dataset.arrays import UNKNOWN, Codes, Flags, Floats
from recengine.dataset.columns import ITEM, RANK, SCORE, SIMILARITY, TITLE
from recengine.dataset.events import Events
from recengine.dataset.query import Queries
from recengine.errors import DataError, OptionError
from recengine.explaining.reasons import reason
from recengine.explaining.records import as_dict
from recengine.methods.base import AnyMethod
from recengine.methods.filters import Filters, listable, parse_where
from recengine.recommending.more_like import more_like
from recengine.recommending.serving.messages import (
    MOST_REASONS,
    Event,
    HistoryRequest,
    ListRequest,
    PairRequest,
    SimilarRequest,
    UserRequest,
)

Answer = dict[str, Any]
_FILTERS_KEPT = 32


class Answers:
    def __init__(self, model: AnyMethod) -> None:
        self.model, ratings = model, model.ratings
        self.digest = ratings.digest
        self._users = {user: code for code, user in enumerate(ratings.user_ids.text.to_pylist())}
        self._items, titles = ratings.item_ids.text.to_pylist(), ratings.item_ids.titles
        self._titles = [None] * len(self._items) if titles is None else titles.to_pylist()
        times = ratings.timestamps
        self._latest = None if times is None else float(np.nanmax(times, initial=0))
        self._allowed = lru_cache(_FILTERS_KEPT)(partial(_allowed, model))

    def warm_up(self) -> None:
        """Load the kernels, and find out whether the model works, before anyone waits for it."""
        ratings = self.model.ratings
        user, item = ratings.users[0], ratings.items[0]
        self.for_user(UserRequest(user=user, n=1, reasons=True))
        self.for_history(HistoryRequest(history=[Event(item=item, rating=ratings.scale.high)]))
        self.similar(SimilarRequest(item=item))

    def for_user(self, asked: UserRequest) -> Answer:
        users = np.array([self._users.get(asked.user, UNKNOWN)], np.int32)
        return self._list(Queries.of_users(self.model.ratings, users), asked)

    def for_history(self, asked: HistoryRequest) -> Answer:
        ratings, user = self.model.ratings, self._users.get(asked.user or "", UNKNOWN)
        codes = ratings.item_ids.resolve([event.item for event in asked.history])
        given = [event for event, code in zip(asked.history, codes, strict=True) if code != UNKNOWN]
        if not ratings.implicit and any(event.rating is None for event in given):
            raise DataError(f"Each event of the history needs a rating from {ratings.scale}.")
        values = np.array([1.0 if event.rating is None else event.rating for event in given])
        before = Queries.of_users(ratings, np.array([user], np.int32)).in_order()
        items, times = np.append(before.items, codes[codes != UNKNOWN]), self._times(given)
        events = Events(
            np.zeros_like(items),
            items,
            np.append(before.values, values),
            np.append(
                np.full(len(before.items), np.nan) if before.times is None else before.times, times
            ),
        )
        skipped = [event.item for event, code in zip(asked.history, codes, strict=True) if code < 0]
        return self._list(Queries.of_events(ratings, user, events), asked) | {"skipped": skipped}

    def similar(self, asked: SimilarRequest) -> Answer:
        near = more_like(self.model.ratings, asked.item, asked.n, **_filters(*_key(asked)))
        codes = self.model.ratings.item_ids.codes(near[ITEM])
        return {"items": self._entries(codes, near[SIMILARITY].to_numpy())}

    def prediction(self, asked: PairRequest) -> Answer:
        why = self.model.explain(asked.user, asked.item)
        return as_dict(why) | {"reason": reason(self.model.ratings, why)}

    def _times(self, events: list[Event]) -> Floats:
        """An event without a time comes just after the one before it, or after the data."""
        times, last = [], self._latest or 0.0
        for event in events:
            times.append(last := last + 1 if event.timestamp is None else event.timestamp)
        return np.array(times)

    def _list(self, query: Queries, asked: UserRequest | HistoryRequest) -> Answer:
        if asked.reasons and asked.n > MOST_REASONS:
            raise OptionError(f"A list with reasons holds at most {MOST_REASONS} items.")
        model = self.model
        best = model.best_items(query, self._allowed(*_key(asked)), asked.n, asked.exclude_seen)
        entries = self._entries(best.items, best.scores)
        for entry, item in zip(entries, best.items, strict=True) if asked.reasons else ():
            entry["reason"] = reason(model.ratings, model.explanation(query, item))
        return {"items": entries, "known_user": bool(query.users[0] != UNKNOWN)}

    def _entries(self, items: Codes, scores: Floats) -> list[Answer]:
        return [
            {RANK: rank, ITEM: self._items[item], TITLE: self._titles[item], SCORE: score}
            for rank, (item, score) in enumerate(
                zip(items.tolist(), scores.tolist(), strict=True), 1
            )
        ]


def _key(asked: ListRequest) -> tuple[Any, ...]:
    lists = asked.genres, asked.among, asked.exclude, asked.where
    return asked.min_ratings, *(None if each is None else tuple(each) for each in lists)


def _filters(min_ratings: int | None, genres: Any, among: Any, exclude: Any, where: Any) -> Filters:
    return Filters(
        min_ratings=min_ratings,
        genres=genres,
        among=among,
        exclude=exclude,
        where=parse_where(where),
    )


def _allowed(model: AnyMethod, *key: Any) -> Flags:
    return listable(model.ratings, model.scores_new_items, **_filters(*key))
