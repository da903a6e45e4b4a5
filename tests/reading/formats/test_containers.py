"""Encodings, workbooks, archives, DataFrames, and files of titles."""

import bz2
import gzip
import io
import lzma

import pandas as pd
import pytest

import recengine as rec
from recengine.reading.loader import rows_in_file_order
from tests.reading.helpers import (
    BY_NAME,
    FILMS,
    GRID,
    ROWS,
    doubt,
    expected,
    file,
    lines,
    pairs,
    read,
    titles,
    workbook,
    zipped,
)

PLAIN = lines("user,item,rating", "{name},{film},{r}")
NUMBERED = lines("user,item,rating", "{u},{i},{r}")
BY_ID = expected("{u}", "{i}")
ITEMS = list({row.i: row for row in ROWS}.values())
TITLES = {str(row.i): f"{row.film}, The (1995)" for row in ITEMS}
SHEET = [["user", "item", "rating"], *([row.name, row.film, row.r] for row in ROWS)]


@pytest.mark.parametrize(
    ("encoding", "ending"),
    [
        *(("utf-8", ending) for ending in ("\n", "\r\n", "\r")),
        *((name, "\r\n") for name in ("utf-8-sig", "utf-16", "cp1252")),
    ],
)
def test_encodings_and_line_ends(encoding, ending):
    assert pairs(read(PLAIN.replace("\n", ending).encode(encoding))) == BY_NAME


@pytest.mark.parametrize(
    ("encoding", "header", "film"),
    [
        ("cp1251", "фильм;пользователь;оценка", "Тихая река"),
        ("gbk", "电影;用户;评分", "安静的河流"),
        ("shift-jis", "映画;ユーザー;評価", "静かな川"),
    ],
)
def test_other_scripts(encoding, header, film):
    text = lines(header, film + " {i};{u};{r}")
    assert pairs(read(text.encode(encoding))) == expected("{u}", film + " {i}")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-32"])
def test_a_rare_encoding_has_to_be_named(encoding):
    with pytest.raises(rec.DataError, match="--encoding"):
        read(PLAIN.encode(encoding))
    assert pairs(read(PLAIN.encode(encoding), encoding=encoding)) == BY_NAME


def test_a_first_accent_on_the_last_line_of_a_long_file():
    text = "user,item,rating\n" + "".join(f"u{n},film,3\n" for n in range(40_000)) + "Zoë,film,4"
    assert pairs(read(text))["Zoë", "film"] == 4


def test_the_encoding_can_be_set():
    assert pairs(read("a,\xe9,1".encode("latin-1"), encoding="cp1251")) == {("a", "й"): 1}
    with pytest.raises(rec.OptionError, match="no text encoding"):
        read(PLAIN, encoding="klingon")


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress])
def test_packed(pack):
    assert pairs(read(pack(PLAIN.encode()))) == BY_NAME
    with pytest.raises(rec.DataError, match="cut short"):
        read(pack(PLAIN.encode())[:-30])


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_workbooks(kind):
    rows = [[None, row.u, row.i, row.r] for row in ROWS] + [[None, 1, 999, "?"]]
    sheets = {
        "About": [["Our club"], ["Fill in the next sheet."]],
        "2024": [[], [None, "Film club"], [], [None, "user", "item", "rating"], *rows],
        "Films": [["id", "title"], *([int(one), title] for one, title in TITLES.items())],
    }
    ratings = read(workbook(sheets, kind))
    assert pairs(ratings) == BY_ID
    assert titles(ratings) == TITLES
    assert ratings.report.changed_rows()["row"].tolist() == [len(ROWS) + 5]


def test_dates_in_a_workbook():
    rows = [[row.name, row.film, row.r, row.date.replace(tzinfo=None)] for row in ROWS]
    ratings = read(workbook({"a": [["user", "item", "rating", "date"], *rows]}))
    assert sorted(ratings.timestamps) == sorted(row.time for row in ROWS)


def test_two_sheets_of_ratings_raise_a_question():
    book = workbook({"Spring": SHEET[:9], "Autumn": SHEET})
    assert list(doubt(book).choices) == ["Spring", "Autumn"]
    assert pairs(read(book, sheet="autumn")) == BY_NAME
    with pytest.raises(rec.OptionError, match="Spring"):
        read(book, sheet="Winter")


