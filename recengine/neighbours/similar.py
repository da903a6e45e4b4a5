"""`similar` and `similarity`: the questions that people ask by name."""

from collections.abc import Iterable, Mapping
from typing import cast

import numpy as np
import pandas as pd

from recengine.dataset.arrays import Codes, Floats, frozen
from recengine.dataset.biases import BiasParameters, fit_biases
from recengine.dataset.columns import NEIGHBOUR, OVERLAP, SIMILARITY, TITLE
from recengine.dataset.history import Rated, history_of
from recengine.dataset.ids import Id, Side, as_text
from recengine.dataset.query import Queries
from recengine.dataset.ratings import Ratings, require_ratings
from recengine.errors import OptionError
from recengine.neighbours.kernels import accumulate, clear, finish, new_records
from recengine.neighbours.measures import (
    DEFAULT_MEASURE,
    Space,
    prepare,
    with_newcomers,
)
from recengine.neighbours.search import ALL, NeighbourSelection, nearest_of_all

LARGEST_GRID = 5_000
_WHY = "why"


def similar(
    ratings: Ratings,
    *,
    user: Id | Rated | None = None,
    item: Id | None = None,
    n: int = 10,
    measure: str = DEFAULT_MEASURE,
    shrinkage: float | None = None,
) -> pd.DataFrame:
    """The n users, or items, most like this one: columns neighbour, similarity and overlap.

    Those at a similarity of 0 are no neighbours; where that leaves none, `attrs["why"]` of the
    result gives the cause. Items with titles get a title column too. As `user`, a mapping of item
    to rating stands for a newcomer.
    """
    require_ratings(ratings, "similar")
    side, name = one_side(user, item, "user= or item=")
    if n < 1:
        raise OptionError(f"n must be at least 1, not {n}.")
    ids = ratings.ids(side)
    if isinstance(user, Mapping):
        newcomer = Queries.of_newcomer(ratings, history_of(ratings, user))
        biases = fit_biases(ratings, BiasParameters())
        space = prepare(ratings, side, measure, shrinkage, biases)
        biases = biases.with_newcomers(newcomer.histories())
        space, code = with_newcomers(space, ratings, measure, newcomer, biases), len(ids)
    else:
        code = ids.code(cast(Id, name))
        space = prepare(ratings, side, measure, shrinkage)
    found = nearest_of_all(space, code, NeighbourSelection())
    order = found.best_first()
    order = order[found.similarities[order] != 0][: min(int(n), ALL)]
    codes = found.entries[order]
    titles = {} if ids.titles is None else {TITLE: ids.labels(codes)}
    listed = pd.DataFrame(
        {
            NEIGHBOUR: ids.ids(codes),
            **titles,
            SIMILARITY: found.similarities[order],
            OVERLAP: found.overlaps[order].astype(np.int64),
        }
    )
    if listed.empty:
        cause = _cause(side, measure, space, space.sizes[code], found.overlaps)
        listed.attrs[_WHY] = f"No neighbours: {cause}."
    return listed


def why_no_neighbours(side: Side, listed: pd.DataFrame | None = None) -> str:
    """The cause of an empty result of `similar`. Without it, what all the causes come to."""
    if listed is None:
        return f"No neighbours: no other {side} has a similarity to this one other than 0."
    return str(listed.attrs[_WHY])


def _cause(side: Side, measure: str, space: Space, size: int, overlaps: Codes) -> str:
    """`overlaps` are with those who share a rating, all at a similarity of 0."""
    if not size:
        return f"this {side} has no rating"
    if not len(overlaps):
        if side == "user":
            return "nobody else has rated any of the items that this user rated"
        return "those who rated this item have rated nothing else"
    if overlaps.max() == 1 and (space.least_shared > 1 or space.shrinkage):
        fact = f"no other {side} shares more than one rating with this one"
        if size == 1:
            fact = f"this {side} has only one rating"
        needing = measure if space.least_shared > 1 else "shrinkage"
        return f"{fact}, and {needing} needs two shared ratings. One is enough for jaccard"
    return (
        f"by {measure}, the similarity is 0 for every {side} that shares a rating with this one, "
        "as it is where ratings do not vary. With jaccard, their values play no part"
    )


def similarity(
    ratings: Ratings,
    *,
    users: Iterable[Id] | None = None,
    items: Iterable[Id] | None = None,
    measure: str = DEFAULT_MEASURE,
    shrinkage: float | None = None,
) -> pd.DataFrame:
    """The square grid of similarities among these users, or items, labelled by id."""
    side, names = one_side(users, items, "users= or items=")
    return similarity_and_overlap(ratings, side, names, measure, shrinkage)[0]


def similarity_and_overlap(
    ratings: Ratings, side: Side, names: Iterable[Id], measure: str, shrinkage: float | None = None
) -> tuple[pd.DataFrame, Floats]:
    """The grid of `similarity`, and the number of shared ratings behind each of its cells."""
    require_ratings(ratings, "similarity")
    ids, asked = ratings.ids(side), as_text(names)
    if len(asked) > LARGEST_GRID:
        raise OptionError(f"A grid takes at most {LARGEST_GRID:,} {side}s, not {len(asked):,}.")
    codes = ids.codes(asked)
    for place in np.flatnonzero(codes < 0):
        codes[place] = ids.code(asked[place].as_py())
    labels = pd.Index(ids.ids(codes), name=side)
    space = prepare(ratings, side, measure, shrinkage)
    similarities, overlaps = grid(space, codes, codes)
    return pd.DataFrame(similarities, labels, labels), overlaps


def grid(space: Space, rows: Codes, others: Codes) -> Floats:
    """Two tables: the similarity of each of `rows` to each of `others`, and their overlap."""
    records, scratch = new_records(space), np.empty((3, len(others)))
    others = frozen(others, np.int32)
    tables = np.empty((2, len(rows), len(others)))
    for place, row in enumerate(rows):
        accumulate(space, row, records)
        finish(space, row, records, others, scratch)
        clear(others, records)
        tables[:, place] = scratch[[0, 2]]
    return tables


def one_side[Asked](user: Asked | None, item: Asked | None, options: str) -> tuple[Side, Asked]:
    """Whichever of the two was given."""
    if user is not None and item is None:
        return "user", user
    if item is not None and user is None:
        return "item", item
    raise OptionError(f"Give either {options}, and not both.")
