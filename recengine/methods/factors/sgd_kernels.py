"""The training loops of `svd`, `svdpp` and `nmf`. Ratings come in as they are to be matched."""

from functools import partial
from typing import NamedTuple

import numpy as np

from recengine import progress
from recengine.dataset.arrays import Codes, Offsets
from recengine.dataset.sparse import Sparse
from recengine.methods.factors.algebra import add_scaled, dot, set_scaled
from recengine.methods.factors.least_squares import Entries, Singles, tasks
from recengine.methods.factors.simd import (
    LANES,
    Table,
    load,
    padded,
    repeat,
    store,
    times,
    times_plus,
    total,
)
from recengine.runtime.kernels import helper, kernel
from recengine.runtime.threads import run_all

_LARGEST_ERROR = 10.0
"""In standard deviations. A larger one, as counts give, would make the steps run away."""
_RATINGS_A_BLOCK = 40_000
_MOST_STRIPES = 8


class Learned(NamedTuple):
    users: Table
    items: Table
    user_biases: Singles
    item_biases: Singles


class Pace(NamedTuple):
    rate: np.float32
    decay: np.float32
    """What a step leaves of a vector: 1 - rate x reg."""
    biased: np.float32
    """1, or 0 to leave the biases at 0."""


def descend(rows: Sparse, entries: Entries, learned: Learned, pace: Pace, epochs: int) -> None:
    """Stochastic gradient descent, in place.

    Users and items are cut into stripes. Blocks that share neither run at the same time, so no
    two threads touch one vector, and the result is the same on any number of them.
    """
    pairs = round(np.sqrt(len(rows.values) / _RATINGS_A_BLOCK) / 2)
    # Without biases the factors have to agree on the mean first, which separate blocks delay.
    stripes = int(np.clip(2 * pairs * pace.biased, 1, _MOST_STRIPES))
    shares = np.arange(stripes + 1) / stripes * len(rows.values)
    user_cuts = np.searchsorted(rows.starts, shares)
    item_cuts = np.searchsorted(np.append(0, np.cumsum(np.bincount(rows.indices))), shares)
    places = rows.row_codes().astype(np.int64) * rows.width + rows.indices
    cuts = np.searchsorted(places, item_cuts[:, None] + np.arange(rows.height) * rows.width)

    def block(turn: int, stripe: int) -> None:
        # Vectors are slow to pass from core to core, so it is the smaller side that goes round.
        users, items = stripe, (stripe + turn) % stripes
        users, items = (users, items) if rows.height > rows.width else (items, users)
        first, last = user_cuts[users : users + 2]
        _descend_block(entries, cuts[items], cuts[items + 1], first, last, learned, pace)

    for turn in range(epochs * stripes):
        with progress.step(turn, epochs * stripes):
            run_all(partial(block, turn), range(stripes))


def descend_with_implicit(
    entries: Entries, learned: Learned, implicit: Table, pace: Pace, epochs: int
) -> None:
    """SVD++, in place: a user's vector is their own plus an implicit one for each item they rated.

    Every user changes the implicit vectors of all their items, so this takes one user at a time.
    """
    runs = tasks(np.diff(entries.starts))
    for turn, run in enumerate(runs * epochs):
        progress.report(turn / (len(runs) * epochs))
        scratch = padded(2, implicit.shape[1])
        _descend_with_implicit(entries, run.start, run.stop, learned, implicit, pace, scratch)


def rescale(sides: list[Entries], tables: list[Table], reg: float, epochs: int) -> None:
    """The multiplicative updates of NMF, in place: users, then items, once an epoch."""
    runs = [tasks(np.diff(entries.starts)) for entries in sides]

    def update(side: int, run: slice) -> None:
        own, other, sums = tables[side], tables[1 - side], padded(2, tables[0].shape[1])
        _rescale(sides[side], run.start, run.stop, own, other, np.float32(reg), sums)

    for turn in range(2 * epochs):
        with progress.step(turn, 2 * epochs):
            run_all(partial(update, turn % 2), runs[turn % 2])


