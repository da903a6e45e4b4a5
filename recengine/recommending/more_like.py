"""The items most like an item, and the users most like a newcomer, without choosing a measure."""

from typing import Any, Unpack

import numpy as np
import pandas as pd

from recengine.dataset.arrays import Flags
from recengine.dataset.attributes import item_tags
from recengine.dataset.columns import ITEM, NEIGHBOUR, OVERLAP, RANK, SIMILARITY, TITLE, USER
from recengine.dataset.history import Rated
from recengine.dataset.ids import Id
from recengine.dataset.ratings import Ratings
from recengine.methods.filters import Filters, listable, whole_number
from recengine.methods.lists.phrases import tag_name
from recengine.methods.lists.profiles import tag_vectors
from recengine.neighbours.measures import DEFAULT_MEASURE
from recengine.neighbours.search import ALL
from recengine.neighbours.similar import similar

MEASURE, SHARED = "measure", "shared"


def more_like(ratings: Ratings, item: Id, n: int = 10, **filters: Unpack[Filters]) -> pd.DataFrame:
    """The n items nearest to one: columns rank, item, title, similarity, overlap and measure.

    Where ratings give it no neighbour, the measure is the cosine of the items' attributes, and a
    further column, shared, names those in common.
    """
    n, allowed = whole_number("n", n, 1), listable(ratings, True, **filters)
    near = _alike(ratings, item=item, n=ALL).rename(columns={NEIGHBOUR: ITEM})
    if near.empty:
        near = _by_attributes(ratings, ratings.item_ids.code(item), allowed, n)
    near = near[allowed[ratings.item_ids.codes(near[ITEM])]].head(n).reset_index(drop=True)
    if TITLE not in near:
        near.insert(1, TITLE, near[ITEM])
    near.insert(0, RANK, near.index + 1)
    return near


def nearest_users(ratings: Ratings, user: Id | Rated, n: int = 5) -> pd.DataFrame:
    """The n users nearest to a user or a newcomer: user, similarity, overlap and measure."""
    return _alike(ratings, user=user, n=n).rename(columns={NEIGHBOUR: USER})


def _alike(ratings: Ratings, **asking: Any) -> pd.DataFrame:
    """By the values where they can tell (not counts, or one shared rating), else by overlap."""
    for measure in ["jaccard"] if ratings.implicit else [DEFAULT_MEASURE, "jaccard"]:
        near = similar(ratings, measure=measure, **asking)
        near = near[near[SIMILARITY] > 0].assign(**{MEASURE: measure})
        if len(near):
            break
    return near


def _by_attributes(ratings: Ratings, item: int, allowed: Flags, n: int) -> pd.DataFrame:
    """Of equally near items, the better known comes first."""
    tags, ids = item_tags(ratings), ratings.item_ids
    vectors = tag_vectors(tags.matrix)
    own = vectors[[item]].toarray()[0]
    cosines = (vectors @ own).round(12) * allowed
    cosines[item] = 0
    order = np.lexsort((-ratings.counts("item"), -cosines))
    codes = order[: min(n, np.count_nonzero(cosines))].astype(np.int32)
    near = pd.DataFrame(
        {
            ITEM: ids.ids(codes),
            TITLE: pd.Series(ids.labels(codes), dtype="str"),
            SIMILARITY: cosines[codes],
            OVERLAP: 0,
            MEASURE: "cosine",
        }
    )
    shared = [
        "; ".join(tag_name(tags, tag) for tag in vectors[[code]].indices if own[tag])
        for code in codes
    ]
    return near.assign(**{SHARED: shared}) if shared else near
