"""The one bias model, shared by the `bias` method, `pearson-baseline` and baseline centering."""

from typing import NamedTuple

import numpy as np
from pydantic import Field

from recengine.dataset.arrays import UNKNOWN, Codes, Floats, lookup
from recengine.dataset.ids import Side
from recengine.dataset.query import History
from recengine.dataset.ratings import Ratings
from recengine.runtime.parameters import Parameters, usually


class BiasParameters(Parameters):
    user_reg: float = Field(
        3.0,
        ge=0,
        le=10_000,
        description="Pulls each user's bias toward 0, as this many average ratings would.",
        json_schema_extra=usually(0, 30),
    )
    item_reg: float = Field(
        3.0,
        ge=0,
        le=10_000,
        description="Pulls each item's bias toward 0, as this many average ratings would.",
        json_schema_extra=usually(0, 30),
    )
    sweeps: int = Field(
        10, ge=1, le=100, description="How often the item and user biases are refitted in turn."
    )


class Biases(NamedTuple):
    """A rating is expected to be `mean + user[u] + item[i]`."""

    mean: float
    user: Floats
    item: Floats

    def expected(self, users: Codes, items: Codes) -> Floats:
        return self.mean + lookup(self.user, users, 0.0) + lookup(self.item, items, 0.0)

    def with_newcomer(self, history: History, user_reg: float) -> "Biases":
        """These biases, and as the last user's that of someone with this history."""
        residual = (history.values - self.mean - self.item[history.items]).sum()
        bias = residual / (len(history.items) + user_reg) if len(history.items) else 0.0
        return self._replace(user=np.append(self.user, bias))

    def terms(self, user: int, item: int) -> dict[str, float]:
        """`expected` for one pair, in named parts."""
        return {
            "Global mean": self.mean,
            "User's bias": 0.0 if user == UNKNOWN else self.user[user],
            "Item's bias": 0.0 if item == UNKNOWN else self.item[item],
        }


def damped_means(ratings: Ratings, side: Side, damping: float = 0.0) -> Floats:
    """Each user's or item's mean, as if it had `damping` more ratings at the global mean."""
    matrix = ratings.by(side)
    return (matrix.row_sums() + damping * ratings.mean) / (matrix.counts() + damping)


def fit_biases(ratings: Ratings, parameters: BiasParameters) -> Biases:
    """Alternating regularised means, items first."""
    matrix, mean = ratings.by_user, ratings.mean
    rated = matrix.with_values(np.ones(len(ratings))).to_scipy()
    rated_by = rated.T
    centred = matrix.with_values(matrix.values - mean)
    everyone = np.ones(matrix.height)
    user_sums, item_sums = centred.row_sums(), centred.to_scipy().T @ everyone
    user_weights = matrix.counts() + parameters.user_reg
    item_weights = rated_by @ everyone + parameters.item_reg
    user, item = np.zeros(matrix.height), np.zeros(matrix.width)
    for _ in range(parameters.sweeps):
        item = (item_sums - rated_by @ user) / item_weights
        user = (user_sums - rated @ item) / user_weights
    return Biases(mean, user, item)
