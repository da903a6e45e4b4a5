"""The one neighbourhood model. The kNN and textbook methods are configurations of it.

Fitting only prepares the ratings; similarities are computed for the rows that are asked about.
"""

from abc import abstractmethod
from collections.abc import Callable, Hashable
from copy import copy
from dataclasses import replace
from typing import NamedTuple, Self
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recengine.dataset.arrays import UNKNOWN, Codes, Flags, Floats, frozen
from recengine.dataset.columns import NEIGHBOUR, OVERLAP, RATING, SIMILARITY
from recengine.dataset.query import Queries
from recengine.dataset.ratings import Ratings
from recengine.explaining import latex
from recengine.explaining.terms import (
    CONTRIBUTION,
    DAMPING,
    EXPECTED,
    SHRINKAGE_FACTOR,
    TERM,
    UNSHRUNK,
    WEIGHT,
    Reasoning,
    list_terms,
)
from recengine.methods.base import Method, Scores, lacking_ratings
from recengine.methods.knn.averaging import (
    average,
    averages,
    in_majority,
    put_columns,
    weighted_sums,
)
from recengine.methods.knn.config import (
    KnnConfig,
    in_numbers,
    in_symbols,
    shrinking,
    why_none_count,
)
from recengine.methods.knn.prepared import Prepared
from recengine.methods.top_n import Listed, top_lists
from recengine.neighbours.cost import searching
from recengine.neighbours.measures import after_empty_rows, with_newcomers
from recengine.neighbours.ordering import fewest_shared
from recengine.neighbours.pairs import before_shrinkage
from recengine.neighbours.search import Neighbours, search_among_all, search_in_batches
from recengine.neighbours.sweep import sweep
from recengine.neighbours.table import NeighbourTable, TableKeeper
from recengine.runtime.estimates import Estimate
from recengine.runtime.parameters import Parameters
from recengine.runtime.threads import THREADS

_IN_USE: WeakKeyDictionary[Ratings, WeakValueDictionary[Hashable, Prepared]] = WeakKeyDictionary()
"""Models that differ only in k share their preparation, so moving that slider fits nothing."""


class Pairs(NamedTuple):
    """`UNKNOWN` stands for a user or an item without a rating."""

    users: Codes
    items: Codes


