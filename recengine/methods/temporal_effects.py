"""Time effects: how a user was rating around a given moment."""

import numpy as np

from recengine.dataset.arrays import Codes, Floats, frozen
from recengine.dataset.biases import Biases
from recengine.dataset.sparse import Sparse
from recengine.runtime.kernels import kernel

SPANS = {"moment": 5.0, "minute": 60.0, "quarter hour": 900.0, "day": 86_400.0}
"""A rating counts e times less for each span that lies between it and the time asked about."""
KINDS = 2
_DAMPING = 1.5


def time_effects(
    rows: Sparse, rated_at: Floats, biases: Biases, users: Codes, times: Floats, guesses: Floats
) -> Floats:
    """By question, span and kind: means over the user's ratings, weighted by nearness in time.

    The kinds are how far those ratings lie above their baselines, and above the question's
    `guess`. Both are 0 without a time, and fade to 0 where the user rated nothing near it.
    """
    asked = np.unique(users)
    rated = rows.take(asked)
    raters = asked[rated.row_codes()]
    owners = np.append(users, raters)
    moments = np.append(times, rows.with_values(rated_at).take(asked).values)
    # A question joins the ratings as an event that weighs nothing.
    events = np.zeros((len(owners), 3))
    surprises = rated.values - biases.expected(raters, rated.indices)
    events[len(users) :] = np.column_stack([surprises, rated.values, np.ones(len(raters))])
    order = np.lexsort((moments, owners))
    order = order[np.isfinite(moments[order])]
    gaps = np.where(np.diff(owners[order]) == 0, np.diff(moments[order]), np.inf)
    events, is_question = events[order], order < len(users)
    questions, found = order[is_question], np.zeros((len(users), len(SPANS), KINDS))
    for place, span in enumerate(SPANS.values()):
        sums = _faded(events, frozen(np.exp(-gaps / span), np.float64))[is_question]
        sums[:, 1] -= sums[:, 2] * guesses[questions]
        found[questions, place] = sums[:, :KINDS] / (sums[:, KINDS:] + _DAMPING)
    return found


@kernel
def _faded(events: Floats, fades: Floats) -> Floats:
    """For each event, the sum of all others, each times the fades that lie between."""
    sums = np.zeros(events.shape)
    for column in range(events.shape[1]):
        before = after = 0.0
        for step in range(len(fades)):
            before = (before + events[step, column]) * fades[step]
            sums[step + 1, column] += before
            back = len(fades) - 1 - step
            after = (after + events[back + 1, column]) * fades[back]
            sums[back, column] += after
    return sums
