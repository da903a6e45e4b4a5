"""`svd`, `svdpp` and `nmf`: the factor models that Surprise's users know by these names."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np
from pydantic import Field

from recengine.dataset.arrays import Offsets
from recengine.dataset.query import Queries
from recengine.dataset.ratings import Ratings
from recengine.explaining.terms import Reasoning
from recengine.methods.factors import sgd_kernels, terms
from recengine.methods.factors.draws import Draw, Items, Numbers, with_unknown
from recengine.methods.factors.model import FactorModel, Seeded, epochs_field, factors_field
from recengine.methods.factors.sgd_kernels import Learned, Pace
from recengine.methods.factors.simd import as_padded, padded
from recengine.runtime.parameters import Parameters, usually

_FIRST_SPREAD = 0.1
_USUAL_STARS = 4.0
_NOISE_SAMPLE = 50_000
_LEAST_NOISE = 0.25
"""A variance. Errors on training ratings can be near 0, but a newcomer's will not be."""


def _reg_field(default: float) -> float:
    return Field(
        default,
        ge=0,
        le=5,
        description="Pulls everything that is learned toward 0.",
        json_schema_extra=usually(0.005, 0.3),
    )


def _rate_field(default: float) -> float:
    return Field(
        default,
        ge=0.00001,
        le=0.05,
        description="How far each rating moves the factors.",
        json_schema_extra=usually(0.001, 0.03),
    )


class _DescentParameters(Seeded):
    factors: int = factors_field(100)
    epochs: int = epochs_field(20)
    learning_rate: float = _rate_field(0.005)
    reg: float = _reg_field(0.02)


class SvdParameters(_DescentParameters):
    biased: bool = Field(
        True,
        description="Whether the global mean and two biases are added to the factors' product.",
    )


class SvdppParameters(_DescentParameters):
    factors: int = factors_field(20)
    epochs: int = epochs_field(20)
    learning_rate: float = _rate_field(0.007)


class NmfParameters(Seeded):
    factors: int = factors_field(15)
    epochs: int = epochs_field(50)
    reg: float = _reg_field(0.06)


