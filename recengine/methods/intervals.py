"""Intervals around a prediction, as wide as the errors on known ratings show that they must be."""

from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from recengine.dataset.arrays import Floats
from recengine.dataset.ratings import Ratings
from recengine.dataset.scale import Scale
from recengine.explaining import latex
from recengine.explaining.terms import Interval
from recengine.methods.base import USUAL_CHANCE

_ERRORS_FOR_NORMAL = 50
"""The normal distribution counts as much as this many errors."""
_FEWEST_THUMBS = 50
_SUREST = 0.99


class Forecasts(NamedTuple):
    centres: Floats
    noise: Floats
    """The standard deviation of each rating around its true expectation."""
    doubt: Floats
    """That of the centre, as an estimate of this expectation."""

    @property
    def deviations(self) -> Floats:
        return np.hypot(self.noise, self.doubt)


class Calibration(NamedTuple):
    errors: Floats
    """The sizes of some predictions' errors, each in its own standard deviations."""
    scale: Scale
    thumbs: bool
    """Whether the ratings have two values only."""

    @classmethod
    def of(cls, ratings: Ratings, forecasts: Forecasts, actual: Floats) -> "Calibration":
        scale, deviations = ratings.scale, forecasts.deviations
        errors = np.abs(actual - np.clip(forecasts.centres, *scale)) / np.maximum(
            deviations, 1e-300
        )
        thumbs = len(ratings) >= _FEWEST_THUMBS and np.isin(ratings.values, scale).all()
        return cls(errors, scale, bool(thumbs and scale.low < scale.high))

    def multiplier(self, chance: float) -> float:
        """How many standard deviations hold this share of the errors."""
        normal = NormalDist().inv_cdf((1 + chance) / 2)
        seen = np.quantile(self.errors, chance) if len(self.errors) else normal
        return float(np.average([seen, normal], weights=[len(self.errors), _ERRORS_FOR_NORMAL]))

    def intervals(self, forecasts: Forecasts, chance: float) -> tuple[Floats, Floats]:
        centres = np.clip(forecasts.centres, *self.scale)
        reach = self.multiplier(chance) * forecasts.deviations
        return np.clip(centres - reach, *self.scale), np.clip(centres + reach, *self.scale)

    def explained(self, forecast: Forecasts) -> dict[str, Any]:
        """The fields of a `Reasoning` that give a single pair's interval and its working."""
        centre = float(np.clip(forecast.centres[0], *self.scale))
        interval, worked = self._likelier(centre) if self.thumbs else self._around(centre, forecast)
        return {"interval": interval, "interval_worked": worked}

    def _around(self, centre: float, forecast: Forecasts) -> tuple[Interval, str]:
        (low,), (high,) = self.intervals(forecast, USUAL_CHANCE)
        times = self.multiplier(USUAL_CHANCE)
        reach = times * forecast.deviations[0]
        middle, z, noise, doubt = map(_number, (centre, times, *np.ravel(forecast[1:])))
        steps = [
            r"\hat r\pm z\,\sqrt{\text{noise}^2+\text{doubt}^2}",
            rf"{middle}\pm {z}\,\sqrt{{{noise}^2+{doubt}^2}}",
            rf"{middle}\pm {_number(reach)}",
            _span(centre - reach, centre + reach),
        ]
        if centre - reach < low or high < centre + reach:
            steps.append(_span(low, high) + r"\ \text{on the scale}")
        interval = Interval(float(low), float(high), USUAL_CHANCE)
        return interval, latex.working(r"\text{interval}", *steps)

    def _likelier(self, centre: float) -> tuple[Interval, str]:
        """No rating lies between two thumbs: the prediction tells the chance of each."""
        other, likelier = sorted(self.scale, key=lambda end: -abs(end - centre))
        chance = (centre - other) / (likelier - other)
        below = latex.difference(likelier, other)
        steps = [
            rf"\frac{{{latex.difference(centre, other)}}}{{{below}}}",
            _number(chance),
            *([rf"{_SUREST}\ \text{{at most}}"] if chance > _SUREST else []),
        ]
        worked = latex.working(rf"P(r={_number(likelier)})", *steps)
        return Interval(likelier, likelier, min(chance, _SUREST)), worked


def _number(value: float) -> str:
    return latex.number(value, 4)


def _span(low: float, high: float) -> str:
    return rf"[{_number(low)},\ {_number(high)}]"
