import numpy as np
import pytest

import recengine as rec
from recengine.evaluation import slices
from recengine.evaluation.experiment import Experiment
from recengine.neighbours import search
from tests.evaluation.helpers import dated_ratings

NEIGHBOURHOODS = [
    "user-knn",
    "item-knn",
    "user-knn:similarity=pearson,shrinkage=0,centering=zscore,negative=true",
    "item-knn:similarity=jaccard,shrinkage=0,centering=none",
    "item-knn:similarity=msd,shrinkage=0,centering=mean,damping=0,min_overlap=2",
    "knn-mean",
    "knn-vote",
    "knn-mean:pool=all",
    "knn-vote:pool=all",
]


@pytest.mark.parametrize("density", [0.1, 0.5])
@pytest.mark.parametrize("name", NEIGHBOURHOODS)
def test_the_curve_equals_separate_runs(name, density):
    ratings, model = dated_ratings(1, users=30, items=30, density=density), rec.method(name)
    separate = rec.compare(
        ratings, [model.unfitted(k=k + 1) for k in range(16)], split="k-fold", folds=2
    )
    curve = slices.rmse_by_k(separate.experiment, model, 16)
    assert list(curve["k"]) == list(range(1, 17))
    assert list(curve["rmse"]) == pytest.approx(list(separate.table["rmse"]), abs=1e-10)


@pytest.mark.parametrize("name", ["user-knn", "item-knn", "knn-mean", "knn-vote"])
def test_the_curve_on_real_data_whatever_the_threads(movielens, name, monkeypatch):
    experiment, model = Experiment(movielens), rec.method(name)
    curve = slices.rmse_by_k(experiment, model)["rmse"]
    separate = rec.compare(movielens, [model.unfitted(k=k) for k in (1, 33, 100)]).table["rmse"]
    assert list(curve[[0, 32, 99]]) == pytest.approx(list(separate), abs=1e-10)
    monkeypatch.setattr(search, "THREADS", 37)
    assert list(slices.rmse_by_k(experiment, model)["rmse"]) == list(curve)


def test_one_curve_serves_methods_that_differ_only_in_k():
    methods = ["bias", "knn-mean", "knn-mean:k=9", "knn-mean:pool=all", "weighted-average"]
    models = slices.with_curves(rec.compare(dated_ratings(0), methods))
    assert [model.label for model in models] == ["knn-mean", "knn-mean:pool=all"]


@pytest.mark.parametrize("options", [{"split": "k-fold"}, {"test": dated_ratings(5, users=30)}])
@pytest.mark.parametrize(("by", "side"), [("activity", "user"), ("popularity", "item")])
def test_bands_count_training_ratings_only(by, side, options):
    result = rec.compare(dated_ratings(0, density=0.3), ["bias"], **options)
    counts = np.concatenate(
        [
            test.to_frame()[side].map(train.to_frame()[side].value_counts()).fillna(0)
            for train, test in result.experiment.folds
        ]
    )
    errors = result.predictions().eval("bias - rating")
    table = slices.errors_by(result, by)
    assert table["ratings"].sum() == len(errors)
    for row in table.itertuples():
        low, _, high = row.band.partition("–")
        inside = (counts >= int(low)) & (counts <= int(high or low))
        assert row.rmse == pytest.approx(np.sqrt(np.mean(errors[inside] ** 2)))


def test_by_true_rating():
    result = rec.compare(dated_ratings(0), ["global-mean", "bias"])
    rows = result.predictions()
    table = slices.errors_by(result, "rating").query("method == 'global-mean'")
    assert list(table["band"]) == ["1", "2", "3", "4", "5"]
    assert list(table["rmse"]) == pytest.approx(abs(np.arange(1, 6) - rows["global-mean"][0]))
    boxes = slices.predicted_against_actual(result, "bias")
    assert list(boxes["median"]) == pytest.approx(list(rows.groupby("rating")["bias"].median()))


def test_continuous_ratings_fall_into_a_few_bands():
    result = rec.compare(dated_ratings(0, values=None), ["bias"], split="k-fold")
    table = slices.errors_by(result, "rating")
    assert len(table) == 10
    assert table["ratings"].sum() == len(result.predictions())


def test_worst_misses(movielens):
    result = rec.compare(movielens, ["global-mean", "bias"])
    rows = result.predictions()
    expected = rows.loc[(rows["bias"] - rows["rating"]).abs().nlargest(3).index]
    misses = slices.worst_misses(result, "bias", 3)
    assert list(misses["predicted"]) == list(expected["bias"])
    for row in misses.itertuples():
        assert movielens.values[movielens.position(row.user, row.title)] == row.rating
