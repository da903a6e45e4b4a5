import itertools
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from pydantic import Field

import recengine as rec
from recengine.evaluation import search
from recengine.evaluation.experiment import Entry, Experiment
from recengine.evaluation.reproducing import options_of
from recengine.methods.base import Method
from recengine.runtime.parameters import Parameters, usually
from tests.evaluation.helpers import SPLITS, Noisy, dated_ratings, pairs_of, quick, with_values
from tests.tables import all_pairs, from_rows

SMALL = {"users": 12, "items": 14, "density": 0.6}


@pytest.mark.parametrize(
    "options",
    [*SPLITS, {"test": dated_ratings(9, **SMALL | {"density": 0.1})}],
    ids=lambda options: options.get("split", "own"),
)
@pytest.mark.parametrize("name", rec.method_names())
def test_noise_in_the_test_ratings_changes_no_model(name, options, monkeypatch):
    ratings, entry, fit = dated_ratings(0, **SMALL), Entry(quick(name)), Method.fit
    entry = entry.tuned(2) if search.searchable(entry.model) else entry

    def fitted_for_last_fold(ratings, options):
        models = []
        monkeypatch.setattr(Method, "fit", lambda *given: models.append(fit(*given)) or models[-1])
        experiment = Experiment(ratings, **options)
        outcome = experiment.run_or_raise(entry, ranked=False)
        trials = [each.trials.to_csv() for each in outcome.searches[-1:]]
        everything = models[-1].recommend(all_pairs(ratings)[0], n=99).to_dict("list")
        predicted = outcome.scores and list(
            outcome.scores.values[-len(experiment.folds.test(-1)) :]
        )
        return experiment.folds, (models[-1].label, trials, everything, predicted)

    folds, before = fitted_for_last_fold(ratings, options)
    values, random = ratings.values.copy(), np.random.default_rng(0)
    values[folds.held_out[-1]] = random.uniform(-9, 9, len(folds.held_out[-1]))
    if (test := options.get("test")) is not None:
        options = {"test": with_values(test, random.uniform(0.1, 5.9, len(test)))}
    noisy_folds, after = fitted_for_last_fold(with_values(ratings, values), options)
    assert (noisy_folds.tested.values != folds.tested.values).any()
    assert after == before


@pytest.mark.parametrize(
    "options",
    [{"split": "users"}, {"split": "items"}, {"split": "latest", "history_only": 1}],
    ids=str,
)
def test_nor_does_it_where_a_history_is_given_or_items_are_new(options):
    ratings, methods = dated_ratings(0), ["bias:tuned=2", "user-knn"]
    before = rec.compare(ratings, methods, **options)
    test = before.experiment.folds[0].test
    values = ratings.values.copy()
    values[ratings.by_user.find(test.user_codes, test.item_codes)] = 9
    after = rec.compare(with_values(ratings, values), methods, **options)
    assert set(after.predictions()["rating"]) == {9}
    for label in methods:
        assert list(after.predicted[label]) == list(before.predicted[label])


def test_trials_start_as_given_and_keep_to_the_declared_ranges():
    tuning = rec.tune(dated_ratings(0), "item-knn:k=500,sweeps=3", trials=14)
    first, rest = tuning.trials.iloc[0], tuning.trials.iloc[1:]
    assert first["k"] == 500
    assert np.isnan(first["damping"])  # left to the data
    assert len(tuning.trials) == 14
    for name, declared in tuning.model.Parameters.declared().items():
        if declared.usual and declared.tuned:
            assert rest[name].between(*declared.usual).all()
            assert rest[name].nunique() > 1
    best = tuning.trials.iloc[tuning.trials["rmse"].argmin()]
    assert tuning.model.parameters.k == best["k"]
    assert tuning.model.parameters.sweeps == 3


def test_tuning_helps_and_the_model_it_names_gives_its_figure(movielens):
    tuning = rec.tune(movielens, "item-mean", trials=8)
    given, tuned = tuning.comparison.table["rmse"]
    assert tuned < given
    assert rec.compare(movielens, [tuning.model]).table["rmse"][0] == tuned


@pytest.mark.parametrize("options", SPLITS[:2], ids=str)
def test_the_count_of_trials_repeats_a_timed_search(options, monkeypatch):
    clock = itertools.count()
    monkeypatch.setattr(search, "time", SimpleNamespace(perf_counter=lambda: next(clock)))
    timed = rec.tune(dated_ratings(0), "bias", seconds=15, seed=4, **options)
    assert 1 < len(timed.trials) < 15
    again = rec.tune(dated_ratings(0), "bias", len(timed.trials), seed=4, **options)
    pd.testing.assert_frame_equal(timed.trials, again.trials, check_exact=True)
    label, rmse = timed.comparison.table.iloc[1][["method", "rmse"]]
    assert label == f"bias:tuned={len(timed.trials)}"
    assert rec.compare(dated_ratings(0), [label], 4, **options).table["rmse"][0] == rmse


def test_the_seed_drives_the_tuner_and_is_not_tuned():
    one, two = (rec.tune(dated_ratings(0), Noisy(), 3, seed) for seed in (1, 2))
    assert list(one.trials) == ["trial", "rmse", "noise"]
    assert list(one.trials["noise"]) != list(two.trials["noise"])
    assert two.model.parameters.seed == 2


