"""What the factor models share: scoring, explaining, and taking in a new user.

A score is `centre + spread * (item's offset + item's design · user's vector)`, averaged over the
model's draws. Given the items, a user's vector is one small regression on their ratings.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from recengine import progress
from recengine.dataset.arrays import UNKNOWN, Codes, Floats, frozen
from recengine.dataset.query import History
from recengine.dataset.ratings import Ratings
from recengine.dataset.sparse import Sparse, one_row
from recengine.explaining.terms import Reasoning
from recengine.methods.base import Method, Pairs, Scores, Settings, lacking_ratings
from recengine.methods.factors import terms
from recengine.methods.factors.draws import Draw, Numbers
from recengine.methods.factors.least_squares import Entries, Singles, Solved
from recengine.methods.factors.simd import LANES
from recengine.runtime.estimates import Estimate
from recengine.runtime.parameters import Parameters, usually
from recengine.runtime.threads import one_blas_thread

MOST_FACTORS = 500
_EVERY_ITEM = slice(-1)


def factors_field(default: int) -> int:
    return Field(
        default,
        ge=1,
        le=MOST_FACTORS,
        description="How many hidden traits describe each user and item.",
        json_schema_extra=usually(2, max(100, 2 * default)),
    )


def epochs_field(default: int) -> int:
    return Field(
        default,
        ge=1,
        le=10_000,
        description="How many passes are made over the ratings.",
        json_schema_extra=usually(1, 3 * default),
    )


class Seeded(Parameters):
    seed: int = Field(0, ge=0, le=2**32 - 1, description="The same seed gives the same model.")


class People(NamedTuple):
    """Users whose vectors are to be found, a row each."""

    rows: Sparse
    features: Singles
    weights: Floats
    """How much each one's ratings are trusted."""


