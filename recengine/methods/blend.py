"""`blend`: `bayes`, corrected by the neighbourhood methods, by tags and by recent ratings."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from recengine import progress
from recengine.dataset.arrays import Codes, Flags, Floats
from recengine.dataset.columns import RATING
from recengine.dataset.query import Queries
from recengine.dataset.ratings import Ratings
from recengine.dataset.sparse import Sparse
from recengine.explaining import latex
from recengine.explaining.latex import operand
from recengine.explaining.terms import CONTRIBUTION, TERM, WEIGHT, Reasoning, list_terms
from recengine.methods import temporal_effects
from recengine.methods.base import Method, Scores
from recengine.methods.baselines import Bias
from recengine.methods.factors.bayes import MOST_SWEEPS, Bayes, BayesParameters
from recengine.methods.intervals import Calibration
from recengine.methods.knn.user_item import ItemKnn, UserKnn
from recengine.runtime.estimates import Estimate
from recengine.runtime.parameters import usually
from recengine.runtime.threads import one_blas_thread

_MOST_VALIDATED = 100_000
_FEWEST_VALIDATED = 100
_MOST_CALIBRATING = 10_000
_PULL = 10.0
"""Toward `bayes` alone, as strongly as this many validation ratings pull away from it."""
_CORRECTORS = 3
"""The members besides `bayes`."""
_UNTIMED = _CORRECTORS + 2
_KINDS = 3
_TIME_EFFECTS = len(temporal_effects.SPANS) * _KINDS
_MIXED, _EFFECTS = r"\mu+\sum_m w_m\,(\hat r_m-\mu)", r"+\text{tag and time effects}"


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
        "A weighted mix of bayes, both kNNs and bias. It gains more where the user "
        "has rated items with the same tags, or has rated just before."
    )
    formula = _MIXED + _EFFECTS
    colour = "#C026D3"
    Parameters = BlendParameters
    suits_implicit = False
    uses_time = True
    scores_new_items = True

    def cost(self, ratings: Ratings, predictions: int) -> Estimate:
        """Every member is fitted twice, the first time with half the sweeps."""
        asked = predictions + self._validated(ratings)
        members = self._new_members(self.parameters.sweeps * 3 // 2)
        costs = [member.cost(ratings, asked) for member in members]
        return sum(costs, Estimate(24 * len(ratings)))

    def _validated(self, ratings: Ratings) -> int:
        return min(int(self.parameters.validation * len(ratings)), _MOST_VALIDATED)

    def learn(self, ratings: Ratings) -> None:
        self._weights = np.zeros((2, _UNTIMED + _TIME_EFFECTS))
        """For a query without a moment, and for one with."""
        self._calibration: Calibration | None = None
        with progress.step(0, 2):
            self._weigh(ratings)
        with progress.step(1, 2):
            self._fit_members(ratings, self.parameters.sweeps)
        self.scores_new_items = self._bayes.scores_new_items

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
            guesses, columns, timed = self._columns(queries, items)
        missed = values - guesses
        self._weights[:, :_UNTIMED] = _ridge(columns[:_UNTIMED], missed)
        if timed.sum() >= _FEWEST_VALIDATED:
            self._weights[1] = _ridge(columns[:, timed], missed[timed])
        few = np.arange(0, count, 1 + count // _MOST_CALIBRATING)
        forecasts = self._bayes.forecasts(queries.take(few), items[few])
        forecasts = forecasts._replace(centres=self._mix(guesses, columns, timed)[few])
        self._calibration = Calibration.of(ratings, forecasts, values[few])

    def _ask(self, question: Callable[[Method[Any]], Floats]) -> Floats:
        """The members' answers, stacked."""
        answers = []
        for number, member in enumerate(self._members):
            with progress.step(number, len(self._members)):
                answers.append(question(member))
        return np.array(answers)

    def _columns(self, queries: Queries, items: Codes) -> tuple[Floats, Floats, Flags]:
        """What `bayes` says; a row for each thing that corrects it; which queries have a moment."""
        scores = self._ask(lambda member: member.answer(queries, items).values)
        people, rows = queries.people()
        guesses, moments, times = scores[0], queries.moments, people.source.timestamps
        timed = np.zeros(len(items), bool) if moments is None else np.isfinite(moments)
        timed &= times is not None
        missed = self._missed(people) if timed.any() or self._bayes.same_tags else None
        columns = np.zeros((_UNTIMED + _TIME_EFFECTS, len(items)))
        columns[:_UNTIMED] = self._untimed(scores, people, missed, items, rows)
        if missed is not None and moments is not None and timed.any():
            columns[_UNTIMED:] = self._time_effects(people, missed, rows, moments, guesses)
        return guesses, columns, timed

    def _missed(self, people: Queries) -> Sparse:
        """How far each rating in their histories lies above what `bayes` makes of it."""
        histories = people.histories()
        fitted = self._bayes.answer(people.take(histories.row_codes()), histories.indices).values
        return histories.with_values(histories.values - fitted)

    def _untimed(
        self,
        scores: Floats,
        people: Queries,
        missed: Sparse | None,
        items: Codes,
        rows: Codes | None,
    ) -> Floats:
        """How far the other members differ, then two means over the items with the same tags.

        Validation says little about users without ratings, or about items that only their tags
        describe, so those are left to `bayes`.
        """
        columns = np.zeros((_UNTIMED, *scores[0].shape))
        columns[:_CORRECTORS] = scores[1:] - scores[0]
        if (same_tags := self._bayes.same_tags) and missed is not None:
            means, weights = same_tags.means(people.histories(), items, rows)
            columns[_CORRECTORS] = means - weights * scores[0]
            columns[_CORRECTORS + 1] = same_tags.means(missed, items, rows)[0]
        known = people.has_history()[:, None] if rows is None else people.has_history()[rows]
        columns *= known & ~self._bayes.judges_by_tags(items)
        return columns

    def _time_effects(
        self, people: Queries, missed: Sparse, rows: Codes, moments: Floats, guesses: Floats
    ) -> Floats:
        """A row for each span and kind: how far recent ratings lie above `bayes`, above their
        baselines, and above the guess."""
        source, raters, values = people.source, missed.row_codes(), people.histories().values
        assert source.timestamps is not None
        rated_at = source.by_user.with_values(source.timestamps).take(people.rows).values
        baselines = self._bias.biases_for(people).expected(people.rows[raters], missed.indices)
        kinds = np.column_stack([missed.values, values - baselines, values])
        found = temporal_effects.recent_means(raters, rated_at, kinds, rows, moments)
        found[..., -2] -= found[..., -1] * guesses[:, None]
        return found[..., :-1].reshape(-1, _TIME_EFFECTS).T

    def _mix(self, guesses: Floats, columns: Floats, timed: Flags) -> Floats:
        return guesses + np.where(timed, *(_weighted(row, columns) for row in self._weights[::-1]))

    def score_pairs(self, queries: Queries, items: Codes) -> Scores:
        fell_back = ~(queries.has_history() & self._bayes.knows(items))
        return Scores(self._mix(*self._columns(queries, items)), fell_back)

    def score_items(self, queries: Queries) -> Floats:
        scores = self._ask(lambda member: member.score_items(queries))
        missed = self._missed(queries) if self._bayes.same_tags else None
        items = np.arange(scores.shape[-1], dtype=np.int32)
        columns = self._untimed(scores, queries, missed, items, None)
        return np.asarray(scores[0] + _weighted(self._weights[0, :_UNTIMED], columns))

    def score_intervals(
        self, queries: Queries, items: Codes, chance: float
    ) -> tuple[Floats, Floats]:
        centres = self.score_pairs(queries, items).values
        forecasts = self._bayes.forecasts(queries, items)._replace(centres=centres)
        return self._calibrated.intervals(forecasts, chance)

    @property
    def _calibrated(self) -> Calibration:
        return self._calibration or self._bayes.calibration

    def explain_score(self, query: Queries, item: int) -> Reasoning:
        asked = np.array([item], np.int32)
        guess, columns, timed = self._columns(query, asked)
        weights = self._weights[int(timed[0])]
        corrections = weights * columns[:, 0]
        effects = {}
        if corrections[_CORRECTORS:_UNTIMED].any():
            effects["Their ratings of items with the same tags"] = corrections[
                _CORRECTORS:_UNTIMED
            ].sum()
        if timed[0]:
            names = (f"Ratings of the last {span}" for span in temporal_effects.SPANS)
            effects |= zip(names, corrections[_UNTIMED:].reshape(-1, _KINDS).sum(1), strict=True)
        own = self._bayes.explain_score(query, item)
        if self._bayes.judges_by_tags(asked)[0]:
            reasoning = _with_effects(own, effects)
        else:
            shares = weights[:_CORRECTORS] * query.has_history()
            reasoning = _with_effects(self._by_members(query, asked, shares), effects)
        forecast = self._bayes.forecasts(query, asked)._replace(
            centres=self._mix(guess, columns, timed)
        )
        return reasoning._replace(fallback=own.fallback, **self._calibrated.explained(forecast))

    def _by_members(self, query: Queries, item: Codes, shares: Floats) -> Reasoning:
        """`shares` are those of the members besides `bayes`."""
        scores = self._ask(lambda member: member.answer(query, item).values)[:, 0]
        mean, shares = self.ratings.mean, np.append(1 - shares.sum(), shares)
        names = [self._bayes.name, *(member.label for member in self._members[1:])]
        rows = {TERM: names, RATING: scores, WEIGHT: shares, CONTRIBUTION: shares * (scores - mean)}
        mixed = "+".join(
            rf"{operand(share, 4)}\cdot {operand(score - mean, 4)}"
            for share, score in zip(shares, scores, strict=True)
        )
        steps = _MIXED, f"{latex.number(mean, 4)}+{mixed}"
        return Reasoning(list_terms({"Global mean": mean}, pd.DataFrame(rows)), steps)


def _with_effects(reasoning: Reasoning, effects: dict[str, float]) -> Reasoning:
    if not effects:
        return reasoning
    (symbols, *numbers), total = reasoning.steps, operand(sum(effects.values()), 4)
    steps = symbols + _EFFECTS, *(f"{step}+{total}" for step in numbers)
    terms = pd.concat([reasoning.terms, list_terms(effects)], ignore_index=True)
    return reasoning._replace(terms=terms, steps=steps)


def _weighted(weights: Floats, rows: Floats) -> Floats:
    """Not a matrix product, whose rounding would depend on how many pairs are asked at once."""
    return sum((weight * row for weight, row in zip(weights, rows, strict=True)), start=0 * rows[0])


def _ridge(rows: Floats, wanted: Floats) -> Floats:
    pull = (_PULL * np.mean(wanted**2) or 1.0) * np.eye(len(rows))
    with one_blas_thread:
        return np.linalg.solve(rows @ rows.T + pull, rows @ wanted).astype(np.float64)
