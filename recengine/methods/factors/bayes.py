"""`bayes`: the factor model that needs no tuning, and says how sure it is."""

from statistics import NormalDist

import numpy as np
from pydantic import Field

from recengine.dataset.arrays import Codes, Floats
from recengine.dataset.ids import OneOrMany
from recengine.dataset.query import History
from recengine.dataset.ratings import Ratings
from recengine.errors import OptionError
from recengine.explaining.terms import Interval, Reasoning
from recengine.methods.factors import gibbs
from recengine.methods.factors.implicit_features import ImplicitFeatures
from recengine.methods.factors.least_squares import seconds_to_solve
from recengine.methods.factors.model import FactorModel, People, Seeded, distinct, factors_field
from recengine.runtime.estimates import Estimate
from recengine.runtime.parameters import usually

USUAL_CHANCE = 0.8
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

    def _estimate(self, ratings: Ratings, predictions: int) -> Estimate:
        rows, size = len(ratings.users) + len(ratings.items), self.parameters.factors + 1
        count, each = gibbs.draws_kept(len(ratings), len(ratings.items), self.parameters.factors)
        solving = count * seconds_to_solve(len(ratings), len(ratings.users), size)
        own = Estimate(count * each + 1_000 * rows, solving * min(1, predictions / rows))
        return super()._estimate(ratings, predictions) + own

    def _train(self, ratings: Ratings, random: np.random.Generator) -> None:
        chosen = self.parameters
        self._implicit_features = ImplicitFeatures(ratings, random)
        sides = self._entries(ratings, ratings.by_user), self._entries(ratings, ratings.by_item)
        posterior = gibbs.sample(
            *sides, self._implicit_features, chosen.factors, chosen.sweeps, random
        )
        self._draws, self._user_weights, self._item_weights = posterior
        self._vectors = None
        self._noise = random.standard_normal((len(self._draws), chosen.factors + 1), np.float32)

    def _known(self, users: Codes) -> People:
        rows = self.ratings.by_user.take(users)
        return People(rows, self._implicit_features.users[users], self._user_weights[users])

    def _newcomer(self, history: History) -> People:
        return (
            super()
            ._newcomer(history)
            ._replace(features=self._implicit_features.of(history.items)[None])
        )

    def predict_interval(
        self, users: OneOrMany, items: OneOrMany, chance: float = USUAL_CHANCE
    ) -> tuple[Floats, Floats]:
        """For each pair, the ends of a range that holds its rating with this chance."""
        if not 0 < chance < 1:
            raise OptionError(f"chance must be between 0 and 1, not {chance}.")
        pairs = self._pairs(users, items)
        known, rows = distinct(pairs.users)
        return self._intervals(self._known(known), rows, pairs.items, chance)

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

    def _by_ratings(self, person: People, item: int, scored_as: Codes | People) -> Reasoning:
        pair = np.zeros(1, np.int32), np.array([item], np.int32)
        (low,), (high,) = self._intervals(person, *pair, USUAL_CHANCE)
        reasoning = super()._by_ratings(person, item, scored_as)
        return reasoning._replace(interval=Interval(float(low), float(high), USUAL_CHANCE))
