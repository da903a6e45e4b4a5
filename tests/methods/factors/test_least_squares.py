import numpy as np
import pytest

from recengine.dataset.sparse import sparse
from recengine.methods.factors.least_squares import Entries, Regression, tasks


def problem(seed, size):
    """Rows from empty to far longer than `size`, so that both ways of solving are used."""
    random, width = np.random.default_rng(seed), 200
    counts = [0, 1, 2, size // 2, size, 65, 190]
    indices = np.concatenate([np.sort(random.permutation(width)[:count]) for count in counts])
    rows = sparse(np.cumsum([0, *counts]), indices, random.normal(size=len(indices)), width)
    root = np.linalg.cholesky(np.cov(random.normal(size=(size, 4 * size + 5))).reshape(size, size))
    columns = 0.4 * random.normal(size=(width, size)), root, random.normal(size=width)
    return random, rows, columns


@pytest.mark.parametrize("size", [1, 3, 16, 17, 32, 51, 130])
def test_means_and_draws_are_those_of_the_exact_posterior(size):
    random, rows, (design, root, offsets) = problem(size, size)
    by_entry, by_row, by_column = (
        random.uniform(0.5, 2, count) for count in (len(rows.values), rows.height, rows.width)
    )
    priors = random.normal(size=(rows.height, size))
    regression = Regression(design, root, offsets, by_column)
    entries = Entries.of(rows, rows.values, by_entry)
    # Draws from the unit vectors are the columns of a root of the posterior's covariance.
    draws = [
        regression.solve(entries, priors, by_row, lambda _, n, unit=unit: np.tile(unit, (n, 1)))
        for unit in np.eye(size, dtype=np.float32)
    ]
    for row in range(rows.height):
        columns, values = rows.row(row)
        weights = by_entry[rows.starts[row] : rows.starts[row + 1]] * by_column[columns]
        own, targets = design[columns], values - offsets[columns]
        prior_precision = np.linalg.inv(root @ root.T)
        covariance = np.linalg.inv(prior_precision + by_row[row] * (own.T * weights) @ own)
        mean = covariance @ (
            prior_precision @ priors[row] + by_row[row] * (own.T * weights) @ targets
        )
        deviations = np.array([draw.deviations[row] for draw in draws])
        np.testing.assert_allclose(draws[0].means[row], mean, atol=2e-4)
        np.testing.assert_allclose(deviations.T @ deviations, covariance, atol=2e-4)
        misfit = weights @ (targets - own @ (mean + deviations[0])) ** 2
        assert draws[0].misfits[row] == pytest.approx(misfit, rel=1e-3, abs=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_tasks_cover_every_row_once(seed):
    counts = np.random.default_rng(seed).lognormal(3, 2, 10**seed).astype(int)
    rows = np.arange(len(counts))
    np.testing.assert_array_equal(np.concatenate([rows[run] for run in tasks(counts)]), rows)
