import numpy as np
import pytest

import recengine as rec
from recengine.neighbours.measures import MEASURES, prepare
from recengine.neighbours.pairs import every_measure
from recengine.neighbours.similar import LARGEST_GRID, grid, why_no_neighbours
from tests import naive
from tests.formulas import values_of
from tests.tables import from_rows, random_frame, random_ratings

VALUES = {
    "stars": (1, 2, 3, 4, 5),
    "votes": (-1, 0, 1),
    "tenths": (0.1, 0.2, 0.7),
    "continuous": None,
}


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("side", ["user", "item"])
@pytest.mark.parametrize(("seed", "kind"), list(enumerate(VALUES)))
def test_grid_and_neighbours_match_the_definition(measure, side, seed, kind):
    frame = random_frame(seed, density=0.45, values=VALUES[kind])
    ratings, names = from_rows(frame), list(frame[side].unique())
    shrinkage = 100 if measure == "pearson-baseline" else 0
    table, biases = naive.table_of(frame), rec.method("bias").fit(ratings).biases
    baseline = naive.baseline(table, biases.user_reg, biases.item_reg)
    expected = naive.similarities(table, side, measure, shrinkage, baseline)

    found = rec.similarity(ratings, measure=measure, **{f"{side}s": names})
    assert list(found.index) == list(found.columns) == names
    np.testing.assert_allclose(
        found, [[expected[a, b][0] for b in names] for a in names], atol=1e-9
    )
    for name in names[:4]:
        listed = rec.similar(ratings, measure=measure, n=5, **{side: name})
        sharing = [other for other in names if expected[name, other][0]]
        assert list(listed["neighbour"]) == naive.best_first(expected, name, sharing)[:5]
        assert list(listed["overlap"]) == [expected[name, o][1] for o in listed["neighbour"]]


def test_worked_pearson_values(textbook):
    listed = rec.similar(textbook, user="User3", measure="pearson")
    assert list(listed["neighbour"]) == ["User2", "User1"]
    assert list(listed["similarity"]) == pytest.approx([0.866025, 0.5], abs=1e-6)


@pytest.mark.parametrize("shift", [0, 0.1, 1e6 + 0.3])
def test_pearson_on_real_data_agrees_with_pandas(movielens, shift):
    frame = movielens.to_frame().query("user < '2'")
    wide = frame.pivot(index="item", columns="user", values="rating")
    shifted = from_rows(frame[["user", "item"]].assign(rating=frame["rating"] + shift))
    found = rec.similarity(shifted, users=wide.columns, measure="pearson")
    np.testing.assert_allclose(found, wide.corr().fillna(0), atol=1e-7)
    assert np.abs(found.to_numpy()).max() <= 1


@pytest.mark.parametrize("measure", MEASURES)
def test_rows_that_share_little_leave_no_trace_in_the_next_row(measure):
    """So sparse that records are cleared one by one, not in a sweep."""
    space = prepare(random_ratings(3, users=400, items=300, density=0.01), "user", measure)
    rows = np.arange(space.rows.height, dtype=np.int32)
    one_by_one = np.concatenate([grid(space, rows[[row]], rows) for row in rows], axis=1)
    np.testing.assert_array_equal(grid(space, rows, rows), one_by_one)


@pytest.mark.parametrize("measure", ["pearson", "adjusted-cosine", "pearson-baseline"])
@pytest.mark.parametrize("value", [5, 0, 0.1, 3.3])
def test_constant_ratings_are_not_similar(measure, value):
    ratings = random_ratings(0, values=(value,))
    assert not rec.similarity(ratings, users=ratings.user_ids.text, measure=measure).any(axis=None)


ONE_SHARED = [("a", "x", 1), ("a", "y", 2), ("b", "x", 5)]
FLAT = [("a", "x", 3), ("a", "y", 3), ("b", "x", 5), ("b", "y", 1)]


@pytest.mark.parametrize(
    ("rows", "asked", "cause"),
    [
        (ONE_SHARED, {"user": {}}, "this user has no rating"),
        ([("a", "x", 1), ("b", "y", 2)], {"user": "a"}, "nobody else has rated"),
        ([("a", "x", 1), ("b", "y", 2)], {"item": "x"}, "have rated nothing else"),
        (ONE_SHARED, {"user": "a"}, "more than one rating with this one, and pearson-baseline"),
        (ONE_SHARED, {"item": "y", "measure": "pearson"}, "only one rating, and pearson needs"),
        (ONE_SHARED, {"user": "a", "measure": "msd", "shrinkage": 1}, "shrinkage needs two"),
        (FLAT, {"user": "a", "measure": "pearson"}, "the similarity is 0 for every user"),
    ],
)
def test_where_there_are_no_neighbours_it_says_why(rows, asked, cause):
    listed = rec.similar(from_rows(rows), **asked)
    assert listed.empty
    assert cause in why_no_neighbours("user" if "user" in asked else "item", listed)


