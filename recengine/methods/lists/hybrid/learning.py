"""Learns the weights of the mix from questions with known answers."""

import numpy as np

from recengine import progress
from recengine.dataset.arrays import Flags, Floats, Offsets
from recengine.methods.lists.hybrid import signals as kinds
from recengine.methods.lists.hybrid.evidence import Evidence
from recengine.methods.lists.hybrid.mix import Mix, Reading
from recengine.methods.lists.hybrid.regression import Choices, fit_softmax
from recengine.methods.lists.hybrid.scoring import FEATURES, HAD, features
from recengine.methods.lists.hybrid.tables import Singles
from recengine.methods.lists.hybrid.validation import Questions
from recengine.runtime.threads import run_all

_CANDIDATES = 100
_QUESTIONS_A_TASK = 128
_RIDGE = 10.0
_LEAST_POPULARITY = 0.01
"""Enough to order the items of which a history says nothing."""
_LEAST_BONUS = -50.0


def learn_weights(
    evidence: Evidence, questions: list[Questions], rated: Flags
) -> tuple[Floats, Floats]:
    """The weights for `Mix.of`, and how far each signal and own figure moves the scores."""
    personal = [(0.0, signal.kind.prior) for signal in evidence.signals]
    prior = np.append(personal, [kind.prior for kind in evidence.own_kinds])
    least = np.zeros(len(prior))
    least[-len(evidence.own) + evidence.own_kinds.index(kinds.POPULAR)] = _LEAST_POPULARITY
    if evidence.traits.repeats:
        prior, least = np.append([prior, prior], 0.0), np.append([least, least], _LEAST_BONUS)
    guess = Mix.of(evidence, prior)
    tasks = [
        (each, slice(first, first + _QUESTIONS_A_TASK))
        for each in questions
        for first in range(0, len(each.queries), _QUESTIONS_A_TASK)
    ]
    with progress.step(0, 2):
        found = run_all(lambda task: _choices(evidence, guess, rated, *task), tasks)
    parts = [part for part in found if part is not None]
    with progress.step(1, 2):
        weights = fit_softmax(parts, prior, least, _RIDGE)
    return weights, _influence(evidence, parts, weights)


def _choices(
    evidence: Evidence, guess: Mix, rated: Flags, questions: Questions, some: slice
) -> Choices | None:
    """The candidates are the best by the guess. A question teaches only if they hold an answer."""
    histories = evidence.histories(questions.queries.take(some))
    given, rows = evidence.foretold(histories), []
    seen = questions.queries.source.by_user
    for asker, user in enumerate(questions.queries.rows[some]):
        items, values = questions.answers.row(some.start + asker)
        liking = evidence.strength.liking(values)
        liking = np.sign(liking) if questions.queries.source.implicit else liking
        if not liking.any() or histories.starts[asker] == histories.starts[asker + 1]:
            continue
        reading = guess.read(evidence, histories, given, asker)
        had = histories.items[slice(*histories.starts[asker : asker + 2])]
        scores = np.where(rated, reading.scores, -np.inf)
        scores[seen.row(user)[0]] = -np.inf
        groups = [_best(scores)]
        if evidence.traits.repeats:
            groups.append(had[_best(reading.scores[had])].astype(np.int64))
        right = np.zeros(evidence.width, np.float32)
        right[items] = liking / np.sqrt(len(items))  # so that no heavy user drowns the others
        if any(right[group].any() for group in groups):
            rows.append(_question(evidence, reading, groups, right))
    return Choices(*map(np.array, zip(*rows, strict=True))) if rows else None


def _best(scores: Floats) -> Offsets:
    """Their places. A tie at the cut goes, so no id decides."""
    beyond = len(scores) - _CANDIDATES - 1
    bar = np.partition(scores, beyond)[beyond] if beyond >= 0 else -np.inf
    return np.flatnonzero(scores > bar)


def _question(
    evidence: Evidence, reading: Reading, groups: list[Offsets], right: Singles
) -> Choices:
    """Each group of candidates has columns of its own. The last column is the bonus's."""
    size, sets = FEATURES * len(evidence.signals) + len(evidence.own), len(groups)
    table = np.zeros((sets, _CANDIDATES, sets * size + sets - 1), np.float32)
    chosen = np.zeros((sets, _CANDIDATES), np.float32)
    offsets = np.full((sets, _CANDIDATES), -np.inf, np.float32)
    for which, items in enumerate(groups):
        personal = features(reading.signals[:, items].T, reading.bests[which])
        own = table[which, : len(items), which * size : (which + 1) * size]
        own[:, : -len(evidence.own)] = personal.reshape(len(items), size - len(evidence.own))
        own[:, -len(evidence.own) :] = evidence.own[:, items].T
        chosen[which, : len(items)], offsets[which, : len(items)] = right[items], 0
    table[HAD:, :, -1] = 1
    return Choices(table.reshape(sets * _CANDIDATES, -1), chosen.ravel(), offsets.ravel())


def _influence(evidence: Evidence, parts: list[Choices], weights: Floats) -> Floats:
    """The spread of each signal's term among a question's candidates; without any, its weight."""
    signals, own = len(evidence.signals), len(evidence.own)
    owners = np.append(np.repeat(np.arange(signals), FEATURES), signals + np.arange(own))
    mapping = np.zeros((len(weights), signals + own), np.float32)
    weighed = len(weights) // len(owners) * len(owners)
    mapping[np.arange(weighed), np.resize(owners, weighed)] = weights[:weighed]
    squares = np.zeros(signals + own)
    for part in parts:
        filled = np.isfinite(part.offsets).reshape(-1, _CANDIDATES, 1)
        terms = (part.features @ mapping).reshape(len(filled), _CANDIDATES, -1)
        means = terms.sum(axis=1, keepdims=True) / np.maximum(filled.sum(1, keepdims=True), 1)
        squares += (((terms - means) * filled) ** 2).sum(axis=(0, 1))
    return np.sqrt(squares) if squares.any() else mapping.sum(axis=0, dtype=np.float64)
