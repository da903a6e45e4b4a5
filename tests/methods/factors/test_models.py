import os
import pickle
import re
import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest

import recengine as rec
from benchmarks.generated import generate
from benchmarks.race import reference_split
from recengine import progress
from recengine.dataset.query import Queries
from recengine.evaluation.measuring import rmse
from recengine.methods.lists.confidence import Strength
from recengine.runtime.locations import PROJECT
from tests.tables import all_pairs, from_rows, random_frame, random_ratings

QUICK = ["svd", "svdpp", "nmf", "als", "bayes:sweeps=20", "blend:sweeps=20"]


@pytest.fixture(scope="module")
def held_out(movielens):
    train, test = reference_split(movielens.to_frame())
    return train, test


def error_on(test, model, **more):
    return rmse(model.predict(test["user"], test["item"], **more) - test["rating"].to_numpy())


@pytest.mark.parametrize("name", ["svd", "svd:biased=false", "svdpp", "nmf"])
def test_no_worse_than_surprise(name, held_out):
    surprise = pytest.importorskip("surprise")
    train, test = held_out
    if name == "svdpp":  # Surprise's takes time by the square of a user's ratings
        train = train[train.groupby("user")["item"].transform("size") < 100]
        test = test[test["user"].isin(train["user"])]
    rows = surprise.Dataset.load_from_df(train.iloc[:, :3], surprise.Reader(rating_scale=(0.5, 5)))
    kinds = {"svd": surprise.SVD, "svdpp": surprise.SVDpp, "nmf": surprise.NMF}
    theirs = kinds.get(name, partial(surprise.SVD, biased=False))
    theirs = theirs(random_state=0).fit(rows.build_full_trainset())
    errors = [theirs.predict(row.user, row.item).est - row.rating for row in test.itertuples()]
    ours = [error_on(test, rec.method(name, seed=n).fit(from_rows(train))) for n in range(5)]
    assert np.mean(ours) < rmse(np.array(errors)) + 0.005  # one seed may be off by as much


def test_als_ends_at_a_minimum_of_its_loss():
    """With one more step from there, plain least squares must not move the predictions."""
    ratings = random_ratings(0, users=30, items=20)
    model = rec.method("als", factors=3, reg=0.125, bias_reg=2, epochs=300).fit(ratings)
    spread, users, items = ratings.values.std(), ratings.user_ids.text, ratings.item_ids.text
    table = (model.predict(*all_pairs(ratings), clip=False) - ratings.mean).reshape(30, 20) / spread
    user_biases = (model.predict(users, "unknown", clip=False) - ratings.mean) / spread
    item_biases = (model.predict("unknown", items, clip=False) - ratings.mean) / spread
    given = ratings.by_user.with_values((ratings.values - ratings.mean) / spread)
    errors = np.nan_to_num(given.block(np.arange(30), np.arange(20)) - table)
    factors = model.item_factors.to_numpy() / np.sqrt(spread)
    np.testing.assert_allclose(errors.sum(1), 2 * user_biases, atol=1e-3)
    np.testing.assert_allclose(errors.sum(0), 2 * item_biases, atol=1e-3)
    products = table - user_biases[:, None] - item_biases
    np.testing.assert_allclose(errors @ factors @ factors.T, model.ridge * products, atol=1e-3)
    np.testing.assert_allclose(errors.T @ errors @ factors, model.ridge**2 * factors, atol=1e-2)


def test_ials_solves_the_weighted_regression_over_all_items():
    ratings = random_ratings(1, users=30, items=20, density=0.3)
    model = rec.method("ials", factors=4, alpha=3, reg=0.1).fit(ratings)
    factors = model.item_factors.to_numpy()
    rated, values = ratings.by_user.row(0)
    chosen, confidence = np.zeros(20), np.ones(20)
    liking = Strength.of(ratings).liking(values)
    chosen[rated], confidence[rated] = np.sqrt(liking), 1 + 3 * liking
    weighted = factors.T * confidence
    vector = np.linalg.solve(weighted @ factors + model.ridge * np.eye(4), weighted @ chosen)
    lists = model.recommend(ratings.user_ids.id(0), 20)
    expected = (factors @ vector)[ratings.item_ids.codes(lists["item"])]
    np.testing.assert_allclose(lists["score"], expected, atol=1e-4)


def test_bayes_and_blend_lead_on_real_ratings(held_out):
    train, test = held_out
    ratings = from_rows(train)
    knn, bayes, blend = (rec.method(name).fit(ratings) for name in ("item-knn", "bayes", "blend"))
    assert error_on(test, bayes) < error_on(test, knn) - 0.02
    assert error_on(test, blend) < error_on(test, bayes)
    assert error_on(test, blend, timestamps=test["timestamp"]) < error_on(test, blend) - 0.01
    for model in (bayes, blend):
        low, high = model.predict_interval(test["user"], test["item"])
        assert 0.77 <= np.mean((low <= test["rating"]) & (test["rating"] <= high)) <= 0.83
    assert len(pickle.dumps(bayes)) < 50e6


