"""Bayesian matrix factorisation, by Gibbs sampling.

A rating is normal around two biases plus a dot product. Its precision is a common one, times the
user's, times the item's, each with a gamma prior. A row's bias and factors are normal around a
regression on who rated what, and for an item on its tags, with an inverse-Wishart covariance.
All of it is sampled.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular

from recengine import progress
from recengine.dataset.arrays import Codes, Floats
from recengine.methods.factors.draws import Draw, Items, Numbers, with_unknown
from recengine.methods.factors.least_squares import Entries, Regression, Singles
from recengine.methods.factors.new_items import NewItems
from recengine.methods.factors.priors import Prior
from recengine.methods.factors.single_site import redraw, uncorrelated
from recengine.methods.factors.tag_effects import TagEffects
from recengine.runtime.threads import run_all

_BURN_IN = 0.2
_MOST_DRAWS, _FEWEST_DRAWS = 32, 6
_BYTES_FOR_DRAWS = 40_000_000
_BYTES_A_RATING = 32
_ROWS_FOR_TWO_THREADS = 3_000


class Posterior(NamedTuple):
    draws: list[Draw]
    user_precisions: Floats
    item_precisions: Floats
    """A rating's precision is its user's times its item's. Each ends with that of an unknown."""
    fitted: Floats
    doubts: Floats
    """The mean and the variance, over the draws, of each pair that was watched."""


class Side:
    """The state of the users, or of the items."""

    def __init__(
        self,
        entries: Entries,
        features: Singles,
        prior: Prior,
        seed: np.random.Generator,
        tags: TagEffects | None = None,
    ) -> None:
        self._entries, self._features, self._prior = entries, features, prior
        self._tags, self._random = tags, seed.spawn(1)[0]
        self._halves = np.diff(entries.starts) / 2
        self._gram = features[:-1].astype(np.float64).T @ features[:-1]
        self._pull = 1.0
        self._streams: dict[int, np.random.Generator] = {}
        self._seed = int(seed.integers(2**63))
        shape = len(self._halves), len(prior.variances)
        self.vectors = prior.first_spreads * seed.standard_normal(shape, np.float32)
        self.precisions = np.ones(len(self._halves))

    def draw_prior(self) -> None:
        """The regressions and the covariance around them, given the vectors."""
        random, (count, size), rows = self._random, self.vectors.shape, self._prior.rows
        vectors = self.vectors if self._tags is None else self.vectors - self._tags.sums
        pulls = np.append(np.full(len(self._gram) - 2, self._pull), [1.0, 1.0])
        lower = np.linalg.cholesky(self._gram + np.diag(pulls))
        halfway = _solve(lower, (self._features[:-1].T @ vectors).astype(np.float64))
        scatter = vectors.T @ vectors - halfway.T @ halfway + rows * np.diag(self._prior.variances)
        # Bartlett's decomposition of a Wishart matrix.
        bartlett = np.tril(random.standard_normal((size, size)), -1)
        np.fill_diagonal(bartlett, np.sqrt(random.chisquare(count + size + rows - np.arange(size))))
        self.cholesky = _solve(bartlett, np.linalg.cholesky(scatter).T).T
        noise = random.standard_normal(halfway.shape) @ self.cholesky.T
        self.coefficients = _solve(lower, halfway + noise, "T")
        whitened = np.linalg.solve(self.cholesky, self.coefficients[:-2].T)
        self._pull = random.gamma(1 + whitened.size / 2) / (1 + (whitened**2).sum() / 2)
        self._prior_means = self._features[:-1] @ self.coefficients.astype(np.float32)
        if self._tags is not None:
            root = self.cholesky.T.astype(np.float32)
            shifts = random.standard_normal(self._tags.vectors.shape, np.float32) @ root
            self._tags.update(self.vectors - self._prior_means, (root**2).sum(0), shifts)
            self._prior_means += self._tags.sums

    def draw_rows(self, other: "Side", common: float, whole: bool = False) -> float:
        """Every vector and precision, given the other side. Returns a new common precision.

        Drawing each vector `whole` takes longer, and gives the conditional `means` too.
        """
        given, prior = Items.with_biases(other.vectors), self._prior
        rows = self._entries, self._prior_means, common * self.precisions, self._noise
        if whole:
            regression = Regression(given.design, self.cholesky, given.offsets, other.precisions)
            self.means, deviations, misfits = regression.solve(*rows)
            self.vectors = self.means + deviations
        else:
            regression = uncorrelated(given, self.cholesky, other.precisions, other._halves)
            misfits = redraw(regression, *rows, self.vectors)
        misfits = prior.steadied(misfits, 2 * self._halves)
        shapes, rates = prior.shape + self._halves, prior.shape + common * misfits / 2
        self.precisions = self._random.standard_gamma(shapes) / rates
        self.expected_precisions = shapes / rates
        misfit = self.precisions @ misfits
        return float(self._random.gamma(1 + self._halves.sum()) / (1 + misfit / 2))

    def as_items(self, unknown: Numbers, scatter: Floats) -> tuple[Items, Items]:
        """The draw and its conditional means, in half precision: that is far below their noise."""
        stranger = unknown + scatter @ self._random.standard_normal(len(scatter))
        return (
            Items.with_biases(with_unknown(self.vectors, stranger), np.float16),
            Items.with_biases(with_unknown(self.means, unknown), np.float16),
        )

    def _noise(self, first: int, count: int) -> Singles:
        """Each run of rows has its own stream, so it does not matter which thread comes first."""
        if first not in self._streams:
            self._streams[first] = np.random.Generator(np.random.SFC64([self._seed, int(first)]))
        return self._streams[first].standard_normal((count, len(self.cholesky)), np.float32)


