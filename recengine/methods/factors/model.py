"""What the factor models share: scoring, explaining, and taking in a new user.

A score is `centre + spread * (item's offset + item's design · user's vector)`, averaged over the
model's draws. Given the items, a user's vector is one small regression on their ratings.
"""

from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cached_property, partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from pydantic import Field

from recengine.dataset.arrays import UNKNOWN, Codes, Flags, Floats, Offsets, distinct, places_among
from recengine.dataset.history import History
from recengine.dataset.query import Queries
from recengine.dataset.ratings import Ratings
from recengine.dataset.sparse import Sparse
from recengine.explaining.terms import Reasoning
from recengine.methods.base import Method, Scores, lacking_ratings
from recengine.methods.factors import terms
from recengine.methods.factors.draws import Draw, Items, Numbers, Tagged
from recengine.methods.factors.fold_in import FoldIn, Placed
from recengine.methods.factors.least_squares import Entries, Singles
from recengine.methods.factors.screening import contenders
from recengine.methods.factors.simd import LANES
from recengine.methods.top_n import Listed, best_of_pairs
from recengine.runtime.estimates import Estimate
from recengine.runtime.parameters import Parameters, usually
from recengine.runtime.threads import one_blas_thread, run_all

MOST_FACTORS = 500

_RECENT: WeakKeyDictionary[object, dict[Hashable, list[Placed]]] = WeakKeyDictionary()
"""By model. It is kept apart from them, so that it is never saved with one."""
_MOST_RECENT = 16
_BLOCKS_A_BATCH = 8
_WORTH_SCREENING = 20
"""Items for each place on a list."""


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