def test_blend_keeps_up_with_its_members_on_a_split_by_time(movielens):
    members = ["bias", "user-knn", "item-knn", "bayes:sweeps=40", "blend:sweeps=40"]
    table = rec.compare(movielens, members, split="time").table
    assert table["rmse_gap_low"].iloc[-1] <= 0


@pytest.mark.parametrize("chance", [0.5, 0.8, 0.95])
def test_intervals_hold_their_share_of_continuous_ratings(chance):
    rows = generate(20_000, 300, 200)
    rows["rating"] += np.random.default_rng(0).normal(0, 0.7, len(rows))
    train, test = reference_split(rows)
    model = rec.method("bayes", sweeps=60).fit(from_rows(train))
    low, high = model.predict_interval(test["user"], test["item"], chance)
    inside = np.mean((low <= test["rating"]) & (test["rating"] <= high))
    assert inside == pytest.approx(chance, abs=0.03)


@pytest.mark.parametrize("name", ["bayes", "blend"])
def test_an_explanation_has_the_interval_of_its_pair(name):
    model = rec.method(name, sweeps=20).fit(random_ratings(2, users=60, items=30))
    low, high = model.predict_interval(["u3", "u1"], ["i0", "i2"])
    why = model.explain("u1", "i2")
    assert why.interval == pytest.approx((low[1], high[1], 0.8))
    pattern = r"([\d.]+)\\pm ([\d.]+)\\,\\sqrt\{([\d.]+)\^2\+([\d.]+)\^2"
    centre, times, noise, doubt = map(float, re.search(pattern, why.interval_worked).groups())
    ends = centre + times * np.hypot(noise, doubt) * np.array([-1, 1])
    assert np.clip(ends, 1, 5) == pytest.approx(why.interval[:2], abs=1e-3)
    with pytest.raises(rec.OptionError, match="between 0 and 1"):
        model.predict_interval("u1", "i2", chance=80)


@pytest.mark.parametrize("name", ["als:reg=0.1,factors=4", "bayes:sweeps=20"])
def test_a_rating_moves_the_prediction_by_its_weight(name):
    model = rec.method(name).fit(random_ratings(3))
    rated = {"i0": 2, "i1": 5, "i2": 3}
    why = model.explain(rated, "i5")
    assert set(why.neighbours["neighbour"]) == set(rated)
    for row in why.neighbours.itertuples():
        lowered = model.explain(rated | {row.neighbour: row.rating - 1}, "i5")
        assert why.unclipped - lowered.unclipped == pytest.approx(row.weight, abs=1e-5)


@pytest.mark.parametrize("name", [*QUICK[:-1], "svd:biased=false", "ials"])
def test_the_public_factors_give_the_scores(name):
    whole = random_ratings(4)
    ratings = whole.subset((whole.user_codes != 2) & (whole.item_codes != 3))
    model = rec.method(name).fit(ratings)
    table = model.user_factors @ model.item_factors.T + model.item_biases
    pairs = table.add(model.user_biases, axis=0).stack() + model.biased * ratings.mean
    assert len(pairs) == 13 * 10
    users, items = map(pairs.index.get_level_values, ("user", "item"))
    np.testing.assert_allclose(pairs, model.score(users, items), atol=1e-5)
    assert model.biased == model.user_biases.any() == model.item_biases.any()


@pytest.mark.parametrize("name", ["svd", "nmf", "als:reg=100", "ials"])
@pytest.mark.parametrize("options", [{}, {"exclude_seen": False, "among": range(0, 400, 90)}])
def test_screening_many_lists_gives_each_as_it_is_alone(name, options):
    """A large ridge leaves many scores that single precision cannot tell apart."""
    ratings = from_rows(generate(3_000, 40, 400))
    model, users = rec.method(name).fit(ratings), [*ratings.users, "nobody"]
    alone = pd.concat([model.recommend(user, 5, **options) for user in users], ignore_index=True)
    pd.testing.assert_frame_equal(model.recommend(users, 5, **options), alone, check_exact=True)


def test_only_earlier_ratings_have_a_time_effect():
    """Moving those of the same second and after, far into the future, changes nothing."""
    rows = generate(3_000, 60, 100).assign(timestamp=lambda rows: 1e9 + rows.index % 50)
    rows["rating"] += rows["timestamp"] % 50 // 25
    model = rec.method("blend", sweeps=6).fit(from_rows(rows))
    items, now = np.arange(20, dtype=np.int32), np.full(20, 1e9 + 30)

    def scores(times):
        history = Queries.of_histories(model.ratings, from_rows(rows.assign(timestamp=times)))
        return model.answer(history.take(items).at(now), items).values

    times = rows["timestamp"]
    np.testing.assert_array_equal(scores(times), scores(times.mask(times >= now[0], 2e9)))
    assert not np.allclose(scores(times), scores(times.mask(times >= now[0] - 1, 2e9)))


