"""The means, and the bias model: what any cleverer method has to beat."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from recengine.dataset.arrays import UNKNOWN, Floats, lookup
from recengine.dataset.biases import Biases, BiasParameters, damped_means, fit_biases
from recengine.dataset.ids import Side
from recengine.dataset.query import History
from recengine.dataset.ratings import Ratings
from recengine.explaining import latex
from recengine.explaining.latex import number
from recengine.explaining.terms import Reasoning, list_terms
from recengine.methods.base import Method, Pairs, Scores, lacking_ratings
from recengine.runtime.parameters import Parameters, usually


class MeanParameters(Parameters):
    damping: float = Field(
        0.0,
        ge=0,
        le=10_000,
        description="Adds this many imaginary ratings, each at the global mean.",
        json_schema_extra=usually(0, 50),
    )


class GlobalMeanParameters(Parameters):
    damping: float = Field(
        0.0, ge=0, le=10_000, description="Changes nothing: damping pulls toward this very mean."
    )


class GlobalMean(Method[GlobalMeanParameters]):
    name = "global-mean"
    summary = "The mean of all ratings, whoever asks about whatever."
    formula = r"\mu"
    colour = "#8C939D"
    Parameters = GlobalMeanParameters

    def _fit(self, ratings: Ratings) -> None:
        self._mean = ratings.mean

    def _score(self, pairs: Pairs) -> Scores:
        return Scores(np.full(len(pairs.users), self._mean), np.zeros(len(pairs.users), bool))

    def _reason(self, user: int, item: int) -> Reasoning:
        total = rf"\frac{{{number(self.ratings.values.sum())}}}{{{len(self.ratings)}}}"
        return Reasoning(list_terms({"Global mean": self._mean}), (self.formula, total))

    def _score_newcomer(self, history: History) -> Floats:
        return np.full(len(self.ratings.items), self._mean)

    def _reason_newcomer(self, history: History, item: int) -> Reasoning:
        return self._reason(UNKNOWN, item)


class _SideMean(Method[MeanParameters]):
    side: ClassVar[Side]
    Parameters = MeanParameters

    @property
    def formula(self) -> str:
        rating, n = (r"\sum_j r_{uj}", "n_u") if self.side == "user" else (r"\sum_v r_{vi}", "n_i")
        if self.parameters.damping:
            return rf"\frac{{{rating}+\text{{damping}}\cdot\mu}}{{{n}+\text{{damping}}}}"
        return rf"\frac{{{rating}}}{{{n}}}"

    def _fit(self, ratings: Ratings) -> None:
        self._mean = ratings.mean
        self._means = damped_means(ratings, self.side, self.parameters.damping)

    def _score(self, pairs: Pairs) -> Scores:
        codes = pairs.users if self.side == "user" else pairs.items
        return Scores(lookup(self._means, codes, self._mean), codes == UNKNOWN)

    def _reason(self, user: int, item: int) -> Reasoning:
        code = user if self.side == "user" else item
        rated = np.empty(0) if code == UNKNOWN else self.ratings.by(self.side).row(code)[1]
        return self._reason_from(rated)

    def _mean_of(self, values: Floats) -> float:
        damping = self.parameters.damping
        if not len(values):
            return self._mean
        return float(values.sum() + damping * self._mean) / (len(values) + damping)

    def _reason_from(self, values: Floats) -> Reasoning:
        terms = {"Global mean": self._mean}
        if not len(values):
            reason = f"The {self.side} has no other rating, so this is the global mean."
            return Reasoning(list_terms(terms), (r"\mu",), reason)
        terms[f"{self.side.capitalize()}'s mean, against that"] = self._mean_of(values) - self._mean
        tops = [latex.series(lambda n: latex.operand(values[n]), len(values)), number(values.sum())]
        bottom = str(len(values))
        if damping := self.parameters.damping:
            tops = [rf"{top}+{number(damping)}\cdot {latex.operand(self._mean)}" for top in tops]
            bottom += f"+{number(damping)}"
        steps = (rf"\frac{{{top}}}{{{bottom}}}" for top in tops)
        return Reasoning(list_terms(terms), (self.formula, *steps))


class UserMean(_SideMean):
    name = "user-mean"
    summary = "The mean of the user's own ratings, whatever the item."
    colour = "#B08968"
    side = "user"

    def _score_newcomer(self, history: History) -> Floats:
        return np.full(len(self.ratings.items), self._mean_of(history.values))

    def _reason_newcomer(self, history: History, item: int) -> Reasoning:
        return self._reason_from(history.values)


class ItemMean(_SideMean):
    name = "item-mean"
    summary = "The mean of the item's ratings, whoever asks."
    colour = "#7FA35B"
    side = "item"

    def _score_newcomer(self, history: History) -> Floats:
        return self._means.copy()

    def _reason_newcomer(self, history: History, item: int) -> Reasoning:
        return self._reason(UNKNOWN, item)


class Bias(Method[BiasParameters]):
    name = "bias"
    summary = "The global mean, plus how generous the user is, plus how well liked the item is."
    formula = r"\mu+b_u+b_i"
    colour = "#D4A017"
    Parameters = BiasParameters

    def _fit(self, ratings: Ratings) -> None:
        self.biases = fit_biases(ratings, self.parameters)

    def _score(self, pairs: Pairs) -> Scores:
        unknown = (pairs.users == UNKNOWN) | (pairs.items == UNKNOWN)
        return Scores(self.biases.expected(pairs.users, pairs.items), unknown)

    def _reason(self, user: int, item: int) -> Reasoning:
        return self._reason_from(self.biases, user, item)

    def _score_newcomer(self, history: History) -> Floats:
        biases = self.biases.with_newcomer(history, self.parameters.user_reg)
        return np.asarray(biases.mean + biases.user[-1] + biases.item)

    def _reason_newcomer(self, history: History, item: int) -> Reasoning:
        biases = self.biases.with_newcomer(history, self.parameters.user_reg)
        user = len(self.biases.user) if len(history.items) else UNKNOWN
        return self._reason_from(biases, user, item)

    def _reason_from(self, biases: Biases, user: int, item: int) -> Reasoning:
        terms = biases.terms(user, item)
        lacking = lacking_ratings(user, item)
        return Reasoning(
            list_terms(terms),
            (self.formula, "+".join(latex.operand(term) for term in terms.values())),
            lacking and f"{lacking}, so what is unknown counts as average: a bias of 0.",
        )
