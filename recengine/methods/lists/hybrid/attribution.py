"""One score, split by signal, by item of the history and by tag.

A signal is a sum over the history, and its term is shared out in proportion to that sum's parts.
Only ease has parts below 0. They get no share, as a sum near 0 would blow all the shares up.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from recengine.dataset.arrays import Codes, Floats
from recengine.methods.lists.hybrid import signals as kinds
from recengine.methods.lists.hybrid.evidence import Evidence
from recengine.methods.lists.hybrid.histories import Histories
from recengine.methods.lists.hybrid.mix import Mix
from recengine.methods.lists.hybrid.scoring import HAD, NEW, NONE, STRANGER, features
from recengine.methods.lists.hybrid.signals import SignalKind


class Attribution(NamedTuple):
    own: dict[SignalKind, float]
    """The terms of the item's own figures."""
    bonus: float
    by_item: dict[SignalKind, Floats]
    """For each kind of signal that has a term, the part of each item of the history."""
    by_tag: Floats
    """The term of `ALIKE` again, with the part of each tag."""

    @classmethod
    def of(cls, evidence: Evidence, mix: Mix, history: Histories, item: int) -> "Attribution":
        which = HAD if item in history.items else NEW
        own = mix.own[which if len(history.items) else STRANGER] * evidence.own[:, item]
        reading = mix.read(evidence, history, evidence.foretold(history), 0)
        found = features(reading.signals[:, item], reading.bests[which])
        terms = (found * mix.personal[which]).sum(axis=1)
        by_item: dict[SignalKind, Floats] = defaultdict(lambda: np.zeros(len(history.items)))
        by_tag, routes = np.zeros(evidence.routes.tags), evidence.routes
        by_ease = np.maximum(evidence.ease.toward(item)[history.items], 0)
        for number in np.flatnonzero(terms):
            kind, counts = evidence.signals[number].kind, history.weights[routes.views[number]]
            through, into = routes.through[number], routes.into[number]
            if through != NONE:
                places, tags, values = routes.tables.entries(through + history.items)
                distinct, back = np.unique(tags, return_inverse=True)
                paths = counts[places] * values * routes.tables.column(into + distinct, item)[back]
                parts: Floats = np.bincount(places, paths, len(counts)).astype(np.float64)
                if kind == kinds.ALIKE:
                    by_tag += np.bincount(tags, paths, len(by_tag)) * terms[number] / paths.sum()
            elif into != NONE:
                parts = counts * routes.tables.column(into + history.items, item)
            else:
                parts = counts * (history.items == item if kind == kinds.REPEAT else by_ease)
            by_item[kind] += parts * (terms[number] / parts.sum())
        own_terms = dict(zip(evidence.own_kinds, own.tolist(), strict=True))
        return cls(own_terms, mix.bonus * (which == HAD), dict(by_item), by_tag)

    def but_for_tags(self, items: Codes) -> Floats:
        """Each item's part in all the terms that `by_tag` does not hold."""
        parts = (each for kind, each in self.by_item.items() if kind != kinds.ALIKE)
        return sum(parts, np.zeros(len(items)))
