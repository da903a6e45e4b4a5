"""The range of the ratings."""

from typing import NamedTuple

from recengine.dataset.arrays import Floats

LARGEST_RATING = 1e15
"""Beyond this size, whole numbers are no longer exact and sums of squares lose all meaning."""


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
