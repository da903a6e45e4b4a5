"""The presets give the numbers of their sources."""

import numpy as np
import pytest

import recengine as rec
from tests.formulas import values_of
from tests.tables import all_pairs, from_rows, random_frame

HALF_STARS = tuple(np.arange(1, 11) / 2)
KNNS = {
    "KNNBasic": "surprise-basic",
    "KNNWithMeans": "surprise-means",
    "KNNWithZScore": "surprise-zscore",
    "KNNBaseline": "surprise-baseline",
}
SIMILARITIES = {
    "cosine": "shared-cosine",
    "msd": "msd",
    "pearson": "pearson",
    "pearson_baseline": "pearson-baseline",
}


def assert_worked(worked, value):
    lines = values_of(worked)
    assert len(lines) >= 3
    assert lines == pytest.approx([value] * len(lines), abs=1e-3)


@pytest.mark.parametrize(
    ("book", "pair", "measure", "printed"),
    [
        ("aggarwal", {"users": [3, 1]}, "shared-cosine", 0.956),
        ("aggarwal", {"users": [3, 1]}, "pearson-overall", 0.894),
        ("aggarwal", {"users": [3, 2]}, "shared-cosine", 0.981),
        ("aggarwal", {"users": [3, 2]}, "pearson-overall", 0.938),
        ("aggarwal", {"items": [1, 3]}, "shared-adjusted-cosine", 0.912),
        ("jannach", {"items": [5, 1]}, "shared-cosine", 0.994),
        ("jannach", {"items": [5, 1]}, "shared-adjusted-cosine", 0.805),
    ],
)
def test_the_books_similarities(book, pair, measure, printed):
    why = rec.explain_similarity(rec.sample(book), measure=measure, **pair)
    assert round(why.similarity, 3) == printed
    assert_worked(why.worked, why.similarity)


@pytest.mark.parametrize(
    ("book", "settings", "pair", "printed"),
    [
        ("aggarwal", {"centering": "none"}, (3, 1), 6.49),
        ("aggarwal", {}, (3, 1), 3.35),
        ("aggarwal", {}, (3, 6), 0.86),
        ("jannach", {}, (1, 5), 4.87),
    ],
)
def test_the_books_predictions(book, settings, pair, printed):
    why = rec.method("user-knn", preset=book, **settings).fit(rec.sample(book)).explain(*pair)
    assert round(why.unclipped, 2) == printed
    assert_worked(why.worked, why.unclipped)


@pytest.mark.parametrize(
    ("book", "pair", "nearest", "printed"),
    [("aggarwal", (3, 1), "3", 0.912), ("jannach", (1, 5), "1", 0.805)],
)
def test_between_items_the_books_use_the_adjusted_cosine(book, pair, nearest, printed):
    why = rec.method("item-knn", preset=book).fit(rec.sample(book)).explain(*pair)
    first = why.neighbours.iloc[0]
    assert (first["neighbour"], round(first["similarity"], 3)) == (nearest, printed)


def test_what_is_given_holds_against_the_preset():
    model = rec.method("user-knn:k=30,preset=aggarwal,shrinkage=5")
    assert (model.parameters.k, model.parameters.shrinkage, model.parameters.damping) == (30, 5, 0)
    assert model.label == "user-knn:k=30,preset=aggarwal,shrinkage=5"
    assert model.unfitted(preset="jannach").parameters.similarity == "pearson"


@pytest.mark.parametrize("name", ["bias", "user-knn", "item-knn", "slope-one"])
def test_every_choice_is_a_preset_and_any_other_is_refused(name):
    declared = rec.method(name).Parameters
    assert set(declared.declared()["preset"].choices) == {"none", *declared.presets}
    with pytest.raises(rec.OptionError, match=f"preset of {name} must be one of none, "):
        rec.method(name, preset="koren")


def beside_surprise(oracle, options, model, frame):
    """Both predictions for every unrated pair, and for a new user and a new item."""
    surprise = pytest.importorskip("surprise")
    data = surprise.Dataset.load_from_df(frame, surprise.Reader(rating_scale=(0.5, 5)))
    peer = getattr(surprise, oracle)(**options).fit(data.build_full_trainset())
    rated, ratings = set(zip(frame["user"], frame["item"], strict=True)), from_rows(frame)
    pairs = [pair for pair in zip(*all_pairs(ratings), strict=True) if pair not in rated]
    pairs += [("new", "i0"), ("u0", "new"), ("new", "new")]
    theirs = [peer.predict(*pair, clip=False).est for pair in pairs]
    return model.fit(ratings).predict(*map(list, zip(*pairs, strict=True)), clip=False), theirs


