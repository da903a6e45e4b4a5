"""Who rated what, whatever the rating. It says much about a taste before any rating is read."""

import numpy as np
from numpy.typing import NDArray

from recengine import progress
from recengine.dataset.arrays import Floats
from recengine.dataset.ratings import Ratings
from recengine.dataset.sparse import Sparse

_RANK = 64
_SPARE = 8
_PASSES = 3
_FLATTENING = 0.25
"""The power of the counts that the matrix is divided by, so that the busiest do not dominate."""


class ImplicitFeatures:
    """Features of users and items: a direction in the leading singular vectors of the table of
    who rated what, the logarithm of their number of ratings, and a 1.

    The last row of `users` and of `items` is their mean, which stands for an unknown one.
    """

    def __init__(self, ratings: Ratings, random: np.random.Generator) -> None:
        rows, counts = ratings.by_user, (ratings.by_user.counts(), ratings.counts("item"))
        user_scales, item_scales = (count**-_FLATTENING for count in counts)
        values = user_scales[rows.row_codes()] * item_scales[rows.indices]
        matrix = rows.with_values(values).to_scipy().astype(np.float32)
        rank = min(_RANK, *matrix.shape)
        basis = random.standard_normal((rows.width, min(rank + _SPARE, *matrix.shape)), np.float32)
        for _ in range(_PASSES):
            progress.report(0.0)  # a chance to cancel
            basis = np.linalg.qr(matrix.T @ (matrix @ basis))[0]
        projected = matrix @ basis
        squares, turn = np.linalg.eigh((projected.T @ projected).astype(np.float64))
        axes = basis @ turn[:, -rank:]
        self._item_directions = np.asarray(axes * item_scales[:, None], np.float32)
        self._user_counts = CountScale(counts[0])
        self.users = _features(projected @ turn[:, -rank:], self._user_counts(counts[0]))
        directions = axes * np.sqrt(np.maximum(squares[-rank:], 0))
        self.items = _features(directions, CountScale(counts[1])(counts[1]))

    def of(self, histories: Sparse) -> NDArray[np.float32]:
        """The features of users who have rated these items, a row each."""
        counts, rated = histories.counts(), histories.with_values(np.ones(len(histories.values)))
        directions = rated.to_scipy() @ self._item_directions
        features = _features(directions, self._user_counts(np.maximum(counts, 1)))[:-1]
        return np.where(counts[:, None] > 0, features, self.users[-1])


class CountScale:
    """Counts on a standard scale. One beyond those seen is taken as the nearest that was."""

    def __init__(self, counts: NDArray[np.integer]) -> None:
        logs = np.log(counts)
        self._range, self._mean, self._spread = (logs.min(), logs.max()), logs.mean(), logs.std()

    def __call__(self, counts: NDArray[np.integer]) -> Floats:
        return (np.clip(np.log(counts), *self._range) - self._mean) / max(2 * self._spread, 1.0)


def _features(directions: Floats, counts: Floats) -> NDArray[np.float32]:
    features = np.zeros((len(counts) + 1, directions.shape[1] + 2), np.float32)
    lengths = np.linalg.norm(directions, axis=1, keepdims=True)
    features[:-1, :-2] = directions / np.maximum(lengths, 1e-9)
    features[:-1, -2], features[:, -1] = counts, 1
    features[-1] = features[:-1].mean(0)
    return features
