"""Sets part of the training events aside, as questions with known answers for the mix."""

from typing import NamedTuple

import numpy as np

from recengine.dataset.arrays import Codes, Flags
from recengine.dataset.moments import is_date
from recengine.dataset.query import Queries
from recengine.dataset.ratings import Ratings
from recengine.dataset.sparse import Sparse
from recengine.methods.lists.hybrid.sequences import event_starts, in_order

MOST_QUESTIONS = 12_000
MOST_CUTS = 12
_HELD_OUT = 0.15
_MANY_REPEATS = 0.1
_FEWEST_FOR_A_PERIOD = 200


class Questions(NamedTuple):
    queries: Queries
    answers: Sparse
    """A row a query: what that person went on to have."""


class Validation(NamedTuple):
    earlier: Ratings
    """Holds none of the answers."""
    questions: list[Questions]


def has_order(ratings: Ratings) -> bool:
    """Whether most of those with several events had them at several times."""
    if ratings.timestamps is None:
        return False
    starts, times = event_starts(ratings), ratings.log().moments()
    firsts, several = starts[:-1][np.diff(starts) > 0], np.diff(starts)[np.diff(starts) > 0] > 1
    varied = np.maximum.reduceat(times, firsts) > np.minimum.reduceat(times, firsts)
    return bool(2 * varied.sum() > several.sum())


def is_order_log(ratings: Ratings) -> bool:
    """Whether people come back to the same items so often that each event is one occasion."""
    return ratings.implicit and len(ratings) < (1 - _MANY_REPEATS) * len(ratings.log().values)


def ask(ratings: Ratings, order: bool) -> Validation:
    if not order:
        return _at_random(ratings)
    if is_order_log(ratings) and is_date(ratings.log().moments().max()):
        validation = _latest_period(ratings)
        if len(validation.questions[0].queries) >= _FEWEST_FOR_A_PERIOD:
            return validation
    return _latest_moments(ratings)


def _latest_period(ratings: Ratings) -> Validation:
    """One cut for all. The answers are all that a user had after it."""
    log = ratings.log()
    times = log.moments()
    later = times > np.quantile(times, 1 - _HELD_OUT, method="lower")
    asked = _some(np.bincount(log.users, later, len(ratings.user_ids)) > 0)[log.users]
    questions = _questions(ratings, asked & ~later, asked & later)
    return Validation(ratings.of_events(~later), [questions])


def _latest_moments(ratings: Ratings) -> Validation:
    """Each question is a user's next moment. Where users are few, each is asked several."""
    order, later = in_order(ratings)
    users, back = ratings.log().users, np.empty_like(later)
    back[order] = later
    moments = np.zeros(len(ratings.user_ids), np.int32)
    np.maximum.at(moments, users, back + 1)
    asked = _some(moments > 1)
    most = np.clip(MOST_QUESTIONS // asked.sum(), 1, MOST_CUTS)
    cuts = asked * np.clip((_HELD_OUT * moments).astype(np.int32), 1, most)
    cuts = cuts[users]
    questions = [
        _questions(ratings, (cuts > cut) & (back > cut), (cuts > cut) & (back == cut))
        for cut in range(cuts.max())
    ]
    return Validation(ratings.of_events(back >= cuts), questions)


def _at_random(ratings: Ratings) -> Validation:
    """For data without an order: the answers are some of each user's events."""
    users = ratings.log().users
    asked = _some(ratings.counts("user") > 1)[users]
    held = asked & (np.random.default_rng(0).random(len(users)) < _HELD_OUT)
    held[event_starts(ratings)[0]] &= not held.all()
    return Validation(ratings.of_events(~held), [_questions(ratings, asked & ~held, held)])


def _some(users: Flags) -> Flags:
    kept = np.zeros(len(users), bool)
    kept[np.random.default_rng(0).permutation(np.flatnonzero(users))[:MOST_QUESTIONS]] = True
    return kept


def _questions(ratings: Ratings, known: Flags, answers: Flags) -> Questions:
    before, after = ratings.of_events(known), ratings.of_events(answers)
    users: Codes = np.intersect1d(before.with_ratings("user"), after.with_ratings("user"))
    return Questions(Queries(users, before, users, False), after.by_user.take(users))