class _GradientModel[Settings: Parameters](FactorModel[Settings]):
    """A user's vector is learned in small steps, so it is no sum over their ratings.

    A newcomer's is: it is solved for, with the spread of the learned users as its prior.
    """

    @abstractmethod
    def _learn(self, ratings: Ratings, random: np.random.Generator) -> tuple[Numbers, Items]:
        """The users' vectors and the items, each with a last row for the unknown."""

    def _seconds(self, ratings: int, rows: int) -> float:
        chosen = self.parameters.model_dump()
        return float(chosen["epochs"] * ratings * (8e-9 + 1e-10 * chosen["factors"]))

    def _train(self, ratings: Ratings, random: np.random.Generator) -> None:
        users, items = self._learn(ratings, random)
        self._vectors = users = users.astype(np.float32, copy=False)
        some = slice(None, None, 1 + len(ratings) // _NOISE_SAMPLE)
        rows, columns = (
            np.array(codes[some]) for codes in (ratings.user_codes, ratings.item_codes)
        )
        fitted = items.score(users, rows, columns)
        errors = self._evidence(ratings.values[some])[0] - fitted
        self._item_weights /= max(float(np.mean(errors**2)), _LEAST_NOISE)
        around = (users[:-1] - users[-1]).astype(np.float64)
        covariance = around.T @ around / len(around) + 1e-4 * np.eye(around.shape[1])
        typical = users[-1:].astype(np.float64)
        self._draws = [Draw(items, items, typical, np.linalg.cholesky(covariance))]

    def _explain_terms(self, query: Queries, item: int) -> Reasoning:
        if not query.as_fitted:
            return super()._explain_terms(query, item)
        ((draw, (vector,)),) = self._vectors_of(query)
        scored = draw.scored.take(self._item_rows[[item]])
        return terms.by_factors(self._wording(query), self.formula, vector, scored)


class Svd(_GradientModel[_DescentParameters]):
    name = "svd"
    summary = "Biases and hidden traits of users and items, learned by gradient descent."
    colour = "#9C6ADE"
    Parameters: ClassVar[type[_DescentParameters]] = SvdParameters

    @property
    def biased(self) -> bool:  # type: ignore[override]
        return bool(self.parameters.model_dump().get("biased", True))

    @property
    def formula(self) -> str:
        return self.biased * r"\mu+b_u+b_i+" + r"p_u\cdot q_i"

    @property
    def _pace(self) -> Pace:
        rate, reg = self.parameters.learning_rate, self.parameters.reg
        return Pace(np.float32(rate), np.float32(1 - rate * reg), np.float32(self.biased))

    def _units(self, ratings: Ratings) -> tuple[float, float]:
        """Without biases they are counted from 0, and scaled to be about as large as stars."""
        mean, spread = super()._units(ratings)
        if self.biased or not np.ptp(ratings.values):
            return mean, spread
        return 0.0, max(spread, abs(mean) / _USUAL_STARS)

    def _learn(self, ratings: Ratings, random: np.random.Generator) -> tuple[Numbers, Items]:
        counts, factors = (len(ratings.users), len(ratings.items)), self.parameters.factors
        learned = Learned(
            *(self._scattered(count, random) for count in counts),
            *(np.zeros(count, np.float32) for count in counts),
        )
        self._descend(ratings, learned, random)
        if not self.biased:
            # Rarely rated ones stay near 0, so they must not count much for an unknown one.
            tables = learned.users[:, :factors], learned.items[:, :factors]
            return _without_biases(*tables, (ratings.counts("user"), ratings.counts("item")))
        users, design = (np.zeros((count + 1, 1 + factors), np.float32) for count in counts)
        users[:-1, 0], users[:-1, 1:] = learned.user_biases, learned.users[:, :factors]
        design[:, 0], design[:-1, 1:] = 1, learned.items[:, :factors]
        return users, Items(design, np.append(learned.item_biases, np.float32(0)))

    def _scattered(self, count: int, random: np.random.Generator) -> Numbers:
        """Uniform, with the spread of Surprise's normal start, which takes three times as long."""
        table = padded(count, self.parameters.factors)
        random.random(dtype=np.float32, out=table)
        table -= 0.5
        table *= 12**0.5 * _FIRST_SPREAD
        table[:, self.parameters.factors :] = 0
        return table

    def _descend(self, ratings: Ratings, learned: Learned, random: np.random.Generator) -> None:
        rows, chosen = ratings.by_user, self.parameters
        sgd_kernels.descend(rows, self._entries(rows), learned, self._pace, chosen.epochs)


class Svdpp(Svd):
    name = "svdpp"
    summary = "Like svd, but which items a user chose to rate shapes their traits too."
    formula = r"\mu+b_u+b_i+\Big(p_u+\frac{\sum_j y_j}{\sqrt{n_u}}\Big)\cdot q_i"
    colour = "#BE6B8B"
    Parameters = SvdppParameters

    def _descend(self, ratings: Ratings, learned: Learned, random: np.random.Generator) -> None:
        rows, chosen = ratings.by_user, self.parameters
        implicit, entries = self._scattered(rows.width, random), self._entries(rows)
        sgd_kernels.descend_with_implicit(entries, learned, implicit, self._pace, chosen.epochs)
        shares = rows.with_values(np.repeat(rows.counts() ** -0.5, rows.counts()))
        learned.users[:] += shares.to_scipy() @ implicit


class Nmf(_GradientModel[NmfParameters]):
    name = "nmf"
    summary = "Hidden traits that are never negative, so that a rating is a sum of likings."
    formula = r"p_u\cdot q_i"
    colour = "#C2410C"
    Parameters = NmfParameters
    biased = False

    def _units(self, ratings: Ratings) -> tuple[float, float]:
        """Counted from 0, or from the lowest rating if that is negative."""
        mean, spread = super()._units(ratings)
        constant = np.ptp(ratings.values) == 0
        return (mean, 0.0) if constant else (min(0.0, float(ratings.values.min())), spread)

    def _learn(self, ratings: Ratings, random: np.random.Generator) -> tuple[Numbers, Items]:
        chosen, counts = self.parameters, (len(ratings.users), len(ratings.items))
        # A rarely rated item keeps much of its start, so starts near 0 would stay on as noise.
        starts = (random.random((count, chosen.factors), np.float32) for count in counts)
        tables = [as_padded(0.5 + 0.5 * start) for start in starts]
        sides = [self._entries(rows) for rows in (ratings.by_user, ratings.by_item)]
        sgd_kernels.rescale(sides, tables, chosen.reg, chosen.epochs)
        users, items = (table[:, : chosen.factors] for table in tables)
        return _without_biases(users, items)


def _without_biases(
    users: Numbers,
    items: Numbers,
    weights: tuple[Offsets, Offsets] | tuple[None, None] = (None, None),
) -> tuple[Numbers, Items]:
    """The mean vector stands for an unknown one."""
    design = with_unknown(items, np.average(items, 0, weights[1]))
    return with_unknown(users, np.average(users, 0, weights[0])), Items(
        design, np.zeros(len(design))
    )
