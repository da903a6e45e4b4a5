"""The one bias model, shared by the `bias` method, `pearson-baseline` and baseline centering."""

from typing import NamedTuple

import numpy as np
from pydantic import Field

from recengine.dataset.arrays import UNKNOWN, Codes, Floats, Offsets, lookup
from recengine.dataset.ratings import Ratings
from recengine.dataset.sparse import Sparse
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

    def of_histories(self, histories: Sparse, user_reg: float) -> "Biases":
        """With the biases of people who have these histories in place of the users'."""
        residuals = histories.row_sums(histories.values - self.mean - self.item[histories.indices])
        return self._replace(user=residuals / _weights(histories.counts(), user_reg))

    def with_newcomers(self, histories: Sparse, user_reg: float) -> "Biases":
        """With theirs after the users'."""
        return self._replace(user=np.append(self.user, self.of_histories(histories, user_reg).user))

    def terms(self, user: int, item: int) -> dict[str, float]:
        """`expected` for one pair, in named parts."""
        return {
            "Global mean": self.mean,
            "User's bias": 0.0 if user == UNKNOWN else self.user[user],
            "Item's bias": 0.0 if item == UNKNOWN else self.item[item],
        }


def damped_means(rows: Sparse, mean: float, damping: float = 0.0) -> Floats:
    """Each row's mean, as if it had `damping` more ratings at `mean`; `mean` for an empty one."""
    counts = rows.counts()
    return np.where(counts, (rows.row_sums() + damping * mean) / _weights(counts, damping), mean)


def _weights(counts: Offsets, reg: float) -> Floats:
    """Never 0, which a row without ratings could otherwise have."""
    return np.maximum(counts, 1.0) + reg


def fit_biases(ratings: Ratings, parameters: BiasParameters) -> Biases:
    """Alternating regularised means, items first."""
    matrix, mean = ratings.by_user, ratings.mean
    rated = matrix.with_values(np.ones(len(ratings))).to_scipy()
    rated_by = rated.T
    centred = matrix.with_values(matrix.values - mean)
    everyone = np.ones(matrix.height)
    user_sums, item_sums = centred.row_sums(), centred.to_scipy().T @ everyone
    user_weights = _weights(ratings.counts("user"), parameters.user_reg)
    item_weights = _weights(ratings.counts("item"), parameters.item_reg)
    user, item = np.zeros(matrix.height), np.zeros(matrix.width)
    for _ in range(parameters.sweeps):
        item = (item_sums - rated_by @ user) / item_weights
        user = (user_sums - rated @ item) / user_weights
    return Biases(mean, user, item)
