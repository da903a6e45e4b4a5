"""How good a model's lists are."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse
from numpy.typing import NDArray

from recengine.dataset.arrays import Codes, Flags, Floats
from recengine.dataset.columns import USER
from recengine.dataset.ratings import Ratings
from recengine.evaluation.folds import Fold
from recengine.evaluation.listing import Places, lists_of, to_find
from recengine.evaluation.metrics import OF_HITS, length_of, plain_name
from recengine.evaluation.ranking import MANY, Ranking
from recengine.methods.base import AnyMethod

Counts = NDArray[np.intp]

JACKKNIFE_GROUPS = 50
_CELLS_A_BATCH = 5_000_000


class Lists(NamedTuple):
    users: pd.DataFrame
    """A row for each judged user: their id, whether they are `new`, and their scores."""
    overall: dict[str, Floats]
    """Each figure of all lists together, followed by the same without each group of users."""


def judge_lists(model: AnyMethod, fold: Fold, ranking: Ranking, seed: int) -> Lists:
    """Ask a fitted model for its lists, and score them against the fold's test ratings.

    New users, for whom no list can be personal, are judged apart, and only if they are many.
    """
    test, relevant = fold.test, to_find(fold, ranking)
    users = np.unique(test.user_codes[relevant])
    new = fold.known.counts("user")[users] == 0
    if new.sum() < MANY * len(users):
        users, new = users[~new], new[~new]
    places = lists_of(model, fold, users, ranking, seed)
    found = test.by_user.find(places.users, places.items)

    def hits(wanted: Flags, n: int) -> dict[str, Floats]:
        is_hit = (found >= 0) & wanted[found] & (places.ranks <= n)
        counts = np.bincount(test.user_codes[wanted], minlength=len(test.user_ids))
        return _of_hits(places.take(is_hit), users, counts[users], n)

    by_length = {n: hits(relevant, n) for n in ranking.lengths}
    is_known = fold.known.counts("user")[places.users] > 0
    scores, overall = {}, {}
    for metric in ranking.list_metrics:
        name, n = plain_name(metric), length_of(metric) or ranking.n
        if name in OF_HITS:
            scores[metric.name] = by_length[n][name]
            continue
        top = places.take(is_known & (places.ranks <= n))
        if name in _OF_ALL_LISTS:
            overall[metric.name] = _of_all_lists(_OF_ALL_LISTS[name], top, fold)
        else:
            scores[metric.name] = _OF_ITEMS[name](top, fold.train)[users]
    apart, name = ranking.shown_apart, plain_name(ranking.shown_apart)
    if not ranking.exclude_seen:
        for part, wanted in (("repeats", fold.is_repeat), ("finds", ~fold.is_repeat)):
            scores[apart.among(part).name] = hits(relevant & wanted, ranking.n)[name]
    scores = {column: np.where(new, np.nan, values) for column, values in scores.items()}
    if new.any():
        scores[apart.among("new").name] = np.where(new, by_length[ranking.n][name], np.nan)
    return Lists(pd.DataFrame({USER: test.user_ids.ids(users), "new": new, **scores}), overall)


def pooled(lists: list[Lists]) -> Lists:
    """Those of all folds as one."""
    users = pd.concat([each.users for each in lists], ignore_index=True)
    judged = [each.overall for each in lists if not each.users["new"].all()]
    names = judged[0] if judged else ()
    return Lists(users, {name: np.mean([each[name] for each in judged], axis=0) for name in names})


def _of_hits(hits: Places, users: Codes, relevant: Counts, n: int) -> dict[str, Floats]:
    """For each of the users; NaN for one who has nothing to find."""
    owners = np.searchsorted(users, hits.users)
    so_far = np.arange(len(owners)) - np.searchsorted(owners, owners) + 1
    discounts = 1 / np.log2(np.arange(n) + 2)

    def total(weights: Floats | None = None) -> Floats:
        return np.where(relevant > 0, np.bincount(owners, weights, len(users)), np.nan)

    count, to_be_found = total(), np.maximum(relevant, 1)
    ideal = np.cumsum(discounts)[np.minimum(to_be_found, n) - 1]
    return {
        "ndcg": total(discounts[hits.ranks - 1]) / ideal,
        "precision": count / n,
        "recall": count / to_be_found,
        "hit_rate": np.minimum(count, 1),
        "mrr": total((so_far == 1) / hits.ranks),
        "map": total(so_far / hits.ranks) / to_be_found,
    }


def _novelty(top: Places, train: Ratings) -> Floats:
    """An item that nobody has had counts as one that a single user has."""
    bits = np.log2(len(train.users) / np.maximum(train.counts("item")[top.items], 1))
    total, length = (np.bincount(top.users, each, len(train.user_ids)) for each in (bits, None))
    return total / np.where(length > 0, length, np.nan)


def _diversity(top: Places, train: Ratings) -> Floats:
    """1 less the mean cosine of the items' sets of users, over all pairs on the list."""
    counts, height = train.counts("item"), len(train.user_ids)
    unit = train.by_item.with_values(1 / np.sqrt(np.repeat(counts, counts))).to_scipy()
    listed = scipy.sparse.csr_array(
        (np.ones(len(top.items)), (top.users, top.items)), (height, len(counts))
    )
    # The squared length of a sum of vectors is the sum of the products of all their pairs.
    cells = np.cumsum(np.minimum(listed @ counts, height)) // _CELLS_A_BATCH
    batches = np.split(np.arange(height), np.flatnonzero(np.diff(cells)) + 1)
    squares = np.concatenate([(listed[rows] @ unit).power(2).sum(axis=1) for rows in batches])
    length = np.bincount(top.users, minlength=height)
    pairs = np.where(length > 1, length * (length - 1), np.nan)
    return np.clip(1 - (squares - listed @ (counts > 0)) / pairs, 0, 1)


def _of_all_lists(figure: Callable[[Counts], float], top: Places, fold: Fold) -> Floats:
    def times_listed(items: Codes) -> Counts:
        return np.bincount(items, minlength=len(fold.train.catalogue))[fold.candidates]

    counts, groups = times_listed(top.items), top.users % JACKKNIFE_GROUPS
    without = (counts - times_listed(top.items[groups == n]) for n in range(JACKKNIFE_GROUPS))
    return np.array([figure(counts), *map(figure, without)])


def _coverage(counts: Counts) -> float:
    return np.count_nonzero(counts) / len(counts)


def _gini(counts: Counts) -> float:
    size = len(counts)
    return float(np.arange(1 - size, size, 2) @ np.sort(counts) / (size * counts.sum() or 1))


_OF_ITEMS = {"novelty": _novelty, "diversity": _diversity}
_OF_ALL_LISTS = {"coverage": _coverage, "gini": _gini}
