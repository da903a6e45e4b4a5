"""A neighbourhood method's error at every k, from one search at the largest."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from recengine.dataset.arrays import UNKNOWN, Codes, Floats, Offsets
from recengine.dataset.ratings import Ratings
from recengine.methods.base import Method
from recengine.methods.knn.averaging import compiled_average
from recengine.methods.knn.model import Neighbourhood, Pairs
from recengine.neighbours.search import Neighbours, nearest_of_all
from recengine.neighbours.top_k import INELIGIBLE, key_of
from recengine.runtime.kernels import kernel

_NOBODY = -1
_LANES = 32
"""Keys are padded to a multiple of this, so that counting them is all vector code."""


class _Rule(NamedTuple):
    weighted: bool
    voting: bool
    centred: bool
    damping: float
    low: float
    high: float
    grid: float
    """Adding this and taking it off rounds a square so that sums are exact, in any order."""


def has_k(model: Method[Any]) -> bool:
    return isinstance(model, Neighbourhood) and "k" in model.Parameters.declared()


def squared_errors_by_k(model: Neighbourhood[Any], test: Ratings) -> Floats:
    """The sum of squared errors on `test` for each k from 1 to the fitted model's own."""
    train, config, actual = model.ratings, model.config, test.values
    pairs = Pairs(train.if_rated("user", test.user_codes), train.if_rated("item", test.item_codes))
    rows = model._rows_and_columns(pairs)[0]
    guesses = model._centering.without_neighbours(pairs.users, pairs.items)
    low, high = map(float, train.scale)
    worst = max(high - actual.min(), actual.max() - low) ** 2 * len(actual)
    rule = _Rule(
        config.combine == "weighted",
        config.combine == "vote",
        config.centering != "none",
        model.damping,
        low,
        high,
        2.0 ** np.frexp(worst)[1],
    )
    deviations, k = model._deviations.values, config.selection.k
    ballots, choices = np.empty(0, np.intp), np.empty(0)
    if rule.voting:
        choices = np.unique(deviations)
        ballots = np.searchsorted(choices, deviations)
    unknown = (pairs.users == UNKNOWN) | (pairs.items == UNKNOWN)
    whatever_k = ((np.clip(guesses[unknown], low, high) - actual[unknown]) ** 2).sum()
    batches: list[Floats] = [np.zeros(k)]

    def add_up(queries: NDArray[np.intp], found: Neighbours) -> None:
        if config.from_everyone:
            order = _order_among_all(model, rows[queries[0]], found)
        else:
            order = _order(found, k)
        facts = np.array(
            [guesses[queries], model._centering.spreads[rows[queries]], actual[queries]]
        )
        batches.append(_squared_errors(found, *order, deviations, ballots, choices, facts, rule, k))

    model._search(pairs, add_up)
    return whatever_k + np.sum(batches, axis=0)


def _order_among_all(
    model: Neighbourhood[Any], row: np.int32, found: Neighbours
) -> tuple[Offsets, Codes]:
    """Like `_order`, for one row's queries, with `_NOBODY` where a neighbour lacks the rating."""
    space = model._space
    near = nearest_of_all(space, int(row), model.config.selection)
    ranks = np.argsort(near.best_first())
    places = np.searchsorted(near.entries, space.columns.indices[found.entries])
    starts = np.arange(len(found.starts)) * len(ranks)
    order = np.full(starts[-1], _NOBODY, np.int32)
    order[np.repeat(starts[:-1], found.counts()) + ranks[places]] = np.arange(len(places))
    return starts, order


@kernel
def _order(found: Neighbours, k: int) -> tuple[Offsets, Codes]:
    """Each query's places in `found`, best first. Counting beats sorting at these sizes."""
    order = np.empty(len(found.entries), np.int32)
    keys, tied = np.empty(k + _LANES, np.int32), np.empty(k, np.int32)
    for query in range(len(found.starts) - 1):
        start = found.starts[query]
        count = found.starts[query + 1] - start
        padded = (count + _LANES - 1) // _LANES * _LANES
        for n in range(count):
            keys[n], tied[n] = key_of(found.similarities[np.uint64(start + n)]), 0
        for n in range(count, padded):
            keys[np.uint64(n)] = INELIGIBLE
        for n in range(count):
            key, better = keys[n], np.int32(0)
            for other in range(padded):
                better = np.int32(better + (keys[other] > key))
            # Equal keys share a run of places, and are put in order of overlap as they come.
            first = start + better
            at = first + tied[np.uint32(better)]
            tied[np.uint32(better)] += 1
            while at > first and found.overlaps[order[at - 1]] < found.overlaps[start + n]:
                order[at] = order[at - 1]
                at -= 1
            order[np.uint64(at)] = start + n
    return found.starts, order


@kernel
def _squared_errors(
    found: Neighbours,
    starts: Offsets,
    order: Codes,
    deviations: Floats,
    ballots: NDArray[np.intp],
    choices: Floats,
    facts: Floats,
    rule: _Rule,
    k: int,
) -> Floats:
    sums, tops, bottoms = np.zeros(k), np.empty(k), np.empty(k)
    tally = np.zeros(len(choices), np.int32)
    for query in range(len(starts) - 1):
        places = order[starts[query] : starts[query + 1]]
        top, bottom, leader = 0.0, 0.0, 0
        for n in range(len(places)):
            if places[n] != _NOBODY:
                place = np.uint32(places[n])
                entry = np.uint64(found.entries[place])
                if rule.voting:
                    ballot = ballots[entry]
                    tally[ballot] += 1
                    if tally[ballot] + (ballot < leader) > tally[leader]:  # the lowest wins a tie
                        leader = ballot
                    top, bottom = choices[leader], 1.0
                else:
                    weight = found.similarities[place] if rule.weighted else 1.0
                    top += weight * deviations[entry]
                    bottom += abs(weight)
            tops[n], bottoms[n] = top, bottom
        tops[len(places) :], bottoms[len(places) :] = top, bottom
        if rule.voting:
            for entry in found.entries[found.starts[query] : found.starts[query + 1]]:
                tally[ballots[entry]] = 0
        guess, spread, actual = facts[0, query], facts[1, query], facts[2, query]
        for n in range(k):
            value = compiled_average(guess, spread, tops[n], bottoms[n], rule.damping, rule.centred)
            error = min(max(value, rule.low), rule.high) - actual
            sums[n] += (error * error + rule.grid) - rule.grid
    return sums
