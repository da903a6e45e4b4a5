"""Titles and attributes, wherever they stand, and the person's choice among them."""

import pytest

import recengine as rec
from recengine.reading.cleaned import cleaned_csv
from tests.reading.helpers import ROWS, file, lines, read, titles, zipped

ITEMS = list({row.i: row for row in ROWS}.values())
TITLES = {str(row.i): row.film for row in ITEMS}
RATED = lines("user,item,rating", "{u},{i},{r}")
SHOP = lines(
    "customer,sku,Description,quantity,shelf,country,price,note",
    "{u},{i},{film},{r},{i:.0e},c{u},{n}.5,fine",
)


def test_what_is_constant_for_an_item_goes_into_the_catalogue():
    ratings = read(SHOP + "1,101,damaged,1,1e+02,c1,3,fine\n")
    assert titles(ratings) == TITLES
    assert list(ratings.catalogue.attributes) == ["shelf"]
    assert ratings.report.chosen["title"] == "Description"
    assert list(ratings.report.understood.iloc[0]) == ["1", "101", "Amber Coast", ROWS[0].r]


def test_the_titles_of_reviews_are_not_the_items():
    assert read(lines("user,item,rating,title", "{u},{i},{r},Nice {r}")).item_ids.titles is None


def test_the_title_and_the_attributes_can_be_chosen():
    items = lines(
        "item,title,alias,category,url,maker", "{i},{film},A{i},Drama,http://x/{i},{r}x", ITEMS
    )
    report = read(RATED, items=file(items)).report
    assert report.attributes["url"] == "a URL"
    assert '"url" (a URL)' in str(report)
    ratings = read(RATED, items=file(items), title_column="alias", attributes=["category", "url"])
    assert titles(ratings)["101"] == "A101"
    assert ratings.catalogue.chosen == ("category", "url")
    assert ratings.report.attributes["maker"] == "not chosen"
    assert read(RATED, items=file(items), title_column="none").item_ids.titles is None
    assert read(RATED, items=file(items), attributes="none").catalogue.chosen == ()
    for option in ("title_column", "attributes"):
        with pytest.raises(rec.OptionError, match='no column "colour"'):
            read(RATED, items=file(items), **{option: "colour"})


def test_a_table_of_items_in_the_same_zip_may_have_any_name():
    people = lines("id,name,age", "{i},{name},3{r}", ITEMS)
    films = lines("id,name,length", "{i},{film},9{r}", ITEMS)
    ratings = read(zipped({"a.csv": people, "export.csv": RATED, "stuff.csv": films}))
    assert titles(ratings) == TITLES


def test_genres_as_unnamed_columns_of_0_and_1():
    flags = "|".join("01000100" + "0" * 11)
    ratings = read(RATED, items=file(lines("", "{i}|{film}|01-Jan-1995||http://x|" + flags, ITEMS)))
    assert titles(ratings) == TITLES
    assert list(ratings.catalogue.genres()) == ["Action", "Comedy"] * len(ITEMS)


def test_the_cleaned_table_keeps_the_attributes_that_are_learned_from():
    header = "item,title,year,tags,in_stock,date,user"
    rows = [row._replace(name=["yes", "no"][n % 2]) for n, row in enumerate(ITEMS)]
    items = lines(header, "{i},{film},19{r}9,a|b{r},{name},{date:%Y-%m-%d},{name}!", rows)
    ratings = read(RATED, items=file(items))
    again = read(cleaned_csv(ratings))
    assert again.timestamps is None
    assert [each.to_pylist() for each in again.catalogue.attributes.values()] == [
        each.to_pylist() for each in ratings.catalogue.attributes.values()
    ]
