"""One person's list, with what makes it worth following: titles, predicted ratings and reasons."""

from typing import Unpack

import numpy as np
import pandas as pd

from recengine.dataset.columns import ITEM, RANK, RATING, SCORE, TITLE
from recengine.dataset.history import Rated
from recengine.dataset.ids import Id
from recengine.dataset.query import Queries
from recengine.dataset.ratings import Ratings
from recengine.errors import OptionError
from recengine.explaining.reasons import reason
from recengine.methods.asking import batches_for, one_query
from recengine.methods.base import AnyMethod, require_model
from recengine.methods.filters import Filters, listable, whole_number
from recengine.methods.registry import DEFAULT_METHOD, DEFAULT_RANKER, method

PREDICTED, REASON = "predicted", "reason"


def explain_list(
    model: AnyMethod,
    user: Id | Rated,
    n: int = 10,
    *,
    predictor: AnyMethod | None = None,
    history: Ratings | None = None,
    exclude_seen: bool = True,
    **filters: Unpack[Filters],
) -> pd.DataFrame:
    """The list of a user or a newcomer: columns rank, item, title, score, predicted and reason.

    Where the model only ranks, a fitted `predictor` gives the ratings: by default, item-knn.
    Implicit feedback has no predicted ratings.
    """
    ratings = require_model(model).ratings
    require_suited(model, ratings)
    query = _query(ratings, user, history)
    allowed = listable(ratings, model.scores_new_items, **filters)
    _, ranks, items, scores = model.best_items(
        query, allowed, whole_number("n", n, 1), exclude_seen
    )
    titles = pd.Series(ratings.item_ids.labels(items), dtype="str")
    listed = pd.DataFrame(
        {RANK: ranks, ITEM: ratings.item_ids.ids(items), TITLE: titles, SCORE: scores}
    )
    if not ratings.implicit:
        if model.predicts_ratings:
            predictor = model
        predictor = predictor or method(DEFAULT_METHOD).fit(ratings)
        predictor.require_predictions()
        theirs = query if predictor.ratings is ratings else _query(predictor.ratings, user, history)
        each = theirs.take(np.zeros(len(items), np.intp))
        predicted = predictor.answer(each, predictor.ratings.item_ids.codes(listed[ITEM])).values
        listed[PREDICTED] = np.clip(predicted, *ratings.scale)
    unexplained = f"{model.name} gives scores only, and no reasons"
    reasons = [
        reason(ratings, model.explanation(query, item)) if model.explains else unexplained
        for item in items
    ]
    listed[REASON] = pd.Series(reasons, dtype="str")
    return listed


def _query(ratings: Ratings, user: Id | Rated, history: Ratings | None) -> Queries:
    if history is None:
        return one_query(ratings, user)
    (batch,) = batches_for(ratings, user, history, 1)
    ((_, query),) = batch.groups
    return one_query(ratings, user) if query.as_fitted else query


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
