"""How good the top-n lists are, with every unseen item as a candidate."""

import math
from numbers import Integral, Real
from typing import NamedTuple

import numpy as np
import pandas as pd

from recengine.dataset.columns import ITEM, USER
from recengine.dataset.ratings import Ratings
from recengine.errors import OptionError
from recengine.evaluation.folds import Fold
from recengine.methods.base import AnyMethod

DEFAULT_LENGTH, LONGEST_LIST = 10, 1_000
_USERS_PROBED = 20
PER_USER = ("ndcg", "precision", "recall", "hit_rate", "novelty")


class Ranking(NamedTuple):
    n: int
    liked: float
    """A held-out rating of at least this makes its item relevant."""
    liked_is_set: bool

    @classmethod
    def checked(cls, ratings: Ratings, n: object, liked: object) -> "Ranking":
        if not isinstance(n, Integral) or not 1 <= int(n) <= LONGEST_LIST:
            raise OptionError(f'n must be a whole number from 1 to {LONGEST_LIST:,}, not "{n}".')
        if liked is None:
            return cls(int(n), usually_liked(ratings), False)
        if not isinstance(liked, Real) or not -math.inf < float(liked) <= ratings.scale.high:
            top = ratings.scale.high
            raise OptionError(f'liked must be a number up to the top of {top:g}, not "{liked}".')
        return cls(int(n), float(liked), True)

    def within(self, train: Ratings) -> "Ranking":
        """For tuning, which must not learn of the test ratings through their scale."""
        return self if self.liked_is_set else self._replace(liked=usually_liked(train))

    def describe(self, ratings: Ratings) -> str:
        relevant = f"A held-out rating of {self.liked:g} or more counts as liked."
        if self.liked <= ratings.scale.low:
            relevant = "Every held-out item counts as liked."
        return (
            f"Lists are the top {self.n} of all items that the user has not seen in training. "
            f"{relevant} Means are over the training users with at least one liked item."
        )


class Lists(NamedTuple):
    users: pd.DataFrame
    """A row for each training user with a relevant item: their id, and `PER_USER`."""
    coverage: float
    """The share of the training items that is on at least one of these users' lists."""


def usually_liked(ratings: Ratings) -> float:
    """A round number three quarters up the scale: 4 of 5 stars. Any play or purchase is liked."""
    low, high = ratings.scale
    if ratings.implicit or low == high:
        return low
    quarter = (high - low) / 4
    return round(2 * (high - quarter), -math.floor(math.log10(quarter))) / 2


def tells_items_apart(model: AnyMethod) -> bool:
    """False where a fitted model gives all items one score, so that its lists are arbitrary."""
    train = model.ratings
    users = train.users[:: max(1, len(train.users) // _USERS_PROBED)]
    scores = model.recommend(users, len(train.items)).groupby(USER)["score"]
    return bool((scores.max() > scores.min()).any())


def judge_lists(model: AnyMethod, fold: Fold, ranking: Ranking) -> Lists:
    """Ask a fitted model for its lists, and score them against the fold's test ratings."""
    train, test = fold
    # An item that the user has had before cannot be on their list, so it is nothing to find.
    liked = (test.values >= ranking.liked) & (
        train.by_user.find(test.user_codes, test.item_codes) < 0
    )
    relevant = np.bincount(test.user_codes[liked], minlength=len(test.user_ids))
    judged = np.flatnonzero((relevant > 0) & (train.counts("user") > 0))
    lists = model.recommend(test.user_ids.text.take(judged), ranking.n)

    users, items = test.user_ids.codes(lists[USER]), test.item_ids.codes(lists[ITEM])
    found = test.by_user.find(users, items)
    is_hit = (found >= 0) & liked[found]
    discounts = 1 / np.log2(np.arange(ranking.n) + 2)
    surprise = np.log2(len(train.users) / train.counts("item")[items])
    hits, gain, bits, length = (
        np.bincount(users, weights, len(test.user_ids))[judged]
        for weights in (is_hit, is_hit * discounts[lists["rank"].to_numpy() - 1], surprise, None)
    )
    ideal = np.cumsum(discounts)[np.minimum(relevant[judged], ranking.n) - 1]
    scores = {
        USER: test.user_ids.ids(judged),
        "ndcg": gain / ideal,
        "precision": hits / ranking.n,
        "recall": hits / relevant[judged],
        "hit_rate": (hits > 0) * 1.0,
        "novelty": bits / np.where(length > 0, length, np.nan),
    }
    coverage = len(np.unique(items)) / len(train.items) if len(judged) else np.nan
    return Lists(pd.DataFrame(scores), coverage)
