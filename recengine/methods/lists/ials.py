"""`ials`: alternating least squares for implicit feedback (Hu, Koren and Volinsky 2008)."""

import numpy as np
from pydantic import Field

from recengine import progress
from recengine.dataset.arrays import Flags, Floats
from recengine.dataset.query import Queries
from recengine.dataset.ratings import Ratings
from recengine.dataset.sparse import Sparse
from recengine.methods.factors.als import FIRST_SPREAD, REG_HELP, noise_level
from recengine.methods.factors.conjugate_gradient import improve
from recengine.methods.factors.draws import Draw, Items, with_unknown
from recengine.methods.factors.least_squares import Regression, Singles, seconds_to_solve
from recengine.methods.factors.model import FactorModel, People, Seeded, epochs_field, factors_field
from recengine.methods.lists.confidence import Strength
from recengine.runtime.parameters import usually

_STEPS = 2
"""Of the conjugate gradient, for each row in each epoch."""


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
        description=REG_HELP,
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

    def learn(self, ratings: Ratings) -> None:
        self._strength = Strength.of(ratings)
        super().learn(ratings)

    def _units(self, ratings: Ratings) -> tuple[float, float]:
        return 0.0, 1.0

    def _evidence(self, values: Floats) -> tuple[Floats, Floats]:
        """The prior pulls every pair toward 0 with weight 1; a liked pair makes up for that."""
        strength, alpha = self._strength(values), self.parameters.alpha
        liking = self._strength.liking(values)
        return (1 + 1 / (alpha * strength)) * np.sqrt(liking), alpha * liking

    def _people(self, queries: Queries) -> People:
        """Whoever liked nothing starts from the typical user, and all others from 0."""
        people = super()._people(queries)
        return people._replace(
            features=self._liked_nothing(people.rows)[:, None].astype(np.float32)
        )

    def _liked_nothing(self, rows: Sparse) -> Flags:
        return rows.row_sums(self._strength.liking(rows.values)) == 0

    def _seconds(self, ratings: int, rows: int) -> float:
        chosen = self.parameters
        stepping = chosen.factors * (ratings * 4e-10 + rows * chosen.factors * 1e-10)
        return chosen.epochs * stepping + seconds_to_solve(ratings, rows, chosen.factors)

    def _train(self, ratings: Ratings, random: np.random.Generator) -> None:
        chosen = self.parameters
        self.ridge = chosen.reg * chosen.alpha * noise_level(ratings)
        sides = [self._entries(rows) for rows in (ratings.by_item, ratings.by_user)]
        shape = len(ratings.users), chosen.factors
        latest: Singles = FIRST_SPREAD * random.standard_normal(shape, np.float32)
        other, turns = np.zeros((len(ratings.items), chosen.factors), np.float32), 2 * chosen.epochs
        for turn in range(turns):
            with progress.step(turn, turns):
                latest, other, precise = other, latest, latest.astype(np.float64)
                precision = precise.T @ precise + self.ridge * np.eye(chosen.factors)
                cholesky = np.linalg.inv(np.linalg.cholesky(precision)).T
                regression = Regression(other, cholesky)
                if turn < turns - 1:
                    improve(regression, sides[turn % 2], latest, _STEPS)
                else:  # exactly, so that a score is a sum over the user's ratings
                    latest = regression.solve(sides[1]).means
        items = Items(with_unknown(other), np.zeros(len(other) + 1))
        typical = latest.mean(0)
        latest[self._liked_nothing(ratings.by_user)] = typical
        self._draws = [Draw(items, items, typical[None].astype(np.float64), cholesky)]
        self._vectors = with_unknown(latest, typical)