class FactorModel(Method[Settings]):
    biased = True
    """Whether a user's vector starts with their bias."""

    _draws: list[Draw]
    _vectors: Singles | None
    """Every user's, then an unknown one's; or None, to solve for them when they are asked about."""
    _item_weights: Floats

    @abstractmethod
    def _train(self, ratings: Ratings, random: np.random.Generator) -> None:
        """Set `_draws` and `_vectors`."""

    @abstractmethod
    def _seconds(self, ratings: int, rows: int) -> float:
        """To train on that many ratings, by that many users and items together."""

    def _estimate(self, ratings: Ratings, predictions: int) -> Estimate:
        rows = len(ratings.users) + len(ratings.items)
        tables = 20 * rows * (self.parameters.model_dump()["factors"] + LANES)
        return Estimate(24 * len(ratings) + tables, self._seconds(len(ratings), rows))

    def _fit(self, ratings: Ratings) -> None:
        self._centre, self._spread = self._units(ratings)
        self._item_weights = np.ones(len(ratings.items))
        with one_blas_thread:
            self._train(ratings, np.random.default_rng(self.parameters.model_dump()["seed"]))

    def _units(self, ratings: Ratings) -> tuple[float, float]:
        """Ratings are learned in standard deviations, so one set of defaults suits every scale."""
        return ratings.mean, float(ratings.values.std())

    def _evidence(self, ratings: Ratings, values: Floats) -> tuple[Floats, Floats | float]:
        """What the regression is to match for these ratings, and with what weight."""
        return (values - self._centre) / (self._spread or 1.0), 1.0

    def _entries(self, ratings: Ratings, rows: Sparse) -> Entries:
        return Entries.of(rows, *self._evidence(ratings, rows.values))

    def _known(self, users: Codes) -> People:
        ones = np.ones(len(users))
        return People(self.ratings.by_user.take(users), ones[:, None].astype(np.float32), ones)

    def _newcomer(self, history: History) -> People:
        row = one_row(*history, len(self.ratings.items))
        return People(row, np.ones((1, 1), np.float32), np.ones(1))

    def item_factors(self, items: Codes) -> NDArray[np.float32]:
        """A row an item, without the bias. Draws stand side by side, as each has its own axes."""
        return np.hstack([d.scored.take(items).design[:, int(self.biased) :] for d in self._draws])

    def _solved(
        self, people: People, noise: Singles | None = None
    ) -> Iterator[tuple[Draw, Solved]]:
        """`noise` has one vector a draw for all, so nobody's draw depends on who else is asked."""
        rated = np.zeros(people.rows.width, bool)
        rated[people.rows.indices] = True
        items = np.flatnonzero(rated).astype(np.int32)
        among_them = frozen((np.cumsum(rated) - 1)[people.rows.indices], np.int32)
        entries = self._entries(self.ratings, people.rows)._replace(indices=among_them)
        for number, draw in enumerate(self._draws):
            shared = None if noise is None else _repeated(noise[number])
            with one_blas_thread, progress.step(number, len(self._draws)):
                regression = draw.regression(items, self._item_weights)
                priors = (people.features @ draw.coefficients).astype(np.float32)
                solved = regression.solve(entries, priors, people.weights, shared)
            yield draw, solved

    def _vectors_of(self, users: Codes | People) -> Iterator[tuple[Draw, Numbers]]:
        if not isinstance(users, People) and self._vectors is not None:
            return iter([(self._draws[0], self._vectors[users])])
        people = users if isinstance(users, People) else self._known(users)
        return ((draw, solved.means) for draw, solved in self._solved(people))

    def _score(self, pairs: Pairs) -> Scores:
        (users, rows), (items, columns) = distinct(pairs.users), distinct(pairs.items)
        total = np.zeros(len(rows))
        for draw, vectors in self._vectors_of(users):
            total += draw.scored.take(items).score(vectors, rows, columns)
        unknown = (pairs.users == UNKNOWN) | (pairs.items == UNKNOWN)
        return Scores(self._as_ratings(total), unknown)

    def _score_all(self, users: Codes) -> Floats:
        return self._block(users, _EVERY_ITEM)

    def _score_newcomer(self, history: History) -> Floats:
        return self._block(self._newcomer(history), _EVERY_ITEM)[0]

    def _block(self, users: Codes | People, items: Codes | slice) -> Floats:
        total: Floats | float = 0.0
        with one_blas_thread:
            for draw, vectors in self._vectors_of(users):
                design, offsets = draw.scored.take(items, np.float64)
                total += vectors @ design.T
                total += offsets
        return self._as_ratings(np.asarray(total))

    def _as_ratings(self, total: Floats) -> Floats:
        total *= self._spread / len(self._draws)
        total += self._centre
        return total

    def _reason(self, user: int, item: int) -> Reasoning:
        users = np.array([user], np.int32)
        lacking = lacking_ratings(user, item)
        return self._reason_known(users, item)._replace(
            fallback=lacking and f"{lacking}, so a typical one stands in."
        )

    def _reason_known(self, user: Codes, item: int) -> Reasoning:
        return self._by_ratings(self._known(user), item, user)

    def _reason_newcomer(self, history: History, item: int) -> Reasoning:
        person = self._newcomer(history)
        reasoning = self._by_ratings(person, item, person)
        if len(history.items):
            return reasoning
        return reasoning._replace(
            fallback=f"{lacking_ratings(UNKNOWN, 0)}, so a typical one stands in."
        )

    def _by_ratings(self, person: People, item: int, scored_as: Codes | People) -> Reasoning:
        """The score as a sum over what the person has rated."""
        history = History(*person.rows.row(0))
        targets, weights = self._evidence(self.ratings, history.values)
        weights = weights * person.weights[0] * self._item_weights[history.items]
        with one_blas_thread:
            parts = [
                terms.split(draw, person.features[0], history.items, targets, weights, item)
                for draw in self._draws
            ]
        score = self._block(scored_as, np.array([item], np.int32))[0, 0]
        return terms.by_ratings(self._wording, parts, history, item, score)

    @property
    def _wording(self) -> terms.Wording:
        return terms.Wording(
            self.ratings.items, self._centre, self._spread, self.biased, self.predicts_ratings
        )

    def _reason_without(self, position: int) -> tuple[Reasoning, str]:
        user, item = self.ratings.pair_at(position)
        items, values = self.ratings.by_user.row(user)
        others = History(items[items != item], values[items != item])
        how = "Left out of the user's side only; the items' factors have seen it."
        return self._reason_newcomer(others, item), how


def distinct(codes: Codes) -> tuple[Codes, Codes]:
    """The codes that occur, and where each of `codes` is among them."""
    occurs = np.bincount(codes + 1) > 0
    places = np.cumsum(occurs, dtype=np.int32) - 1
    return np.flatnonzero(occurs).astype(np.int32) - 1, places[codes + 1]


def _repeated(vector: Singles) -> Callable[[int, int], Singles]:
    return lambda _, count: np.broadcast_to(vector, (count, len(vector)))