def test_a_value_left_to_the_data_starts_so_and_one_not_for_tuning_stays():
    class Shifted(Noisy):
        class Parameters(Parameters):
            shift: float | None = Field(None, ge=0, le=9, json_schema_extra=usually(1, 2))
            clip: bool = Field(True, json_schema_extra={"tuned": False})

        def score_pairs(self, queries, items):
            return np.full(len(items), self._mean + (self.parameters.shift or 0))

    tuning = rec.tune(dated_ratings(0), Shifted(), 12)
    assert list(tuning.trials) == ["trial", "rmse", "shift"]
    assert list(tuning.trials["shift"].isna()) == [True] + [False] * 11
    assert tuning.model.parameters.shift is None


def test_a_trial_that_diverges_does_not_end_the_search():
    class Unstable(Noisy):
        def learn(self, ratings):
            self._mean = np.nan if self.parameters.noise > 0.5 else ratings.mean

    tuning = rec.tune(dated_ratings(0), Unstable(), 8)
    assert list(tuning.trials["rmse"].isna()) == list(tuning.trials["noise"] > 0.5)
    assert tuning.trials["rmse"].isna().any()
    assert tuning.model.parameters.noise <= 0.5


def test_the_test_ratings_are_predicted_once():
    ratings, asked = dated_ratings(0), []

    class Watched(Noisy):
        def score_pairs(self, queries, items):
            asked.append(set(zip(queries.ids(), self.ratings.item_ids.ids(items), strict=True)))
            return super().score_pairs(queries, items)

    test = pairs_of(rec.compare(ratings, [Entry(Watched(), 4)]).experiment.folds[0].test)
    assert len(asked) > 4
    assert [pairs for pairs in asked if pairs & test] == [test]


def test_a_method_that_only_ranks_is_tuned_for_the_highest_ndcg():
    tuning = rec.tune(dated_ratings(0), "similarity-sum", trials=8)
    scores = tuning.trials.groupby("side")["ndcg"].max()
    assert scores.nunique() == 2
    assert tuning.model.parameters.side == scores.idxmax()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "global-mean"}, "no parameters to tune"),
        ({"trials": 0}, "from 1 to 1,000 trials"),
        ({"method": "bias:tuned=many"}, "from 1 to 1,000 trials"),
        ({"metric": "auc"}, 'no metric "auc"'),
        ({"method": "ease", "metric": "rmse"}, "ease has no RMSE"),
        ({"ranges": {"kk": (1, 5)}}, 'Did you mean "k"'),
        ({"ranges": {"k": (5, 1)}}, "from a lower number to a higher"),
        ({"ranges": {"k": (-1, 5)}}, "k of item-knn must be"),
        ({"ranges": {"k": 5}}, "needs a lowest and a highest"),
        ({"validation": from_rows([("no", "no", 3)])}, "validation ratings share no user"),
        ({"seconds": 0}, "seconds above 0"),
        ({}, "at least 50 training ratings"),
    ],
)
def test_refusals(textbook, options, message):
    with pytest.raises(rec.InputError, match=message):
        rec.tune(textbook, **options)


@pytest.mark.parametrize(
    ("options", "column"),
    [
        ({"ranking": True}, "ndcg"),
        ({"metric": "mae"}, "mae"),
        ({"metric": "map@8"}, "map@8"),
        ({"metric": "gini", "split": "users"}, "gini"),
    ],
)
def test_the_metric_that_is_asked_for_picks_the_winner_and_decides(options, column):
    ratings = dated_ratings(0, users=40)
    tuning = rec.tune(ratings, "item-mean", 6, **options)
    scores = tuning.trials[column]
    winner = scores.idxmin() if column in ("mae", "gini") else scores.idxmax()
    assert scores.nunique() > 1
    assert (
        tuning.model.parameters.damping == tuning.trials["damping"].replace({np.nan: None})[winner]
    )
    assert tuning.comparison.metrics[0].name == column
    label, figure = tuning.comparison.table.iloc[1][["method", column]]
    assert label == f"item-mean:tuned=6,tuned_for={column}"
    again = rec.compare(ratings, [label], **options_of(tuning.comparison))
    assert again.table[column][0] == figure


def test_ranges_of_ones_own_are_all_that_moves():
    ranges = {"k": (2, 4), "damping": [0, 7.5]}
    tuning = rec.tune(dated_ratings(0), "item-knn", 12, ranges=ranges)
    assert list(tuning.trials) == ["trial", "rmse", "k", "damping"]
    assert set(tuning.trials["k"]) == {2, 3, 4}
    assert set(tuning.trials["damping"]) == {0, 7.5}
    label, rmse = tuning.comparison.table.iloc[1][["method", "rmse"]]
    assert label == "item-knn:tuned=12,k=2..4,damping=0|7.5"
    assert rec.compare(dated_ratings(0), [label]).table["rmse"][0] == rmse


def test_trials_are_scored_on_a_validation_file_less_what_is_tested():
    frame = dated_ratings(0).to_frame().drop(columns="timestamp")
    train, valid, test = (frame[frame.index % 5 == n] for n in range(3))
    given = {"test": from_rows(test), "validation": from_rows(pd.concat([valid, test[:9]]))}
    tuning = rec.tune(from_rows(train), "item-mean:damping=3", 2, **given)
    expected = rec.compare(from_rows(train), ["item-mean:damping=3"], test=from_rows(valid))
    assert tuning.trials["rmse"][0] == pytest.approx(expected.table["rmse"][0])
