import numpy as np
import pytest

from recengine.dataset.sparse import sparse
from recengine.methods.factors import single_site
from recengine.methods.factors.conjugate_gradient import improve
from recengine.methods.factors.draws import Draw, Items
from recengine.methods.factors.fold_in import FoldIn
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


def posterior(rows, row, design, root, offsets, weights, prior):
    """The mean and the covariance. `weights` go by column."""
    columns, values = rows.row(row)
    weighted, precision = design[columns].T * weights[columns], np.linalg.inv(root @ root.T)
    covariance = np.linalg.inv(precision + weighted @ design[columns])
    return covariance @ (precision @ prior + weighted @ (values - offsets[columns])), covariance


@pytest.mark.parametrize("size", [1, 5, 17, 130])
def test_conjugate_gradients_reach_the_exact_answer(size):
    random, rows, (design, root, _) = problem(size, size)
    vectors = random.normal(size=(rows.height, size)).astype(np.float32)
    improve(Regression(design, root), Entries.of(rows, rows.values, 1.5), vectors, 60)
    for row, vector in enumerate(vectors):
        given = design, root, np.zeros(200), np.full(200, 1.5), np.zeros(size)
        np.testing.assert_allclose(vector, posterior(rows, row, *given)[0], atol=1e-3)


@pytest.mark.parametrize("size", [2, 9, 19])
def test_single_sites_sample_the_exact_posterior(size):
    random, rows, (design, root, offsets) = problem(size, size)
    weights, priors = random.uniform(0.5, 2, 200), random.normal(size=(rows.height, size))
    regression = single_site.uncorrelated(Items(design, offsets), root, weights, np.ones(200))
    given = Entries.of(rows, rows.values), priors, np.full(rows.height, 0.7)
    vectors, draws = np.zeros((rows.height, size), np.float32), []

    def noise(_, count):
        return random.standard_normal((count, size), np.float32)

    for _ in range(4_000):
        misfits = single_site.redraw(regression, *given, noise, vectors)
        draws.append(vectors.copy())
    for row, own in enumerate(np.swapaxes(draws[50:], 0, 1)):
        mean, covariance = posterior(rows, row, design, root, offsets, 0.7 * weights, priors[row])
        standard = (own - mean) @ np.linalg.inv(np.linalg.cholesky(covariance)).T
        np.testing.assert_allclose(standard.mean(0), 0, atol=0.15)
        np.testing.assert_allclose(np.cov(standard.T), np.eye(size), atol=0.15)
        columns, values = rows.row(row)
        errors = values - offsets[columns] - design[columns] @ vectors[row]
        assert misfits[row] == pytest.approx(weights[columns] @ errors**2, rel=1e-3, abs=1e-4)


@pytest.mark.parametrize("size", [3, 16, 37])
@pytest.mark.parametrize("precision", [np.float16, np.float32])
def test_users_are_folded_in_and_scored_under_each_draw(size, precision):
    random, rows, _ = problem(0, size)
    weights, features, draws = random.uniform(0.5, 2, 200), np.ones((rows.height, 1)), []
    for seed in range(3):
        design, root, offsets = problem(seed, size)[2]
        design[0] = 1e-6  # below the normal numbers of half precision
        items = Items(design.astype(precision), offsets)
        draws.append(Draw(items, items, random.normal(size=(1, size)), root))
    entries = Entries.of(rows, rows.values)
    placed = FoldIn(draws, weights).place(entries, features, np.ones(rows.height), None)
    for (items, _, (prior,), root, _), (means, _) in zip(draws, placed, strict=True):
        design, codes = items.design.astype(float), np.arange(200, dtype=np.int32)
        for row, vector in enumerate(means):
            mean = posterior(rows, row, design, root, items.offsets, weights, prior)[0]
            np.testing.assert_allclose(vector, mean, atol=2e-4)
            scores = items.score(means, np.full_like(codes, row), codes)
            np.testing.assert_allclose(scores, items.offsets + design @ vector, atol=1e-12)


@pytest.mark.parametrize("seed", range(5))
def test_tasks_cover_every_row_once(seed):
    counts = np.random.default_rng(seed).lognormal(3, 2, 10**seed).astype(int)
    rows = np.arange(len(counts))
    np.testing.assert_array_equal(np.concatenate([rows[run] for run in tasks(counts)]), rows)
