"""Whether a number in the catalogue sums up ratings, and so holds those that are to be tested."""

from functools import cached_property

import numpy as np
import pandas as pd

from recengine.dataset.arrays import Floats
from recengine.dataset.ratings import Ratings

_MOST_LEVELS = 11
_LIKE_COUNTS, _LIKE_LEVEL_COUNTS, _LIKE_MEANS = 0.5, 0.8, 0.6
"""Correlations that honest attributes, such as a length or a price, stay well under."""
_LEAST_T = 4.0
_LEAST_NOISE_LEFT = 0.6


class RatingSummaries:
    """The rated items' counts and means, to hold columns against."""

    def __init__(self, ratings: Ratings) -> None:
        self._ratings, self._rated = ratings, ratings.with_ratings("item")
        self._counts = ratings.counts("item")[self._rated].astype(np.float64)

    def include(self, numbers: Floats) -> bool:
        """`numbers` has one for each item of the catalogue, or NaN."""
        numbers = numbers[self._rated]
        return self._is_count(numbers) or self._is_mean(numbers)

    def _sums(self, values: Floats) -> Floats:
        ratings = self._ratings
        sums = np.bincount(ratings.item_codes, values, len(ratings.catalogue))
        return np.asarray(sums[self._rated], np.float64)

    @cached_property
    def _level_counts(self) -> list[Floats]:
        values = self._ratings.values
        levels = pd.unique(values)
        few = len(levels) <= _MOST_LEVELS
        return [self._sums(1.0 * (values == level)) for level in levels] if few else []

    @cached_property
    def _means(self) -> tuple[Floats, float]:
        """And the variance of a rating around its item's mean."""
        centred = self._ratings.values - self._ratings.mean
        means = self._sums(centred) / self._counts
        within = (centred @ centred - self._counts @ means**2) / max((self._counts - 1).sum(), 1)
        return means + self._ratings.mean, float(within)

    def _is_count(self, numbers: Floats) -> bool:
        """Of all ratings, or of those with one value; or a rank by such a count."""
        known = np.isfinite(numbers)
        ranks = _ranks(numbers[known])
        if abs(_correlation(ranks, _ranks(self._counts[known]))) > _LIKE_COUNTS:
            return True
        return not (numbers[known] % 1).any() and any(
            (numbers[known] >= counts[known]).all()
            and _correlation(ranks, _ranks(counts[known])) > _LIKE_LEVEL_COUNTS
            for counts in self._level_counts
        )

    def _is_mean(self, numbers: Floats) -> bool:
        """It is close to the means on their own scale, or it follows even their sampling noise."""
        known = np.isfinite(numbers)
        (means, within), counts = self._means, self._counts[known]
        numbers, means = numbers[known], means[known]
        if not (alike := _correlation(numbers, means, counts)):
            return False
        variance = np.cov(means, aweights=counts, bias=True)
        noise = within / counts.mean()
        if variance * (1 - alike**2) < _LEAST_NOISE_LEFT * noise:
            return True
        apart = np.average((numbers - means) ** 2, weights=counts)
        return bool(
            apart < 2 * variance and alike**2 * variance > _LIKE_MEANS**2 * (variance - noise)
        )


def _ranks(values: Floats) -> Floats:
    return np.asarray(pd.Series(values).rank())


def _correlation(first: Floats, second: Floats, weights: Floats | None = None) -> float:
    """0 where chance could explain it."""
    if len(first) < 4 or not (np.ptp(first) and np.ptp(second)):
        return 0.0
    (one, both), (_, other) = np.cov(first, second, aweights=weights)
    found = float(both / np.sqrt(one * other))
    return found if found**2 * (len(first) - 2) > _LEAST_T**2 * (1 - found**2) else 0.0
