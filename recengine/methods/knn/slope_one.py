"""Slope One, without a table of all pairs of items.

One row of overlaps and gaps answers all questions about one item. The weighted sum can also be
taken over the item's raters first, and then one such row answers all questions about one user.
"""

from typing import ClassVar, Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field

from recengine.dataset.arrays import UNKNOWN, Codes, Floats, Offsets, frozen, lookup
from recengine.dataset.biases import damped_means
from recengine.dataset.columns import NEIGHBOUR, OVERLAP, RATING
from recengine.dataset.history import History
from recengine.dataset.query import Queries
from recengine.dataset.ratings import Ratings
from recengine.dataset.sparse import Sparse
from recengine.explaining import latex
from recengine.explaining.latex import number, operand
from recengine.explaining.terms import CONTRIBUTION, EXPECTED, TERM, WEIGHT, Reasoning, list_terms
from recengine.methods.base import Method, Scores, lacking_ratings
from recengine.methods.presets import WithPresets, preset_field
from recengine.neighbours.cost import searching
from recengine.runtime.estimates import Estimate
from recengine.runtime.kernels import kernel
from recengine.runtime.threads import THREADS, run_all

_STEPS_A_TASK = 20_000_000
_COUNT, _GAP = 0, 1
_FORMULAS = {
    "weighted": r"\frac{\sum_j n_{ij}\,(r_{uj}+d_{ij})}{\sum_j n_{ij}}",
    "unweighted": r"\frac{\sum_j (r_{uj}+d_{ij})}{\sum_j 1}",
    "from-mean": r"\frac{\sum_j (m_u+d_{ij})}{\sum_j 1}",
}


class SlopeOneParameters(WithPresets):
    presets: ClassVar = {
        "surprise": {"variant": "from-mean", "fallback": "global-mean", "truncate": True}
    }
    preset: Literal["none", "surprise"] = preset_field()
    variant: Literal["weighted", "unweighted", "from-mean"] = Field(
        "weighted",
        description="weighted counts each of the user's items by how many have rated both. "
        "unweighted counts them alike. from-mean does too, and moves the user's mean in place of "
        "each rating.",
    )
    fallback: Literal["auto", "global-mean"] = Field(
        "auto",
        description="The prediction for a user or an item without ratings. "
        "auto is the mean of the one that has some.",
        json_schema_extra={"tuned": False},
    )
    truncate: bool = Field(
        False,
        description="Take the differences between ratings without their fractions, "
        "as Surprise does: 4.5 counts as 4.",
        json_schema_extra={"tuned": False},
    )


class _Way(NamedTuple):
    """Each asked row is compared with the others, and the result is summed over one of `lists`."""

    rows: Sparse
    columns: Sparse
    lists: Sparse
    among_them: bool
    """The columns hold these rows."""
    lists_are_columns: bool
    weighted: bool
    start: float
    """1 if each term starts from the rating in the list, 0 if it is a gap alone."""


class SlopeOne(Method[SlopeOneParameters]):
    name = "slope-one"
    summary = "The user's other ratings, each moved by how much better people like this item."
    colour = "#6F8F2F"
    Parameters = SlopeOneParameters
    suits_implicit = False

    @property
    def formula(self) -> str:
        return _FORMULAS[self.parameters.variant]

    def cost(self, ratings: Ratings, predictions: int) -> Estimate:
        ways = [searching(ratings, "item", predictions)]
        if self.parameters.variant == "weighted":
            ways.append(searching(ratings, "user", predictions))
        return min(ways, key=lambda way: way.seconds)

    def learn(self, ratings: Ratings) -> None:
        self._mean = ratings.mean
        self._item_means = damped_means(ratings.by_item, ratings.mean)
        self._by_user, self._by_item = self._cut(ratings.by_user), self._cut(ratings.by_item)

    def _cut(self, rows: Sparse) -> Sparse:
        return rows.with_values(np.trunc(rows.values)) if self.parameters.truncate else rows

    def score_pairs(self, queries: Queries, items: Codes) -> Scores:
        has_history, means = queries.has_history(), queries.source.by_user.row_means()[queries.rows]
        known = has_history & (self.ratings.if_rated("item", items) != UNKNOWN)
        values = np.full(len(items), np.nan)
        values[known] = self._sums(queries.take(known), items[known])
        if self.parameters.variant == "from-mean":
            values += means
        guesses = np.where(has_history, means, lookup(self._item_means, items, self._mean))
        if self.parameters.fallback == "global-mean":
            guesses[~known] = self._mean
        return Scores(np.where(np.isnan(values), guesses, values), np.isnan(values))

    def _sums(self, queries: Queries, items: Codes) -> Floats:
        """By the way that takes the fewest steps."""
        variant, fitted = self.parameters.variant, queries.as_fitted
        by_user, by_item = self._by_user, self._by_item
        histories = by_user if fitted else self._cut(queries.source.by_user)
        rule = variant == "weighted", float(variant != "from-mean")
        ways = []
        if variant == "weighted":
            ways.append(
                (_Way(histories, by_item, by_item, fitted, True, *rule), queries.rows, items)
            )
        if fitted or variant != "weighted":
            ways.append(
                (_Way(by_item, by_user, histories, True, fitted, *rule), items, queries.rows)
            )
        steps = [_steps(*way) for way in ways]
        return _estimates(*ways[int(np.argmin(steps))], min(steps))

    def explain_score(self, query: Queries, item: int) -> Reasoning:
        history, is_rated = query.history(), self.ratings.counts("item")[item] > 0
        if lacking := lacking_ratings(len(history.items) > 0, is_rated):
            base = {"Global mean": self._mean}
            if self.parameters.fallback == "auto" and len(history.items):
                base = {"User's mean": history.values.mean()}
            elif self.parameters.fallback == "auto" and is_rated:
                base = {"Item's mean": self._item_means[item]}
            return _fall_back(lacking, base)
        history, mean = History(*self._cut(query.histories()).row(0)), history.values.mean()
        return self._reason_from(
            history, mean, item, query.users[0] if query.as_fitted else UNKNOWN
        )

    def _reason_from(self, history: History, mean: float, item: int, user: int) -> Reasoning:
        raters, given = self._by_item.row(item)
        others = raters != user
        theirs = self._by_user.to_scipy()[raters[others]][:, history.items].tocoo()
        counts = np.bincount(theirs.col, minlength=len(history.items))
        gaps = np.bincount(theirs.col, given[others][theirs.row] - theirs.data, len(counts))
        order = np.argsort(-counts, kind="stable")
        used = order[(counts[order] > 0) & (history.items[order] != item)]
        if not len(used):
            cause = "Nobody else has rated both the item and another of this user's"
            return _fall_back(cause, {"User's mean": mean})
        counts, values, codes = counts[used], history.values[used], history.items[used]
        variant, slopes = self.parameters.variant, gaps[used] / counts
        votes = counts if variant == "weighted" else np.ones_like(counts)
        starts = np.full(len(used), mean) if variant == "from-mean" else values
        weights, moves = votes / votes.sum(), starts + slopes - mean
        terms = {
            TERM: self.ratings.item_ids.labels(codes),
            NEIGHBOUR: self.ratings.item_ids.ids(codes),
            OVERLAP: counts,
            RATING: values,
            EXPECTED: values - moves,
            WEIGHT: weights,
            CONTRIBUTION: weights * moves,
        }

        def term(n: int) -> str:
            moved = f"({number(starts[n])}+{operand(slopes[n])})"
            return rf"{votes[n]}\,{moved}" if variant == "weighted" else moved

        fractions = (
            (latex.series(term, len(used)), latex.series(lambda n: str(votes[n]), len(used))),
            (number(votes @ (starts + slopes)), votes.sum()),
        )
        steps = self.formula, *(rf"\frac{{{top}}}{{{bottom}}}" for top, bottom in fractions)
        listed = list_terms({"User's mean": mean}, pd.DataFrame(terms))
        return Reasoning(listed, steps, neighbour_side="item")


