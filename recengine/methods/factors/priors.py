"""What `bayes` and `als` expect before they learn, from a first look at the ratings."""

from typing import NamedTuple

import numpy as np

from recengine.dataset.arrays import Floats, Offsets
from recengine.dataset.biases import Biases, BiasParameters, fit_biases
from recengine.dataset.ratings import Ratings
from recengine.methods.factors.least_squares import Singles

_USER_SHAPE, _ITEM_SHAPE = 5.0, 20.0
"""Of the gamma priors: users differ in how erratic they are, more than items do."""
_FACTOR_VARIANCE, _ROWS = 0.05, 60
_USUAL_SIGNAL = 0.4
"""The variance of both biases over that of the noise. Where it is less, so is that of tastes,
unless what the biases leave has a clear pattern."""
_CLEAR_PATTERN = 1.1, 1.3
_POWER_STEPS, _DAMPING = 15, 10
_LEAST_SHARE = 0.1
_FIRST_SPREAD = 1.12
"""In the prior's standard deviations. Small factors shrink their own prior, and the chain takes
very long to escape from that."""
_HALF_STEADY = 8.0
"""The fourth power of the skewness at which half of the noise is fixed."""


class Prior(NamedTuple):
    """Of the users or of the items, for ratings in standard deviations."""

    variances: Floats
    rows: float
    """A vector is expected to have those variances, as surely as so many rows would show it."""
    shape: float
    noise: float
    """The variance that the biases leave."""
    steadiness: float
    """The share of each row's noise that is fixed at `noise`, and not learned."""

    @property
    def first_spreads(self) -> Singles:
        return (_FIRST_SPREAD * np.sqrt(self.variances)).astype(np.float32)

    def steadied(self, misfits: Floats, counts: Floats) -> Floats:
        """Where most ratings are the top one, those can be matched exactly. Left to itself, the
        noise would then fall toward 0, and the factors would learn the rest by heart."""
        return (1 - self.steadiness) * misfits + self.steadiness * self.noise * counts

    def noise_without(self, misfits: Floats, counts: Offsets) -> Floats:
        """What share of a row's noise would be left without a rating that has this misfit."""
        shapes = self.shape + counts / 2
        return np.maximum(1 - (1 - self.steadiness) * (misfits - 1) / (2 * shapes - 1), 0.25)


def priors(ratings: Ratings, standardised: Singles, factors: int) -> tuple[Prior, Prior]:
    """The users' and the items'."""
    biases = fit_biases(ratings, BiasParameters())
    signals = 1 / biases.user_reg, 1 / biases.item_reg
    noise = 1 / (1 + sum(signals))
    tastes = [_FACTOR_VARIANCE * strength_of_tastes(ratings, biases)] * factors
    lopsided = float(np.mean(standardised**3, dtype=np.float64)) ** 4
    steadiness = lopsided / (lopsided + _HALF_STEADY)

    def prior(signal: float, count: int, shape: float) -> Prior:
        # Rare low ratings would pass for strong tastes, so lopsided ones move the prior less.
        rows = _ROWS + count * steadiness**2
        return Prior(np.array([signal * noise, *tastes]), rows, shape, noise, steadiness)

    users, items = len(ratings.users), len(ratings.items)
    return prior(signals[0], users, _USER_SHAPE), prior(signals[1], items, _ITEM_SHAPE)


def strength_of_tastes(ratings: Ratings, biases: Biases) -> float:
    """To be expected, as a share of that in ratings of films or books. `biases` are estimated."""
    share = (1 / biases.user_reg + 1 / biases.item_reg) / _USUAL_SIGNAL
    if share < 1:
        share = max(share, float(np.interp(_pattern(ratings, biases), _CLEAR_PATTERN, (0, 1))))
    return min(max(share, _LEAST_SHARE), 1.0)


def _pattern(ratings: Ratings, biases: Biases) -> float:
    """The largest singular value of the residuals, over that which they have with random signs."""
    users, items, random = ratings.user_codes, ratings.item_codes, np.random.default_rng(0)
    counts = (ratings.counts("user")[users] + _DAMPING) * (ratings.counts("item")[items] + _DAMPING)
    residuals = (ratings.values - biases.expected(users, items)) / np.sqrt(counts)
    largest = []
    for signs in (1, random.choice([-1, 1], len(ratings))):
        matrix = ratings.by_user.with_values(signs * residuals).to_scipy()
        vector = random.standard_normal(matrix.shape[1])
        for _ in range(_POWER_STEPS):
            vector = matrix.T @ (matrix @ (vector / (np.linalg.norm(vector) or 1)))
        largest.append(np.linalg.norm(vector) ** 0.5)
    return float(largest[0] / (largest[1] or 1))
