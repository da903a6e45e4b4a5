"""`blend`: `bayes`, corrected by the neighbourhood methods and by when the rating is given."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from recengine import progress
from recengine.dataset.arrays import UNKNOWN, Codes, Flags, Floats
from recengine.dataset.columns import RATING
from recengine.dataset.query import Queries
from recengine.dataset.ratings import Ratings
from recengine.explaining import latex
from recengine.explaining.latex import operand
from recengine.explaining.terms import CONTRIBUTION, TERM, WEIGHT, Reasoning, list_terms
from recengine.methods import temporal_effects
from recengine.methods.base import Method, Scores
from recengine.methods.baselines import Bias
from recengine.methods.factors.bayes import MOST_SWEEPS, Bayes, BayesParameters
from recengine.methods.knn.user_item import ItemKnn, UserKnn
from recengine.runtime.estimates import Estimate
from recengine.runtime.parameters import usually
from recengine.runtime.threads import one_blas_thread

_MOST_VALIDATED = 100_000
_FEWEST_VALIDATED = 100
_PULL = 10.0
"""Toward `bayes` alone, as strongly as this many validation ratings pull away from it."""
_CORRECTORS = 3
"""The members besides `bayes`."""
_TIME_EFFECTS = len(temporal_effects.SPANS) * temporal_effects.KINDS


class BlendParameters(BayesParameters):
    validation: float = Field(
        0.15,
        ge=0.01,
        le=0.5,
        description="The share of the training ratings on which the members' weights are chosen.",
        json_schema_extra=usually(0.05, 0.3),
    )


class Blend(Method[BlendParameters]):
    name = "blend"
    summary = (
        "A weighted mix of bayes, both kNNs and bias. It gains more where the rating has a time "
        "close to the user's other ratings."
    )
    formula = r"\mu+\sum_m w_m\,(\hat r_m-\mu)+\text{time effects}"
    colour = "#C026D3"
    Parameters = BlendParameters
    suits_implicit = False
    uses_time = True

    def cost(self, ratings: Ratings, predictions: int) -> Estimate:
        """Every member is fitted twice, the first time with half the sweeps."""
        asked = predictions + self._validated(ratings)
        members = self._new_members(self.parameters.sweeps * 3 // 2)
        costs = [member.cost(ratings, asked) for member in members]
        return sum(costs, Estimate(24 * len(ratings)))

    def _validated(self, ratings: Ratings) -> int:
        return min(int(self.parameters.validation * len(ratings)), _MOST_VALIDATED)

    def learn(self, ratings: Ratings) -> None:
        self._weights, self._timed_weights = (
            np.zeros(_CORRECTORS),
            np.zeros(_CORRECTORS + _TIME_EFFECTS),
        )
        with progress.step(0, 2):
            self._weigh(ratings)
        with progress.step(1, 2):
            self._fit_members(ratings, self.parameters.sweeps)

    def _new_members(self, sweeps: int) -> tuple[Bayes, ItemKnn, UserKnn, Bias]:
        chosen = self.parameters
        bayes = Bayes(factors=chosen.factors, sweeps=min(sweeps, MOST_SWEEPS), seed=chosen.seed)
        # A few items with the same audience tell the most that `bayes` does not know.
        return bayes, ItemKnn(similarity="cosine", k=10, shrinkage=0), UserKnn(), Bias()

    def _fit_members(self, ratings: Ratings, sweeps: int) -> None:
        self._bayes, item_knn, user_knn, self._bias = self._new_members(sweeps)
        self._members: list[Method[Any]] = [self._bayes, item_knn, user_knn, self._bias]
        self._bayes.fit(ratings)
        with progress.step(99, 100):
            for member in self._members[1:]:
                member.fit(ratings)

    def _weigh(self, ratings: Ratings) -> None:
        """Ridge regression of what `bayes` misses, on ratings that no member was fitted on."""
        count = self._validated(ratings)
        if count < _FEWEST_VALIDATED or not ratings.values.std():
            return
        held = np.random.default_rng(self.parameters.seed).permutation(len(ratings)) < count
        rest = ratings.subset(~held)
        with progress.step(0, 2):
            self._fit_members(rest, max(2, self.parameters.sweeps // 2))
        users, items, values, times = ratings.pairs().take(held)
        queries = Queries.of_users(rest, users, times)
        with progress.step(1, 2):
            scores = self._ask(lambda member: member.answer(queries, items).values)
        moved, timed = self._time_effects(queries, scores[0])
        columns = np.vstack([scores[1:] - scores[0], moved]) * queries.has_history()
        missed = values - scores[0]
        self._weights = _ridge(columns[:_CORRECTORS], missed)
        self._timed_weights[:_CORRECTORS] = self._weights
        if timed.sum() >= _FEWEST_VALIDATED:
            self._timed_weights = _ridge(columns[:, timed], missed[timed])

    def _ask(self, question: Callable[[Method[Any]], Floats]) -> Floats:
        """The members' answers, stacked."""
        answers = []
        for number, member in enumerate(self._members):
            with progress.step(number, len(self._members)):
                answers.append(question(member))
        return np.array(answers)

    def _time_effects(self, queries: Queries, guesses: Floats) -> tuple[Floats, Flags]:
        """A row a time effect and a column a query; and which queries have a moment."""
        source, moments = queries.source, queries.moments
        if moments is None or source.timestamps is None:
            return np.zeros((_TIME_EFFECTS, len(guesses))), np.zeros(len(guesses), bool)
        known = source.by_user, source.timestamps, self._bias.biases_for(queries)
        found = temporal_effects.time_effects(*known, queries.rows, moments, guesses)
        return found.reshape(-1, _TIME_EFFECTS).T, np.isfinite(moments)

    def _mix(self, scores: Floats, known: Flags) -> Floats:
        """Validation says little about users without ratings, so `bayes` alone answers for them."""
        return scores[0] + known * _weighted(self._weights, scores[1:] - scores[0])

    def score_pairs(self, queries: Queries, items: Codes) -> Scores:
        scores = self._ask(lambda member: member.answer(queries, items).values)
        known = queries.has_history()
        moved, timed = self._time_effects(queries, scores[0])
        with_time = _weighted(self._timed_weights, np.vstack([scores[1:] - scores[0], moved]))
        values = np.where(timed & known, scores[0] + with_time, self._mix(scores, known))
        return Scores(values, ~known | (self.ratings.if_rated("item", items) == UNKNOWN))

    def score_items(self, queries: Queries) -> Floats:
        scores = self._ask(lambda member: member.score_items(queries))
        return self._mix(scores, queries.has_history()[:, None])

    def explain_score(self, query: Queries, item: int) -> Reasoning:
        reasons = [member.explain_score(query, item) for member in self._members]
        mean = self.ratings.mean
        scores = np.array([reason.terms[CONTRIBUTION].sum() for reason in reasons])
        moved, (timed,) = self._time_effects(query, scores[:1])
        weights = (self._timed_weights if timed else self._weights) * query.has_history()
        shares = np.append(1 - weights[:_CORRECTORS].sum(), weights[:_CORRECTORS])
        rows = pd.DataFrame(
            {
                TERM: [
                    member.label if member is not self._bayes else member.name
                    for member in self._members
                ],
                RATING: scores,
                WEIGHT: shares,
                CONTRIBUTION: shares * (scores - mean),
            }
        )
        mixed = "+".join(
            rf"{operand(share, 4)}\cdot {operand(score - mean, 4)}"
            for share, score in zip(shares, scores, strict=True)
        )
        if timed:
            effects = (
                (weights[_CORRECTORS:] * moved[:, 0]).reshape(-1, temporal_effects.KINDS).sum(1)
            )
            names = [f"Ratings of that {span}" for span in temporal_effects.SPANS]
            rows = pd.concat([rows, pd.DataFrame({TERM: names, CONTRIBUTION: effects})])
            mixed += f"+{operand(effects.sum(), 4)}"
        steps = self.formula, f"{latex.number(mean, 4)}+{mixed}"
        return Reasoning(list_terms({"Global mean": mean}, rows), steps, reasons[0].fallback)


def _weighted(weights: Floats, rows: Floats) -> Floats:
    """Not a matrix product, whose rounding would depend on how many pairs are asked at once."""
    return sum((weight * row for weight, row in zip(weights, rows, strict=True)), start=0 * rows[0])


def _ridge(rows: Floats, wanted: Floats) -> Floats:
    pull = (_PULL * np.mean(wanted**2) or 1.0) * np.eye(len(rows))
    with one_blas_thread:
        return np.linalg.solve(rows @ rows.T + pull, rows @ wanted).astype(np.float64)
