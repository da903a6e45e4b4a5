"""The items most like an item, and the users most like a newcomer, without choosing a measure."""

from typing import Any, Unpack

import pandas as pd

from recengine.dataset.columns import ITEM, NEIGHBOUR, RANK, SIMILARITY, TITLE, USER
from recengine.dataset.history import Rated
from recengine.dataset.ids import Id
from recengine.dataset.ratings import Ratings
from recengine.methods.filters import Filters, listable, whole_number
from recengine.neighbours.measures import DEFAULT_MEASURE
from recengine.neighbours.search import ALL
from recengine.neighbours.similar import similar

MEASURE = "measure"


def more_like(ratings: Ratings, item: Id, n: int = 10, **filters: Unpack[Filters]) -> pd.DataFrame:
    """The n items nearest to one: columns rank, item, title, similarity, overlap and measure."""
    n, allowed = whole_number("n", n, 1), listable(ratings, **filters)
    near = _alike(ratings, item=item, n=ALL).rename(columns={NEIGHBOUR: ITEM})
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
