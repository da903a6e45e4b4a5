"""One person's list, with what makes it worth following: titles, predicted ratings and reasons."""

from collections.abc import Mapping
from typing import Unpack

import numpy as np
import pandas as pd

from recengine.dataset.columns import ITEM, RATING, TITLE, USER
from recengine.dataset.history import Rated, history_of
from recengine.dataset.ids import Id
from recengine.dataset.ratings import Ratings
from recengine.errors import OptionError
from recengine.explaining.reasons import reason
from recengine.methods.base import AnyMethod, require_model
from recengine.methods.filters import Filters
from recengine.methods.registry import DEFAULT_METHOD, DEFAULT_RANKER, method

PREDICTED, REASON = "predicted", "reason"


def explain_list(
    model: AnyMethod,
    user: Id | Rated,
    n: int = 10,
    *,
    predictor: AnyMethod | None = None,
    exclude_seen: bool = True,
    **filters: Unpack[Filters],
) -> pd.DataFrame:
    """The list of a user or a newcomer: columns rank, item, title, score, predicted and reason.

    Where the model only ranks, a fitted `predictor` gives the ratings: by default, item-knn.
    Implicit feedback has no predicted ratings.
    """
    ratings = require_model(model).ratings
    require_suited(model, ratings)
    if isinstance(user, Mapping):  # once, so that an unknown item is reported once
        items, values = history_of(ratings, user)
        user = dict(zip(ratings.item_ids.ids(items), values, strict=True))
    else:
        user = ratings.user_ids.id(ratings.user_ids.code(user))
    listed = model.recommend(user, n, exclude_seen=exclude_seen, **filters).drop(columns=USER)
    items = listed[ITEM]
    listed.insert(
        2, TITLE, pd.Series(ratings.item_ids.labels(ratings.item_ids.codes(items)), dtype="str")
    )
    if not ratings.implicit:
        if model.predicts_ratings:
            predictor = model
        listed[PREDICTED] = (predictor or method(DEFAULT_METHOD).fit(ratings)).predict(user, items)
    unexplained = f"{model.name} gives scores only, and no reasons"
    reasons = [
        reason(ratings, model.explain(user, item)) if model.explains else unexplained
        for item in items
    ]
    listed[REASON] = pd.Series(reasons, dtype="str")
    return listed


def require_suited(model: AnyMethod, ratings: Ratings) -> None:
    if not model.suits(ratings):
        raise OptionError(
            f"{model.name} would take these counts for opinions on a scale, so its lists would "
            f"mean nothing. Use a method for implicit feedback, such as {DEFAULT_RANKER}."
        )


def favourites(ratings: Ratings, user: Id, n: int = 10) -> pd.DataFrame:
    """What a user rated highest, the better known first: columns item, title and rating."""
    items, values = ratings.by_user.row(ratings.user_ids.code(user))
    best = np.lexsort((-ratings.counts("item")[items], -values))[:n]
    ids = ratings.item_ids
    return pd.DataFrame(
        {ITEM: ids.ids(items[best]), TITLE: ids.labels(items[best]), RATING: values[best]}
    )
