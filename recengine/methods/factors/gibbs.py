"""Bayesian matrix factorisation, by block Gibbs sampling.

A rating is normal around two biases plus a dot product. Its precision is a common one, times the
user's, times the item's, each with a gamma prior. A row's bias and factors are normal around a
regression on who rated what, with an inverse-Wishart covariance. All of it is sampled.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular

from recengine import progress
from recengine.dataset.arrays import Floats
from recengine.methods.factors.draws import Draw, Items, Numbers, with_unknown
from recengine.methods.factors.implicit_features import ImplicitFeatures
from recengine.methods.factors.least_squares import Entries, Regression, Singles

_BURN_IN = 0.2
_MOST_DRAWS, _FEWEST_DRAWS = 32, 6
_BYTES_FOR_DRAWS = 40_000_000
_BYTES_A_RATING = 32

_FIRST_SPREAD = 0.25
"""Small factors shrink their own prior, and the chain takes very long to escape from that."""
_USER_SHAPE, _ITEM_SHAPE = 5.0, 20.0
"""Of the gamma priors: users differ in how erratic they are, more than items do."""
_BIAS_VARIANCE, _FACTOR_VARIANCE, _PRIOR_ROWS = 0.1, 0.05, 60
"""The covariance is expected to be this, as surely as so many rows would show it."""


class Posterior(NamedTuple):
    draws: list[Draw]
    user_precisions: Floats
    item_precisions: Floats
    """A rating's precision is its user's times its item's. Each ends with that of an unknown."""


class _Side:
    """The state of the users, or of the items."""

    def __init__(
        self,
        entries: Entries,
        features: Singles,
        size: int,
        shape: float,
        seed: np.random.Generator,
    ) -> None:
        self._entries, self._features, self._shape, self._random = entries, features, shape, seed
        self._halves = np.diff(entries.starts) / 2
        self._gram = features[:-1].astype(np.float64).T @ features[:-1]
        self._scale = _PRIOR_ROWS * np.diag([_BIAS_VARIANCE] + [_FACTOR_VARIANCE] * (size - 1))
        self._pull = 1.0
        self._streams: dict[int, np.random.Generator] = {}
        self._seed = int(seed.integers(2**63))
        self.vectors = _FIRST_SPREAD * seed.standard_normal((len(self._halves), size), np.float32)
        self.precisions = np.ones(len(self._halves))

    def draw_prior(self) -> None:
        """The regression on the features and the covariance around it, given the vectors."""
        random, (count, size) = self._random, self.vectors.shape
        pulls = np.append(np.full(len(self._gram) - 2, self._pull), [1.0, 1.0])
        lower = np.linalg.cholesky(self._gram + np.diag(pulls))
        halfway = _solve(lower, (self._features[:-1].T @ self.vectors).astype(np.float64))
        scatter = self.vectors.T @ self.vectors - halfway.T @ halfway + self._scale
        # Bartlett's decomposition of a Wishart matrix.
        bartlett = np.tril(random.standard_normal((size, size)), -1)
        np.fill_diagonal(
            bartlett, np.sqrt(random.chisquare(count + size + _PRIOR_ROWS - np.arange(size)))
        )
        self.cholesky = _solve(bartlett, np.linalg.cholesky(scatter).T).T
        noise = random.standard_normal(halfway.shape) @ self.cholesky.T
        self.coefficients = _solve(lower, halfway + noise, "T")
        whitened = np.linalg.solve(self.cholesky, self.coefficients[:-2].T)
        self._pull = random.gamma(1 + whitened.size / 2) / (1 + (whitened**2).sum() / 2)

    def draw_rows(self, other: "_Side", common: float) -> float:
        """Every vector and precision, given the other side. Returns a new common precision."""
        priors = self._features @ self.coefficients.astype(np.float32)
        design, offsets = Items.with_biases(other.vectors)
        regression = Regression(design, self.cholesky, offsets, other.precisions)
        solved = regression.solve(self._entries, priors, common * self.precisions, self._noise)
        self.means, self.unknown = solved.means, priors[-1]
        self.vectors = solved.means + solved.deviations
        shapes, rates = self._shape + self._halves, self._shape + common * solved.misfits / 2
        self.precisions = self._random.standard_gamma(shapes) / rates
        self.expected_precisions = shapes / rates
        misfit = self.precisions @ solved.misfits
        return float(self._random.gamma(1 + self._halves.sum()) / (1 + misfit / 2))

    def as_items(self) -> tuple[Items, Items]:
        """The draw and its conditional means, in half precision: that is far below their noise."""
        stranger = self.unknown + self.cholesky @ self._random.standard_normal(len(self.cholesky))
        return (
            Items.with_biases(with_unknown(self.vectors, stranger), np.float16),
            Items.with_biases(with_unknown(self.means, self.unknown), np.float16),
        )

    def _noise(self, first: int, count: int) -> Singles:
        """Each run of rows has its own stream, so it does not matter which thread comes first."""
        if first not in self._streams:
            self._streams[first] = np.random.default_rng([self._seed, int(first)])
        return self._streams[first].standard_normal((count, len(self.cholesky)), np.float32)


def draws_kept(ratings: int, items: int, factors: int) -> tuple[int, int]:
    """How many, and the bytes of each."""
    room, each = max(_BYTES_FOR_DRAWS, _BYTES_A_RATING * ratings), 4 * (items + 1) * (factors + 3)
    return int(np.clip(room // each, _FEWEST_DRAWS, _MOST_DRAWS)), each


def sample(
    by_user: Entries,
    by_item: Entries,
    features: ImplicitFeatures,
    factors: int,
    sweeps: int,
    random: np.random.Generator,
) -> Posterior:
    users = _Side(by_user, features.users, factors + 1, _USER_SHAPE, random)
    items = _Side(by_item, features.items, factors + 1, _ITEM_SHAPE, random)
    count, _ = draws_kept(len(by_user.values), len(items.vectors), factors)
    first = int(_BURN_IN * sweeps)
    kept = set(np.linspace(sweeps - 1, first, count).round())
    draws, common = [], 1.0
    user_sums, item_sums, common_sum = (
        np.zeros(len(users.vectors)),
        np.zeros(len(items.vectors)),
        0.0,
    )
    for sweep in range(sweeps):
        with progress.step(2 * sweep, 2 * sweeps):
            items.draw_prior()
            common = items.draw_rows(users, common)
        with progress.step(2 * sweep + 1, 2 * sweeps):
            users.draw_prior()
            common = users.draw_rows(items, common)
        if sweep in kept:
            draws.append(Draw(*items.as_items(), users.coefficients, users.cholesky))
            user_sums += users.expected_precisions
            item_sums += items.expected_precisions
            common_sum += common
    user_means, item_means = (np.append(sums / len(draws), 1.0) for sums in (user_sums, item_sums))
    return Posterior(draws, user_means, item_means * common_sum / len(draws))


def _solve(lower: Numbers, given: Numbers, transposed: str = "N") -> Floats:
    return solve_triangular(lower, given, transposed, lower=True, check_finite=False)
