"""The one bias model, shared by the `bias` method, `pearson-baseline` and baseline centering."""

import math
from typing import NamedTuple

import numpy as np
import scipy.sparse
from pydantic import Field

from recengine.dataset.arrays import UNKNOWN, Codes, Floats, Offsets, lookup
from recengine.dataset.estimating import beyond_chance, short
from recengine.dataset.ratings import Ratings
from recengine.dataset.sparse import Sparse
from recengine.runtime.parameters import Parameters, usually

USUAL_REG = 3.0
"""What suits most ratings of films and books. A table too small to tell stays near it."""
LARGEST_REG = 10_000.0
_PAIRS_FOR_THE_USUAL = 4.0
_ESTIMATING_SWEEPS = 2
_STANDARD_ERRORS = 1.5


class BiasParameters(Parameters):
    user_reg: float | None = Field(
        None,
        ge=0,
        le=LARGEST_REG,
        description="Pulls each user's bias toward 0, as this many average ratings would. "
        "Unless given, it is estimated from how much the users differ.",
        json_schema_extra=usually(0, 30),
    )
    item_reg: float | None = Field(
        None,
        ge=0,
        le=LARGEST_REG,
        description="Pulls each item's bias toward 0, as this many average ratings would. "
        "Unless given, it is estimated from how much the items differ.",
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
    user_reg: float
    item_reg: float
    """The values that were used, whether given or estimated."""

    def expected(self, users: Codes, items: Codes) -> Floats:
        return self.mean + lookup(self.user, users, 0.0) + lookup(self.item, items, 0.0)

    def of_histories(self, histories: Sparse) -> "Biases":
        """With the biases of people who have these histories in place of the users'."""
        residuals = histories.row_sums(histories.values - self.mean - self.item[histories.indices])
        return self._replace(user=residuals / _weights(histories.counts(), self.user_reg))

    def with_newcomers(self, histories: Sparse) -> "Biases":
        """With theirs after the users'."""
        return self._replace(user=np.append(self.user, self.of_histories(histories).user))

    def terms(self, user: int, item: int) -> dict[str, float]:
        """`expected` for one pair, in named parts."""
        of_user = 0.0 if user == UNKNOWN else self.user[user]
        of_item = 0.0 if item == UNKNOWN else self.item[item]
        return {
            "Global mean": self.mean,
            f"User's bias (reg {self.user_reg:g})": of_user,
            f"Item's bias (reg {self.item_reg:g})": of_item,
        }


def damped_means(rows: Sparse, mean: float, damping: float = 0.0) -> Floats:
    """Each row's mean, as if it had `damping` more ratings at `mean`; `mean` for an empty one."""
    counts = rows.counts()
    return np.where(counts, (rows.row_sums() + damping * mean) / _weights(counts, damping), mean)


def _weights(counts: Offsets, reg: float) -> Floats:
    """Never 0, which a row without ratings could otherwise have."""
    return np.maximum(counts, 1.0) + reg


class _Groups(NamedTuple):
    """The ratings less their mean, grouped by user or by item."""

    counts: Offsets
    sums: Floats
    members: scipy.sparse.sparray
    """1 where a group has a rating from, or of, one of the other side's."""

    def sums_without(self, other_biases: Floats) -> Floats:
        return np.asarray(self.sums - self.members @ other_biases)

    def squares_explained(self, biases: Floats) -> float:
        """How much the ratings' sum of squares falls when these biases are taken from them."""
        return float((biases * (2 * self.sums - self.counts * biases)).sum())


def fit_biases(ratings: Ratings, parameters: BiasParameters) -> Biases:
    """Alternating regularised means, items first."""
    matrix, mean = ratings.by_user, ratings.mean
    rated = matrix.with_values(np.ones(len(ratings))).to_scipy()
    centred = matrix.with_values(matrix.values - mean)
    users = _Groups(ratings.counts("user"), centred.row_sums(), rated)
    items = _Groups(ratings.counts("item"), centred.to_scipy().T @ np.ones(matrix.height), rated.T)
    user_reg, item_reg = parameters.user_reg, parameters.item_reg
    if user_reg is None or item_reg is None:
        squares = float(np.einsum("i,i", centred.values, centred.values))
        user_reg, item_reg = _estimate_regs(users, items, squares, parameters)
    user_weights, item_weights = _weights(users.counts, user_reg), _weights(items.counts, item_reg)
    user, item = np.zeros(matrix.height), np.zeros(matrix.width)
    for sweep in range(parameters.sweeps):
        item = (items.sums_without(user) if sweep else items.sums) / item_weights
        user = users.sums_without(item) / user_weights
    return Biases(mean, user, item, user_reg, item_reg)


def _estimate_regs(
    users: _Groups, items: _Groups, squares: float, given: BiasParameters
) -> tuple[float, float]:
    """Each side's in turn, from what the other side's biases leave of the ratings."""
    sides, left = ((items, given.item_reg), (users, given.user_reg)), squares
    regs: list[float] = []
    biases = None
    for groups, reg in sides * _ESTIMATING_SWEEPS:
        sums = groups.sums if biases is None else groups.sums_without(biases)
        regs.append(_noise_over_signal(groups.counts, sums, left) if reg is None else reg)
        biases = sums / _weights(groups.counts, regs[-1])
        left = squares - groups.squares_explained(biases)
    return regs[-1], regs[-2]


def _noise_over_signal(counts: Offsets, sums: Floats, squares: float) -> float:
    """The variance within groups over that of their true means: the best regularisation.

    By a one-way analysis of variance, from the groups' sums and the sum of all squares.
    """
    sums, sizes = sums[counts > 0], counts[counts > 0].astype(np.float64)
    total, groups, of_means = sizes.sum(), len(sizes), (sums**2 / sizes).sum()
    if groups in (1, total) or not squares > 0:
        return USUAL_REG
    within = max(squares - of_means, 1e-6 * squares) / (total - groups)
    between = (of_means - sums.sum() ** 2 / total) / (groups - 1)
    size = (total - (sizes**2).sum() / total) / (groups - 1)
    error = math.sqrt(2 / (groups - 1) + 2 / (total - groups)) / size
    signal = beyond_chance((between / within - 1) / size, _STANDARD_ERRORS * error)
    # As a share of the variance, which is bounded, so that a tiny table cannot outvote the usual.
    share = np.average(
        [signal / (1 + signal), 1 / (1 + USUAL_REG)],
        weights=[2 / error**2, _PAIRS_FOR_THE_USUAL],
    )
    return short(min(1 / share - 1, LARGEST_REG), 3)
