"""The lists that are judged: of all items, of the held-out ones, or of a few sampled ones."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recengine.dataset.arrays import Codes, Flags, Floats
from recengine.dataset.columns import ITEM, RANK, SCORE, USER
from recengine.evaluation.folds import Fold
from recengine.evaluation.ranking import Ranking
from recengine.methods.base import AnyMethod

_USERS_PROBED = 20
_SAMPLED_A_BATCH = 2_000_000


class Places(NamedTuple):
    """A row for each place on each list. A list's rows are together, and in order."""

    users: Codes
    ranks: NDArray[np.intp]
    items: Codes

    def take(self, rows: Flags) -> "Places":
        return Places(self.users[rows], self.ranks[rows], self.items[rows])


def lists_of(model: AnyMethod, fold: Fold, users: Codes, ranking: Ranking, seed: int) -> Places:
    """A fitted model's lists for these users, who ascend, at the greatest length."""
    if ranking.negatives is None:
        lists = _recommended(model, fold, users, max(ranking.lengths), ranking.exclude_seen)
        codes = fold.train.user_ids.codes(lists[USER]), fold.train.item_ids.codes(lists[ITEM])
        return Places(codes[0], lists[RANK].to_numpy(), codes[1])
    random = np.random.default_rng(seed)
    batches = np.array_split(users, 1 + len(users) * ranking.negatives // _SAMPLED_A_BATCH)
    parts = [_among_sampled(model, fold, batch, ranking, random) for batch in batches]
    return Places(*map(np.concatenate, zip(*parts, strict=True)))


def to_find(fold: Fold, ranking: Ranking) -> Flags:
    """Which test pairs are relevant. An item that cannot be listed again is nothing to find."""
    liked: Flags = fold.test.values >= ranking.liked
    return liked & ~fold.is_repeat if ranking.exclude_seen else liked


def tells_items_apart(model: AnyMethod, fold: Fold) -> bool:
    """False where a fitted model gives all items one score, so that its lists are arbitrary."""
    users = fold.train.with_ratings("user")
    users = users[:: max(1, len(users) // _USERS_PROBED)]
    scores = _recommended(model, fold, users, len(fold.candidates)).groupby(USER)[SCORE]
    return bool((scores.max() > scores.min()).any())


def _recommended(
    model: AnyMethod, fold: Fold, users: Codes, n: int, exclude_seen: bool = True
) -> pd.DataFrame:
    ids = fold.train.user_ids.text.take(users)
    only = {}
    if fold.new_items is not None:
        only = {"among": fold.train.item_ids.text.take(fold.new_items), "min_ratings": 0}
    return model.recommend(ids, n, history=fold.history, exclude_seen=exclude_seen, **only)


def _among_sampled(
    model: AnyMethod, fold: Fold, users: Codes, ranking: Ranking, random: np.random.Generator
) -> Places:
    """The others are drawn evenly from the items that the user has on neither side."""
    liked, pool = fold.test.by_user.where(to_find(fold, ranking)), fold.candidates
    place_of = np.full(liked.width, -1)
    place_of[pool] = np.arange(len(pool))
    rows = [np.empty(0, np.int32)]
    for user in users:
        had = place_of[np.union1d(fold.known.by_user.row(user)[0], fold.test.by_user.row(user)[0])]
        had = had[had >= 0]
        free = len(pool) - len(had)
        drawn = random.choice(free, min(free, ranking.negatives or 0), replace=False)
        drawn += np.searchsorted(had - np.arange(len(had)), drawn, side="right")
        # Shuffled, so that equal scores favour neither the liked items nor the others.
        rows.append(random.permutation(np.append(liked.row(user)[0], pool[drawn])))
    owners, items = np.repeat(users, [len(row) for row in rows[1:]]), np.concatenate(rows)
    scores: Floats = model.answer(fold.queries(owners), items).values
    if not np.isfinite(scores).all():
        raise ArithmeticError("some of its scores are not numbers")
    ranks = np.arange(len(owners)) - np.searchsorted(owners, owners) + 1
    places = Places(owners, ranks, items[np.lexsort((-scores, owners))])
    return places.take(ranks <= max(ranking.lengths))
