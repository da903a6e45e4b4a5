"""Events stay as the file had them, and the matrix is derived from them."""

import io
import pickle
from datetime import date

import numpy as np
import pandas as pd
import pytest

import recengine as rec
from recengine.dataset.query import Queries
from recengine.reading.cleaned import cleaned_csv

MILK = pd.DataFrame(
    [
        (customer, product, 1, date)
        for customer in "abcde"
        for product, date in [
            *((product, "2024-01-10") for product in ("milk", "tea", "jam", "egg")),
            ("milk", "2024-06-10"),
        ]
    ],
    columns=["customer", "product", "quantity", "date"],
)


def random_log(seed, count=160):
    """Few users and items, so that pairs repeat; times with ties and gaps."""
    random = np.random.default_rng(seed)
    columns = {
        "user": [f"u{n}" for n in random.integers(0, 9, count)],
        "item": [f"i{n}" for n in random.integers(0, 12, count)],
        "rating": random.integers(1, 6, count) * 1.0,
        "timestamp": 1e9 + 86_400.0 * random.integers(0, 40, count),
    }
    return pd.DataFrame(columns).mask(np.outer(random.random(count) < 0.05, [0, 0, 0, 1]) > 0)


def naive_merge(log, rule):
    def one(events):
        if rule == "latest":
            times = events["timestamp"].fillna(-np.inf)
            return events["rating"][times == times.max()].mean()
        return events["rating"].agg(rule)

    return {pair: one(events) for pair, events in log.groupby(["user", "item"])}


def by_pair(ratings):
    return ratings.to_frame().set_index(["user", "item"])["rating"].to_dict()


def in_order(log):
    return log.sort_values(list(log.columns), ignore_index=True).astype({"timestamp": float})


@pytest.mark.parametrize("rule", ["latest", "mean", "sum"])
@pytest.mark.parametrize("seed", range(3))
def test_events_are_kept_and_merged_by_the_rule(seed, rule):
    log = random_log(seed)
    ratings = rec.load(log, repeats=rule)
    pd.testing.assert_frame_equal(in_order(ratings.events()), in_order(log))
    assert by_pair(ratings) == pytest.approx(naive_merge(log, rule))
    assert rec.load(log[::-1], repeats=rule).digest == ratings.digest
    assert pickle.loads(pickle.dumps(ratings)).events().equals(ratings.events())


def test_a_file_without_repeats_stores_no_events(movielens):
    assert movielens.repeats is None
    assert movielens.events().equals(movielens.to_frame())


@pytest.mark.parametrize(
    "options", [{"cutoff": "2024-03-01"}, {"split": "time"}, {"split": "latest"}]
)
def test_januarys_milk_is_in_training_and_junes_in_the_test_set(options):
    [(train, test)] = rec.split(rec.load(MILK), **options)
    assert by_pair(train) == {(c, p): 1 for c in "abcde" for p in ("milk", "tea", "jam", "egg")}
    assert by_pair(test) == {(customer, "milk"): 1 for customer in "abcde"}
    assert train.timestamps.max() < test.timestamps.min()


@pytest.mark.parametrize("feedback", ["explicit", "implicit"])
@pytest.mark.parametrize(
    "options",
    [{"cutoff": 1e9 + 86_400 * 30}, {"split": "time"}, {"split": "latest", "per_user": 2}],
)
@pytest.mark.parametrize("seed", range(4))
def test_no_change_to_later_events_changes_the_training_side(seed, options, feedback):
    log, random = random_log(seed), np.random.default_rng(seed)
    log["timestamp"] += np.arange(len(log))  # a tie at the cut would be neither earlier nor later
    [(train, test)] = rec.split(rec.load(log, feedback=feedback), **options)
    later = log["timestamp"].isin(test.events()["timestamp"])
    changed = log.copy()
    changed.loc[later, "item"] = random.choice(["i0", "i1", "a new one", "z"], later.sum())
    changed.loc[later, "rating"] = random.integers(1, 11, later.sum())
    if options.get("split") != "latest":
        changed.loc[later, "user"] = random.choice(["u0", "a newcomer"], later.sum())
        changed.loc[later, "timestamp"] += random.integers(0, 10**7, later.sum())
    [(again, _)] = rec.split(rec.load(changed, feedback=feedback), **options)
    pd.testing.assert_frame_equal(again.events(), train.events())
    pd.testing.assert_frame_equal(again.to_frame(), train.to_frame())
    assert (again.scale, list(again.items)) == (train.scale, list(train.items))
    for name in ("ease", "item-knn", "als"):
        lists = [rec.method(name).fit(each).recommend(train.users) for each in (train, again)]
        pd.testing.assert_frame_equal(*lists)


