"""What every registered method promises of its lists, for users and for newcomers."""

import pickle
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import recengine as rec
from recengine.methods import base
from tests.formulas import values_of
from tests.tables import all_pairs, from_rows, random_frame, random_ratings

MEASURES = ("pearson", "cosine", "adjusted-cosine", "pearson-baseline", "msd", "jaccard")
CENTERINGS = ("none", "mean", "zscore", "baseline")
KNNS = [
    f"{side}-knn:k={k},similarity={measure},centering={CENTERINGS[(n + k) % 4]},{more}"
    for side in ("user", "item")
    for n, measure in enumerate(MEASURES)
    for k, more in ((2, "shrinkage=0,negative=true,damping=0.2"), (5, "min_overlap=3,damping=0"))
]
VARIANTS = ["user-mean:damping=2", "knn-mean:pool=all", "similarity-sum:side=item", *KNNS[::5]]
RATED = {"i1": 5, "i3": 1, "i4": 4}


@pytest.fixture(scope="module", params=[*rec.method_names(), *VARIANTS])
def model(request):
    return rec.method(request.param).fit(random_ratings(0))


@pytest.mark.parametrize("rated", [RATED, {"i2": 3}, {}], ids=["some", "one", "none"])
def test_a_newcomer_gets_exactly_the_unseen_items_with_terms_that_add_up(model, rated):
    listed = model.recommend(rated, n=100)
    assert sorted(listed["item"]) == sorted(
        set(model.ratings.item_ids.text.to_pylist()) - set(rated)
    )
    assert listed["score"].is_monotonic_decreasing
    for item, score in listed[["item", "score"]].head(3).to_numpy():
        why = model.explain(rated, item)
        assert why.unclipped == pytest.approx(score, abs=1e-9)
        lines = values_of(why.worked)
        assert lines == pytest.approx([score] * len(lines), abs=2e-3)


def test_a_newcomer_neither_refits_nor_changes_the_model(model, monkeypatch):
    model.explain("u0", "i0")  # what the ratings work out on first use is no part of the model
    model.recommend("u0")
    before = pickle.dumps(model)
    monkeypatch.setattr(type(model), "learn", None)
    first = model.recommend(RATED)
    model.recommend({"i0": 1, "i5": 5})
    model.explain(RATED, "i0")
    pd.testing.assert_frame_equal(model.recommend(dict(reversed(RATED.items()))), first)
    assert pickle.dumps(model) == before


def test_batches_change_no_list(model, monkeypatch):
    users = [*model.ratings.user_ids.text.to_pylist(), "stranger"]
    whole = model.recommend(users, n=4)
    monkeypatch.setattr(base, "_ROWS_A_BATCH", 8)
    batches = list(model.recommend_in_batches(users, n=4))
    assert len(batches) == 8
    pd.testing.assert_frame_equal(pd.concat(batches, ignore_index=True), whole)


@pytest.mark.parametrize("name", rec.method_names())
@pytest.mark.parametrize("rows", [[("a", "x", 0), ("a", "y", 0)], [("a", "x", -2), ("b", "y", 7)]])
def test_a_newcomer_to_an_awkward_table_gets_the_other_item(name, rows):
    listed = rec.method(name).fit(from_rows(rows)).recommend({"x": 0})
    assert list(listed["item"]) == ["y"]


@pytest.mark.parametrize("label", [*KNNS, "weighted-average", "adjusted-average"])
@pytest.mark.parametrize("shape", [{}, {"users": 90, "items": 80, "density": 0.12}])
def test_a_neighbourhoods_lists_score_as_its_predictions_do(label, shape):
    model = rec.method(label).fit(ratings := random_ratings(1, **shape))
    lists = model.recommend([*ratings.user_ids.text.to_pylist(), "stranger"], n=100)
    expected = model.predict(lists["user"], lists["item"], clip=False)
    np.testing.assert_allclose(lists["score"], expected, atol=1e-9)


@pytest.mark.parametrize("side", ["user", "item"])
def test_lists_score_as_predictions_do_on_real_ratings(movielens, side):
    model = rec.method(f"{side}-knn", similarity="pearson", shrinkage=0).fit(movielens)
    lists = model.recommend(["15", "547"], n=10_000)
    expected = model.predict(lists["user"], lists["item"], clip=False)
    np.testing.assert_allclose(lists["score"], expected, atol=1e-9)


@pytest.mark.parametrize(
    "label",
    [
        *(label for label in KNNS if label.startswith("item")),
        *("global-mean", "user-mean:damping=3", "item-mean", "bias", "popular"),
        "ease:newcomer_novelty=0",
    ],
)
def test_a_newcomer_with_a_users_ratings_gets_that_users_list(label):
    frame = random_frame(2)
    model, own = rec.method(label).fit(from_rows(frame)), frame[frame["user"] == "u3"]
    newcomers = model.recommend(dict(zip(own["item"], own["rating"], strict=True)))
    np.testing.assert_allclose(newcomers["score"], model.recommend("u3")["score"], atol=1e-9)


