"""`blend`: `bayes`, corrected by the neighbourhood methods and by when the rating is given."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from recengine import progress
from recengine.dataset.arrays import UNKNOWN, Codes, Flags, Floats
from recengine.dataset.columns import RATING
from recengine.dataset.query import History
from recengine.dataset.ratings import Ratings
from recengine.explaining import latex
from recengine.explaining.latex import operand
from recengine.explaining.terms import CONTRIBUTION, TERM, WEIGHT, Reasoning, list_terms
from recengine.methods import temporal_effects
from recengine.methods.base import Method, Pairs, Scores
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

    def _estimate(self, ratings: Ratings, predictions: int) -> Estimate:
        """Every member is fitted twice, the first time with half the sweeps."""
        asked = predictions + self._validated(ratings)
        members = self._new_members(self.parameters.sweeps * 3 // 2)
        costs = [member._estimate(ratings, asked) for member in members]
        return sum(costs, Estimate(24 * len(ratings)))

    def _validated(self, ratings: Ratings) -> int:
        return min(int(self.parameters.validation * len(ratings)), _MOST_VALIDATED)

    def _fit(self, ratings: Ratings) -> None:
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
        users = rest.users.codes(ratings.users.text)[ratings.user_codes[held]]
        items = rest.items.codes(ratings.items.text)[ratings.item_codes[held]]
        times = None if ratings.timestamps is None else ratings.timestamps[held]
        with progress.step(1, 2):
            pairs = Pairs(users, items, times)
            scores = self._ask(lambda member: member._score(pairs).values)
        moved, timed = self._time_effects(pairs, scores[0], rest.timestamps)
        columns = np.vstack([scores[1:] - scores[0], moved]) * (users != UNKNOWN)
        missed = ratings.values[held] - scores[0]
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

    def _time_effects(
        self, pairs: Pairs, guesses: Floats, rated_at: Floats | None
    ) -> tuple[Floats, Flags]:
        """A row a time effect and a column a pair; and which pairs have a time."""
        if pairs.timestamps is None or rated_at is None:
            return np.zeros((_TIME_EFFECTS, len(guesses))), np.zeros(len(guesses), bool)
        known = self._bias.ratings.by_user, rated_at, self._bias.biases
        found = temporal_effects.time_effects(*known, pairs.users, pairs.timestamps, guesses)
        return found.reshape(-1, _TIME_EFFECTS).T, np.isfinite(pairs.timestamps)

    def _mix(self, scores: Floats, known: Flags | bool = True) -> Floats:
        """Validation says little about users without ratings, so `bayes` alone answers for them."""
        return scores[0] + known * _weighted(self._weights, scores[1:] - scores[0])

    def _score(self, pairs: Pairs) -> Scores:
        scores = self._ask(lambda member: member._score(pairs).values)
        known = pairs.users != UNKNOWN
        moved, timed = self._time_effects(pairs, scores[0], self.ratings.timestamps)
        with_time = _weighted(self._timed_weights, np.vstack([scores[1:] - scores[0], moved]))
        values = np.where(timed & known, scores[0] + with_time, self._mix(scores, known))
        return Scores(values, ~known | (pairs.items == UNKNOWN))

    def _score_all(self, users: Codes) -> Floats:
        scores = self._ask(lambda member: member._score_all(users))
        return self._mix(scores, (users != UNKNOWN)[:, None])

    def _score_newcomer(self, history: History) -> Floats:
        scores = self._ask(lambda member: member._score_newcomer(history))
        return self._mix(scores, len(history.items) > 0)

    def _reason(self, user: int, item: int) -> Reasoning:
        return self._reason_at(user, item, None)

    def _reason_at(self, user: int, item: int, time: float | None) -> Reasoning:
        reasons = [member._reason(user, item) for member in self._members]
        return self._shares(reasons, _one_pair(user, item, time), self.ratings.timestamps)

    def _reason_without(self, position: int) -> tuple[Reasoning, str]:
        ratings, time = self.ratings, None
        reasons, ways = zip(*(m._reason_without(position) for m in self._members), strict=True)
        if (rated_at := ratings.timestamps) is not None:
            time, rated_at = rated_at[position], rated_at.copy()
            rated_at[position] = np.nan
        user, item = ratings.pair_at(position)
        pair = _one_pair(user if ratings.by_user.counts()[user] > 1 else UNKNOWN, item, time)
        return self._shares(reasons, pair, rated_at), ways[0]

    def _reason_newcomer(self, history: History, item: int) -> Reasoning:
        reasons = [member._reason_newcomer(history, item) for member in self._members]
        return self._shares(reasons, _one_pair(0 if len(history.items) else UNKNOWN, item), None)

    def _shares(
        self, reasons: Sequence[Reasoning], pair: Pairs, rated_at: Floats | None
    ) -> Reasoning:
        mean = self.ratings.mean
        scores = np.array([reason.terms[CONTRIBUTION].sum() for reason in reasons])
        moved, (timed,) = self._time_effects(pair, scores[:1], rated_at)
        weights = (self._timed_weights if timed else self._weights) * (pair.users != UNKNOWN)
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


def _one_pair(user: int, item: int, time: float | None = None) -> Pairs:
    times = None if time is None else np.array([time], np.float64)
    return Pairs(np.array([user], np.int32), np.array([item], np.int32), times)


def _weighted(weights: Floats, rows: Floats) -> Floats:
    """Not a matrix product, whose rounding would depend on how many pairs are asked at once."""
    return sum((weight * row for weight, row in zip(weights, rows, strict=True)), start=0 * rows[0])


def _ridge(rows: Floats, wanted: Floats) -> Floats:
    pull = (_PULL * np.mean(wanted**2) or 1.0) * np.eye(len(rows))
    with one_blas_thread:
        return np.linalg.solve(rows @ rows.T + pull, rows @ wanted).astype(np.float64)
