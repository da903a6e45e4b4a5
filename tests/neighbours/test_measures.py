import numpy as np
import pytest

import recengine as rec
from recengine.neighbours.measures import MEASURES, prepare
from recengine.neighbours.pairs import every_measure
from recengine.neighbours.similar import LARGEST_GRID, grid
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
        sharing = [other for other in names if expected[name, other][1]]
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


def test_one_shared_rating_is_no_evidence_by_default():
    listed = rec.similar(from_rows([("a", "x", 1), ("b", "x", 5)]), user="a")
    assert listed.to_dict("records") == [{"neighbour": "b", "similarity": 0, "overlap": 1}]


def test_strangers_are_not_neighbours():
    assert rec.similar(from_rows([("a", "x", 1), ("b", "y", 2), ("c", "z", 3)]), user="a").empty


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