class Neighbourhood[Settings: Parameters](Method[Settings]):
    suits_implicit = False
    learns_on_opening = True

    @property
    def scores_a_batch(self) -> int:
        # Between items, every batch computes the similarities anew.
        return 32_000_000 if self.config.side == "item" and self.config.sweeps else 2_000_000

    @property
    @abstractmethod
    def config(self) -> KnnConfig: ...

    @property
    def formula(self) -> str:
        return in_symbols(self.config)

    def cost(self, ratings: Ratings, predictions: int) -> Estimate:
        height = len(ratings.ids(self.config.side))
        prepared = Estimate(32 * len(ratings) + 120 * THREADS * height, 4e-8 * len(ratings))
        passes = 2 if self.config.measure == "pearson" else 1
        return prepared + searching(ratings, self.config.side, predictions, passes)

    def learn(self, ratings: Ratings) -> None:
        key = type(self), *self.parameters.model_dump(exclude={"k"}).items()
        alike = _IN_USE.setdefault(ratings, WeakValueDictionary())
        self._prepared = alike[key] = prepared = alike.get(key) or Prepared(ratings, self.config)
        self._space, self._centering, self.damping = (
            prepared.space,
            prepared.centering,
            prepared.damping,
        )
        self._columns, self._deviations = prepared.columns, prepared.deviations
        self._tables = TableKeeper()

    def _joined_by(self, queries: Queries) -> tuple[Self, Codes]:
        """A model in which those who ask are users, and their codes. No similarity changes."""
        if queries.as_fitted:
            return self, queries.users
        config, ratings, joined = self.config, self.ratings, copy(self)
        people, places = queries.people()
        histories, biases, first = people.histories(), self._prepared.biases, len(ratings.user_ids)
        if biases:
            biases = biases.with_newcomers(histories)
        joined._centering = self._centering.with_newcomers(histories, biases)
        if config.side == "user":
            joined._space = with_newcomers(self._space, ratings, config.measure, people, biases)
        else:
            own = histories.with_values(joined._centering.deviations(histories, first))
            joined._columns = after_empty_rows(first, histories)
            joined._deviations = after_empty_rows(first, own)
        return joined, np.where(queries.has_history(), first + places, UNKNOWN).astype(np.int32)

    def score_pairs(self, queries: Queries, items: Codes) -> Scores:
        model, users = self._joined_by(queries)
        return model._score(Pairs(users, self.ratings.if_rated("item", items)))

    def score_items(self, queries: Queries) -> Floats:
        if not self.config.sweeps:
            return super().score_items(queries)
        return self._score_wanted(queries, np.ones(len(self.ratings.catalogue), bool))

    def best_items(self, queries: Queries, allowed: Flags, n: int, exclude_seen: bool) -> Listed:
        if not self.config.sweeps:
            return super().best_items(queries, allowed, n, exclude_seen)
        seen, wanted = queries.histories() if exclude_seen else None, allowed.copy()
        if seen is not None:  # comparing someone's own items costs the square of their number
            wanted &= np.bincount(seen.indices, minlength=len(wanted)) < len(queries)
        return top_lists(self._score_wanted(queries, wanted), seen, allowed, n)

    def _score_wanted(self, queries: Queries, wanted: Flags) -> Floats:
        """`score_items`, but the scores of items that are not `wanted` may mean nothing."""
        model, users = self._joined_by(queries)
        scores = model._sweep(users, np.flatnonzero(wanted).astype(np.int32))
        if (strangers := np.flatnonzero(users == UNKNOWN)).size:
            scores[strangers] = super().score_items(queries.take(strangers[:1]))
        unrated = model._score(Pairs(users, np.full_like(users, UNKNOWN))).values
        scores[:, self.ratings.counts("item") == 0] = unrated[:, None]
        return scores

    def explain_score(self, query: Queries, item: int) -> Reasoning:
        model, (user,) = self._joined_by(query)
        reasoning = model._reason(user, self.ratings.if_rated("item", item))
        return reasoning._replace(common_terms=self._centering.common_terms)

    def _score(self, pairs: Pairs) -> Scores:
        config = self.config
        sums = np.zeros((2, len(pairs.users)))

        def add_up(queries: NDArray[np.intp], found: Neighbours) -> None:
            votes = frozen(self._votes(found), np.float64)
            sums[:, queries] = weighted_sums(
                found.starts, votes, found.entries, self._deviations.values
            )

        self._search(pairs, add_up)
        deviations, weights = sums
        if config.combine == "sum":
            return Scores(deviations.copy(), weights == 0)
        guesses = self._centering.without_neighbours(pairs.users, pairs.items)
        spreads = self._centering.spreads[self._rows_and_columns(pairs)[0]]
        centred = config.centering != "none"
        values = average(guesses, spreads, deviations, weights, self.damping, centred)
        return Scores(values, weights == 0)

    def _sweep(self, users: Codes, wanted: Codes) -> Floats:
        """Every item's score; only those of users and wanted items with ratings mean anything."""
        config, known = self.config, np.flatnonzero(users != UNKNOWN)
        scores = np.zeros((len(users), len(self.ratings.catalogue)))
        items = np.arange(scores.shape[1], dtype=np.int32)

        def combine(users: Codes, items: Codes, sums: Floats) -> Floats:
            """`sums` has a row for each of the users or items, whichever neighbours come from."""
            if config.combine == "sum":
                return sums[:, :, 0].copy()
            rows, columns = (users, items) if config.side == "user" else (items, users)
            by_row, by_column = self._centering.guess_parts()
            spreads, centred = self._centering.spreads[rows], config.centering != "none"
            return averages(by_row[rows], by_column[columns], spreads, sums, self.damping, centred)

        def keep_users(batch: slice, sums: Floats) -> None:
            scores[known[batch]] = combine(users[known[batch]], items, sums)

        def keep_items(batch: slice, sums: Floats) -> None:
            put_columns(combine(users[known], wanted[batch], sums), known, wanted[batch], scores)

        if config.side == "user":
            sweep(
                self._space,
                users[known],
                self._prepared.row_deviations,
                config.selection,
                keep_users,
            )
        elif len(known) == 1 and (table := self._table_for(users[known[0]])):
            rated = self._deviations.take(users[known])
            keep_items(slice(None), table.sums(rated, config.selection)[wanted])
        elif len(known):
            rated = self._deviations.take(users[known])
            eligible = self._space.sizes >= fewest_shared(self._space, config.selection)
            rated = rated.where(eligible[rated.indices]).transposed()
            sweep(self._space, wanted, rated, config.selection, keep_items)
        return scores

    def _table_for(self, user: int) -> NeighbourTable | None:
        rated = self._deviations.row(user)[0]
        return self._tables.after_list(self._space, self.config.selection, rated)

    def _rows_and_columns(self, pairs: Pairs) -> tuple[Codes, Codes]:
        return (
            (pairs.users, pairs.items) if self.config.side == "user" else (pairs.items, pairs.users)
        )

    def _search(self, pairs: Pairs, use: Callable[[NDArray[np.intp], Neighbours], None]) -> None:
        """Call `use` with the neighbours of the pairs of known ids, a batch at a time."""
        rows, columns = self._rows_and_columns(pairs)
        known = np.flatnonzero((rows != UNKNOWN) & (columns != UNKNOWN))
        search = search_among_all if self.config.from_everyone else search_in_batches
        search(
            self._space,
            self._columns,
            rows[known],
            columns[known],
            self.config.selection,
            lambda queries, found: use(known[queries], found),
        )

    def _votes(self, found: Neighbours) -> Floats:
        """Each neighbour's weight, before the weights are scaled to add up to 1."""
        match self.config.combine:
            case "mean":
                return np.ones(len(found.entries))
            case "vote":
                return in_majority(found, self._deviations.values[found.entries])
        return found.similarities

    def _reason(self, user: int, item: int) -> Reasoning:
        config, pair = self.config, Pairs(np.array([user], np.int32), np.array([item], np.int32))
        base = self._centering.terms_without_neighbours(user, item)
        if config.combine == "sum":
            base = {"Start": 0.0}
        batches: list[Neighbours] = []
        self._search(pair, lambda _, found: batches.append(found))
        if not batches or not self._votes(batches[0]).any():
            return self._reason_without_neighbours(pair, base)

        guess, (rows, columns) = sum(base.values()), self._rows_and_columns(pair)
        spread, votes = self._centering.spreads[rows[0]], self._votes(batches[0])
        total = 1.0 if config.combine == "sum" else np.abs(votes).sum() + self.damping
        neighbours, spreads = self._list_neighbours(batches[0], rows[0], columns, votes / total)
        used = replace(config, damping=self.damping)
        steps = self.formula, *in_numbers(used, neighbours, guess, spread, spreads)
        warning, listed = None, neighbours
        damped = {
            TERM: f"{DAMPING} of {self.damping:g}",
            WEIGHT: self.damping / total,
            CONTRIBUTION: 0.0,
        }
        if config.centering == "none":
            damped[TERM] = f"{damped[TERM]}, toward the {next(iter(base)).lower()}"
            damped |= {RATING: guess, CONTRIBUTION: guess * self.damping / total}
            base, warning = {"Start": 0.0}, _negative_weights_warning(neighbours)
        if self.damping:
            listed = pd.concat([neighbours, pd.DataFrame([damped])])
        where = shrinking(neighbours, config.shrinkage) if config.shrinkage else None
        return Reasoning(list_terms(base, listed), steps, None, warning, config.side, where=where)

    def _list_neighbours(
        self, found: Neighbours, row: int, column: Codes, weights: Floats
    ) -> tuple[pd.DataFrame, list[float]]:
        """One query's terms, the most similar neighbour first, and each neighbour's spread."""
        side, order, spreads = self.config.side, found.best_first(), self._centering.spreads
        entries, weights = found.entries[order], weights[order]
        codes, ids = self._deviations.indices[entries], self.ratings.ids(side)
        centres = self._centering.centres(codes, column)
        terms = {
            TERM: ids.labels(codes),
            NEIGHBOUR: ids.ids(codes),
            SIMILARITY: found.similarities[order],
            OVERLAP: found.overlaps[order],
            RATING: self._columns.values[entries],
            EXPECTED: np.nan if self._centering.name == "none" else centres,
            WEIGHT: weights,
            CONTRIBUTION: spreads[row] * weights * self._deviations.values[entries],
        }
        if self._space.shrinkage:
            terms[UNSHRUNK], terms[SHRINKAGE_FACTOR] = before_shrinkage(self._space, row, codes)
        return pd.DataFrame(terms), list(spreads[codes])

    def _reason_without_neighbours(self, pair: Pairs, base: dict[str, float]) -> Reasoning:
        config = self.config
        lacking = lacking_ratings(pair.users[0] != UNKNOWN, pair.items[0] != UNKNOWN)
        result = "the baseline alone" if len(base) > 1 else f"the {next(iter(base)).lower()}"
        result = "0" if config.combine == "sum" else result
        fallback = f"{lacking or why_none_count(config)}, so this is {result}."
        steps = ("+".join(latex.operand(term) for term in base.values()),)
        return Reasoning(list_terms(base), steps, fallback, None, config.side)


def _negative_weights_warning(neighbours: pd.DataFrame) -> str | None:
    negative = neighbours[neighbours[WEIGHT] < 0]
    if negative.empty:
        return None
    return (
        f"{len(negative):,} of the {len(neighbours):,} neighbours "
        f"{'has' if len(negative) == 1 else 'have'} a negative similarity. The formula subtracts "
        f"their ratings, high or low, which adds {negative[CONTRIBUTION].sum():.2f} to the result. "
        "That is its known flaw; adjusted-average does not have it."
    )
