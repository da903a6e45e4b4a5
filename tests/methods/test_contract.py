"""What every registered method promises."""

import pickle

import numpy as np
import pandas as pd
import pytest

import recengine as rec
from recengine.methods.blend import Blend
from recengine.methods.factors.model import FactorModel
from recengine.methods.registry import FAMILIES, METHODS
from tests.formulas import values_of
from tests.tables import all_pairs, from_rows, random_frame, random_ratings

VARIANTS = [
    "item-mean:damping=2",
    "knn-mean:pool=all",
    "knn-vote:pool=all",
    "similarity-sum:side=item",
    "user-knn:k=3,centering=zscore,similarity=pearson,negative=true",
    "item-knn:k=2,centering=none,similarity=msd",
    "item-knn:k=3,centering=mean,similarity=jaccard,min_overlap=3",
]
PREDICTORS = [name for name in [*METHODS, *VARIANTS] if rec.method(name).predicts_ratings]
LEARNED = (FactorModel, Blend)
AWKWARD = {
    "one rating": [("a", "x", 3)],
    "one user": [("a", "x", 1), ("a", "y", 4), ("a", "z", 5)],
    "one item": [("a", "x", 1), ("b", "x", 4), ("c", "x", 5)],
    "zeros": [("a", "x", 0), ("b", "x", 1), ("b", "y", 0)],
    "strangers": [("a", "x", 9), ("b", "y", 8), ("c", "z", 7)],
    "counts": random_frame(0, users=6, items=5, values=(1, 2, 3, 40, 660)),
}


@pytest.fixture(params=[*rec.method_names(), *VARIANTS])
def model(request):
    return rec.method(request.param)


@pytest.fixture(params=PREDICTORS)
def predictor(request):
    return rec.method(request.param)


def everything(model):
    """All that a model says about its ratings: full lists, and predictions if it makes them."""
    ratings = model.ratings
    lists = model.recommend(ratings.users, n=len(ratings.items))
    return lists, model.predict(*all_pairs(ratings)) if model.predicts_ratings else []


def assert_same(first, second):
    (first_lists, first_predictions), (lists, predictions) = everything(first), everything(second)
    pd.testing.assert_frame_equal(first_lists, lists, check_exact=True)
    np.testing.assert_array_equal(first_predictions, predictions)


def test_it_declares_itself(model):
    assert model.summary.endswith(".")
    assert model.formula
    assert [other.colour for other in METHODS.values()].count(model.colour) == 1
    assert all(parameter.help for parameter in model.Parameters.declared().values())
    assert rec.method(model.label).parameters == model.parameters


def test_row_order_changes_nothing(model):
    frame = random_frame(1)
    assert_same(model.fit(from_rows(frame)), model.unfitted().fit(from_rows(frame[::-1])))


def test_it_pickles(model):
    assert_same(model.fit(random_ratings(2)), pickle.loads(pickle.dumps(model)))


def test_a_second_fit_forgets_the_first(model):
    model.fit(random_ratings(3, users=20)).fit(random_ratings(4))
    assert_same(model, model.unfitted().fit(random_ratings(4)))


def test_terms_add_up(model):
    ratings = random_ratings(5, users=7, items=5)
    lists = model.fit(ratings).recommend(ratings.users, n=5)
    scores = {(row.user, row.item): row.score for row in lists.itertuples()}
    if model.predicts_ratings:
        pairs = all_pairs(ratings)
        scores = dict(zip(zip(*pairs, strict=True), model.predict(*pairs, clip=False), strict=True))
    for (user, item), score in scores.items():
        why = model.explain(user, item)
        assert why.terms["contribution"].sum() == why.unclipped == pytest.approx(score, abs=1e-9)
        lines = values_of(why.worked)
        assert lines == pytest.approx([score] * max(1, len(lines)), abs=2e-3)
        if why.neighbour_side:
            assert (user if why.neighbour_side == "user" else item) not in set(
                why.terms["neighbour"]
            )
            assert why.neighbours[["rating", "weight"]].notna().all(axis=None)


def test_lists_hold_exactly_the_unseen_items_best_first(model):
    frame = random_frame(6)
    lists = model.fit(from_rows(frame)).recommend(["u0", "u1", "u0", "stranger"], n=100)
    assert list(lists.columns) == ["user", "rank", "item", "score"]
    assert list(lists["user"].unique()) == ["u0", "u1", "stranger"]
    for user, own in lists.groupby("user"):
        seen = set(frame["item"][frame["user"] == user])
        assert sorted(own["item"]) == sorted(set(frame["item"]) - seen)
        assert list(own["rank"]) == list(range(1, len(own) + 1))
        assert own["score"].is_monotonic_decreasing
        assert list(model.recommend(user, n=2)["item"]) == list(own["item"][:2])


@pytest.mark.parametrize("rows", AWKWARD.values(), ids=AWKWARD)
def test_awkward_tables_give_finite_numbers(model, rows):
    ratings = from_rows(rows)
    lists, predictions = everything(model.fit(ratings))
    assert len(lists) == len(ratings.users) * len(ratings.items) - len(ratings)
    assert all(ratings.scale.low <= value <= ratings.scale.high for value in predictions)
    assert np.isfinite(model.explain(ratings.user_ids.id(0), ratings.item_ids.id(0)).unclipped)


