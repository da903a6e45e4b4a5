"""The vector of an item without a rating: a typical item's, plus one for each of its tags."""

import numpy as np
import scipy.sparse

from recengine.dataset.arrays import Flags, Floats
from recengine.dataset.ratings import Ratings
from recengine.methods.factors.draws import Numbers
from recengine.methods.factors.least_squares import Singles
from recengine.methods.factors.tag_effects import SharedTags, TagEffects

_POWER = 0.75
"""Of its number of ratings, by which an item counts. Those that are asked about are busy ones."""
_CLEAR_SIGNAL = 0.5
"""Tags that tell less leave a new item as it is without tags: one of the many rarely rated."""
_FIRST_PASSES, _PASSES = 20, 3
_USUAL_SHARE = 0.95


class NewItems:
    """Nobody has rated them, so the prior of the rated items, which reads who did, does not fit."""

    def __init__(self, ratings: Ratings, tags: SharedTags, size: int) -> None:
        rated, unrated = ratings.with_ratings("item"), ratings.counts("item") == 0
        weights = ratings.counts("item")[rated] ** _POWER
        self._shares = (weights / weights.sum()).astype(np.float32)
        self._needed = np.flatnonzero(tags.matrix.T @ unrated)
        self.names = [tags.names[tag] for tag in self._needed]
        """Of the tags that some new item has."""
        self.tags = _tempered(tags, unrated)[:, self._needed]
        """A row for each item of the catalogue and for `UNKNOWN`; those of the rated are empty."""
        self._effects = None
        if self.names:
            self._effects = TagEffects(tags, rated, weights / weights.mean(), size)
        self._passes = _FIRST_PASSES

    def scatter(self, vectors: Singles) -> Floats:
        """A root of the covariance that a new item's vector has around its estimate."""
        left = vectors if self._effects is None else vectors - self._effects.sums
        covariance = np.cov(left.T, aweights=self._shares, bias=True)
        return np.linalg.cholesky(covariance + 1e-9 * np.eye(len(covariance))).astype(np.float64)

    def learn(self, vectors: Singles) -> tuple[Singles, Numbers | None]:
        """From the rated items' vectors: a typical one, and what each needed tag adds to it.

        One draw is much like the last, so a few passes from there are enough.
        """
        effects = self._effects
        if effects is None:
            return vectors.mean(0), None
        for _ in range(self._passes):
            left = vectors - effects.sums
            typical = self._shares @ left
            effects.update(vectors - typical, self._shares @ (left - typical) ** 2)
        self._passes = _PASSES
        left, telling = vectors - effects.sums, min(effects.signal / _CLEAR_SIGNAL, 1.0) ** 2
        typical = telling * self._shares @ left + (1 - telling) * left.mean(0)
        return typical, effects.vectors[self._needed].astype(np.float16)


def _tempered(tags: SharedTags, kept: Flags) -> scipy.sparse.csr_array:
    """Unusually many tags of one attribute, as an anthology has authors, weigh as the usual do."""
    items, columns = tags.matrix.nonzero()
    attributes, weights = tags.attributes[columns], np.ones(len(items))
    for attribute in np.unique(attributes):
        own = attributes == attribute
        each = np.bincount(items[own])
        weights[own] = np.minimum(np.quantile(each[each > 0], _USUAL_SHARE) / each[items[own]], 1)
    new, shape = kept[items], (len(kept) + 1, len(tags.names))
    return scipy.sparse.csr_array((weights[new], (items[new], columns[new])), shape, np.float32)