def _fall_back(cause: str, base: dict[str, float]) -> Reasoning:
    ((name, value),) = base.items()
    return Reasoning(list_terms(base), (number(value),), f"{cause}, so this is the {name.lower()}.")


def _steps(way: _Way, asked_rows: Codes, asked_lists: Codes) -> float:
    """About how many additions it takes to answer row by row."""
    walks = way.rows.row_sums(way.columns.counts()[way.rows.indices])
    asked = np.bincount(asked_rows, minlength=way.rows.height) > 0
    return float(walks[asked].sum() + way.lists.counts()[asked_lists].sum())


def _estimates(way: _Way, asked_rows: Codes, asked_lists: Codes, steps: float) -> Floats:
    order = np.argsort(asked_rows, kind="stable")
    starts = np.searchsorted(asked_rows[order], np.arange(way.rows.height + 1))
    queries, values = frozen(asked_lists[order], np.int32), np.empty(len(order))
    count = 1 if steps < _STEPS_A_TASK / 20 else 2 * THREADS + int(steps / _STEPS_A_TASK)
    run_all(lambda first: _answer_rows(way, starts, queries, first, count, values), range(count))
    estimates = np.empty(len(order))
    estimates[order] = values
    return estimates


@kernel
def _answer_rows(
    way: _Way, starts: Offsets, queries: Codes, first: int, stride: int, estimates: Floats
) -> None:
    """NaN where nothing links a row to the list."""
    rows, columns, lists = way.rows, way.columns, way.lists
    sums, own = np.zeros((columns.width, 2)), np.full(rows.width, np.nan)
    for row in range(first, len(starts) - 1, stride):
        if starts[row] == starts[row + 1]:
            continue
        entries, walked = range(rows.starts[row], rows.starts[row + 1]), 0
        for entry in entries:
            column = rows.indices[entry]
            own[column] = value = rows.values[entry]
            walked += columns.starts[column + 1] - columns.starts[column]
            for at in range(
                np.uint64(columns.starts[column]), np.uint64(columns.starts[column + 1])
            ):
                other, gap = np.uint32(columns.indices[at]), value - columns.values[at]
                sums[other, _COUNT] += 1.0
                sums[other, _GAP] += gap
        for query in range(starts[row], starts[row + 1]):
            column, top, bottom = queries[query], 0.0, 0.0
            rated = way.lists_are_columns and not np.isnan(own[column])
            for at in range(np.uint64(lists.starts[column]), np.uint64(lists.starts[column + 1])):
                other, theirs = np.uint32(lists.indices[at]), lists.values[at]
                count, gap = sums[other, _COUNT], sums[other, _GAP]
                # Neither the row itself nor the rating that is asked for is evidence.
                if way.among_them and other == row:
                    continue
                if rated:
                    count, gap = count - 1, gap - (own[column] - theirs)
                if way.weighted:
                    top += count * theirs + gap
                    bottom += count
                elif count:
                    top += way.start * theirs + gap / count
                    bottom += 1.0
            estimates[query] = top / bottom if bottom else np.nan
        for entry in entries:
            column = rows.indices[entry]
            own[column] = np.nan
            if walked < len(sums):
                for at in range(columns.starts[column], columns.starts[column + 1]):
                    sums[columns.indices[at], _COUNT] = sums[columns.indices[at], _GAP] = 0.0
        if walked >= len(sums):
            sums.fill(0.0)
