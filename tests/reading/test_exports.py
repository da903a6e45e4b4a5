import io
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import recengine as rec

EXPORTS = Path(__file__).parents[1] / "exports"
FILMS = {"2571": 5, "4973": 4.5, "47": 4, "60069": 4.5, "1201": 3.5, "6": 2, "5618": 5}


def letterboxd(rows):
    table = pd.DataFrame(rows, columns=["Name", "Year", "Rating"]).assign(**{"Letterboxd URI": "x"})
    return io.BytesIO(table.to_csv(index=False).encode())


@pytest.mark.parametrize("name", ["letterboxd-ratings.csv", "imdb-ratings.csv"])
def test_a_film_export_is_matched_and_put_on_the_scale(movielens, name):
    mine = rec.load_own(EXPORTS / name, movielens)
    assert mine == FILMS
    assert [title.endswith("That Is Not There (2024)") for title in mine.unmatched] == [True]
    assert ("moved from the scale of 1 to 10" in " ".join(mine.notes)) == name.startswith("imdb")
    assert not set(rec.method("popular").fit(movielens).recommend(mine, 99)["item"]) & set(mine)


def test_letterboxds_zip_is_read_as_downloaded(movielens):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("diary.csv", letterboxd([("Up", 2009, 1)]).read())
        archive.writestr("deleted/ratings.csv", letterboxd([("Up", 2009, 1)]).read())
        archive.write(EXPORTS / "letterboxd-ratings.csv", "ratings.csv")
    assert rec.load_own(packed, movielens) == FILMS


def test_books_go_by_isbn_or_by_title_and_author():
    books = pd.DataFrame(
        [
            ("a", "Another edition", "439023483", "Suzanne Collins"),
            ("b", "Harry Potter and the Sorcerer's Stone", "1", "J.K. Rowling, Mary GrandPré"),
            ("c", "Pride and Prejudice", "2", "Someone Else"),
            ("d", "Pride & Prejudice", "3", "Jane Austen"),
            ("e", "To Kill a Mockingbird", "4", "Harper Lee"),
            ("99999992", "A Book That Is Not There", "5", "Somebody"),
        ],
        columns=["item", "title", "isbn", "authors"],
    )
    rows = pd.DataFrame({"user": [*"xxxyyy"], "item": books["item"], "rating": [1, 2, 3, 4, 5, 5]})
    mine = rec.load_own(EXPORTS / "goodreads-library.csv", rec.load(rows, items=books))
    assert (mine, mine.unmatched) == ({"a": 4, "b": 5, "d": 3}, ["A Book That Is Not There"])
    assert "Passed over 1 row without a rating." in mine.notes


@pytest.mark.parametrize(
    ("title", "year", "item"),
    [
        ("Heat", 1996, "6"),
        ("Heat", 2005, None),
        ("The Empire Strikes Back", 1980, "1196"),
        ("Star Wars", 1977, "260"),
        ("Léon: The Professional", 1994, "293"),
        ("Rocky 2", 1979, "2409"),
        ("Ice Age: The Meltdown", 2006, "44022"),
        ("Inception: The Making Of", 2010, None),
        ("Hansel & Gretel", 2013, None),
        ("Runaway", 2010, None),
        ("Toy Story 4", 2010, None),
        ("Kill Bill: Vol. 3", 2004, None),
        ("La Vita è bella", 1997, "2324"),
        ("Twelve Monkeys", 1995, "32"),
    ],
)
def test_titles_match_across_their_spellings_and_no_further(movielens, title, year, item):
    mine = rec.load_own(letterboxd([("Jumanji", 1995, 3), (title, year, 4)]), movielens)
    assert mine == {"2": 3} | ({item: 4} if item else {})


@pytest.mark.parametrize(
    ("scale", "expected"), [((0, 10), [1, 9]), ((1, 5), [1, 4.5]), ((-9, 9), [-9, 7])]
)
def test_the_scale_is_mapped_once(scale, expected):
    ratings = rec.load(
        pd.DataFrame(
            {
                "user": ["a", "a", "b"],
                "item": ["Up (2009)", "Her (2013)", "Up (2009)"],
                "rating": [1, 2, 3],
            }
        ),
        scale=scale,
    )
    assert (
        list(rec.load_own(letterboxd([("Up", 2009, 0.5), ("Her", 2013, 4.5)]), ratings).values())
        == expected
    )
