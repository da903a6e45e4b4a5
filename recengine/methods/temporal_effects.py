"""Time effects: how a user was rating just before a given moment."""

import numpy as np

from recengine.dataset.arrays import Codes, Floats, frozen
from recengine.runtime.kernels import kernel

SPANS = {"moment": 5.0, "minute": 60.0, "quarter hour": 900.0, "day": 86_400.0, "month": 2.6e6}
"""A rating counts e times less for each span that lies between it and the time asked about."""
_DAMPING = 1.5


def recent_means(
    raters: Codes, rated_at: Floats, values: Floats, users: Codes, times: Floats
) -> Floats:
    """By question, span and column of `values`: a mean over the user's strictly earlier ratings.

    It is weighted by recency and damped, so it is 0 without a time, and fades to 0 where the user
    rated nothing shortly before. A last column has the sum of the weights.
    """
    owners, moments = np.append(users, raters), np.append(times, rated_at)
    # A question joins the ratings as an event that weighs nothing, ahead of those of its moment.
    events = np.zeros((len(owners), values.shape[1] + 1))
    events[len(users) :, :-1], events[len(users) :, -1] = values, 1
    order = np.lexsort((moments, owners))
    order = order[np.isfinite(moments[order])]
    gaps = np.where(np.diff(owners[order]) == 0, np.diff(moments[order]), np.inf)
    events, is_question = events[order], order < len(users)
    found = np.zeros((len(users), len(SPANS), events.shape[1]))
    for place, span in enumerate(SPANS.values()):
        sums = _faded(events, frozen(np.exp(-gaps / span), np.float64))[is_question]
        found[order[is_question], place] = sums / (sums[:, -1:] + _DAMPING)
    return found


@kernel
def _faded(events: Floats, fades: Floats) -> Floats:
    """For each event, the sum of those before it, each times the fades that lie between."""
    sums = np.zeros(events.shape)
    for step in range(len(fades)):
        for column in range(events.shape[1]):
            sums[step + 1, column] = (sums[step, column] + events[step, column]) * fades[step]
    return sums
