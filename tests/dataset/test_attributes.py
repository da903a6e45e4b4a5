from dataclasses import replace
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import recengine as rec
from recengine.dataset.attributes import attribute_uses, item_tags
from tests.tables import random_ratings

BOOKS = pd.DataFrame(
    {
        "item": [1, 2, 3, 4],
        "title": ["Red Sky (Skies, #1)", "Blue Sky (Skies, #2)", "The Red Sea", "The End"],
        "authors": ["Ann Lee, Bo Chan", "Ann Lee", "Bo Chan", None],
        "genres": ["Drama|War", "Drama", None, "War"],
        "published": [1996, 1991, 2004, 1999],
        "in_stock": ["yes", "no", "yes", "yes"],
        "brand_id": [7, 7, 9, 9],
        "isbn": ["043902348X", "0439554934", "0316015849", "0061120081"],
        "cover": [f"https://example.org/{n}.jpg" for n in range(4)],
        "averageRating": [4.1, 3.2, 3.3, 4.0],
        "ratings_5": [10, 10, 30, 2],
    }
)
RATED = pd.DataFrame({"user": list("aabbc"), "item": [1, 2, 1, 3, 2], "rating": [4, 3, 5, 2, 1]})


def tags_of(ratings, item):
    matrix, attributes, values = item_tags(ratings)
    row = matrix[[ratings.item_ids.code(item)]]
    assert set(matrix.data) <= {1}
    return {(attributes[tag], values[tag]) for tag in row.indices}


def test_each_kind_of_column_becomes_tags():
    ratings = rec.load(RATED, items=BOOKS)
    assert tags_of(ratings, 1) == {
        *[("authors", "Ann Lee"), ("authors", "Bo Chan"), ("genres", "Drama"), ("genres", "War")],
        *[("published", "1990s"), ("published", "1995 to 1999"), ("in_stock", "yes")],
        *[("brand_id", "7"), ("series", "Skies"), ("title", "red"), ("title", "sky")],
    }
    assert ("genres", "War") in tags_of(ratings, 4)
    assert {
        name: why for name, why in attribute_uses(ratings).items() if why and name in BOOKS
    } == {
        "isbn": "an id",
        "cover": "a URL",
        "averageRating": "sums up ratings",
        "ratings_5": "sums up ratings",
    }


def test_a_choice_overrides():
    ratings = rec.load(RATED, items=BOOKS)
    chosen = replace(ratings, catalogue=replace(ratings.catalogue, chosen=("ratings_5",)))
    assert [name for name, why in attribute_uses(chosen).items() if not why] == ["ratings_5"]
    assert tags_of(chosen, 1) == {("ratings_5", "10")}


def test_without_attributes_or_titles_there_are_no_tags():
    ratings = random_ratings(0)
    tags = item_tags(ratings)
    assert (tags.matrix.shape, tags.attributes, tags.values) == ((11, 0), [], [])


def test_a_title_gives_its_year_and_a_surname_stays_with_its_first_name():
    items = {
        "item": [1, 2, 3],
        "title": ["Heat (1995)", "Up (2009)", "1984"],
        "director": ["Mann, Michael", "Docter, Pete; Peterson, Bob", "Radford, Michael"],
    }
    ratings = rec.load(RATED, items=pd.DataFrame(items))
    years = {("year", "1990s"), ("year", "1995 to 1999")}
    assert tags_of(ratings, 1) == {("director", "Mann, Michael"), *years}
    assert tags_of(ratings, 3) == {("director", "Radford, Michael")}


@pytest.mark.parametrize("seed", range(3))
def test_summaries_under_other_names_are_found_by_the_ratings(seed):
    random = np.random.default_rng(seed)
    price, audience = random.uniform(1, 50, 200).round(2), random.uniform(0.05, 0.5, 200)
    users, items = np.nonzero(random.random((150, 200)) < audience)
    quality = 2.5 + price / 50 + random.normal(0, 0.3, 200)
    values = np.clip(random.normal(quality[items]).round(), 1, 5)
    frame = pd.DataFrame({"user": users, "item": items, "rating": values})
    rated = frame.groupby("item")["rating"]
    columns = {
        "a": rated.mean().round(2),
        "b": rated.size(),
        "c": rated.agg(lambda each: (each == 5).sum()),
        "d": (20 * rated.mean()).round(),
        "e": quality.round(2),  # a mean over far more ratings than these
        "price": price,
        "noise": random.normal(size=200),
    }
    catalogue = pd.DataFrame(columns).rename_axis("item").reset_index()
    ratings = rec.load(frame.sample(frac=0.8, random_state=seed), items=catalogue)
    assert [name for name, why in attribute_uses(ratings).items() if not why] == ["price", "noise"]
    tags = item_tags(ratings)
    assert tags.attributes == ["price"] * 8 + ["noise"] * 8
    assert set(tags.matrix.sum(axis=0)) <= {24, 25, 26}


@pytest.mark.parametrize(
    "column",
    [
        pa.array([None, None, None], pa.float64()),
        pa.array([None, None, None], pa.large_string()),
        pa.array([None, [], [None]], pa.list_(pa.large_string())),
        pa.array([1.5, np.inf, np.nan]),
        pa.array([np.nan, None, np.nan]),
        pa.array([",", " ", ""]),
        pa.array([datetime(2020, 1, 2), None, datetime(2021, 1, 2)]),
        pa.array(["$4.50", "$1,200", None]),
        pa.array([True, None, False]),
    ],
    ids=lambda column: str(column.to_pylist()),
)
@pytest.mark.parametrize("chosen", [None, ("odd",)])
def test_an_odd_column_gives_tags_only_where_it_has_a_value(column, chosen):
    ratings = rec.load(RATED)
    catalogue = replace(ratings.catalogue, attributes={"odd": column}, chosen=chosen)
    matrix, _, values = item_tags(replace(ratings, catalogue=catalogue))
    assert not matrix[np.array(column.is_null(nan_is_null=True))].nnz
    assert all(values)
