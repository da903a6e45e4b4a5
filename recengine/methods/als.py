"""Alternating least squares: `als` for ratings, and `ials` for lists."""

import numpy as np
from pydantic import Field

from recengine import progress
from recengine.arrays import Floats
from recengine.factors.draws import Draw, Items, with_unknown
from recengine.factors.solving import Regression, Singles, seconds_to_solve
from recengine.methods.confidence import strength
from recengine.methods.factor_model import FactorModel, Seeded, epochs_field, factors_field
from recengine.parameters import usually
from recengine.ratings import Ratings

_FIRST_SPREAD = 0.1
_LEAST_NOISE_LEVEL = 12.0
_REG_HELP = (
    "Pulls every factor toward 0. It is scaled to the size of the data, so about 1 suits most."
)


def _noise_level(ratings: Ratings) -> float:
    """About the largest singular value that pure noise has in a table like this.

    A ridge removes all that is weaker than itself, so one of this size keeps what is real.
    """
    level = sum(np.sqrt(len(ratings) / len(ids)) for ids in (ratings.users, ratings.items))
    return max(float(level), _LEAST_NOISE_LEVEL)


class AlsParameters(Seeded):
    factors: int = factors_field(50)
    reg: float = Field(
        0.85,
        ge=0.001,
        le=1_000,
        description=_REG_HELP,
        json_schema_extra=usually(0.05, 3),
    )
    bias_reg: float = Field(
        3.0,
        ge=0.01,
        le=100_000,
        description="Pulls every bias toward 0, as this many average ratings would.",
        json_schema_extra=usually(0.5, 30),
    )
    epochs: int = epochs_field(10)


class Als(FactorModel[AlsParameters]):
    name = "als"
    summary = "Biases and hidden traits of users and items, fitted in turn by least squares."
    formula = r"\mu+b_u+b_i+p_u\cdot q_i"
    colour = "#2B7FA8"
    Parameters = AlsParameters

    def _seconds(self, ratings: int, rows: int) -> float:
        chosen = self.parameters
        return chosen.epochs * seconds_to_solve(2 * ratings, rows, chosen.factors + 1)

    def _train(self, ratings: Ratings, random: np.random.Generator) -> None:
        chosen = self.parameters
        self.ridge = chosen.reg * _noise_level(ratings)
        root = np.diag(np.array([chosen.bias_reg] + [self.ridge] * chosen.factors) ** -0.5)
        sides = [self._entries(ratings, rows) for rows in (ratings.by_item, ratings.by_user)]
        latest = _FIRST_SPREAD * random.standard_normal((len(ratings.users), len(root)), np.float32)
        latest[:, 0] = 0
        for turn in range(2 * chosen.epochs):
            with progress.step(turn, 2 * chosen.epochs):
                other, (design, offsets) = latest, Items.with_biases(latest)
                latest = Regression(design, root, offsets).solve(sides[turn % 2]).means
        items = Items.with_biases(with_unknown(other))
        self._draws = [Draw(items, items, np.zeros((1, len(root))), root)]
        self._vectors = with_unknown(latest)


class IalsParameters(Seeded):
    factors: int = factors_field(128)
    alpha: float = Field(
        2.0,
        ge=0.01,
        le=1_000,
        description="How much more a typical liked item counts than an item without a rating.",
        json_schema_extra=usually(0.2, 40),
    )
    reg: float = Field(
        1.0,
        ge=0.001,
        le=1_000,
        description=_REG_HELP,
        json_schema_extra=usually(0.05, 3),
    )
    epochs: int = epochs_field(10)


class Ials(FactorModel[IalsParameters]):
    name = "ials"
    summary = (
        "Hidden traits that tell what a user chose from what they did not; predicts no rating."
    )
    formula = r"p_u\cdot q_i"
    colour = "#3F9B6E"
    Parameters = IalsParameters
    predicts_ratings = False
    suits_implicit = True
    biased = False

    def _units(self, ratings: Ratings) -> tuple[float, float]:
        return 0.0, 1.0

    def _evidence(self, ratings: Ratings, values: Floats) -> tuple[Floats, Floats]:
        """The prior pulls every pair toward 0 with weight 1; a rated pair makes up for that."""
        liking = strength(ratings, values)
        confidence = self.parameters.alpha * liking
        return (1 + 1 / confidence) * np.sqrt(liking), confidence

    def _seconds(self, ratings: int, rows: int) -> float:
        chosen = self.parameters
        return chosen.epochs * seconds_to_solve(2 * ratings, rows, chosen.factors + 1)

    def _train(self, ratings: Ratings, random: np.random.Generator) -> None:
        chosen = self.parameters
        self.ridge = chosen.reg * chosen.alpha * _noise_level(ratings)
        sides = [self._entries(ratings, rows) for rows in (ratings.by_item, ratings.by_user)]
        shape = len(ratings.users), chosen.factors
        latest: Singles = _FIRST_SPREAD * random.standard_normal(shape, np.float32)
        for turn in range(2 * chosen.epochs):
            with progress.step(turn, 2 * chosen.epochs):
                other, precise = latest, latest.astype(np.float64)
                precision = precise.T @ precise + self.ridge * np.eye(chosen.factors)
                root = np.linalg.inv(np.linalg.cholesky(precision)).T
                latest = Regression(other, root, np.zeros(1)).solve(sides[turn % 2]).means
        items = Items(with_unknown(other), np.zeros(len(other) + 1))
        self._draws = [Draw(items, items, np.zeros((1, len(root))), root)]
        self._vectors = with_unknown(latest, latest.mean(0))