_DAT = {
    "ratings.dat": lines("", "{u}::{i}::{r}::{time}"),
    "README": "These files contain ratings.",
}
_MOVIES = lines("", "{i}::{film}, The (1995)::Comedy|War", ITEMS)
_CSV = {
    "ratings.csv": lines("userId,movieId,rating,timestamp", "{u},{i},{r}.0,{time}"),
    "movies.csv": lines("movieId,title,genres", '{i},"{film}, The (1995)",Comedy|War', ITEMS),
    "tags.csv": lines("userId,movieId,tag,timestamp", "{u},{i},funny,{time}"),
    "links.csv": lines("movieId,imdbId,tmdbId", "{i},0{i},9{i}", ITEMS),
    "README.txt": "Summary\n=======",
}
EDITIONS = {
    "100k": {
        "u.data": lines("", "{u}\t{i}\t{r}\t{time}"),
        "u1.base": lines("", "{u}\t{i}\t{r}\t{time}", ROWS[:20]),
        "u.item": lines(
            "", "{i}|{film}, The (1995)|01-Jan-1995||http://x/?{film}%20(1995)|0|1|0|1", ITEMS
        ).encode("latin-1"),
        "u.genre": "unknown|0\nComedy|1\nDrama|2\nWar|3\n\n",
        "u.user": "1|24|M|technician|85711\n2|53|F|other|94043\n",
        "u.info": "943 users\n1682 items\n",
        "mku.sh": "#!/bin/sh",
    },
    "1m": _DAT | {"movies.dat": _MOVIES.encode("latin-1"), "users.dat": "1::F::1::10::48067\n"},
    "10m": _DAT | {"movies.dat": _MOVIES, "tags.dat": "1::101::fun::1215184630\n"},
    "25m": _CSV
    | {
        "genome-scores.csv": lines("movieId,tagId,relevance", "{i},{n},0.{r}"),
        "genome-tags.csv": "tagId,tag\n1,007\n",
    },
    "32m": _CSV | {"checksums.txt": "cf12b74f  ratings.csv\n"},
}


@pytest.mark.parametrize("edition", EDITIONS)
def test_every_edition_of_movielens(edition):
    files = {f"ml/{name}": content for name, content in EDITIONS[edition].items()}
    ratings = read(zipped({"ml/": "", "__MACOSX/ml/._ratings.csv": b"\0\5"} | files))
    assert pairs(ratings) == BY_ID
    assert titles(ratings) == TITLES
    assert list(ratings.catalogue.genres()) == ["Comedy", "War"] * len(ratings.catalogue)
    assert ratings.timestamps is not None
    assert not ratings.report.warnings()


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("", "{i}::{film}, The (1995)::"),
        ("", "{i}\t{film}, The (1995)"),
        ("", '{i},2003,"{film}, The (1995)"'),
        ("title;id", "{film}, The (1995);{i}"),
        ("id,book_id,authors,original_title,title", '{n},{i},{name},x,"{film}, The (1995)"'),
        ("anime_id,name,genre,rating", '{i},"{film}, The (1995)","Drama, War",9.1'),
        ('"ISBN";"Book-Title";"Book-Author"', '"{i}";"{film}, The (1995)";"\\"{name}\\"; jr"'),
    ],
)
def test_files_of_titles(header, row):
    assert titles(read(NUMBERED, items=file(lines(header, row, ITEMS)))) == TITLES


def test_genres_alone_for_items_that_are_named():
    ratings = read(PLAIN, items=file(lines("title,genre", "{film},Drama", ITEMS)))
    assert list(ratings.catalogue.genres()) == ["Drama"] * len(FILMS)
    assert ratings.item_ids.label(0) == FILMS[0]


def test_titles_of_other_items_are_refused():
    with pytest.raises(rec.DataError, match=r"file of titles.*No column has the ids"):
        read(NUMBERED, items=file("id,title\n1,Heat\n2,Up\n"))


def test_dataframes_and_parquet():
    frame = pd.DataFrame(ROWS)[["r", "date", "u", "i"]]
    frame = frame.set_axis(["rating", "date", "user", "item"], axis=1)
    forms = [
        frame,
        frame.astype({"user": "category", "item": float, "rating": "float32"}),
        frame.set_index(["user", "item"]),
        frame.sample(frac=1, random_state=0),
    ]
    for form in forms:
        for ratings in (rec.load(form), read(form.to_parquet())):
            assert pairs(ratings) == BY_ID
            assert sorted(ratings.timestamps) == sorted(row.time for row in ROWS)
    assert pairs(rec.load(pd.DataFrame([(r.name, r.film, r.r) for r in ROWS]))) == BY_NAME
    assert pairs(rec.load(GRID)) == pairs(read(GRID.to_parquet())) == BY_NAME


def test_rows_in_file_order():
    rows = rows_in_file_order(file("user,item,rating,time\nb,y,1,9\na,z,,8\nb,x,2,7\na,x,3,6\n"))
    assert list(rows) == ["user", "item", "rating", "timestamp"]
    assert rows.to_numpy().tolist() == [["b", "y", 1, 9], ["b", "x", 2, 7], ["a", "x", 3, 6]]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("no-such-file.csv", "Cannot open"),
        (".", "Cannot open"),
        (io.StringIO(PLAIN), "binary mode"),
        (file(""), "empty"),
        (file('{"a": {"x": 1,'), "JSON is broken"),
        (file(b"\x89PNG\r\n\x1a\n" + bytes(range(256))), "not a table"),
        (file(zipped({"photo.png": "x"})), "no table"),
        (pd.DataFrame(), "no ratings"),
    ],
)
def test_what_cannot_be_read_says_why(source, cause):
    with pytest.raises(rec.DataError, match=cause):
        rec.load(source)