@helper
def _visit(
    indices: Codes,
    values: Singles,
    start: int,
    stop: int,
    vectors: Table,
    row: int,
    gain: np.float32,
    bias: np.float32,
    items: Table,
    item_biases: Singles,
    pace: Pace,
) -> np.float32:
    """A step for each of one user's ratings; theirs is `gain` times as long. Returns their bias."""
    rate, decay, biased = pace
    largest = np.float32(_LARGEST_ERROR)
    product = dot(vectors, row, items, np.uint32(indices[start])) if start < stop else bias
    for entry in range(start, stop):
        item, following = np.uint32(indices[entry]), indices[min(entry + 1, stop - 1)]
        error = values[entry] - bias - item_biases[item] - product
        step = rate * min(max(error, -largest), largest)
        bias = decay * bias + biased * step
        item_biases[item] = decay * item_biases[item] + biased * step
        sums = repeat(0.0)  # the next rating's product, while the user's vector is at hand
        for at in range(0, items.shape[1], LANES):
            own, theirs = load(vectors, row, at), load(items, item, at)
            moved = times_plus(repeat(gain * step), theirs, times(repeat(decay), own))
            sums = times_plus(moved, load(items, following, at), sums)
            store(vectors, row, at, moved)
            store(items, item, at, times_plus(repeat(step), own, times(repeat(decay), theirs)))
        product = total(sums)
    return bias


@kernel
def _descend_block(
    entries: Entries,
    starts: Offsets,
    stops: Offsets,
    first: int,
    last: int,
    learned: Learned,
    pace: Pace,
) -> None:
    users, items, biases, item_biases = learned
    indices, values, one = entries.indices, entries.values, np.float32(1)
    for user in range(first, last):
        visitor = starts[user], stops[user], users, user, one, biases[user]
        biases[user] = _visit(indices, values, *visitor, items, item_biases, pace)


@kernel
def _descend_with_implicit(
    entries: Entries,
    first: int,
    last: int,
    learned: Learned,
    implicit: Table,
    pace: Pace,
    scratch: Table,
) -> None:
    """A step moves the user's own vector and the sum of the implicit ones alike.

    So the steps are taken on the total, at twice the length, and shared out afterwards.
    """
    users, items, biases, item_biases = learned
    starts, indices, values, _ = entries
    before, moved, one, half = 0, 1, np.float32(1), np.float32(0.5)
    for user in range(first, last):
        start, stop = starts[user], starts[user + 1]
        share = np.float32(1 / np.sqrt(stop - start))
        set_scaled(scratch, before, one, users, user)
        for item in indices[start:stop]:
            add_scaled(scratch, before, share, implicit, item)
        set_scaled(scratch, moved, one, scratch, before)
        visitor = start, stop, scratch, moved, np.float32(2), biases[user]
        biases[user] = _visit(indices, values, *visitor, items, item_biases, pace)
        left = np.float32(np.float64(pace.decay) ** (stop - start))
        add_scaled(scratch, moved, -left, scratch, before)
        set_scaled(users, user, left, users, user)
        add_scaled(users, user, half, scratch, moved)
        for item in indices[start:stop]:
            set_scaled(implicit, item, left, implicit, item)
            add_scaled(implicit, item, half * share, scratch, moved)


@kernel
def _rescale(
    entries: Entries, first: int, last: int, own: Table, other: Table, reg: np.float32, sums: Table
) -> None:
    starts, indices, values, _ = entries
    wanted, given, tiny = 0, 1, np.float32(1e-12)
    for row in range(first, last):
        set_scaled(sums, wanted, np.float32(0), own, row)
        set_scaled(sums, given, reg * np.float32(starts[row + 1] - starts[row]), own, row)
        for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            column = np.uint32(indices[entry])
            add_scaled(sums, wanted, values[entry], other, column)
            add_scaled(sums, given, dot(own, row, other, column), other, column)
        for factor in range(own.shape[1]):
            value = own[row, factor] * sums[wanted, factor] / (sums[given, factor] + tiny)
            own[row, factor] = value if value > tiny else 0.0  # tinier numbers are slow to multiply
