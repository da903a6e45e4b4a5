"""Keeping one rating from a method altogether, so that its value has no effect."""

from typing import NamedTuple

import numpy as np

from recengine.dataset.arrays import Flags, places_among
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


class Hidden(NamedTuple):
    training: Flags
    """The pairs that the method may learn from."""
    fold: int | None
    """Which users are left out of those, if any are."""
    asking: Queries
    """The user with their other ratings, at the time of the hidden one."""
    actual: float
    scale: Scale

    @property
    def how(self) -> str:
        if self.fold is None:
            return "Fitted again without it."
        return "Fitted without this user and some others, then given the user's other ratings."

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
    training, fold = np.ones(len(ratings), bool), None
    training[position] = False
    scale = ratings.scale.for_part(ratings.values[training])
    folds = places_among(ratings.counts("user") > 0)[:-1] % FOLDS
    if fit.seconds > QUICK_SECONDS and len(ratings.users) >= FOLDS:
        fold = int(folds[query.rows[0]])
        training = np.repeat(folds != fold, ratings.counts("user"))
    asking = query.without(ratings.item_codes[position])
    return Hidden(training, fold, asking, float(ratings.values[position]), scale)
