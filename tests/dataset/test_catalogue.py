import io
from datetime import datetime

import numpy as np
import pytest

import recengine as rec

RATINGS = b"user,item,rating\nAna,1,4\nAna,2,3\nBen,1,5\nBen,3,2\nCy,2,1\n"
ITEMS = b"""item,title,genres,year,price,in_stock,isbn,tags,added,maker
1,Emma,Drama|War,1996,2.5,yes,0439023483,a|b,2020-01-02,Acme
2,Heat,Crime,,3,no,0439554934,b,2021-03-04,Acme
3,Up,,2009,4,yes,0316015849,,,
4,Emma,Drama,2020,1,no,0061120081,c|a,2022-05-06,Zed
5,Rain,Drama,2021,1,yes,0743273567,a,2022-05-06,Zed
"""


@pytest.fixture
def ratings():
    return rec.load(io.BytesIO(RATINGS), items=io.BytesIO(ITEMS))


def test_every_item_and_every_column_is_kept_with_its_type(ratings):
    columns = {name: each.to_pylist() for name, each in ratings.catalogue.attributes.items()}
    assert list(ratings.catalogue.to_frame()["title"]) == ["Emma", "Heat", "Up", "Emma", "Rain"]
    assert columns["genres"] == [["Drama", "War"], ["Crime"], None, ["Drama"], ["Drama"]]
    assert columns["year"] == [1996, None, 2009, 2020, 2021]
    assert columns["price"] == [2.5, 3, 4, 1, 1]
    assert columns["in_stock"] == [True, False, True, False, True]
    assert columns["isbn"][0] == "0439023483"
    assert columns["tags"] == [["a", "b"], ["b"], None, ["c", "a"], ["a"]]
    assert columns["added"][0] == datetime(2020, 1, 2)
    assert columns["maker"] == ["Acme", "Acme", None, "Zed", "Zed"]
    assert "also keeps 2 items without a rating" in str(ratings.report)
    assert list(ratings.items) == ["1", "2", "3"]


def test_an_item_without_a_rating_can_be_asked_about(ratings):
    model = rec.method("bias").fit(ratings)
    why = model.explain("Ana", "Rain")
    assert "The item has no other rating" in why.fallback
    assert why.prediction == pytest.approx(model.predict("Ana", "not listed")[0])
    assert list(model.recommend("Ana")["item"]) == ["3"]
    assert sorted(model.recommend("Ana", min_ratings=0)["item"]) == ["3", "4", "5"]


def test_a_rated_item_keeps_a_title_that_an_unrated_one_shares(ratings):
    assert ratings.item_ids.labels(np.array([0, 3])) == ["Emma", "Emma [4]"]


def test_a_catalogue_of_tags_alone_has_no_titles():
    ratings = rec.load(io.BytesIO(RATINGS), items=io.BytesIO(b"item,tags\n1,a|b\n2,b|c\n"))
    assert ratings.item_ids.titles is None
    assert ratings.catalogue.attributes["tags"].to_pylist() == [["a", "b"], ["b", "c"], None]


def test_an_empty_column_of_a_wide_table_is_an_item():
    ratings = rec.load(io.BytesIO(b"user,Alien,Heat,Up,Rain\nAna,4,,3,\nBen,5,2,,\nCy,1,2,3,\n"))
    assert (len(ratings.items), "Rain" in ratings.item_ids) == (3, True)


def test_attributes_count_in_the_digest(ratings):
    other = rec.load(io.BytesIO(RATINGS), items=io.BytesIO(ITEMS.replace(b"Zed", b"Zeb")))
    assert other.digest != ratings.digest
