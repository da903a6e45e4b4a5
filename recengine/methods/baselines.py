"""The means, and the bias model: what any cleverer method has to beat."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from recengine.dataset.arrays import UNKNOWN, Codes, Floats, lookup
from recengine.dataset.biases import Biases, BiasParameters, damped_means, fit_biases
from recengine.dataset.ids import Side
from recengine.dataset.query import Queries
from recengine.dataset.ratings import Ratings
from recengine.dataset.sparse import Sparse
from recengine.explaining import latex
from recengine.explaining.latex import number
from recengine.explaining.terms import Reasoning, list_terms
from recengine.methods.base import Method, Scores, lacking_ratings
from recengine.methods.presets import SURPRISE_BIASES, WithPresets, preset_field
from recengine.runtime.parameters import Parameters, usually


class MeanParameters(Parameters):
    damping: float = Field(
        0.0,
        ge=0,
        le=10_000,
        description="Adds this many imaginary ratings, each at the global mean.",
        json_schema_extra=usually(0, 50),
    )


class GlobalMean(Method[Parameters]):
    name = "global-mean"
    summary = "The mean of all ratings, whoever asks about whatever."
    formula = r"\mu"
    colour = "#8C939D"
    suits_implicit = False

    def learn(self, ratings: Ratings) -> None:
        self._mean = ratings.mean

    def score_pairs(self, queries: Queries, items: Codes) -> Scores:
        return Scores(np.full(len(items), self._mean), np.zeros(len(items), bool))

    def explain_score(self, query: Queries, item: int) -> Reasoning:
        total = rf"\frac{{{number(self.ratings.values.sum())}}}{{{len(self.ratings)}}}"
        return Reasoning(list_terms({"Global mean": self._mean}), (self.formula, total))


class _SideMean(Method[MeanParameters]):
    side: ClassVar[Side]
    Parameters = MeanParameters
    suits_implicit = False

    @property
    def formula(self) -> str:
        rating, n = (r"\sum_j r_{uj}", "n_u") if self.side == "user" else (r"\sum_v r_{vi}", "n_i")
        if self.parameters.damping:
            return rf"\frac{{{rating}+\text{{damping}}\cdot\mu}}{{{n}+\text{{damping}}}}"
        return rf"\frac{{{rating}}}{{{n}}}"

    def learn(self, ratings: Ratings) -> None:
        self._mean = ratings.mean
        self._means = self._means_of(ratings.by(self.side))

    def _means_of(self, rows: Sparse) -> Floats:
        return damped_means(rows, self._mean, self.parameters.damping)

    def _explain_mean(self, row: Sparse) -> Reasoning:
        values = row.values
        terms = {"Global mean": self._mean}
        if not len(values):
            reason = f"The {self.side} has no other rating, so this is the global mean."
            return Reasoning(list_terms(terms), (r"\mu",), reason)
        terms[f"{self.side.capitalize()}'s mean, against that"] = (
            self._means_of(row)[0] - self._mean
        )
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

    def score_pairs(self, queries: Queries, items: Codes) -> Scores:
        means = self._means if queries.as_fitted else self._means_of(queries.source.by_user)
        return Scores(lookup(means, queries.rows, self._mean), ~queries.has_history())

    def explain_score(self, query: Queries, item: int) -> Reasoning:
        return self._explain_mean(query.histories())._replace(common_terms=2)


class ItemMean(_SideMean):
    name = "item-mean"
    summary = "The mean of the item's ratings, whoever asks."
    colour = "#7FA35B"
    side = "item"

    def score_pairs(self, queries: Queries, items: Codes) -> Scores:
        unrated = self.ratings.if_rated("item", items) == UNKNOWN
        return Scores(lookup(self._means, items, self._mean), unrated)

    def explain_score(self, query: Queries, item: int) -> Reasoning:
        return self._explain_mean(self.ratings.by_item.take(np.array([item], np.int32)))


class _BiasPresets(WithPresets):
    presets: ClassVar = {"surprise": SURPRISE_BIASES}
    preset: Literal["none", "surprise"] = preset_field()


class BiasMethodParameters(BiasParameters, _BiasPresets):
    """The preset is declared last, as it matters least."""


class Bias(Method[BiasMethodParameters]):
    name = "bias"
    summary = "The global mean, plus how generous the user is, plus how well liked the item is."
    formula = r"\mu+b_u+b_i"
    colour = "#D4A017"
    Parameters = BiasMethodParameters
    suits_implicit = False

    def learn(self, ratings: Ratings) -> None:
        self.biases = fit_biases(ratings, self.parameters)

    def biases_for(self, queries: Queries) -> Biases:
        """With a user's bias for each row of the queries' source."""
        if queries.as_fitted:
            return self.biases
        return self.biases.of_histories(queries.source.by_user)

    def score_pairs(self, queries: Queries, items: Codes) -> Scores:
        lacking = ~queries.has_history() | (self.ratings.if_rated("item", items) == UNKNOWN)
        return Scores(self.biases_for(queries).expected(queries.rows, items), lacking)

    def explain_score(self, query: Queries, item: int) -> Reasoning:
        terms = self.biases_for(query).terms(query.rows[0], item)
        lacking = lacking_ratings(query.has_history()[0], self.ratings.counts("item")[item] > 0)
        return Reasoning(
            list_terms(terms),
            (self.formula, "+".join(latex.operand(term) for term in terms.values())),
            lacking and f"{lacking}, so what is unknown counts as average: a bias of 0.",
            common_terms=2,
        )