@pytest.mark.parametrize(
    "label",
    [
        *(label for label in KNNS if label.startswith("user") and "baseline" not in label),
        *("weighted-average", "adjusted-average", "knn-mean", "knn-vote", "knn-mean:pool=all"),
    ],
)
def test_between_users_a_newcomer_is_predicted_as_after_a_refit(label):
    frame = random_frame(3, users=30, density=0.8, values=None)
    rated = {"i0": 2.0, "i1": 4.5, "i2": 3.0, "i3": 1.5, "i4": 4.0}
    joined = from_rows([*frame.to_numpy(), *(("new", *pair) for pair in rated.items())])
    items = [f"i{n}" for n in range(5, 11)]
    np.testing.assert_allclose(
        rec.method(label).fit(from_rows(frame)).predict(rated, items),
        rec.method(label).fit(joined).predict("new", items),
    )


@pytest.mark.parametrize("measure", MEASURES)
def test_a_newcomer_with_a_users_ratings_has_that_users_neighbours(measure):
    frame = random_frame(4)
    ratings, own = from_rows(frame), frame[frame["user"] == "u3"]
    rated = dict(zip(own["item"], own["rating"], strict=True))
    near = rec.similar(ratings, user=rated, n=99, measure=measure)
    pd.testing.assert_frame_equal(
        near[near["neighbour"] != "u3"].reset_index(drop=True),
        rec.similar(ratings, user="u3", n=99, measure=measure),
    )
    assert rec.similar(ratings, user={}, measure=measure).empty


def test_a_newcomers_own_rating_can_be_hidden():
    model = rec.method("item-knn").fit(random_ratings(0))
    why = model.explain(RATED, "i1", hide_rating=True)
    assert why.actual == 5
    assert why.unclipped == pytest.approx(model.predict({"i3": 1, "i4": 4}, "i1", clip=False)[0])


@pytest.mark.parametrize(
    ("rated", "message"),
    [
        ({"Toy Storie": 5}, "Near matches.*Toy Story"),
        ({1: 6}, "Toy Story.* from 0.5 to 5, not 6"),
        ({1: float("nan")}, "must be a number"),
        ({1: "good"}, "must be a number"),
        ({1: 5, "Toy Story (1995)": 4}, "rated twice"),
    ],
)
def test_a_newcomers_ratings_are_checked(movielens, rated, message):
    with pytest.raises(rec.DataError, match=message):
        rec.method("popular").fit(movielens).recommend(rated)


def test_a_newcomers_count_may_pass_all_others():
    model = rec.method("ease").fit(replace(random_ratings(0), implicit=True))
    assert len(model.recommend({"i0": 9_000}, n=3)) == 3


def test_filters_apply_before_the_list_is_cut(movielens):
    model = rec.method("item-knn").fit(movielens)
    everything = model.recommend("15", n=10_000)
    codes = movielens.item_ids.codes(everything["item"])
    genres = pd.Series(
        [each or [] for each in movielens.catalogue.attributes["genres"].take(codes).to_pylist()]
    )
    passing = genres.map({"Western", "Film-Noir"}.intersection).map(bool)
    passing &= movielens.by_item.counts()[codes] >= 20
    listed = model.recommend("15", genres=["western", "Film-Noir"], min_ratings=20)
    assert list(listed["item"]) == list(everything["item"][passing][:10])
    assert list(listed["rank"]) == list(range(1, 11))


def test_bad_filters_are_refused(movielens, textbook):
    with pytest.raises(rec.OptionError, match='Did you mean "Comedy"'):
        rec.method("popular").fit(movielens).recommend("1", genres="Comdy")
    model = rec.method("popular").fit(textbook)
    with pytest.raises(rec.OptionError, match="no genres"):
        model.recommend("User3", genres="Comedy")
    for n in (0, 2.5, "3"):
        with pytest.raises(rec.OptionError, match="whole number"):
            model.recommend("User3", n)


@pytest.mark.parametrize("n", [1, 7, 400])
def test_equal_scores_go_by_id(n):
    frame = random_frame(5, users=6, items=300, density=0.4)
    counts = frame["item"].value_counts().sort_index().sort_values(ascending=False, kind="stable")
    listed = rec.method("popular").fit(from_rows(frame)).recommend("stranger", n)
    assert list(zip(listed["item"], listed["score"], strict=True)) == list(counts.items())[:n]


@pytest.mark.parametrize("name", ["bias", "user-knn", "item-knn", "popular", "ease"])
def test_one_strangers_word_does_not_top_the_scale(name):
    model = rec.method(name).fit(from_rows([("a", "x", 3), ("b", "x", 1), ("b", "z", 5)]))
    listed = rec.explain_list(model, "a")
    assert list(listed["item"]) == ["z"]
    assert listed["predicted"][0] < 4


def test_lists_for_all_of_20_000_by_20_000_stay_in_bounded_memory():
    users = np.arange(40_000) // 2
    ratings = rec.Ratings.from_columns(users, (users + np.arange(40_000) % 2) % 20_000, users % 5)
    model = rec.method("popular").fit(ratings)
    tracemalloc.start()
    lists = model.recommend(ratings.user_ids.text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(lists) == 200_000
    assert peak < 50e6  # all the scores would take 3,200 MB


def test_nobody_has_a_list_if_everything_is_rated():
    ratings = random_ratings(0, density=1.0)
    assert len(all_pairs(ratings)[0]) == len(ratings)
    assert rec.method("ease").fit(ratings).recommend(ratings.user_ids.text).empty
