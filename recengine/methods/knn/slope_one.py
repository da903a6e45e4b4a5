"""Weighted Slope One, without a table of all pairs of items.

Its sum over the user's items, and over everyone who rated both, can be taken over the item's
raters first. So one row of overlaps and gaps answers all questions about one user or one item.
"""

import numpy as np
import pandas as pd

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
from recengine.neighbours.cost import searching
from recengine.runtime.estimates import Estimate
from recengine.runtime.kernels import kernel
from recengine.runtime.parameters import Parameters
from recengine.runtime.threads import THREADS, run_all

_STEPS_A_TASK = 20_000_000
_COUNT, _GAP = 0, 1


class SlopeOne(Method[Parameters]):
    name = "slope-one"
    summary = "The user's other ratings, each moved by how much better people like this item."
    formula = r"\frac{\sum_j n_{ij}\,(r_{uj}+d_{ij})}{\sum_j n_{ij}}"
    colour = "#6F8F2F"
    suits_implicit = False

    def cost(self, ratings: Ratings, predictions: int) -> Estimate:
        ways = searching(ratings, "user", predictions), searching(ratings, "item", predictions)
        return min(ways, key=lambda way: way.seconds)

    def learn(self, ratings: Ratings) -> None:
        self._mean = ratings.mean
        self._item_means = damped_means(ratings.by_item, ratings.mean)

    def score_pairs(self, queries: Queries, items: Codes) -> Scores:
        histories, by_item = queries.source.by_user, self.ratings.by_item
        has_history = queries.has_history()
        known = np.flatnonzero(has_history & (self.ratings.if_rated("item", items) != UNKNOWN))
        asked = queries.rows[known], items[known]
        ways = [(histories, by_item, *asked)]
        if queries.as_fitted:  # the sum can be taken from either side
            ways.append((by_item, histories, asked[1], asked[0]))
        steps = [_steps(*way) for way in ways]
        values = np.full(len(items), np.nan)
        values[known] = _estimates(*ways[int(np.argmin(steps))], min(steps), queries.as_fitted)
        item_means = lookup(self._item_means, items, self._mean)
        guesses = np.where(has_history, histories.row_means()[queries.rows], item_means)
        return Scores(np.where(np.isnan(values), guesses, values), np.isnan(values))

    def explain_score(self, query: Queries, item: int) -> Reasoning:
        history, is_rated = query.history(), self.ratings.counts("item")[item] > 0
        if lacking := lacking_ratings(len(history.items) > 0, is_rated):
            base = {"Item's mean" if is_rated else "Global mean": self._item_means[item]}
            if len(history.items):
                base = {"User's mean": history.values.mean()}
            return _fall_back(lacking, base)
        return self._reason_from(history, item, query.users[0] if query.as_fitted else UNKNOWN)

    def _reason_from(self, history: History, item: int, user: int) -> Reasoning:
        raters, given = self.ratings.by_item.row(item)
        others = raters != user
        theirs = self.ratings.by_user.to_scipy()[raters[others]][:, history.items].tocoo()
        counts = np.bincount(theirs.col, minlength=len(history.items))
        gaps = np.bincount(theirs.col, given[others][theirs.row] - theirs.data, len(counts))
        order = np.argsort(-counts, kind="stable")
        used = order[(counts[order] > 0) & (history.items[order] != item)]
        mean = history.values.mean()
        if not len(used):
            cause = "Nobody else has rated both the item and another of this user's"
            return _fall_back(cause, {"User's mean": mean})
        counts, values, codes = counts[used], history.values[used], history.items[used]
        slopes, weights = gaps[used] / counts, counts / counts.sum()
        terms = {
            TERM: self.ratings.item_ids.labels(codes),
            NEIGHBOUR: self.ratings.item_ids.ids(codes),
            OVERLAP: counts,
            RATING: values,
            EXPECTED: mean - slopes,
            WEIGHT: weights,
            CONTRIBUTION: weights * (values + slopes - mean),
        }
        fractions = (
            (
                latex.series(
                    lambda n: rf"{counts[n]}\,({number(values[n])}+{operand(slopes[n])})", len(used)
                ),
                latex.series(lambda n: str(counts[n]), len(used)),
            ),
            (number(counts @ (values + slopes)), counts.sum()),
        )
        steps = self.formula, *(rf"\frac{{{top}}}{{{bottom}}}" for top, bottom in fractions)
        listed = list_terms({"User's mean": mean}, pd.DataFrame(terms))
        return Reasoning(listed, steps, neighbour_side="item")


def _fall_back(cause: str, base: dict[str, float]) -> Reasoning:
    ((name, value),) = base.items()
    return Reasoning(list_terms(base), (number(value),), f"{cause}, so this is the {name.lower()}.")


def _steps(rows: Sparse, columns: Sparse, asked_rows: Codes, asked_columns: Codes) -> float:
    """About how many additions it takes to answer row by row."""
    lengths = columns.counts()
    walks = rows.row_sums(lengths[rows.indices])
    asked = np.bincount(asked_rows, minlength=rows.height) > 0
    return float(walks[asked].sum() + lengths[asked_columns].sum())


def _estimates(
    rows: Sparse,
    columns: Sparse,
    asked_rows: Codes,
    asked_columns: Codes,
    steps: float,
    among_them: bool,
) -> Floats:
    order = np.argsort(asked_rows, kind="stable")
    starts = np.searchsorted(asked_rows[order], np.arange(rows.height + 1))
    queries, values = frozen(asked_columns[order], np.int32), np.empty(len(order))
    count = 1 if steps < _STEPS_A_TASK / 20 else 2 * THREADS + int(steps / _STEPS_A_TASK)
    run_all(
        lambda first: _answer_rows(
            rows, columns, among_them, starts, queries, first, count, values
        ),
        range(count),
    )
    estimates = np.empty(len(order))
    estimates[order] = values
    return estimates


@kernel
def _answer_rows(
    rows: Sparse,
    columns: Sparse,
    among_them: bool,
    starts: Offsets,
    queries: Codes,
    first: int,
    stride: int,
    estimates: Floats,
) -> None:
    """NaN where nothing links a row to the column. `among_them`: the columns hold these rows."""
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
            rated = not np.isnan(own[column])
            for at in range(
                np.uint64(columns.starts[column]), np.uint64(columns.starts[column + 1])
            ):
                other, theirs = np.uint32(columns.indices[at]), columns.values[at]
                count, gap = sums[other, _COUNT], sums[other, _GAP]
                if rated:  # neither that rating nor the row itself is evidence
                    if among_them and other == row:
                        continue
                    count, gap = count - 1, gap - (own[column] - theirs)
                top += count * theirs + gap
                bottom += count
            estimates[query] = top / bottom if bottom else np.nan
        for entry in entries:
            column = rows.indices[entry]
            own[column] = np.nan
            if walked < len(sums):
                for at in range(columns.starts[column], columns.starts[column + 1]):
                    sums[columns.indices[at], _COUNT] = sums[columns.indices[at], _GAP] = 0.0
        if walked >= len(sums):
            sums.fill(0.0)
