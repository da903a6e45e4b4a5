import io
from functools import partial

import numpy as np
import pandas as pd
import pytest

import recengine as rec
from recengine.methods.filters import parse_where
from tests.dataset.test_catalogue import ITEMS, RATINGS


@pytest.fixture(scope="module")
def model():
    return rec.method("popular").fit(rec.load(io.BytesIO(RATINGS), items=io.BytesIO(ITEMS)))


def listed(model, **options):
    return "".join(sorted(model.recommend("nobody", **options)["item"]))


@pytest.mark.parametrize(
    ("where", "items"),
    [
        ({"in_stock": True}, "135"),
        ({"in_stock": "no"}, "24"),
        ({"maker": "acme"}, "12"),
        ({"maker": ["Zed", "nobody"]}, "45"),
        ({"maker": "!=Zed"}, "12"),
        ({"maker": "nobody"}, ""),
        ({"maker": []}, ""),
        ({"tags": "b"}, "12"),
        ({"tags": "!=b"}, "45"),
        ({"price": 1}, "45"),
        ({"price": [">1", "<=3"]}, "12"),
        ({"year": "<2010", "in_stock": True}, "13"),
        ({"added": ">=2021-03-04"}, "245"),
        (parse_where(["price < 3", "tags=a", "maker==Zed"]), "45"),
    ],
)
def test_where_takes_any_attribute(model, where, items):
    assert listed(model, where=where, min_ratings=0) == items


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": {"instock": True}}, 'Did you mean "in_stock"'),
        ({"where": {"price": "cheap"}}, 'price is a number, not "cheap"'),
        ({"where": "in_stock"}, "attributes with their values"),
        ({"amongst": [1]}, 'Did you mean "among"'),
    ],
)
def test_a_filter_that_cannot_be_used_is_refused(model, options, message):
    with pytest.raises(rec.OptionError, match=message):
        listed(model, **options)


def test_among_and_exclude_apply_before_the_list_is_cut(model):
    assert listed(model, among=[3, 5, "gone"]) == "35"
    assert listed(model, among=[]) == ""
    assert listed(model, exclude=[1, "gone"], n=2) == "23"
    assert list(model.recommend("Ana", among=[1, 2, 3])["item"]) == ["3"]


def test_seen_items_can_be_listed(model):
    assert list(model.recommend("Ana", exclude_seen=False)["item"]) == ["1", "2", "3"]
    assert list(rec.explain_list(model, {"1": 5}, exclude_seen=False)["item"]) == ["1", "2", "3"]


def test_an_unknown_item_in_a_history_is_skipped_and_reported(model, caplog):
    assert rec.explain_list(model, {"1": 5, "gone": 4}).equals(rec.explain_list(model, {"1": 5}))
    history = rec.Ratings.from_columns(["Ana", "Ana"], ["3", "lost"], [4, 4])
    assert list(model.recommend("Ana", history=history)["item"]) == ["1", "2"]
    assert [message.rpartition(" ")[2] for message in caplog.messages] == ['"gone".', '"lost".']


def test_what_stands_for_users_has_its_evident_meaning_or_is_refused(movielens):
    model = rec.method("popular").fit(movielens)
    for users in (movielens.users, movielens.user_ids):
        assert list(model.recommend(users, 1)["user"]) == list(movielens.users)
    column = pd.DataFrame({"user": [9, 5, 4]}).query("user < 9")["user"]
    assert list(model.recommend(column, 1)["user"]) == ["5", "4"]
    for users in (pd.Series({1: 5.0, 3: 4.0}), pd.Series({"Heat (1995)": 5})):
        with pytest.raises(rec.DataError, match=r"to_dict\(\)"):
            model.recommend(users)
    for users in (movielens, movielens.to_frame(), object(), [(1, 5.0)], np.ones((2, 2))):
        with pytest.raises(rec.DataError, match="Ids are needed"):
            model.recommend(users)


def test_a_frame_in_place_of_ratings_or_a_model_is_refused(textbook, tmp_path):
    frame = textbook.to_frame()
    for call in (rec.compare, rec.tune, rec.split, partial(rec.more_like, item="ItemA")):
        with pytest.raises(rec.DataError, match=r"use load\(\) first"):
            call(frame)
    for call in (
        partial(rec.explain_list, user="User1"),
        partial(rec.save_lists, path=tmp_path / "a.csv"),
    ):
        with pytest.raises(rec.OptionError, match="A fitted model is needed"):
            call(textbook)


def test_lists_carry_columns_of_the_catalogue(model):
    listed = model.recommend(["Ana", "Cy"], columns=["title", "price", "in_stock"])
    assert listed.drop(columns=["rank", "score"]).values.tolist() == [
        ["Ana", "3", "Up", 4, True],
        ["Cy", "1", "Emma", 2.5, True],
        ["Cy", "3", "Up", 4, True],
    ]
    with pytest.raises(rec.OptionError, match='Did you mean "price"'):
        model.recommend("Ana", columns="prices")


def test_a_shops_category_keeps_its_name_and_serves_as_genres():
    items = b'item,title,category\n1,Mug,Kitchen\n2,Ball,"Toys, Games"\n3,Doll,Toys\n'
    model = rec.method("popular").fit(rec.load(io.BytesIO(RATINGS), items=io.BytesIO(items)))
    assert listed(model, where={"category": "Toys"}) == listed(model, genres="toys") == "23"
    assert listed(model, where={"category": "Toys, Games"}) == "2"


def test_reasons_follow_the_history_that_was_given(movielens):
    model, mine = rec.method("item-knn").fit(movielens), {"1": 5, "6": 4, "2571": 1}
    history = rec.Ratings.from_columns(["new"] * 3, list(mine), list(mine.values()))
    given = rec.explain_list(model, "new", 3, history=history)
    pd.testing.assert_frame_equal(given, rec.explain_list(model, mine, 3))
    with pytest.raises(rec.DataError, match=r"from 0\.5 to 5, not 100"):
        model.recommend("new", history=rec.Ratings.from_columns(["new"], ["1"], [100]))
