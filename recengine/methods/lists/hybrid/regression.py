"""A softmax regression whose weights are 0 or more, by Newton's method."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from recengine import progress
from recengine.dataset.arrays import Floats
from recengine.methods.lists.hybrid.tables import Singles
from recengine.runtime.threads import run_all

_MOST_STEPS = 12
_CLOSE_ENOUGH = 1e-4
"""The gain in log-likelihood, for each choice, at which the search ends."""


class Choices(NamedTuple):
    """Some questions, each with as many candidates."""

    features: Singles
    """By question, candidate and feature."""
    chosen: Singles
    """How much each candidate counts as a right answer."""
    offsets: Singles
    """Added to each candidate's score: minus infinity for a place that is empty."""


def fit_softmax(parts: Sequence[Choices], prior: Floats, least: Floats, ridge: float) -> Floats:
    """The ridge pulls toward `prior`, in units of each feature's spread within a question."""
    total = sum(float(part.chosen.sum()) for part in parts)
    if not total:
        return prior

    def measured(weights: Floats) -> tuple[float, Floats, Floats]:
        loss, gradient, hessian = map(
            sum, zip(*run_all(partial(_fit, weights), parts), strict=True)
        )
        return float(loss), np.asarray(gradient), np.asarray(hessian)

    weights, (loss, gradient, hessian) = prior, measured(prior)
    variances = hessian.diagonal() / total
    pulls = ridge * np.where(variances > 1e-9, variances, 1.0)
    for number in range(_MOST_STEPS):
        slope = gradient + pulls * (weights - prior)
        step = _bounded_step(hessian + np.diag(pulls), slope, least - weights)
        if -slope @ step < 2 * _CLOSE_ENOUGH * total:
            break
        before = loss + pulls @ (weights - prior) ** 2 / 2
        with progress.step(number, _MOST_STEPS):
            for share in 0.5 ** np.arange(10):
                trial = np.maximum(weights + share * step, least)
                loss, gradient, hessian = measured(trial)
                if loss + pulls @ (trial - prior) ** 2 / 2 < before:
                    break
            else:
                break
        weights = trial
    return weights


def _bounded_step(hessian: Floats, slope: Floats, least: Floats) -> Floats:
    """The minimum of the quadratic, among steps of at least `least`."""
    units = np.sqrt(hessian.diagonal())
    values, vectors = np.linalg.eigh(hessian / np.outer(units, units))
    roots = np.sqrt(np.maximum(values, 1e-6))
    root, least = roots[:, None] * vectors.T, least * units
    wanted = -(vectors.T @ (slope / units)) / roots - root @ least
    return np.asarray((nnls(root, wanted, maxiter=100 * len(slope))[0] + least) / units)


def _fit(weights: Floats, part: Choices) -> tuple[float, Floats, Floats]:
    """The negative log-likelihood, its gradient and its Hessian."""
    features, chosen, offsets = part
    scores = features @ weights.astype(np.float32) + offsets
    scores -= scores.max(axis=1, keepdims=True)
    chances = np.exp(np.maximum(scores, -30)) * np.isfinite(offsets)
    sums, totals = chances.sum(axis=1, keepdims=True), chosen.sum(axis=1, keepdims=True)
    chances /= sums
    loss = -(chosen * np.where(chosen > 0, scores - np.log(sums), 0)).sum(dtype=np.float64)
    centred = (features - chances[:, None] @ features).reshape(-1, len(weights))
    gradient = -chosen.ravel() @ centred
    centred *= np.sqrt(chances * totals).reshape(-1, 1)
    return float(loss), gradient.astype(np.float64), (centred.T @ centred).astype(np.float64)
