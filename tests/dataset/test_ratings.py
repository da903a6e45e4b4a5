import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import recengine as rec
from recengine.dataset.scale import DeclaredScale
from tests.tables import from_rows, random_frame


def test_the_sample_is_whole(movielens):
    assert (len(movielens), len(movielens.users), len(movielens.items)) == (100_004, 671, 9_066)
    assert list(movielens.to_frame().columns) == ["user", "item", "rating", "timestamp"]
    assert movielens.item_ids.titles.null_count == 5
    assert "Animation" in set(movielens.catalogue.genres(movielens.item_ids.codes(1)))


def test_every_film_has_a_label_of_its_own(movielens):
    labels = movielens.item_ids.labels(np.arange(len(movielens.items)))
    assert len(set(labels)) == len(labels)
    assert {"Hamlet (1996)", "Hamlet (2000) [3598]", "108583"} <= set(labels)


def test_search_ignores_case_accents_and_word_order(movielens):
    def best(query):
        return movielens.item_ids.label(
            movielens.item_ids.search(query, movielens.by_item.counts())[0]
        )

    assert best("the MATRIX") == "Matrix, The (1999)"
    assert best("leon professional").startswith("Léon")
    assert best("1") == "Toy Story (1995)"
    assert not len(movielens.item_ids.search("no such film ("))


def test_one_id_space():
    users = from_rows([("7", "x", 1), ("007", "x", 2), ("12345678901234567", "x", 3)]).user_ids
    assert list(users.codes([7, 7.0, "7", "007", "07", 12345678901234567])) == [2, 2, 2, 0, -1, 1]
    assert list(users.codes(pd.Series([7.0, np.nan]))) == [2, -1]
    assert list(users.codes(pd.Categorical(["007"]))) == [0]


def test_the_digest_follows_content_and_not_order(movielens):
    frame = movielens.to_frame()
    edited = frame.copy()
    edited.loc[54_321, "rating"] += 0.5
    assert from_rows(frame).digest == from_rows(frame[::-1]).digest
    assert len({from_rows(frame).digest, from_rows(edited).digest, movielens.digest}) == 3


@pytest.mark.parametrize("seed", range(3))
def test_a_subset_equals_the_ratings_of_its_rows(seed):
    ratings = from_rows(random_frame(seed).assign(timestamp=lambda rows: rows.index))
    keep = np.random.default_rng(seed).random(len(ratings)) < 0.2
    subset, rebuilt = ratings.subset(keep), from_rows(ratings.to_frame()[keep])
    pd.testing.assert_frame_equal(subset.to_frame(), rebuilt.to_frame())
    assert (len(subset.users), len(subset.items)) == (len(rebuilt.users), len(rebuilt.items))
    assert subset.scale == rebuilt.scale
    assert replace(ratings, scale=DeclaredScale(0, 9)).subset(keep).scale == (0, 9)


def test_ratings_cannot_be_changed(textbook):
    with pytest.raises(ValueError, match="read-only"):
        textbook.values[0] = 0
    frame = textbook.to_frame()
    frame.loc[0, "rating"] = 0
    assert textbook.values[0] == 5


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("a", "x", 1e16)], "no larger than"),
        ([("a", "x", np.nan)], "must be a number"),
    ],
)
def test_unclean_columns_are_refused(rows, message):
    with pytest.raises(rec.DataError, match=message):
        from_rows(rows)


def test_the_matrix_follows_users_and_items():
    whole = from_rows(random_frame(0, values=(0, 1, 2)))
    part = whole.subset((whole.user_codes != 1) & (whole.item_codes != 2))
    matrix = part.to_sparse().tocoo()
    rows = zip(part.users[matrix.row], part.items[matrix.col], matrix.data, strict=True)
    assert list(map(list, rows)) == part.to_frame().values.tolist()
    assert matrix.shape == (len(part.users), len(part.items))


def test_a_notebook_shows_a_chart_and_names_as_text():
    shown = from_rows([("<b>a", "x", 1), ("b", "x", 2), ("b", "y", 2)])._repr_html_()
    assert re.findall(r"width:([\d.]+)%", shown) == ["50.0", "100.0"]
    assert "&lt;b&gt;a" in shown
