import io
from dataclasses import replace

import pandas as pd
import pytest

import recengine as rec
from recengine import progress
from recengine.methods import base
from recengine.reading.own_ratings import as_table, load_own, parse_own
from recengine.recommending.explained_lists import favourites
from recengine.recommending.more_like import nearest_users
from recengine.recommending.onboarding import rating_steps, starters
from recengine.runtime.export import to_csv
from tests.tables import FILES, from_rows, random_ratings


@pytest.fixture(scope="module")
def ease(movielens):
    return rec.method("ease").fit(movielens)


@pytest.fixture(scope="module")
def literal_names():
    return rec.load(FILES / "literal-names.csv")


def test_a_list_has_titles_predicted_ratings_and_the_strongest_reason(movielens, ease):
    rated = {"Alien (1979)": 5, "Annie Hall (1977)": 4}
    listed = rec.explain_list(ease, rated, n=3)
    assert listed["title"][0] == "Aliens (1986)"
    assert listed["reason"][0].startswith("Because you rated Alien (1979) at 5")
    expected = rec.method("item-knn").fit(movielens).predict(rated, listed["item"])
    assert list(listed["predicted"]) == list(expected)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("popular", "Rated 3.0 on average by 2 users"),
        ("weighted-average", "Because it was rated 3.0 on average by 2 neighbouring users"),
    ],
)
def test_other_methods_give_their_own_reasons(textbook, name, reason):
    assert list(rec.explain_list(rec.method(name).fit(textbook), "User3")["reason"]) == [reason]


def test_counts_get_no_predicted_rating_and_no_list_from_a_rating_method():
    counts = replace(random_ratings(0), implicit=True)
    listed = rec.explain_list(rec.method("ease").fit(counts), "u0")
    assert "predicted" not in listed
    assert listed["reason"][0].startswith("Because you chose i")
    with pytest.raises(rec.OptionError, match="mean nothing"):
        rec.explain_list(rec.method("bias").fit(counts), "u0")


def test_an_unknown_user_is_told_so(ease):
    with pytest.raises(rec.UnknownIdError):
        rec.explain_list(ease, "nobody")


def test_favourites_are_the_highest_then_the_best_known():
    ratings = from_rows([("a", "x", 2), ("a", "y", 5), ("a", "z", 5), ("b", "z", 1)])
    assert list(favourites(ratings, "a", 2)["item"]) == ["z", "y"]


def test_more_like_a_film_has_its_sequel_and_obeys_the_filters(movielens):
    assert "Toy Story 2 (1999)" in set(rec.more_like(movielens, "Toy Story (1995)", 3)["title"])
    codes = movielens.item_ids.codes(
        rec.more_like(movielens, 1, genres="War", min_ratings=50)["item"]
    )
    assert len(codes) == 10
    assert movielens.by_item.counts()[codes].min() >= 50
    assert list(movielens.catalogue.genres(codes)).count("War") == 10


def test_likeness_goes_by_overlap_where_the_values_cannot_tell():
    ratings = from_rows([("a", "x", 5), ("a", "y", 5), ("b", "x", 5), ("b", "y", 5), ("c", "z", 5)])
    assert rec.more_like(ratings, "x")[["item", "similarity"]].to_numpy().tolist() == [["y", 1.0]]
    assert rec.more_like(ratings, "z").empty
    assert list(nearest_users(ratings, {"z": 5})["user"]) == ["c"]


def test_starters_are_well_known_and_more_varied_than_the_most_rated(movielens):
    def genres(codes):
        return set(movielens.catalogue.genres(codes))

    offered, counts = starters(movielens), movielens.by_item.counts()
    first = movielens.item_ids.codes(offered[:8])
    assert len(set(offered)) == len(offered)
    assert counts[first].min() > 100
    assert len(genres(first)) > len(genres(counts.argsort()[-8:]))


