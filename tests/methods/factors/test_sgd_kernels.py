"""The kernels against the update rules as the papers write them, one rating at a time."""

import numpy as np

from recengine.methods.factors import sgd_kernels
from recengine.methods.factors.least_squares import Entries
from recengine.methods.factors.simd import as_padded
from tests.tables import random_ratings

RATE, REG, EPOCHS, FACTORS = 0.03, 0.1, 4, 5
PACE = sgd_kernels.Pace(np.float32(RATE), np.float32(1 - RATE * REG), np.float32(1))


def start(seed):
    ratings, random = random_ratings(seed), np.random.default_rng(seed)
    rows = ratings.by_user.with_values(ratings.values - 3)
    counts = rows.height, rows.width, rows.width
    p, q, y = (0.3 * random.normal(size=(count, FACTORS)) for count in counts)
    biases = (np.zeros(count, np.float32) for count in counts[:2])
    return rows, sgd_kernels.Learned(as_padded(p), as_padded(q), *biases), p, q, y


def step_by_step(rows, p, q, y=None):
    user_biases, item_biases = np.zeros(rows.height), np.zeros(rows.width)
    for u in list(range(rows.height)) * EPOCHS:
        rated, values = rows.row(u)
        for i, value in zip(rated, values, strict=True):
            whole = p[u] + (0 if y is None else y[rated].sum(0) / np.sqrt(len(rated)))
            error = value - user_biases[u] - item_biases[i] - whole @ q[i]
            user_biases[u] += RATE * (error - REG * user_biases[u])
            item_biases[i] += RATE * (error - REG * item_biases[i])
            p[u] += RATE * (error * q[i] - REG * p[u])
            if y is not None:
                y[rated] += RATE * (error * q[i] / np.sqrt(len(rated)) - REG * y[rated])
            q[i] += RATE * (error * whole - REG * q[i])
    return p, q, user_biases, item_biases


def assert_learned(learned, expected):
    for found, wanted in zip(learned, expected, strict=True):
        np.testing.assert_allclose(
            found[:, :FACTORS] if found.ndim == 2 else found, wanted, atol=1e-5
        )


def test_svd():
    rows, learned, p, q, _ = start(0)
    sgd_kernels.descend(rows, Entries.of(rows, rows.values), learned, PACE, EPOCHS)
    assert_learned(learned, step_by_step(rows, p, q))


def test_svdpp():
    rows, learned, p, q, y = start(1)
    traces = as_padded(y)
    sgd_kernels.descend_with_implicit(Entries.of(rows, rows.values), learned, traces, PACE, EPOCHS)
    assert_learned([*learned, traces], [*step_by_step(rows, p, q, y), y])


def test_stripes_visit_every_rating_once_an_epoch(monkeypatch):
    monkeypatch.setattr(sgd_kernels, "_RATINGS_A_BLOCK", 4)
    rows, learned, *_ = start(2)
    learned.users[:] = learned.items[:] = 0
    rate = np.float32(1e-6)  # so small that a bias is the sum of its ratings' steps
    sgd_kernels.descend(
        rows,
        Entries.of(rows, rows.values),
        learned,
        sgd_kernels.Pace(rate, np.float32(1), np.float32(1)),
        1,
    )
    np.testing.assert_allclose(learned.user_biases / rate, rows.row_sums(), atol=1e-3)
    np.testing.assert_allclose(learned.item_biases / rate, rows.transposed().row_sums(), atol=1e-3)