def draws_kept(ratings: int, items: int, factors: int) -> tuple[int, int]:
    """How many, and the bytes of each."""
    room, each = max(_BYTES_FOR_DRAWS, _BYTES_A_RATING * ratings), 4 * (items + 1) * (factors + 3)
    return int(np.clip(room // each, _FEWEST_DRAWS, _MOST_DRAWS)), each


def sample(
    users: Side,
    items: Side,
    new_items: NewItems,
    sweeps: int,
    count: int,
    watched: tuple[Codes, Codes],
) -> Posterior:
    """`count` draws at most. `watched` has the users and the items of some pairs."""
    kept = set(np.linspace(sweeps - 1, int(_BURN_IN * sweeps), count).round())
    draws, fitted, common, common_sum = [], [], 1.0, 0.0
    user_sums, item_sums = np.zeros(len(users.vectors)), np.zeros(len(items.vectors))
    # On a small table, handing the two priors to the threads would take longer than drawing them.
    at_once = len(users.vectors) + len(items.vectors) >= _ROWS_FOR_TWO_THREADS
    for sweep in range(sweeps):
        with progress.step(3 * sweep, 3 * sweeps):
            run_all(_draw_priors, [[items], [users]] if at_once else [[items, users]])
        with progress.step(3 * sweep + 1, 3 * sweeps):
            common = items.draw_rows(users, common, whole=sweep in kept)
        with progress.step(3 * sweep + 2, 3 * sweeps):
            common = users.draw_rows(items, common)
        if sweep in kept:
            unknown, tags = new_items.learn(items.means)
            tables = items.as_items(unknown, new_items.scatter(items.vectors))
            draws.append(Draw(*tables, users.coefficients, users.cholesky, tags))
            fitted.append(Items.with_biases(items.vectors).score(users.vectors, *watched))
            user_sums += users.expected_precisions
            item_sums += items.expected_precisions
            common_sum += common
    user_means, item_means = (np.append(sums / len(draws), 1.0) for sums in (user_sums, item_sums))
    doubts = np.var(fitted, axis=0, ddof=1)
    item_means *= common_sum / len(draws)
    return Posterior(draws, user_means, item_means, np.mean(fitted, axis=0), doubts)


def _draw_priors(sides: list[Side]) -> None:
    for side in sides:
        side.draw_prior()


def _solve(lower: Numbers, given: Numbers, transposed: str = "N") -> Floats:
    return solve_triangular(lower, given, transposed, lower=True, check_finite=False)
