"""An explanation's largest terms, in words."""

import numpy as np
import pandas as pd

from recengine.dataset.columns import NEIGHBOUR, RATING
from recengine.dataset.dislikes import disliked
from recengine.dataset.ratings import Ratings
from recengine.explaining.terms import CONTRIBUTION, TERM, Explanation
from recengine.runtime.text import counted

_ITEMS_NAMED = 2

_WORTH_NAMING = 0.2
"""An item is named if it adds at least this share of what the strongest adds."""


def reason(ratings: Ratings, why: Explanation) -> str:
    """The method's own words, or else the largest terms. No dislike is given as a reason."""
    if why.reason:
        return why.reason
    helping = why.terms[why.terms[CONTRIBUTION] > 0]
    helping = helping.sort_values(CONTRIBUTION, ascending=False, kind="stable")
    others, neighbours = helping[helping[NEIGHBOUR].isna()], helping[helping[NEIGHBOUR].notna()]
    if len(neighbours) and not ratings.implicit:
        values = neighbours[RATING].to_numpy()
        if why.neighbour_side == "user":  # they are cited together, by their mean
            values = np.full(len(values), values.mean())
        neighbours = neighbours[~disliked(ratings.scale, values)]
    if neighbours.empty:
        return _without_neighbours(ratings, why, others)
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
    values = ratings.by_item.row(ratings.item_ids.code(why.item))[1]
    facts = _rated_by(ratings, values, "user").capitalize()
    own = helping[helping.index >= why.common_terms]
    if own.empty:
        return facts
    return f"{facts}. Largest term: {own[TERM].iloc[0]} (+{own[CONTRIBUTION].iloc[0]:.2f})"


def _rated_by(ratings: Ratings, values: np.ndarray, noun: str) -> str:
    people = counted(len(values), noun)
    if not len(values):
        return f"{'chosen' if ratings.implicit else 'rated'} by nobody yet"
    if ratings.implicit:
        return f"chosen by {people}"
    return f"rated {values.mean():.1f}{' on average' * (len(values) > 1)} by {people}"