@pytest.mark.parametrize("split", ["random", "k-fold", "per-user"])
def test_a_split_without_time_keeps_a_pairs_events_together(split):
    ratings = rec.load(random_log(1), repeats="sum")
    for train, test in rec.split(ratings, split):
        assert by_pair(train) | by_pair(test) == by_pair(ratings)
        assert len(train) + len(test) == len(ratings)
        assert train.item_ids is test.item_ids is ratings.item_ids


def test_a_folds_sides_as_two_files_give_the_same_comparison():
    ratings = rec.load(random_log(2).dropna())
    [(train, test)] = rec.split(ratings, "time")
    whole = rec.compare(ratings, ["bias"], split="time")
    apart = rec.compare(rec.load(train.events()), ["bias"], test=rec.load(test.events()))
    pd.testing.assert_frame_equal(whole.predictions(), apart.predictions())


def test_an_item_that_was_had_before_is_nothing_to_find():
    june = pd.DataFrame(
        [("a", "rye", 1, "2024-06-10"), ("b", "rye", 1, "2024-01-10")], columns=MILK.columns
    )
    result = rec.compare(rec.load(pd.concat([MILK, june])), ["popular"], cutoff="2024-03-01")
    assert result.outcomes[0].lists.users[["user", "ndcg"]].values.tolist() == [["a", 1.0]]


@pytest.mark.parametrize(
    "cutoff",
    [
        "2024-06-10",
        "2024-06-10 01:00+02:00",
        date(2024, 6, 10),
        pd.Timestamp("2024-06-10"),
        np.datetime64("2024-06-10"),
        1717977600,
    ],
)
def test_a_cutoff_is_a_date_or_a_timestamp(cutoff):
    [(train, test)] = rec.split(rec.load(MILK), "time", cutoff=cutoff)
    assert (len(train), len(test)) == (20, 5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cutoff": "01/03/2024"}, "a date such as 2011-11-01"),
        ({"cutoff": "2025-01-01"}, "nothing to test: the ratings run from 2024-01-10"),
        ({"cutoff": 2024}, "nothing to learn"),
        ({"cutoff": "2024-03-01", "test_share": 0.3}, "With a cutoff, test_share has no meaning"),
        ({"cutoff": "2024-03-01", "split": "random"}, "cutoff belongs to the split time"),
    ],
)
def test_a_cutoff_that_cannot_be_used_is_refused(options, message):
    with pytest.raises(rec.OptionError, match=message):
        rec.split(rec.load(MILK), **options)


@pytest.mark.parametrize("rule", [None, "mean"])
def test_the_cleaned_table_keeps_the_events(rule):
    ratings = rec.load(random_log(3), repeats=rule)
    assert rec.load(io.BytesIO(cleaned_csv(ratings))).digest == ratings.digest


def test_a_query_has_its_history_in_order():
    log = random_log(4).dropna()
    ratings = rec.load(log)
    events = Queries.of_users(ratings, ratings.user_ids.codes(["u3", "nobody", "u1"])).in_order()
    for place, user in ((0, "u3"), (2, "u1")):
        own = log[log["user"] == user].sort_values(["timestamp", "item", "rating"])
        mine = events.take(events.users == place)
        assert list(ratings.item_ids.ids(mine.items)) == list(own["item"])
        assert list(mine.values) == list(own["rating"])
    assert 1 not in events.users
