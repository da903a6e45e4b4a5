"""One person's list, with what makes it worth following: titles, predicted ratings and reasons."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from recengine.errors import OptionError
from recengine.history import Rated
from recengine.ids import Id
from recengine.methods.explanation import CONTRIBUTION, TERM, Explanation
from recengine.methods.lists import Genres
from recengine.methods.registry import DEFAULT_METHOD, DEFAULT_RANKER, AnyMethod, method
from recengine.ratings import ITEM, RATING, TITLE, USER, Ratings
from recengine.similarity.queries import NEIGHBOUR

PREDICTED, REASON = "predicted", "reason"

_ITEMS_NAMED = 2
_WORTH_NAMING = 0.2
"""An item is named if it adds at least this share of what the strongest adds."""


def explain_list(
    model: AnyMethod,
    user: Id | Rated,
    n: int = 10,
    *,
    genres: Genres = None,
    min_ratings: int = 1,
    predictor: AnyMethod | None = None,
) -> pd.DataFrame:
    """The list of a user or a newcomer: columns rank, item, title, score, predicted and reason.

    Where the model only ranks, a fitted `predictor` gives the ratings: by default, item-knn.
    Implicit feedback has no predicted ratings.
    """
    ratings = model.ratings
    require_suited(model, ratings)
    if not isinstance(user, Mapping):
        user = ratings.users.id(ratings.users.code(user))
    listed = model.recommend(user, n, genres=genres, min_ratings=min_ratings).drop(columns=USER)
    items = listed[ITEM]
    listed.insert(
        2, TITLE, pd.Series(ratings.items.labels(ratings.items.codes(items)), dtype="str")
    )
    if not ratings.implicit:
        if model.predicts_ratings:
            predictor = model
        listed[PREDICTED] = (predictor or method(DEFAULT_METHOD).fit(ratings)).predict(user, items)
    reasons = [reason(ratings, model.explain(user, item)) for item in items]
    listed[REASON] = pd.Series(reasons, dtype="str")
    return listed


def require_suited(model: AnyMethod, ratings: Ratings) -> None:
    if ratings.implicit and not model.suits_implicit:
        raise OptionError(
            f"{model.name} would take these counts for opinions on a scale, so its lists would "
            f"mean nothing. Use a method for implicit feedback, such as {DEFAULT_RANKER}."
        )


def reason(ratings: Ratings, why: Explanation) -> str:
    """The largest terms of an explanation, in words."""
    helping = why.terms[why.terms[CONTRIBUTION] > 0]
    helping = helping.sort_values(CONTRIBUTION, ascending=False, kind="stable")
    neighbours = helping[helping[NEIGHBOUR].notna()]
    if neighbours.empty:
        return _without_neighbours(ratings, why, helping)
    if why.neighbour_side == "user":
        # Those with opposite tastes help too where they disliked it, so nobody is called similar.
        raters = _rated_by(ratings, neighbours[RATING].to_numpy(), "neighbouring user")
        return f"Because it was {raters}"
    strong = neighbours[CONTRIBUTION] >= _WORTH_NAMING * neighbours[CONTRIBUTION].iloc[0]
    named = neighbours[strong].head(_ITEMS_NAMED)
    if ratings.implicit:
        return f"Because you chose {' and '.join(named[TERM])}"
    rated = (f"{title} at {value:.4g}" for title, value in named[[TERM, RATING]].to_numpy())
    return f"Because you rated {' and '.join(rated)}"


def _without_neighbours(ratings: Ratings, why: Explanation, helping: pd.DataFrame) -> str:
    values = ratings.by_item.row(ratings.items.code(why.item))[1]
    facts = _rated_by(ratings, values, "user").capitalize()
    # The first term is where every item starts, and the user's bias is the same for all.
    own = helping[(helping.index > 0) & ~helping[TERM].str.startswith("User's")]
    if own.empty:
        return facts
    return f"{facts}. Largest term: {own[TERM].iloc[0]} (+{own[CONTRIBUTION].iloc[0]:.2f})"


def _rated_by(ratings: Ratings, values: np.ndarray, noun: str) -> str:
    people = f"{len(values):,} {noun}{'s' * (len(values) != 1)}"
    if ratings.implicit:
        return f"chosen by {people}"
    return f"rated {values.mean():.1f}{' on average' * (len(values) > 1)} by {people}"


def favourites(ratings: Ratings, user: Id, n: int = 10) -> pd.DataFrame:
    """What a user rated highest, the better known first: columns item, title and rating."""
    items, values = ratings.by_user.row(ratings.users.code(user))
    best = np.lexsort((-ratings.by_item.counts()[items], -values))[:n]
    ids = ratings.items
    return pd.DataFrame(
        {ITEM: ids.ids(items[best]), TITLE: ids.labels(items[best]), RATING: values[best]}
    )
