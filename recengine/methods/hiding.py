"""Keeping one rating from a method altogether, so that its value has no effect."""

from typing import NamedTuple
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np

from recengine.dataset.arrays import Codes, places_among
from recengine.dataset.ids import Id
from recengine.dataset.query import Queries
from recengine.dataset.ratings import Ratings
from recengine.dataset.scale import Scale
from recengine.errors import DataError
from recengine.methods.asking import one_query
from recengine.runtime.estimates import Estimate

QUICK_SECONDS = 0.1
"""A method that fits in less is fitted again for each rating that is hidden."""
FOLDS = 5
"""Any other is fitted without this share of the users, and that fit serves all their ratings."""

_PARTS: WeakKeyDictionary[Ratings, WeakValueDictionary[int, Ratings]] = WeakKeyDictionary()
"""The ratings without each fold, shared by the methods for as long as a model has them."""


class Hidden(NamedTuple):
    ratings: Ratings
    position: int
    fold: int | None
    """Which users are left out of the fit, if any are."""
    asking: Queries
    """The user with their other ratings, at the time of the hidden one."""

    @property
    def actual(self) -> float:
        return float(self.ratings.values[self.position])

    @property
    def scale(self) -> Scale:
        """Unless it was declared, it goes by the other ratings alone."""
        lowest, low, high, highest = self.ratings.extremes
        ends = low if self.actual == lowest else lowest, high if self.actual == highest else highest
        return self.ratings.scale.for_part(np.array(ends))

    @property
    def how(self) -> str:
        if self.fold is None:
            return "Fitted again without it."
        return "Fitted without this user and some others, then given the user's other ratings."

    def training(self) -> Ratings:
        """What the method may learn from."""
        ratings = self.ratings
        if self.fold is None:
            return ratings.subset(np.arange(len(ratings)) != self.position)
        parts = _PARTS.setdefault(ratings, WeakValueDictionary())
        if (part := parts.get(self.fold)) is None:
            kept = np.repeat(_folds(ratings) != self.fold, ratings.counts("user"))
            part = parts[self.fold] = ratings.subset(kept)
        return part

    def query(self, training: Ratings) -> Queries:
        if self.fold is None:
            return Queries.of_users(training, self.asking.rows, self.asking.moments)
        return self.asking


def hide(ratings: Ratings, user: Id, item: Id, fit: Estimate) -> Hidden:
    position, times = ratings.position(user, item), ratings.timestamps
    assert position is not None
    if len(ratings) == 1:
        raise DataError("That is the only rating, so nothing is left to predict it from.")
    query = one_query(ratings, user, None if times is None else times[position])
    is_slow = fit.seconds > QUICK_SECONDS and len(ratings.users) >= FOLDS
    fold = int(_folds(ratings)[query.rows[0]]) if is_slow else None
    return Hidden(ratings, position, fold, query.without(ratings.item_codes[position]))


def _folds(ratings: Ratings) -> Codes:
    return places_among(ratings.counts("user") > 0)[:-1] % FOLDS
