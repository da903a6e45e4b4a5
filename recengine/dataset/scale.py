"""The range of the ratings."""

from typing import NamedTuple

import numpy as np

from recengine.dataset.arrays import Floats, Offsets

LARGEST_RATING = 1e15
"""Beyond this size, whole numbers are no longer exact and sums of squares lose all meaning."""


_MOST_BARS = 30


class Scale(NamedTuple):
    """One that goes by the values."""

    low: float
    high: float

    @staticmethod
    def of(values: Floats) -> "Scale":
        return Scale(float(values.min()), float(values.max()))

    @property
    def declared(self) -> bool:
        return False

    def for_part(self, values: Floats) -> "Scale":
        """The scale of some of the ratings, which must tell nothing of the others."""
        return self if self.declared or not len(values) else Scale.of(values)

    def __str__(self) -> str:
        return f"{self.low:g} to {self.high:g}"


class DeclaredScale(Scale):
    """One that a person has set, whatever the values."""

    @property
    def declared(self) -> bool:
        return True


def frequencies(values: Floats) -> tuple[Floats, Offsets]:
    """The distinct values, or the middles of equal ranges if they are many, and their counts."""
    values, counts = np.unique(values, return_counts=True)
    if len(values) > _MOST_BARS:
        counts, edges = np.histogram(values, _MOST_BARS, weights=counts)
        values = (edges[:-1] + edges[1:]) / 2
    return values, counts
