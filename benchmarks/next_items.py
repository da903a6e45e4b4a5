"""How well lists foretell what comes next: each user's last event, or all from a date on."""

from collections.abc import Iterator

import pandas as pd

import recengine as rec
from benchmarks.contenders.top_ten import N, ndcg
from benchmarks.lists import with_and_without_items
from benchmarks.suite import Case
from recengine.dataset.moments import seconds
from recengine.methods.base import AnyMethod

_METHODS = "popular", "buy-again", "ease", "hybrid"
_FEWEST_EVENTS = 5
_PAIR = ["user", "item"]

Row = dict[str, object]


def quality(case: Case) -> Iterator[Row]:
    if "timestamp" in case.rows:
        yield from _from_date(case, seconds(case.cutoff)) if case.cutoff else _last_events(case)


def in_order(rows: pd.DataFrame) -> pd.DataFrame:
    """The events of users with five or more, by time. Ties are shuffled."""
    rows = rows[rows.groupby("user")["item"].transform("size") >= _FEWEST_EVENTS]
    return rows.sample(frac=1, random_state=0).sort_values(["user", "timestamp"], kind="stable")


def split_last(rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """All but each user's last row, and those."""
    is_last = ~rows["user"].duplicated(keep="last")
    return rows[~is_last], rows[is_last]


def _last_events(case: Case) -> Iterator[Row]:
    train, test = split_last(in_order(case.rows))
    for row, model in _fitted(case, train):
        lists = model.recommend(test["user"], N)
        yield {"task": "last event", **row, f"ndcg@{N}": ndcg(lists, test)}
    history = rec.load(train)
    for row, model in _fitted(case, split_last(train)[0]):
        lists = model.recommend(test["user"], N, history=history)
        yield {"task": "the one before it as history only", **row, f"ndcg@{N}": ndcg(lists, test)}


def _from_date(case: Case, cutoff: float) -> Iterator[Row]:
    is_later = case.rows["timestamp"] >= cutoff
    train, test = case.rows[~is_later], case.rows[is_later]
    test = test.loc[test["user"].isin(train["user"]), _PAIR].drop_duplicates()
    new = test[~pd.MultiIndex.from_frame(test).isin(pd.MultiIndex.from_frame(train[_PAIR]))]
    for row, model in _fitted(case, train):
        for task, relevant in (("new items only", new), ("repeats count", test)):
            lists = model.recommend(relevant["user"], N, exclude_seen=relevant is new)
            yield {"task": task, **row, f"ndcg@{N}": ndcg(lists, relevant)}


def _fitted(case: Case, train: pd.DataFrame) -> Iterator[tuple[Row, AnyMethod]]:
    for items, ratings in with_and_without_items(case, train):
        for model in map(rec.method, case.methods or _METHODS):
            if model.scores_new_items or not items:
                yield {"method": model.label, "items file": items}, model.fit(ratings)