@pytest.mark.parametrize(
    ("ends", "steps"),
    [
        ((0.5, 5), [0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5]),
        ((1, 5), [1, 2, 3, 4, 5]),
        ((-1, 1), [-1, 0, 1]),
        ((0, 100), [0, 25, 50, 75, 100]),
        ((3.5, 3.5), [3.5]),
    ],
)
def test_the_ratings_on_offer_span_the_scale(ends, steps):
    assert rating_steps(from_rows([("a", "x", ends[0]), ("a", "y", ends[1])])) == steps


def test_own_ratings_come_back_as_they_left(movielens, literal_names):
    names = dict.fromkeys(literal_names.item_ids.text.to_pylist(), 2.5)
    for ratings, rated in ((movielens, {"1": 5, "2571": 0.5}), (literal_names, names)):
        assert load_own(io.BytesIO(to_csv(as_table(ratings, rated))), ratings) == rated


@pytest.mark.parametrize(
    "contents",
    [
        b"1,5\n2571,3.5\n",
        b"movieId,rating\n1,5\n6,\n2571,3.5\n\n",
        b"Film;Stars\r\nToy Story (1995);5\r\nMatrix, The (1999);3,5\r\n",
        b'Toy Story (1995), 5\n"Matrix, The (1999)",3.5',
        b"userId,movieId,rating,timestamp\n9,1,5,964982703\n9,2571,3.5,964982703\n",
        "rating\ttitle\n5\tToy Story (1995)\n3.5\tMatrix, The (1999)\n".encode("utf-16"),
    ],
)
def test_own_ratings_are_read_as_people_save_them(movielens, contents):
    assert load_own(io.BytesIO(contents), movielens) == {"1": 5, "2571": 3.5}


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (b"item,rating\n1,9\n", "from 0.5 to 5"),
        (b"item,rating\n1,good\n", 'not "good"'),
        (b"item,rating\n1,5\n1,4\n", "rated twice"),
        (b"Toy Stori,5\n", "Near matches"),
        (b"user,item,rating\na,1,5\nb,2,4\n", "several users"),
        (b"1,1,5\n1,2,5\n", "name the columns"),
        (b"item,rating\n", "no ratings"),
        (b"", "no ratings|empty"),
        (b"item,rating\n1,5\n2,4\nMatrix, The (1999),5\n", "Not every row"),
    ],
)
def test_own_ratings_that_are_wrong_are_refused_with_the_cause(movielens, contents, message):
    with pytest.raises(rec.DataError, match=message):
        load_own(io.BytesIO(contents), movielens)


def test_a_typed_rating_may_be_of_an_item_with_an_equals_sign(literal_names):
    assert parse_own(literal_names, ["=1+1=4,5", "007 = 2"]) == {"=1+1": 4.5, "007": 2}


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_saved_lists_are_every_users_whatever_the_batches(ease, tmp_path, monkeypatch, suffix):
    expected = ease.recommend(ease.ratings.user_ids.text, n=3)
    monkeypatch.setattr(base, "_ROWS_A_BATCH", 500)
    rec.save_lists(ease, path := tmp_path / f"lists.{suffix}", n=3)
    saved = pd.read_parquet(path) if suffix == "parquet" else pd.read_csv(path)
    assert saved.pop("title").notna().sum() > 2_000
    pd.testing.assert_frame_equal(saved.astype({"user": "str", "item": "str"}), expected)


def test_saved_names_are_never_formulas(literal_names, tmp_path):
    rec.save_lists(rec.method("popular").fit(literal_names), path := tmp_path / "lists.csv")
    assert ",'=1+1," in path.read_text()


def test_batches_without_a_row_are_saved_too(movielens, tmp_path):
    model = rec.method("popular").fit(movielens)
    rec.save_lists(model, path := tmp_path / "lists.parquet", min_ratings=9_999)
    assert pd.read_parquet(path).shape == (0, 5)


def test_a_cancelled_save_leaves_the_old_file(ease, tmp_path):
    def cancel(done, doing):
        if done:
            raise progress.Cancelled

    (path := tmp_path / "lists.csv").write_text("old")
    with pytest.raises(progress.Cancelled), progress.watch(cancel):
        rec.save_lists(ease, path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