class FactorModel[Settings: Parameters](Method[Settings]):
    suits_implicit = False
    biased = True
    """Whether a user's vector starts with their bias."""

    _draws: list[Draw]
    _vectors: Singles | None
    """Every user's, then an unknown one's; or None, to solve for them when they are asked about."""
    _item_weights: Floats

    @abstractmethod
    def _train(self, ratings: Ratings, random: np.random.Generator) -> None:
        """Set `_draws` and `_vectors`. Every user and item here has a rating."""

    @abstractmethod
    def _seconds(self, ratings: int, rows: int) -> float:
        """To train on that many ratings, by that many users and items together."""

    def cost(self, ratings: Ratings, predictions: int) -> Estimate:
        rows = len(ratings.users) + len(ratings.items)
        tables = 20 * rows * (self.parameters.model_dump()["factors"] + LANES)
        return Estimate(24 * len(ratings) + tables, self._seconds(len(ratings), rows))

    def learn(self, ratings: Ratings) -> None:
        """Only users and items with ratings get factors. All others share the tables' last row."""
        _RECENT.pop(self, None)
        vars(self).pop("_fold_in", None)
        self._user_rows = places_among(ratings.counts("user") > 0)
        self._item_rows = places_among(ratings.counts("item") > 0)
        self._centre, self._spread = self._units(ratings)
        self._item_weights = np.ones(len(ratings.items))
        random = np.random.default_rng(self.parameters.model_dump()["seed"])
        with one_blas_thread:
            self._train(ratings.compact(), random)

    def _units(self, ratings: Ratings) -> tuple[float, float]:
        """Ratings are learned in standard deviations, so one set of defaults suits every scale."""
        return ratings.mean, float(ratings.values.std())

    def _evidence(self, values: Floats) -> tuple[Floats, Floats | float]:
        """What the regression is to match for these ratings, and with what weight."""
        return (values - self._centre) / (self._spread or 1.0), 1.0

    def _entries(self, rows: Sparse) -> Entries:
        return Entries.of(rows, *self._evidence(rows.values))

    def _people(self, queries: Queries) -> People:
        rows = queries.histories().with_columns(self._item_rows, len(self.ratings.items))
        return People(rows, np.ones((len(queries), 1), np.float32), np.ones(len(queries)))

    def _tags_of(self, items: Codes) -> Tagged | None:
        """Their tags, if the model places those without a rating by their tags."""
        return None

    def knows(self, items: Codes) -> Flags:
        """Whether it has more to go by than a typical item."""
        return np.asarray(self._item_rows[items] != UNKNOWN)

    @property
    def user_factors(self) -> pd.DataFrame:
        """A row a user, by id. With `item_factors` and the biases, they give the scores."""
        return pd.DataFrame(self._user_parts()[1], self.ratings.users)

    @property
    def item_factors(self) -> pd.DataFrame:
        """A row a rated item, by id."""
        return pd.DataFrame(self.factors_of(self.ratings.with_ratings("item")), self.ratings.items)

    @property
    def user_biases(self) -> pd.Series:
        """By id, in the ratings' own units; 0 in a model without biases."""
        return pd.Series(self._user_parts()[0], self.ratings.users, name="bias")

    @property
    def item_biases(self) -> pd.Series:
        """By id, in the ratings' own units; 0 in a model without biases."""
        items = self.ratings.items
        offsets = np.mean([draw.scored.offsets[:-1] for draw in self._draws], 0, np.float64)
        return pd.Series(self._spread * offsets, items, name="bias")

    def factors_of(self, items: Codes) -> Floats:
        """`item_factors`, by code."""
        rows = self._item_rows[items]
        return self._side_by_side([draw.scored.take(rows).design for draw in self._draws])

    def _user_parts(self) -> tuple[Floats, Floats]:
        users = Queries.of_users(self.ratings, self.ratings.with_ratings("user"))
        vectors = [vectors for _, vectors in self._vectors_of(users)]
        biases = np.array([each[:, 0] for each in vectors], np.float64).mean(0)
        return self.biased * self._spread * biases, self._side_by_side(vectors)

    def _side_by_side(self, vectors: list[Numbers]) -> Floats:
        """Each draw has axes of its own. Scaled so, a dot product is the mean of the draws'."""
        factors = np.hstack([each[:, int(self.biased) :] for each in vectors], dtype=np.float64)
        return np.asarray(factors * np.sqrt(self._spread / len(vectors)))

    @cached_property
    def _fold_in(self) -> FoldIn:
        return FoldIn(self._draws, self._item_weights)

    def _placed(
        self, people: People, noise: Singles | None = None
    ) -> Iterator[tuple[Draw, Placed]]:
        """`noise` has one vector a draw for all, so nobody's draw depends on who else is asked.

        A single person is remembered for a while, as a list is followed by its reasons.
        """
        rows, features, weights = people
        placed: Iterable[Placed] = self._fold_in.place(
            self._entries(rows), features, weights, noise
        )
        if rows.height == 1:
            given = rows.indices, rows.values, features, weights
            key, recent = (
                (noise is None, *(each.tobytes() for each in given)),
                _RECENT.get(self, {}),
            )
            placed = recent.get(key) or list(placed)
            # A new table each time, since other threads may be reading the old one.
            _RECENT[self] = dict([*recent.items(), (key, list(placed))][-_MOST_RECENT:])
        return zip(self._draws, placed, strict=True)

    def _vectors_of(self, queries: Queries) -> Iterator[tuple[Draw, Numbers]]:
        if queries.as_fitted and self._vectors is not None:
            return iter([(self._draws[0], self._vectors[self._user_rows[queries.users]])])
        return ((draw, placed.means) for draw, placed in self._placed(self._people(queries)))

    def score_pairs(self, queries: Queries, items: Codes) -> Scores:
        people, rows = queries.people()
        scores = self._finished(self._totals(people, rows, items), people, items, rows)
        return Scores(scores, ~(queries.has_history() & self.knows(items)))

    def _totals(self, people: Queries, rows: Codes, items: Codes) -> Floats:
        """Over the draws, for each pair of a person's row and an item."""
        total, places, tags = np.zeros(len(rows)), self._item_rows[items], None
        if (new := places == UNKNOWN).any():
            asked, columns = distinct(items[new])
            tags, new_rows, of_new = self._tags_of(asked), rows[new], np.zeros(len(columns))
        for draw, vectors in self._vectors_of(people):
            draw.scored.add_scores(vectors, rows, places, total)
            if tags is not None:
                tagged = draw.tagged(draw.scored.take(self._item_rows[asked]), tags)
                tagged.add_scores(vectors, new_rows, columns, of_new)
        if tags is not None:
            total[new] = of_new
        return total

    @property
    def scores_a_batch(self) -> int:
        return _BLOCKS_A_BATCH * super().scores_a_batch

    def best_items(self, queries: Queries, allowed: Flags, n: int, exclude_seen: bool) -> Listed:
        """A block of people a thread."""
        best_items: Callable[[Queries, Flags, int, bool], Listed] = super().best_items
        if len(queries) == 1:
            return best_items(queries, allowed, n, exclude_seen)
        if self._vectors is not None and self._spread and n * _WORTH_SCREENING < len(allowed):
            scored = self._draws[0].scored.take(self._item_rows[:-1])
            best_items = partial(self._screened, scored)

        def of_block(places: Offsets) -> Listed:
            return best_items(queries.take(places), allowed, n, exclude_seen).owned_by(places)

        blocks = -(-len(queries) * len(allowed) // super().scores_a_batch)
        with one_blas_thread:
            places = np.array_split(np.arange(len(queries)), min(blocks, len(queries)))
            return Listed.joined(run_all(of_block, places))

    def _screened(
        self, scored: Items, people: Queries, allowed: Flags, n: int, exclude_seen: bool
    ) -> Listed:
        ((_, vectors),) = self._vectors_of(people)
        seen = people.histories() if exclude_seen else None
        rows, items = contenders(scored, vectors, seen, allowed, n)
        return best_of_pairs(
            rows, items, self._finished(scored.score(vectors, rows, items), people, items, rows), n
        )

    def score_items(self, queries: Queries) -> Floats:
        items = np.arange(len(self.ratings.catalogue), dtype=np.int32)
        if len(queries) == 1:  # preparing the tables for a matrix product would take longer
            total = self._totals(queries, np.zeros(len(items), np.int32), items)[None]
            return self._finished(total, queries, items)
        places, tags = self._item_rows[items], self._tags_of(items)
        total, offsets = np.empty((len(queries), len(items))), np.zeros(len(items))
        with one_blas_thread:
            for number, (draw, vectors) in enumerate(self._vectors_of(queries)):
                scored = draw.tagged(draw.scored.take(places, np.float64), tags)
                if number:
                    total += vectors @ scored.design.T
                else:
                    np.matmul(vectors, scored.design.T, out=total)
                offsets += scored.offsets
        return self._finished(np.add(total, offsets, out=total), queries, items)

    def _score_of(self, query: Queries, item: int) -> float:
        return float(self.score_pairs(query, np.array([item], np.int32)).values[0])

    def _finished(
        self, total: Floats, people: Queries, items: Codes, rows: Codes | None = None
    ) -> Floats:
        """Scores from the draws' total: for pairs of `rows` and `items`, or a row a person."""
        total *= self._spread / len(self._draws)
        total += self._centre
        return total

    def explain_score(self, query: Queries, item: int) -> Reasoning:
        lacking = lacking_ratings(query.has_history()[0], self.knows(np.array([item]))[0])
        fallback = lacking and f"{lacking}, so a typical one stands in."
        return self._explain_terms(query, item)._replace(fallback=fallback)

    def _explain_terms(self, query: Queries, item: int) -> Reasoning:
        """The item's score as a sum over the person's ratings."""
        person, row = self._people(query), self._item_rows[item]
        history = History(*person.rows.row(0))
        targets, weights = self._evidence(history.values)
        weights = weights * person.weights[0] * self._item_weights[history.items]
        with one_blas_thread:
            parts = [
                terms.split(draw, person.features[0], history.items, targets, weights, row)
                for draw in self._draws
            ]
        score = self._score_of(query, item)
        history = history._replace(items=self.ratings.with_ratings("item")[history.items])
        own = person.rows.indices == row
        return terms.by_ratings(self._wording(query), parts, history, own, score)

    def _wording(self, query: Queries) -> terms.Wording:
        return terms.Wording(
            self.ratings.item_ids, self._centre, self._spread, self.biased, self.predicts_ratings
        )
