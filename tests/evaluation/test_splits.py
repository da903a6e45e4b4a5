from dataclasses import replace

import numpy as np
import pytest

import recengine as rec
from recengine.evaluation.experiment import Experiment
from tests.evaluation.helpers import SPLITS, dated_frame, dated_ratings, pairs_of
from tests.tables import from_rows, random_ratings


def folds_of(ratings, **options):
    return Experiment(ratings, **options).folds


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("options", SPLITS, ids=str)
def test_each_fold_divides_the_ratings_and_keeps_the_scale(options, seed):
    ratings = dated_ratings(seed)
    for train, test in folds_of(ratings, seed=seed, **options):
        assert len(train) + len(test) == len(ratings)
        assert pairs_of(train) | pairs_of(test) == pairs_of(ratings)
        assert train.scale == ratings.scale


@pytest.mark.parametrize("options", SPLITS, ids=str)
def test_the_seed_decides_and_the_order_of_the_file_does_not(options):
    frame = dated_frame(0)

    def held_out(frame, seed):
        return pairs_of(folds_of(from_rows(frame), seed=seed, **options)[0].test)

    assert held_out(frame, 1) == held_out(frame[::-1], 1)
    if options["split"] not in ("time", "latest"):
        assert held_out(frame, 1) != held_out(frame, 2)


def test_only_a_scale_that_was_set_reaches_beyond_the_training_ratings():
    frame = dated_frame(0)
    frame.loc[frame["timestamp"].idxmax(), "rating"] = 6
    assert folds_of(rec.load(frame), split="time")[0].train.scale == (1, 5)
    for high in (6, 10):
        ratings = rec.load(frame, scale=(1, high))
        assert folds_of(ratings, split="time")[0].train.scale == (1, high)


def test_sizes():
    ratings = dated_ratings(0)
    assert len(folds_of(ratings, test_share=0.3)[0].test) == round(0.3 * len(ratings))
    folds = folds_of(ratings, split="k-fold", folds=7)
    assert sorted(np.concatenate(folds.held_out)) == list(range(len(ratings)))
    assert np.ptp([len(test) for _, test in folds]) <= 1


@pytest.mark.parametrize("split", ["per-user", "latest"])
def test_only_users_with_more_than_n_give_n(split):
    ratings = dated_ratings(1)
    counts = ratings.to_frame()["user"].value_counts()
    held = folds_of(ratings, split=split, per_user=9)[0].test.to_frame()["user"].value_counts()
    assert 0 < len(held) < len(counts)
    assert held.to_dict() == dict.fromkeys(counts[counts > 9].index, 9)


def test_one_cut_off_lets_nobodys_future_in():
    train, test = folds_of(dated_ratings(2), split="time")[0]
    assert train.timestamps.max() < test.timestamps.min()
    assert 0.2 <= len(test) / (len(train) + len(test)) < 0.25


def test_latest_holds_out_each_users_last():
    train, test = (
        part.to_frame().groupby("user")["timestamp"]
        for part in folds_of(dated_ratings(2), split="latest", per_user=2)[0]
    )
    assert (train.max() <= test.min()).all()


@pytest.mark.parametrize("split", ["time", "latest"])
def test_ratings_without_a_time_stay_in_training(split):
    frame = dated_frame(3)
    frame.loc[(frame["user"] == "u0") | (frame.index < 9), "timestamp"] = np.nan
    folds = folds_of(from_rows(frame), split=split)
    assert not np.isnan(folds[0].test.timestamps).any()
    assert f"without a time ({frame['timestamp'].isna().sum()})" in folds.description


def test_a_tiny_table_is_left_out_one_at_a_time(textbook):
    result = rec.compare(textbook, ["global-mean"])
    values = textbook.values
    others = (values.sum() - values) / (len(values) - 1)
    assert result.table["rmse"][0] == pytest.approx(np.sqrt(np.mean((others - values) ** 2)))
    assert "each is held out in turn" in result.protocol


def test_own_test_ratings_are_all_predicted_and_never_trained_on():
    train = from_rows([("a", "x", 1), ("a", "y", 3), ("b", "x", 5)])
    test = from_rows([("b", "x", 5), ("c", "z", 4)])
    result = rec.compare(train, ["global-mean"], test=test)
    assert list(result.predictions()["global-mean"]) == [2, 2]
    assert "training ratings too (1)" in result.protocol


def test_a_repeated_pair_cannot_land_on_both_sides():
    frame = dated_frame(4)[["user", "item", "rating"]]
    twice = rec.load(frame.loc[[*frame.index, *frame.index]].reset_index(drop=True))
    train, test = folds_of(twice)[0]
    assert len(train) + len(test) == len(frame)
    assert not pairs_of(train) & pairs_of(test)


SAME_TIME = replace(random_ratings(0), timestamps=np.ones(len(random_ratings(0))))


