import numpy as np
import pytest

import recengine as rec
from recengine.evaluation.bootstrap import level_with_best, with_intervals, with_jackknife
from recengine.evaluation.metrics import METRICS, NDCG, RMSE
from tests.evaluation.helpers import Noisy, dated_ratings
from tests.tables import from_rows, random_ratings

TRUE_RMSE = np.sqrt([0.4**2 + 0.8**2 * np.exp(2 * 0.25**2) + extra for extra in (0, 0.18)])


def simulated(random, users):
    """Long-tailed users, each with an offset and a noisiness of their own, and two methods."""
    owners = np.repeat(np.arange(users), np.ceil(random.lognormal(1.5, 1.05, users)).astype(int))
    noise = random.normal(0, 0.8 * random.lognormal(0, 0.25, users)[owners])
    errors = random.normal(0, 0.4, users)[owners] + noise
    worse = errors + random.normal(0, 0.3, users)[owners] + random.normal(0, 0.3, len(owners))
    return owners, [errors**2, worse**2]


def coverage(users, runs):
    """The shares of the runs whose intervals hold the true RMSE, and the true gap."""
    random, covered = np.random.default_rng(users), []
    for run in range(runs):
        table = with_intervals(RMSE, *simulated(random, users), seed=run)
        sign = 1 if table["rmse_gap"][0] == 0 else -1
        gap = table.iloc[1 if sign > 0 else 0]
        covered.append(
            [
                table["rmse_low"][0] <= TRUE_RMSE[0] <= table["rmse_high"][0],
                gap["rmse_gap_low"] <= sign * np.ptp(TRUE_RMSE) <= gap["rmse_gap_high"],
            ]
        )
    return np.mean(covered, axis=0)


@pytest.mark.parametrize(("users", "runs"), [(40, 500), (500, 400)])
def test_the_intervals_cover_the_truth(users, runs):
    assert coverage(users, runs) == pytest.approx([0.95, 0.95], abs=0.03)


@pytest.mark.parametrize("users", [300, 50_000])
def test_the_width_is_that_of_a_mean_of_users(users):
    scores = np.random.default_rng(0).random(users)
    row = with_intervals(NDCG, np.repeat(np.arange(users), 4), [np.repeat(scores, 4)], 0).iloc[0]
    assert row["ndcg"] == pytest.approx(scores.mean())
    assert row["ndcg_high"] - row["ndcg"] == pytest.approx(1.96 * scores.std() / users**0.5, 0.1)


def test_a_clear_lead_is_named():
    verdict = rec.compare(dated_ratings(0, users=90), [Noisy(noise=3), "global-mean"]).verdict
    assert verdict.startswith("global-mean is best")
    assert "ahead of noisy:noise=3" in verdict


def test_equals_are_too_close_to_call():
    result = rec.compare(dated_ratings(0), ["global-mean", Noisy(noise=0), Noisy(noise=9)])
    assert result.verdict.startswith("Too close to call")
    users = len(result.experiment.folds[0].test.users)
    assert result.verdict.endswith(f"ahead of noisy:noise=0. This rests on {users} users.")


def test_constant_ratings_have_no_winner():
    result = rec.compare(random_ratings(0, values=(3.3,)), ["bias", "item-knn", "user-mean"])
    assert result.verdict.startswith("Too close to call")


def test_one_user_gives_no_interval():
    result = rec.compare(from_rows([("a", n, n % 5) for n in range(9)]), ["bias", "user-mean"])
    assert result.table["rmse"].notna().all()
    assert result.table["rmse_low"].isna().all()
    assert "one user cannot show" in result.verdict


def test_among_many_equal_methods_few_are_told_apart_by_luck():
    """With an interval for each gap on its own, some method would seem behind in most runs."""
    random, users = np.random.default_rng(0), np.arange(150)
    tables = (with_intervals(NDCG, users, list(random.random((12, 150))), n) for n in range(120))
    assert np.mean([not level_with_best(NDCG, table).all() for table in tables]) < 0.08


def test_the_interval_of_coverage_is_as_wide_as_coverage_varies():
    random, chances = np.random.default_rng(0), 1 / np.arange(1, 3001)
    shares, margins = [], []
    for _ in range(60):
        lists = random.choice(3000, (50, 20), p=chances / chances.sum())
        parts = [lists, *(np.delete(lists, group, axis=0) for group in range(50))]
        figures = np.array([[len(np.unique(part)) / 3000 for part in parts]])
        row = with_jackknife(METRICS["coverage"], figures).iloc[0]
        shares.append(row["coverage"])
        margins.append(row["coverage_high"] - row["coverage"])
    assert np.mean(margins) == pytest.approx(1.96 * np.std(shares), rel=0.3)
