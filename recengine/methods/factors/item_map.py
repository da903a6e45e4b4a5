"""The items laid out in a plane, from the factors that a model has learned."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse.linalg import svds

from recengine.dataset import summaries
from recengine.dataset.arrays import Codes
from recengine.dataset.ratings import Ratings
from recengine.errors import DataError
from recengine.methods.factors.model import FactorModel

MOST_MAPPED = 1_000
MOST_FOUND = 12
OTHER = "Other"
_COLOURED_GENRES = 9


class ItemMap(NamedTuple):
    places: pd.DataFrame
    """A row an item: label, ratings, genre, x, y, and whether the search `found` it."""
    kept: float
    """The share of the differences between the items' factors that the two axes show."""


def item_map(model: FactorModel[Any], search: str = "") -> ItemMap:
    """The most rated items and those that `search` finds, on two principal components.

    Only the direction of an item's factors counts: their length mostly tells how well known it is.
    """
    ratings, counts = model.ratings, model.ratings.counts("item")
    if len(ratings.items) < 3 or len(ratings.users) < 2:
        raise DataError("A map needs at least three items and two users.")
    if model.predicts_ratings and not np.ptp(ratings.values):
        raise DataError("All ratings are equal, so there are no tastes to map.")
    busiest = summaries.busiest(ratings, "item", MOST_MAPPED)
    found = ratings.item_ids.search(search, counts) if search.strip() else busiest[:0]
    found = found[counts[found] > 0][:MOST_FOUND]
    codes = np.append(busiest, np.setdiff1d(found, busiest))
    factors = model.factors_of(codes)
    factors /= np.maximum(np.linalg.norm(factors, axis=1, keepdims=True), 1e-9)
    factors -= factors[: len(busiest)].mean(0)
    among = factors[: len(busiest)]
    if among.shape[1] < 3 or not (total := (among**2).sum()) > 1e-9:
        raise DataError("The factors are too few, or too alike, to draw a map from.")
    _, lengths, axes = svds(among, 2, rng=0)
    y, x = axes @ factors.T
    places = {
        "label": ratings.item_ids.labels(codes),
        "ratings": counts[codes],
        "genre": _telling_genres(ratings, codes),
        "x": x,
        "y": y,
        "found": np.isin(codes, found),
    }
    return ItemMap(pd.DataFrame(places), float((lengths**2).sum() / total))


def _telling_genres(ratings: Ratings, codes: Codes) -> list[str]:
    """Of each item's genres that are common enough for a colour, the rarest."""
    genres, telling = ratings.catalogue.genres(codes), np.full(len(codes), OTHER, object)
    for genre in genres[genres.index < MOST_MAPPED].value_counts().index[:_COLOURED_GENRES]:
        telling[genres.index[genres == genre]] = genre
    return list(telling)
