"""From histories to signals, from signals to features, and from features to scores.

A signal is a number of 0 or more for each item. It has two features: its square root, and its share
of the asker's best. Items that the asker had have weights of their own, and their own best.
"""

from typing import NamedTuple

import numpy as np

from recengine.dataset.arrays import Codes, Floats, Offsets
from recengine.methods.lists.hybrid.histories import Histories
from recengine.methods.lists.hybrid.tables import LinkTable, Singles
from recengine.runtime.kernels import helper, kernel

NONE = -1
FEATURES = 2
NEW, HAD, STRANGER = 0, 1, 2
"""An item that the asker has not had; one that they have; and any, if they have no history."""


class Routes(NamedTuple):
    """How each signal is reached from a history. A table is named by its first row in `tables`."""

    views: Offsets
    through: Offsets
    """The table from items to tags that comes first, if any."""
    into: Offsets
    """The table that ends at the items. Without one, an item of the history is its own signal."""
    given: Offsets
    """Its place among the signals that are worked out elsewhere, if it is one."""
    tables: LinkTable
    tags: int


@kernel
def mix_signals(
    routes: Routes,
    histories: Histories,
    given: Singles,
    weights: Floats,
    starting: Floats,
    first: int,
    scores: Floats,
    signals: Singles,
    bests: Singles,
) -> None:
    """Fill `scores`, a row an asker from `first` on.

    `weights` is by `NEW` or `HAD`, signal and feature; `starting` also has `STRANGER`. If
    `signals` has a row a signal, it and `bests` are left with the last asker's.
    """
    by_tag, keeps = np.zeros(routes.tags, np.float32), len(signals) == weights.shape[1]
    for place in range(len(scores)):
        asker, own = first + place, scores[place]
        entries = slice(histories.starts[asker], histories.starts[asker + 1])
        had = histories.items[entries]
        aside, again = np.empty(len(had), np.float32), np.empty(len(had))
        start = starting[NEW if len(had) else STRANGER]
        for item in range(len(own)):
            own[item] = start[item]
        for n, item in enumerate(had):
            again[n] = starting[HAD, item]
        for signal in range(weights.shape[1]):
            new, old = weights[NEW, signal], weights[HAD, signal]
            if not (keeps or new.any() or old.any()):
                continue
            row = signals[signal if keeps else 0]
            if routes.given[signal] == NONE:
                counts = histories.weights[routes.views[signal]][entries]
                _spread(routes, signal, had, counts, by_tag, row)
            else:
                ready = given[routes.given[signal], asker]
                for item in range(len(row)):
                    row[item] = ready[item]
            for n, item in enumerate(had):
                aside[n], row[item] = row[item], 0
            best = _largest(row)
            bests[NEW, signal], bests[HAD, signal] = best, max(best, _largest(aside))
            if best and new.any():
                _add(row, best, new, own)
            _add(aside, bests[HAD, signal], old, again)
            for n, item in enumerate(had):
                row[item] = aside[n]
        for n, item in enumerate(had):
            own[item] = again[n]


def features(signals: Singles, bests: Singles) -> Floats:
    """What `mix_signals` weighs, along a new last axis."""
    inverse = np.divide(1, bests, np.zeros(bests.shape), where=bests > 0, dtype=np.float64)
    return np.stack([np.sqrt(signals), signals * inverse], axis=-1)


@kernel
def _add(signal: Singles, best: float, weights: Floats, scores: Floats) -> None:
    of_root, slope = weights[0], weights[1] / np.float64(best) if best else 0.0
    for item in range(len(signal)):
        scores[item] += of_root * np.sqrt(signal[item]) + slope * signal[item]


@kernel
def _largest(values: Singles) -> float:
    """By their bits, which the compiler compares many at a time."""
    bits, largest = values.view(np.int32), np.int32(0)
    for place in range(len(bits)):
        largest = max(largest, bits[place])
    return np.int32(largest).view(np.float32)  # type: ignore[return-value]


@kernel
def _spread(
    routes: Routes, signal: int, items: Codes, counts: Floats, by_tag: Singles, row: Singles
) -> None:
    (starts, columns, values), through = routes.tables, routes.through[signal]
    into = routes.into[signal]
    for item in range(len(row)):
        row[item] = 0
    for n, item in enumerate(items):
        if not counts[n]:
            continue
        if into == NONE:
            row[item] = counts[n]
        elif through == NONE:
            _add_row(starts, columns, values, into + item, np.float32(counts[n]), row)
        else:
            _add_row(starts, columns, values, through + item, np.float32(counts[n]), by_tag)
    if through != NONE:
        for tag in range(len(by_tag)):
            if by_tag[tag]:
                _add_row(starts, columns, values, into + tag, by_tag[tag], row)
                by_tag[tag] = 0


@helper
def _add_row(
    starts: Offsets, columns: Codes, values: Singles, row: int, factor: np.float32, sums: Singles
) -> None:
    for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
        sums[np.uint32(columns[at])] += factor * values[at]
