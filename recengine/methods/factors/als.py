"""`als`: biased matrix factorisation by alternating least squares."""

import numpy as np
from pydantic import Field

from recengine import progress
from recengine.dataset.biases import BiasParameters, fit_biases
from recengine.dataset.query import Queries
from recengine.dataset.ratings import Ratings
from recengine.methods.factors.draws import Draw, Items, with_unknown
from recengine.methods.factors.least_squares import Regression, seconds_to_solve
from recengine.methods.factors.model import FactorModel, Seeded, epochs_field, factors_field
from recengine.methods.factors.priors import strength_of_tastes
from recengine.methods.factors.terms import Wording
from recengine.runtime.parameters import usually

FIRST_SPREAD = 0.1
_LEAST_NOISE_LEVEL = 12.0
_WEAK_TASTES = 0.4
"""The noise of a busy item outgrows the usual ridge, so weaker tastes get a larger one."""
REG_HELP = (
    "Pulls every factor toward 0. It is scaled to the size of the data, so about 1 suits most."
)


def noise_level(ratings: Ratings) -> float:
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
        description=REG_HELP,
        json_schema_extra=usually(0.05, 3),
    )
    bias_reg: float | None = Field(
        None,
        ge=0.01,
        le=100_000,
        description="Pulls every bias toward 0, as this many average ratings would. "
        "Unless given, it is estimated for the users and for the items.",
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
        biases = fit_biases(ratings, BiasParameters(sweeps=2))
        self.user_reg = chosen.bias_reg or biases.user_reg
        self.item_reg = chosen.bias_reg or biases.item_reg
        weakness = max(_WEAK_TASTES / strength_of_tastes(ratings, biases), 1.0)
        self.ridge = chosen.reg * noise_level(ratings) * weakness**0.5
        choleskys = [
            np.diag(np.array([reg] + [self.ridge] * chosen.factors) ** -0.5)
            for reg in (self.item_reg, self.user_reg)
        ]
        sides = [self._entries(rows) for rows in (ratings.by_item, ratings.by_user)]
        latest = FIRST_SPREAD * random.standard_normal(
            (len(ratings.users), chosen.factors + 1), np.float32
        )
        latest[:, 0] = 0
        for turn in range(2 * chosen.epochs):
            with progress.step(turn, 2 * chosen.epochs):
                other, (design, offsets) = latest, Items.with_biases(latest)
                latest = (
                    Regression(design, choleskys[turn % 2], offsets).solve(sides[turn % 2]).means
                )
        items = Items.with_biases(with_unknown(other))
        self._draws = [Draw(items, items, np.zeros((1, chosen.factors + 1)), choleskys[1])]
        self._vectors = with_unknown(latest)

    def _wording(self, query: Queries) -> Wording:
        regs = f"bias_reg {self.item_reg:g} for items, {self.user_reg:g} for users"
        return super()._wording(query)._replace(item_bias=f"Item's bias ({regs})")
