"""`bayes`: the factor model that needs no tuning, and says how sure it is."""

from statistics import NormalDist

import numpy as np
from pydantic import Field

from recengine.dataset.arrays import Codes, Floats, distinct
from recengine.dataset.query import Queries
from recengine.dataset.ratings import Ratings
from recengine.explaining.terms import Interval, Reasoning
from recengine.methods.base import USUAL_CHANCE
from recengine.methods.factors import gibbs
from recengine.methods.factors.implicit_features import ImplicitFeatures
from recengine.methods.factors.least_squares import seconds_to_solve
from recengine.methods.factors.model import FactorModel, People, Seeded, factors_field
from recengine.runtime.estimates import Estimate
from recengine.runtime.parameters import usually

MOST_SWEEPS = 100_000


class BayesParameters(Seeded):
    factors: int = factors_field(31)
    sweeps: int = Field(
        200,
        ge=2,
        le=MOST_SWEEPS,
        description="How often everything is sampled anew. More is slower, and steadier.",
        json_schema_extra=usually(20, 400),
    )


class Bayes(FactorModel[BayesParameters]):
    name = "bayes"
    summary = "The average of many factor models that all fit the ratings; it needs no tuning."
    formula = r"\mu+\operatorname{mean}_s\left(b_u^s+b_i^s+p_u^s\cdot q_i^s\right)"
    colour = "#7C5CFA"
    Parameters = BayesParameters

    def _seconds(self, ratings: int, rows: int) -> float:
        chosen = self.parameters
        return chosen.sweeps * (
            seconds_to_solve(2 * ratings, rows, chosen.factors + 1) + 2e-8 * rows * chosen.factors
        )

    def cost(self, ratings: Ratings, predictions: int) -> Estimate:
        rows, size = len(ratings.users) + len(ratings.items), self.parameters.factors + 1
        count, each = gibbs.draws_kept(len(ratings), len(ratings.items), self.parameters.factors)
        solving = count * seconds_to_solve(len(ratings), len(ratings.users), size)
        own = Estimate(count * each + 1_000 * rows, solving * min(1, predictions / rows))
        return super().cost(ratings, predictions) + own

    def _train(self, ratings: Ratings, random: np.random.Generator) -> None:
        chosen = self.parameters
        self._implicit_features = ImplicitFeatures(ratings, random)
        sides = self._entries(ratings.by_user), self._entries(ratings.by_item)
        posterior = gibbs.sample(
            *sides, self._implicit_features, chosen.factors, chosen.sweeps, random
        )
        self._draws, self._user_weights, self._item_weights = posterior
        self._vectors = None
        self._noise = random.standard_normal((len(self._draws), chosen.factors + 1), np.float32)

    def _people(self, queries: Queries) -> People:
        rows, users = super()._people(queries).rows, self._user_rows[queries.users]
        known = self._implicit_features
        features = known.users[users] if queries.as_fitted else known.of(rows)
        return People(rows, features, self._user_weights[users])

    def score_intervals(
        self, queries: Queries, items: Codes, chance: float
    ) -> tuple[Floats, Floats]:
        people, rows = queries.people()
        return self._intervals(self._people(people), rows, self._item_rows[items], chance)

    def _intervals(
        self, people: People, rows: Codes, items: Codes, chance: float
    ) -> tuple[Floats, Floats]:
        """The ratings' own noise, plus the disagreement of the draws."""
        asked, columns = distinct(items)
        centres, squares, sums = np.zeros((3, len(rows)))
        for draw, (means, deviations, _) in self._solved(people, self._noise):
            centres += draw.scored.take(asked).score(means, rows, columns)
            drawn = draw.rated.take(asked).score(means + deviations, rows, columns)
            sums, squares = sums + drawn, squares + drawn**2
        count = len(self._draws)
        doubt = np.maximum(squares - sums**2 / count, 0) / max(count - 1, 1)
        noise = 1 / (people.weights[rows] * self._item_weights[items])
        reach = NormalDist().inv_cdf((1 + chance) / 2) * self._spread * np.sqrt(noise + doubt)
        centres, scale = self._as_ratings(centres), self.ratings.scale
        return np.clip(centres - reach, *scale), np.clip(centres + reach, *scale)

    def explain_score(self, query: Queries, item: int) -> Reasoning:
        (low,), (high,) = self.score_intervals(query, np.array([item], np.int32), USUAL_CHANCE)
        reasoning = super().explain_score(query, item)
        return reasoning._replace(interval=Interval(float(low), float(high), USUAL_CHANCE))