def test_asking_for_an_unknown_name_gives_near_matches(model, textbook):
    with pytest.raises(rec.UnknownIdError, match=r'no item "ItemE".*Near matches: "Item'):
        model.fit(textbook).explain("User1", "ItemE")


def test_it_must_be_fitted_first(model):
    with pytest.raises(rec.InputError, match="not fitted"):
        model.recommend("a")


@pytest.mark.parametrize("value", [5, 0, 0.1])
def test_constant_ratings_predict_that_rating(predictor, value):
    ratings = random_ratings(7, values=(value,))
    np.testing.assert_allclose(
        predictor.fit(ratings).predict(*all_pairs(ratings), clip=False), value
    )


def test_unknown_ids_fall_back_and_are_counted(predictor):
    ratings = random_ratings(8)
    scores = predictor.fit(ratings).predict_in_full(
        ["new", "u0", "new", None], ["i0", "new", "new", None]
    )
    assert ((scores.values >= 1) & (scores.values <= 5)).all()
    # A learned "typical" user and item need not give the mean exactly.
    leeway = 0.3 if isinstance(predictor, LEARNED) else 1e-6
    assert list(scores.values[2:]) == pytest.approx([ratings.mean] * 2, abs=leeway)
    assert scores.fell_back[2] == (predictor.name != "global-mean")


def test_numbers_and_text_name_the_same_ids(predictor):
    predictor.fit(from_rows([(1, 7, 1), (1, 8, 2), (2, 7, 5), (3, 8, 4), (3, 7, 4)]))
    assert list(predictor.predict([1, 2.0, "3"], np.array([7, 8, 8]))) == list(
        predictor.predict(["1", "2", "3"], ["7", "8", "8"])
    )
    assert predictor.explain(2, 8).prediction == pytest.approx(predictor.predict("2", "8")[0])


def test_no_pairs_give_no_predictions(predictor, textbook):
    assert predictor.fit(textbook).predict([], []).shape == (0,)
    assert predictor.recommend([]).empty


@pytest.mark.parametrize("name", PREDICTORS)
def test_hiding_a_rating_equals_a_refit_without_it(name):
    predictor = rec.method(name)
    lonely = pd.DataFrame(
        [("lonely", "i0", 2), ("u0", "rare", 4)], columns=["user", "item", "rating"]
    )
    frame = pd.concat([lonely, random_frame(9)], ignore_index=True)
    predictor.fit(from_rows(frame))
    for row in frame.head(5).itertuples():
        why = predictor.explain(row.user, row.item, hide_rating=True)
        refit = predictor.unfitted().fit(from_rows(frame.drop(row.Index)))
        scores = refit.predict_in_full(row.user, row.item)
        assert why.prediction == pytest.approx(scores.values[0])
        assert (why.fallback is not None) == scores.fell_back[0]
        assert why.actual == row.rating
        assert why.hidden


def test_scores_are_those_of_its_lists(model):
    ratings = random_ratings(10)
    lists = model.fit(ratings).recommend([*ratings.users, "stranger"], n=100)
    assert model.score(lists["user"], lists["item"]) == pytest.approx(lists["score"], abs=1e-6)
    mine = model.recommend({"i0": 5, "i3": 2}, n=100)
    assert model.score({"i0": 5, "i3": 2}, mine["item"]) == pytest.approx(mine["score"], abs=1e-6)


def test_users_and_items_without_ratings_change_nothing(model):
    frame = random_frame(11)
    whole = from_rows(frame)
    gone = whole.to_frame().eval("user in ['u0', 'u5'] or item in ['i1', 'i7']").to_numpy()
    part = whole.subset(~gone)
    compact = model.unfitted().fit(from_rows(part.to_frame()))
    pairs = all_pairs(whole)
    assert model.fit(part).score(*pairs) == pytest.approx(compact.score(*pairs), abs=1e-9)
    pd.testing.assert_frame_equal(model.recommend(whole.users), compact.recommend(whole.users))
    unrated = model.recommend(whole.users, n=100, min_ratings=0)
    assert model.score(unrated["user"], unrated["item"]) == pytest.approx(
        unrated["score"], abs=1e-6
    )
    for user, item in (("u0", "i0"), ("u1", "i1"), ("u0", "i1")):
        assert model.explain(user, item).unclipped == pytest.approx(model.score(user, item)[0])


def test_a_history_replaces_that_of_its_users_alone(model):
    model.fit(random_ratings(12))
    mine, theirs = {"i0": 5, "i3": 2, "i4": 4}, {"i1": 1, "i2": 5}
    rows = [(user, *pair) for user, own in (("new", mine), ("u2", theirs)) for pair in own.items()]
    history = from_rows([*rows, ("new", "not in the catalogue", 3)])
    lists = model.recommend(["u1", "new", "u2", "u0"], n=100, history=history)
    assert list(lists["user"].unique()) == ["u1", "new", "u2", "u0"]
    by_user = {
        user: own.set_index("item")["score"].to_dict() for user, own in lists.groupby("user")
    }
    for user, who in (("u1", "u1"), ("new", mine)):
        alone = model.recommend(who, n=100).set_index("item")["score"].to_dict()
        assert by_user[user] == pytest.approx(alone, abs=1e-6)
    assert set(by_user["u2"]) == set(model.ratings.items) - set(theirs)


