"""The weights of the signals, and scoring by them."""

from typing import NamedTuple

import numpy as np

from recengine.dataset.arrays import Floats
from recengine.methods.lists.hybrid import signals as kinds
from recengine.methods.lists.hybrid.evidence import Evidence
from recengine.methods.lists.hybrid.histories import Histories
from recengine.methods.lists.hybrid.scoring import FEATURES, HAD, mix_signals
from recengine.methods.lists.hybrid.tables import Singles

_FOR_STRANGERS = kinds.POPULAR, kinds.POPULAR_LATELY, kinds.LIKED
"""The mix learns from people with a history. For anyone else, these weigh 1 each."""


class Reading(NamedTuple):
    """One asker's signals."""

    scores: Floats
    signals: Singles
    """By signal and item."""
    bests: Singles
    """By `NEW` or `HAD`, and signal."""


class Mix(NamedTuple):
    """Its arrays are by `NEW`, `HAD` and, but for `personal`, `STRANGER` first."""

    personal: Floats
    """By signal and feature."""
    own: Floats
    """For the items' own figures."""
    bonus: float
    """For having had the item at all."""
    starting: Floats
    """The part of each item's score that needs no signal."""

    @classmethod
    def of(cls, evidence: Evidence, weights: Floats) -> "Mix":
        """From the regression's weights. Where it knows of no repeats, one set serves both."""
        size = FEATURES * len(evidence.signals) + len(evidence.own)
        repeats = len(weights) > size
        sets = weights[:-1].reshape(2, size) if repeats else np.tile(weights, (2, 1))
        personal, own = np.split(sets, [FEATURES * len(evidence.signals)], axis=1)
        bonus = float(weights[-1]) if repeats else 0.0
        own = np.vstack([own, [kind in _FOR_STRANGERS for kind in evidence.own_kinds]])
        starting = (own[:, :, None] * evidence.own).sum(axis=1)
        starting[HAD] += bonus
        return cls(personal.reshape(2, -1, FEATURES).copy(), own, bonus, starting)

    def fill(self, evidence: Evidence, histories: Histories, scores: Floats) -> None:
        self._run(evidence, histories, evidence.foretold(histories), 0, scores, 1)

    def read(self, evidence: Evidence, histories: Histories, given: Singles, asker: int) -> Reading:
        scores = np.empty((1, evidence.width))
        found = self._run(evidence, histories, given, asker, scores, len(evidence.signals))
        return Reading(scores[0], *found)

    def _run(
        self,
        evidence: Evidence,
        histories: Histories,
        given: Singles,
        first: int,
        scores: Floats,
        rows: int,
    ) -> tuple[Singles, Singles]:
        signals = np.empty((rows, evidence.width), np.float32)
        bests = np.zeros(self.personal.shape[:2], np.float32)
        routes, weights = evidence.routes, self.personal
        mix_signals(routes, histories, given, weights, self.starting, first, scores, signals, bests)
        return signals, bests