@pytest.mark.parametrize("side", ["user", "item"])
@pytest.mark.parametrize("similarity", SIMILARITIES)
@pytest.mark.parametrize("oracle", KNNS)
@pytest.mark.parametrize(
    ("shape", "settings", "min_support"),
    [
        ({"density": 0.15, "values": HALF_STARS}, {}, 1),  # k takes all, so ties do not matter
        ({"density": 0.35, "values": HALF_STARS}, {"min_k": 4}, 3),
        ({"density": 0.7, "values": None}, {"k": 5}, 3),
    ],
    ids=["sparse", "min_k", "k"],
)
def test_the_knns_agree_with_surprise(side, similarity, oracle, shape, settings, min_support):
    options = {"name": similarity, "user_based": side == "user", "min_support": min_support}
    ours = {"similarity": SIMILARITIES[similarity], "min_overlap": min_support, **settings}
    model = rec.method(f"{side}-knn", preset=KNNS[oracle], **ours)
    frame = random_frame(0, users=30, items=25, **shape)
    found = beside_surprise(oracle, {"sim_options": options, **settings}, model, frame)
    np.testing.assert_allclose(*found, atol=1e-9)


@pytest.mark.parametrize("density", [0.1, 0.5])
@pytest.mark.parametrize(
    ("oracle", "label"),
    [
        ("SlopeOne", "slope-one:preset=surprise"),
        ("BaselineOnly", "bias:preset=surprise"),
        *((oracle, f"user-knn:preset={preset}") for oracle, preset in KNNS.items()),
    ],
)
def test_a_preset_alone_agrees_with_surprises_defaults(oracle, label, density):
    frame = random_frame(1, users=30, items=25, density=density, values=HALF_STARS)
    np.testing.assert_allclose(*beside_surprise(oracle, {}, rec.method(label), frame), atol=1e-9)


@pytest.mark.parametrize(
    "label",
    [
        "user-knn:preset=surprise-basic,min_k=3,k=2",
        "user-knn:preset=aggarwal,fallback=item-mean",
        "user-knn:centering=none,fallback=user-mean,similarity=shared-cosine",
        "user-knn:fallback=global-mean,similarity=shared-adjusted-cosine,min_k=2",
        "item-knn:preset=surprise-zscore,min_k=2",
        "item-knn:preset=jannach,fallback=user-mean",
        "item-knn:centering=none,fallback=global-mean,similarity=pearson-overall",
        "slope-one:preset=surprise",
        "slope-one:variant=unweighted",
        "slope-one:truncate=true",
    ],
)
@pytest.mark.parametrize("who", ["u1", "u2", {"i0": 4.5, "i3": 1, "i4": 3}, {}], ids=str)
def test_lists_predictions_and_explanations_agree(label, who):
    whole = from_rows(random_frame(2, density=0.35, values=HALF_STARS))
    ratings = whole.subset(whole.to_frame().eval("user != 'u2' and item != 'i2'").to_numpy())
    model, items = rec.method(label).fit(ratings), list(whole.items)
    scores = model.predict_in_full(who, items, clip=False)
    for item, score, fell_back in zip(items, *scores, strict=True):
        why = model.explain(who, item)
        lines = [why.unclipped, *values_of(why.worked)]
        assert lines == pytest.approx([score] * len(lines), abs=2e-3)
        assert (why.fallback is not None) == fell_back
    listed = model.recommend(who, n=100, min_ratings=0)
    np.testing.assert_allclose(listed["score"], model.score(who, listed["item"]), atol=1e-9)


@pytest.mark.parametrize(
    ("fallback", "value"), [("auto", 5), ("item-mean", 5), ("user-mean", 1), ("global-mean", 3)]
)
def test_too_few_neighbours_give_the_chosen_fallback(fallback, value):
    ratings = from_rows([("a", "x", 1), ("b", "x", 3), ("b", "y", 5)])
    model = rec.method("user-knn:preset=surprise-basic,min_k=2", fallback=fallback)
    why = model.fit(ratings).explain("a", "y")
    assert why.prediction == value
    assert why.fallback.startswith("Fewer than 2 other users who rated the item have")
