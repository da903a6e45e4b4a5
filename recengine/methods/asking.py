"""From the ids and ratings that a person gives to the queries that a method answers."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from recengine.dataset.arrays import UNKNOWN, Codes
from recengine.dataset.columns import RATING
from recengine.dataset.history import Rated, history_of
from recengine.dataset.ids import Id, OneOrMany, as_text
from recengine.dataset.query import NEWCOMER, Queries
from recengine.dataset.ratings import Ratings
from recengine.errors import DataError, OptionError


class Batch(NamedTuple):
    """Some of those who ask for a list."""

    names: pa.Array
    groups: list[tuple[NDArray[np.intp], Queries]]
    """Each with the places of its queries among the names."""


def one_query(ratings: Ratings, user: Id | Rated, timestamp: float | None = None) -> Queries:
    """An unknown user is an error here."""
    moments = None if timestamp is None else np.array([timestamp], np.float64)
    if isinstance(user, Mapping):
        return Queries.of_newcomer(ratings, history_of(ratings, user)).at(moments)
    return Queries.of_users(ratings, np.array([ratings.user_ids.code(user)], np.int32), moments)


def pairs_for(
    ratings: Ratings, users: OneOrMany | Rated, items: OneOrMany, timestamps: Any = None
) -> tuple[Queries, Codes]:
    """A query and an item's code for each pair. A single one is paired with each of the others."""
    if isinstance(users, Mapping):
        queries = one_query(ratings, users)
    else:
        queries = Queries.of_users(ratings, ratings.user_ids.codes(_user_ids(ratings, users)))
    columns: dict[str, Any] = {"users": queries.rows, "items": ratings.item_ids.resolve(items)}
    if timestamps is not None:
        columns["timestamps"] = np.atleast_1d(np.asarray(timestamps, np.float64))
    try:
        _, codes, *moments = np.broadcast_arrays(*columns.values())
    except ValueError:
        given = " and ".join(f"{len(column):,} {name}" for name, column in columns.items())
        raise DataError(f"Pairs need as many of each, but there are {given}.") from None
    if len(queries) != len(codes):
        queries = queries.take(np.zeros(len(codes), np.intp))
    return queries.at(moments[0] if moments else None), codes


def batches_for(
    ratings: Ratings, users: OneOrMany | Rated, history: Ratings | None, size: int
) -> list[Batch]:
    """Each of the users once, in their order. There is always at least one batch."""
    if isinstance(users, Mapping):
        if history is not None:
            raise OptionError("A newcomer's ratings are their history: give one or the other.")
        return [Batch(as_text(NEWCOMER), [(np.arange(1), one_query(ratings, users))])]
    names = _user_ids(ratings, users)
    if len(names) != 1 or names.null_count:
        names = names.drop_null().unique()
    kinds = [Queries.of_users(ratings, ratings.user_ids.codes(names))]
    if history is None and 0 < len(names) <= size:
        return [Batch(names, [(np.arange(len(names)), kinds[0])])]
    kind_of = np.zeros(len(names), np.intp)
    if history is not None:
        given = Queries.of_histories(ratings, history)
        rows = history.if_rated("user", history.user_ids.codes(names))
        kinds.append(given.take(rows))
        kind_of[rows != UNKNOWN] = 1

    def batch(start: int) -> Batch:
        own = kind_of[start : start + size]
        places = {kind: np.flatnonzero(own == kind) for kind in np.unique(own)}
        groups = [(at, kinds[kind].take(start + at)) for kind, at in places.items()]
        return Batch(names[start : start + size], groups)

    return [batch(start) for start in range(0, max(1, len(names)), size)]


def _user_ids(ratings: Ratings, users: OneOrMany) -> pa.Array:
    """A column of ids is a Series, but so are one person's ratings by item."""
    if isinstance(users, pd.Series) and len(users) and users.dtype.kind in "iuf":
        labelled = users.name in (None, RATING) or users.index.name is not None
        by_item = labelled and not users.index.equals(pd.RangeIndex(len(users)))
        on_scale = ratings.implicit or users.dropna().between(*ratings.scale).all()
        if by_item and on_scale and (ratings.item_ids.resolve(users.index.astype(str)) >= 0).any():
            raise DataError(
                "This Series could be a newcomer's ratings or the ids of users. "
                "Give its to_dict() for the first, or its to_list() for the second."
            )
    return as_text(users)
