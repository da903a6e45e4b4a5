from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock
from sklearn.metrics import mean_absolute_error, root_mean_squared_error

import recengine as rec
from recengine import progress
from recengine.evaluation import measuring, wording
from tests.evaluation.helpers import SPLITS, Noisy, dated_ratings, figures
from tests.tables import from_rows, random_ratings


@pytest.mark.parametrize("options", SPLITS, ids=str)
def test_errors_agree_with_scikit_learn(options):
    methods = ["item-knn:k=3", "bias", "weighted-average"]
    result = rec.compare(dated_ratings(0), methods, **options)
    assert list(result.table["method"]) == methods
    for name, row in zip(methods, result.table.itertuples(), strict=True):
        actual, predicted = [], []
        for train, test in result.experiment.folds:
            frame = test.to_frame()
            actual += list(frame["rating"])
            predicted += list(rec.method(name).fit(train).predict(frame["user"], frame["item"]))
        assert row.rmse == pytest.approx(root_mean_squared_error(actual, predicted))
        assert row.mae == pytest.approx(mean_absolute_error(actual, predicted))
        assert list(result.predictions()[name]) == predicted
        assert list(result.predictions()["rating"]) == actual


def test_an_item_only_in_the_test_rows_falls_back_and_is_counted():
    train = from_rows([("a", "x", 1), ("a", "y", 5), ("b", "x", 3)])
    result = rec.compare(train, ["item-mean"], test=from_rows([("b", "y", 5), ("b", "new", 5)]))
    assert result.table["fell_back"][0] == 0.5
    assert result.table["mae"][0] == 1


def test_the_default_tells_the_story_and_makes_no_lists(movielens):
    result = rec.compare(movielens)
    rmse = result.table.set_index("method")["rmse"]
    assert rmse.index[0] == "global-mean"
    assert rmse["global-mean"] > rmse["adjusted-average"] > rmse["bias"] > rmse["item-knn"]
    assert "ndcg" not in result.table


def test_one_seed_drives_split_model_and_intervals():
    ratings, test = dated_ratings(0), dated_ratings(1)
    first, again = (rec.compare(ratings, [Noisy(), "bias"], seed=3) for _ in range(2))
    pd.testing.assert_frame_equal(figures(first.table), figures(again.table), check_exact=True)
    one, two = (rec.compare(ratings, [Noisy(), Noisy(seed=1)], s, test=test).table for s in (1, 2))
    assert one["rmse"][0] == one["rmse"][1] == two["rmse"][1] != two["rmse"][0]
    assert one["rmse_low"][1] != two["rmse_low"][1]


def test_a_methods_figures_do_not_depend_on_the_others():
    alone, among = (
        rec.compare(dated_ratings(0), methods).table.iloc[-1]
        for methods in (["bias"], ["user-knn", "item-mean", "bias"])
    )
    assert list(alone[["rmse", "rmse_low", "mae"]]) == list(among[["rmse", "rmse_low", "mae"]])


def test_models_are_left_alone_and_may_come_twice():
    model = rec.method("item-knn", k=2)
    table = rec.compare(random_ratings(0), [model, "item-knn", model]).table
    assert list(table["method"]) == ["item-knn:k=2", "item-knn", "item-knn:k=2"]
    assert "not fitted" in repr(model)


def test_timestamps_reach_the_method_and_their_use_is_noted():
    class Clock(Noisy):
        uses_time = True

        def score_pairs(self, queries, items):
            return 1 + queries.moments % 7 / 2

    result = rec.compare(dated_ratings(0), [Clock(), "bias", "item-knn"])
    assert list(result.table["note"].str.startswith("Uses the time")) == [True, False, False]
    expected = 1 + result.experiment.folds[0].test.timestamps % 7 / 2
    assert list(result.predicted["clock"]) == list(expected)


@pytest.mark.parametrize(
    ("score", "message"),
    [(lambda: 1 / 0, "ZeroDivisionError"), (lambda: np.nan, "not numbers")],
)
def test_one_failure_does_not_lose_the_others(score, message):
    class Broken(Noisy):
        def learn(self, ratings):
            self._mean = score()

    result = rec.compare(random_ratings(0), ["bias", Broken(), "user-mean"])
    assert list(result.table["rmse"].notna()) == [True, False, True]
    assert message in result.table["failure"][1]
    assert "No method finished" in rec.compare(random_ratings(0), [Broken()]).verdict


def test_progress_rises_and_cancelling_stops_everything():
    heard = []
    with progress.watch(lambda done, doing: heard.append((done, doing))):
        rec.compare(dated_ratings(0), ["bias", "user-knn:tuned=2"], split="k-fold", ranking=True)
    shares, labels = zip(*heard, strict=True)
    assert (np.diff(shares) > -0.001).all()
    assert shares[-1] > 0.9
    assert set(labels[1:]) == {"bias", "user-knn:tuned=2"}

    def cancel(done, doing):
        if done > 0:
            raise progress.Cancelled

    with progress.watch(cancel), pytest.raises(progress.Cancelled):
        rec.compare(dated_ratings(0), ["bias"])


def test_compiling_is_not_counted(monkeypatch):
    class Clock:
        now = 0.0

        @classmethod
        def perf_counter(cls):
            return cls.now

    class Compiling(Noisy):
        def learn(self, ratings):
            super().learn(ratings)
            Clock.now += 2
            with global_compiler_lock:
                Clock.now += 30

    monkeypatch.setattr(measuring, "time", Clock)
    monkeypatch.setattr(event, "timer", Clock.perf_counter)
    assert rec.compare(random_ratings(0), [Compiling()]).table["fit_seconds"][0] == 2


def test_counts_are_judged_by_ranking_alone():
    counts = replace(random_ratings(0, values=(1, 2, 40, 660)), implicit=True)
    result = rec.compare(counts, ["bias", "similarity-sum"])
    assert result.table[["rmse", "mae"]].isna().all(axis=None)
    assert result.table["ndcg"].between(0, 1).all()
    assert "nDCG" in result.verdict
    assert all(each.entry.model.suits_implicit for each in rec.compare(counts).outcomes)


@pytest.mark.parametrize("name", rec.method_names())
def test_counts_give_every_method_a_finite_figure_or_a_reason(name):
    counts = replace(random_ratings(0, values=(1, 2, 40, 660)), implicit=True)
    row = rec.compare(counts, [name]).table.iloc[0]
    if name in ("global-mean", "user-mean"):
        assert np.isnan(row["ndcg"])
        assert "same score" in row["note"]
    else:
        assert 0 <= row["ndcg"] <= 1


def test_predicting_purchases_means_nothing():
    purchases = replace(random_ratings(0, values=(1,)), implicit=True)
    result = rec.compare(purchases, ["bias", "popular", "item-knn"])
    assert list(result.table["ndcg"].notna()) == [False, True, False]
    assert wording.notes(result)[0].startswith("bias, item-knn: No figure")
    assert "mean nothing on counts" in rec.compare(purchases, ["bias"]).verdict
    with pytest.raises(rec.OptionError, match="cannot be tuned"):
        rec.tune(purchases, "bias")


def test_what_a_fit_left_out_is_said():
    class Limited(Noisy):
        limitation = "Only 3 items fit."

    assert wording.notes(rec.compare(random_ratings(0), [Limited()])) == [
        "limited: Only 3 items fit."
    ]


def test_a_method_that_only_ranks_has_no_rmse():
    table = rec.compare(dated_ratings(0), ["bias", "similarity-sum"]).table
    assert list(table["rmse"].notna()) == [True, False]
    assert table["ndcg"].notna().all()
    assert "no RMSE" in table["note"][1]