def test_an_answer_does_not_depend_on_who_asked_before():
    ratings = random_ratings(5)
    model = rec.method("bayes", sweeps=10).fit(random_ratings(6))
    model.predict("u0", "i0")
    model.fit(ratings)
    together = model.predict(ratings.users, "i0")
    for _ in range(2):
        alone = [model.predict(user, "i0")[0] for user in ratings.users]
        np.testing.assert_allclose(alone, together, atol=1e-9)


def test_a_newcomer_with_a_users_ratings_is_that_user():
    frame = random_frame(5)
    rated = dict(frame[frame["user"] == "u0"][["item", "rating"]].to_numpy())
    for name, tolerance in (
        ("als:reg=0.1", 1e-5),
        ("ials:reg=0.1", 1e-5),
        ("bayes:sweeps=40", 0.15),
    ):
        model = rec.method(name).fit(from_rows(frame))
        lists = [model.recommend(who).sort_values("item")["score"] for who in (rated, "u0")]
        np.testing.assert_allclose(*lists, atol=tolerance)


def test_blend_shows_its_members_and_the_time(movielens):
    model = rec.method("blend", sweeps=10).fit(movielens)
    row = movielens.to_frame().iloc[30]
    for moment in (None, row["timestamp"] + 7):
        why = model.explain(row["user"], "1", timestamp=moment)
        predicted = model.predict(row["user"], "1", timestamps=moment, clip=False)
        assert why.unclipped == pytest.approx(predicted[0], abs=1e-9)
        assert why.terms["term"].str.startswith("Ratings of the last").any() == (moment is not None)
        members = why.terms.dropna(subset="weight")
        assert members["weight"].sum() == pytest.approx(1)
        for member in members.iloc[1:].itertuples():
            alone = rec.method(member.term).fit(movielens).predict(row["user"], "1", clip=False)
            assert member.rating == pytest.approx(alone[0])


@pytest.mark.parametrize("name", QUICK)
def test_the_scale_makes_no_difference(name):
    frame = random_frame(6)
    stars, percent = (from_rows(frame.assign(rating=frame["rating"] * n)) for n in (1, 20))
    predictions = [rec.method(name).fit(r).predict(*all_pairs(r)) for r in (stars, percent)]
    np.testing.assert_allclose(20 * predictions[0], predictions[1], rtol=1e-4)


@pytest.mark.parametrize("name", [*QUICK, "ials", "svd:learning_rate=0.05,reg=0,epochs=300"])
def test_wild_counts_give_finite_scores(name):
    frame = generate(5_000, 150, 100)
    frame["rating"] = np.random.default_rng(0).pareto(0.7, len(frame)).round() + 1
    ratings = from_rows(frame)
    lists = rec.method(name).fit(ratings).recommend(ratings.user_ids.text, 100)
    assert len(lists) == len(ratings.users) * len(ratings.items) - len(ratings)


@pytest.mark.parametrize("name", [*QUICK, "ials"])
def test_fitting_reports_progress_and_can_be_cancelled(name):
    ratings, heard = from_rows(generate(3_000, 100, 80)), []
    with progress.watch(lambda done, _: heard.append(done)):
        rec.method(name).fit(ratings)
    assert len(set(heard)) > 10
    assert heard[-1] > 0.9

    def cancel(done, _):
        if done > 0.2:
            raise progress.Cancelled

    model = rec.method(name)
    with pytest.raises(progress.Cancelled), progress.watch(cancel):
        model.fit(ratings)
    assert "not fitted" in repr(model)


_FINGERPRINTS = f"""
import hashlib, recengine as rec
from benchmarks.generated import generate
rows = generate(170_000, 2_000, 1_000)
ratings = rec.Ratings.from_columns(rows["user"], rows["item"], rows["rating"])
for name in {[*QUICK, "ials", "slope-one"]}:
    lists = rec.method(name).fit(ratings).recommend(range(1, 60))
    print(name, hashlib.sha256(lists["score"].to_numpy()).hexdigest())
"""


def test_the_number_of_threads_changes_nothing():
    def with_threads(count):
        settings = dict.fromkeys(["NUMBA_NUM_THREADS", "OPENBLAS_NUM_THREADS"], str(count))
        command = [sys.executable, "-c", _FINGERPRINTS]
        return subprocess.check_output(command, env=os.environ | settings, cwd=PROJECT, text=True)

    assert with_threads(1) == with_threads(3)


@pytest.mark.parametrize("name", QUICK)
def test_another_seed_gives_another_model(name):
    ratings = random_ratings(7, users=60, items=50)
    first, second = (rec.method(name, seed=seed).fit(ratings) for seed in (0, 1))
    assert not pd.Series(first.predict(*all_pairs(ratings))).equals(
        pd.Series(second.predict(*all_pairs(ratings)))
    )