@pytest.mark.parametrize(
    "name", ["weighted-average", "knn-mean:pool=all", "similarity-sum", "ease", "hybrid"]
)
def test_the_fitted_history_given_again_gives_the_same_scores(name):
    """Which it would not if a user's earlier self were their neighbour."""
    ratings = random_ratings(13, values=None)
    model = rec.method(name).fit(ratings)
    given = model.recommend(ratings.users, history=ratings)
    assert list(given["score"]) == pytest.approx(list(model.recommend(ratings.users)["score"]))


@pytest.mark.parametrize("seconds", [np.inf, 0], ids=["fitted again", "fitted without a fold"])
def test_a_hidden_value_has_no_effect(model, seconds, monkeypatch):
    monkeypatch.setattr("recengine.methods.hiding.QUICK_SECONDS", seconds)
    frame = random_frame(14).assign(timestamp=lambda rows: 1e9 + 7 * rows.index)
    user, item = frame.loc[0, ["user", "item"]]
    whys = []
    for value in (-3, 9):
        frame.loc[0, "rating"] = value
        whys.append(model.fit(from_rows(frame)).explain(user, item, hide_rating=True))
    assert [why.actual for why in whys] == [-3, 9]
    assert (whys[0].prediction, whys[0].interval) == (whys[1].prediction, whys[1].interval)
    pd.testing.assert_frame_equal(whys[0].terms, whys[1].terms)


def two_camps(timed):
    """Fans of a0 to a5 and fans of b0 to b5. A few of each disliked the other camp's first."""
    random, rows = np.random.default_rng(0), []
    for user in range(80):
        own, other = ("a", "b") if user % 4 == 0 else ("b", "a")
        rows += [
            (f"u{user}", f"{own}{n}", random.choice([4, 5])) for n in random.permutation(6)[:4]
        ]
        rows += [(f"u{user}", f"{other}0", 1)] * (user % 7 == 0)
    frame = pd.DataFrame(rows, columns=["user", "item", "rating"])
    frame = frame.assign(timestamp=1e9 + frame.index) if timed else frame
    items = sorted(set(frame["item"]))
    return rec.load(frame, items=pd.DataFrame({"item": items, "genres": [i[0] for i in items]}))


@pytest.mark.parametrize("timed", [False, True])
@pytest.mark.parametrize("name", FAMILIES["Lists"])
def test_a_dislike_draws_nobody_toward_its_like(name, timed):
    model = rec.method(name).fit(two_camps(timed))
    others = ["a2", "a3", "a4", "a5", "b3", "b4"]
    for liked in ({}, {"b1": 5, "b2": 4}):
        without = model.score(liked or "stranger", others)
        disliking = model.score(liked | {"a0": 1, "a1": 2}, others)
        assert disliking == pytest.approx(without, abs=1e-5)
        if name in ("hybrid", "ease", "ials", "content"):
            liking = model.score(liked | {"a0": 5, "a1": 4}, others)
            assert liking[:4].mean() - liking[4:].mean() > without[:4].mean() - without[4:].mean()


def test_no_reason_cites_a_dislike(model):
    model.fit(two_camps(timed=True))
    for mine in ({"a0": 1, "a1": 2}, {"a0": 1, "a1": 2, "b1": 5}):
        reasons = rec.explain_list(model, mine, n=12)["reason"]
        assert not reasons.str.contains(r"\ba[01]\b|Because it was rated [12]\.[0-5]").any()


def timed_log(seed):
    """With repeats, and with ties in time."""
    frame = pd.concat([random_frame(seed, users=30), random_frame(seed + 1, users=30, density=0.2)])
    days = np.random.default_rng(seed).integers(0, 20, len(frame))
    return frame.assign(timestamp=1e9 + 86_400 * days).reset_index(drop=True)


def test_row_order_changes_nothing_with_times(model):
    frame = timed_log(15)
    assert_same(model.fit(from_rows(frame)), model.unfitted().fit(from_rows(frame[::-1])))


def test_no_later_event_reaches_a_fit(model):
    frame, cutoff = timed_log(16), 1e9 + 86_400 * 14.5
    later = frame["timestamp"] > cutoff
    random = np.random.default_rng(0)
    noise = frame[later].assign(
        item=lambda rows: random.permutation(rows["item"].to_list()),
        rating=lambda rows: random.uniform(-5, 20, len(rows)),
        timestamp=lambda rows: rows["timestamp"] + random.uniform(0, 1e8, len(rows)),
    )
    fits = []
    for rows in (frame, pd.concat([frame[~later], noise])):
        [(train, _)] = rec.split(from_rows(rows), "time", cutoff=f"{cutoff:.0f}")
        fits.append(model.unfitted().fit(train))
    assert_same(*fits)
    assert_same(fits[0], model.fit(from_rows(frame[~later])))