@pytest.mark.parametrize(
    ("ratings", "options", "message"),
    [
        (from_rows([("a", "x", 1)]), {}, "only one rating"),
        (random_ratings(0), {"split": "time"}, "no timestamps"),
        (random_ratings(0), {"split": "latest"}, "no timestamps"),
        (SAME_TIME, {"split": "time"}, "same timestamp"),
        (random_ratings(0), {"split": "per-user", "per_user": 50}, "No user has more than 50"),
        (random_ratings(0), {"test": random_ratings(0)}, "none is left"),
        (random_ratings(0), {"test": "test.csv"}, r"use load\(\)"),
        (random_ratings(0), {"test": random_ratings(1), "split": "k-fold"}, "no meaning"),
        (random_ratings(0), {"folds": 10}, "belongs to the split k-fold"),
        (random_ratings(0), {"folds": 5}, "belongs to the split k-fold"),
        (random_ratings(0), {"split": "kfold"}, "one of random, k-fold"),
        (random_ratings(0), {"test_share": 1}, "from 0.01 to 0.9"),
        (random_ratings(0), {"seed": -1}, "seed"),
        (random_ratings(0), {"n": 0}, "n must be"),
        (random_ratings(0), {"n": [5, 2.5]}, "n must be"),
        (random_ratings(0), {"metrics": ["ndgc"]}, 'Did you mean "ndcg"'),
        (random_ratings(0), {"negatives": 0}, "negatives must be"),
        (random_ratings(0), {"ties": "together"}, "belongs to the split latest"),
        (random_ratings(0), {"likes_from": 6}, "leaves nothing"),
        (random_ratings(0), {"likes_from": 4, "liked": 4}, "no meaning"),
        (random_ratings(0), {"likes_from": 4, "metrics": "rmse"}, "no RMSE"),
        (random_ratings(0), {"protocol": "paper"}, "Choose from: cross-validation"),
        (random_ratings(0), {"liked": 6}, "liked must be"),
        (random_ratings(0), {"liked": float("nan")}, "liked must be"),
        (random_ratings(0), {"methods": []}, "at least one method"),
        (random_ratings(0), {"methods": ["bias", "nope"]}, 'no method "nope"'),
    ],
)
def test_refusals(ratings, options, message):
    with pytest.raises(rec.InputError, match=message):
        rec.compare(ratings, **options)


@pytest.mark.parametrize("seed", range(3))
def test_whole_items_are_held_out(seed):
    ratings = dated_ratings(seed)
    [(train, test)] = rec.split(ratings, "items", seed)
    assert len(test.items) == round(0.2 * len(ratings.items))
    assert not set(train.items) & set(test.items)
    assert pairs_of(train) | pairs_of(test) == pairs_of(ratings)


@pytest.mark.parametrize("seed", range(3))
def test_held_out_users_are_known_by_a_history_that_is_not_learnt(seed):
    ratings = dated_ratings(seed)
    [fold] = rec.split(ratings, "users", seed, history_share=0.5)
    assert list(fold.history.users) == list(fold.test.users)
    assert len(fold.test.users) == 4
    assert not set(fold.train.users) & set(fold.test.users)
    assert len(fold.train) + len(fold.history) + len(fold.test) == len(ratings)
    assert np.abs(fold.history.counts("user") - fold.test.counts("user")).max() <= 1

    result = rec.compare(ratings, ["user-mean:damping=0"], seed, split="users", history_share=0.5)
    means = fold.history.to_frame().groupby("user")["rating"].mean()
    predicted = result.predictions()
    assert list(predicted.iloc[:, -1]) == pytest.approx(list(predicted["user"].map(means)))


BASKETS = from_rows(
    [("a", item, 1, time) for item, time in zip("vwxyz", (1, 2, 3, 4, 4), strict=True)]
    + [("b", "x", 1, 9), ("b", "y", 1, 9)]
)


def test_ties_in_time_go_by_the_rule_that_is_stated():
    picked = {pair for n in range(20) for pair in pairs_of(rec.split(BASKETS, "latest", n)[0].test)}
    assert picked == {("a", "y"), ("a", "z"), ("b", "x"), ("b", "y")}
    assert "the seed picks" in folds_of(BASKETS, split="latest").description
    together = folds_of(BASKETS, split="latest", ties="together")
    assert pairs_of(together[0].test) == {("a", "y"), ("a", "z")}
    assert "held out together" in together.description


def test_the_event_before_the_last_can_be_history_only():
    [fold] = rec.split(BASKETS, "latest", ties="together", history_only=1)
    assert pairs_of(fold.train) == {("a", "v"), ("a", "w"), ("b", "x"), ("b", "y")}
    assert pairs_of(fold.history) == {("a", "v"), ("a", "w"), ("a", "x")}
    assert pairs_of(fold.test) == {("a", "y"), ("a", "z")}


def test_a_threshold_gives_what_a_file_of_the_likes_gives():
    frame = dated_frame(0)
    likes = rec.load(frame[frame["rating"] >= 4].assign(rating=1), feedback="implicit")
    ours = rec.compare(from_rows(frame), ["popular"], likes_from=4)
    assert ours.table["ndcg"][0] == rec.compare(likes, ["popular"]).table["ndcg"][0]
    assert "4 or more count as likes" in ours.protocol
    assert "ratings are held out" not in ours.protocol