def test_a_film_with_one_rating_has_no_neighbours_at_zero(movielens):
    listed = rec.similar(movielens, item=108689)
    assert listed.empty
    assert "only one rating" in listed.attrs["why"]
    assert len(rec.similar(movielens, item=108689, measure="jaccard")) == 10


@pytest.mark.parametrize(
    "ask", [rec.similar, rec.similarity, rec.explain_similarity, every_measure]
)
def test_a_frame_in_place_of_ratings_is_a_clear_error(textbook, ask):
    asked = {"user": 1} if ask is rec.similar else {"users": [1, 2]}
    with pytest.raises(rec.DataError, match=f"{ask.__name__} takes Ratings, not DataFrame"):
        ask(textbook.to_frame(), **asked)


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("pair", [{"users": [15, 547]}, {"items": [1, 6]}], ids=["users", "items"])
def test_a_pairs_terms_give_its_similarity(movielens, measure, pair):
    why = rec.explain_similarity(movielens, measure=measure, shrinkage=20, **pair)
    terms, sums = why.terms, why.terms.sum(numeric_only=True)
    if measure == "jaccard":
        value = sums["shared"] / len(terms)
    elif measure == "msd":
        value = 1 / (1 + sums["squared difference"] / len(terms))
    else:
        x, y = (terms[side] - terms.get(f"{side} centre", 0) for side in "xy")
        np.testing.assert_allclose(terms["product"], x * y, atol=1e-9)
        value = sums["product"] / np.sqrt(sums["x square"] * sums["y square"])
    assert why.before_shrinkage == pytest.approx(value)
    assert why.shrinkage_factor == pytest.approx((why.overlap - 1) / (why.overlap + 19))
    assert why.similarity == pytest.approx(value * why.shrinkage_factor)


@pytest.mark.parametrize("measure", MEASURES)
def test_a_pair_that_shares_nothing_says_so(measure):
    ratings = from_rows([("a", "x", 1), ("b", "y", 2)])
    why = rec.explain_similarity(ratings, users=["a", "b"], measure=measure)
    assert (why.similarity, why.overlap) == (0, 0)
    assert "nothing is shared" in why.worked


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("pair", [{"users": ["User3", "User2"]}, {"items": ["ItemA", "ItemC"]}])
def test_every_line_of_a_worked_similarity_has_its_value(textbook, measure, pair):
    why = rec.explain_similarity(textbook, measure=measure, **pair)
    value = rec.similarity(textbook, measure=measure, **pair).iloc[0, 1]
    lines = values_of(why.worked)
    assert len(lines) >= 2
    assert [why.similarity, *lines] == pytest.approx([value] * (len(lines) + 1), abs=1e-5)
    assert every_measure(textbook, **pair).set_index("measure")["similarity"][measure] == value


def test_a_pair_lists_what_it_shares(textbook):
    shared = rec.explain_similarity(textbook, users=["User3", "User1"]).shared
    assert shared.to_numpy().tolist() == [["ItemA", 4, 5], ["ItemB", 3, 3], ["ItemD", 5, 4]]


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({}, "either user= or item="),
        ({"user": "User1", "item": "ItemA"}, "not both"),
        ({"user": "user 1"}, 'Near matches: "User1"'),
        ({"user": "User1", "measure": "person"}, 'Did you mean "pearson"'),
        ({"user": "User1", "n": 0}, "at least 1"),
        ({"user": "User1", "shrinkage": -1}, "0 or more"),
    ],
)
def test_a_bad_question_says_what_is_wrong(textbook, asked, message):
    with pytest.raises(rec.InputError, match=message):
        rec.similar(textbook, **asked)


def test_a_grid_past_the_limit_is_refused(movielens):
    with pytest.raises(rec.OptionError, match="at most 5,000 items"):
        rec.similarity(movielens, items=movielens.item_ids.text[: LARGEST_GRID + 1])
