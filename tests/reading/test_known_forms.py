"""Tables with one rating a row, laid out as well-known data sets and exports are."""

import json

import pytest

import recengine as rec
from tests.reading.helpers import ROWS, expected, lines, pairs, read

IDS, NAMES = ("{u}", "{i}"), ("{name}", "{film}")

# The header, a row, and where the user and the item are.
RATED = {
    "book-crossing": (
        '"User-ID";"ISBN";"Book-Rating"',
        '"{u}";"0345{i}04X";"{r}"',
        ("{u}", "0345{i}04X"),
    ),
    "amazon, user first": ("", "A2X{u}QZ7,B000{i}ABC,{r}.0,{time}", ("A2X{u}QZ7", "B000{i}ABC")),
    "amazon, item first": ("", "B000{i}ABC,A2X{u}QZ7,{r}.0,{time}", ("A2X{u}QZ7", "B000{i}ABC")),
    "amazon, parent": ("user_id,parent_asin,rating,timestamp", "{u},{i},{r}.0,{time}000", IDS),
    "amazon, food": (
        "Id,ProductId,UserId,ProfileName,HelpfulnessNumerator,Score,Time,Summary,Text",
        '{n},{i},{u},{name},1,{r},{time},Good,"Said ""yes"", then\nleft; {n}"',
        IDS,
    ),
    "amazon, tsv": (
        "marketplace\tcustomer_id\treview_id\tproduct_id\tproduct_parent\tproduct_title\t"
        "star_rating\thelpful_votes\treview_headline\treview_date",
        'US\t{u}\tR{n}\t{i}\t9{i}\t{film}\t{r}\t0\t"So good, 12" long\t{date:%Y-%m-%d}',
        IDS,
    ),
    "goodreads interactions": (
        "user_id,book_id,is_read,rating,is_reviewed",
        "{u},{i},1,{r},0",
        IDS,
    ),
    "yelp": (
        "review_id,user_id,business_id,stars,useful,funny,text,date",
        "r{n},{u},{i},{r},0,1,Nice,{date:%Y-%m-%d %H:%M:%S}",
        IDS,
    ),
    "restaurants": ("userID,placeID,rating,food_rating,service_rating", "{u},{i},{r},1,2", IDS),
    "recbole": (
        "user_id:token\titem_id:token\trating:float\ttimestamp:float",
        "{u}\t{i}\t{r}\t{time}",
        IDS,
    ),
    "beer": (
        "brewery_id,review_time,review_overall,review_aroma,review_profilename,beer_name,beer_abv",
        "7,{time},{r},2,{name},{film},5.5",
        NAMES,
    ),
    "letterboxd scrape": ("_id,movie_id,rating_val,user_id", "5fc{n},{i},{r},{u}", IDS),
    "anime list": (
        "username,anime_id,my_watched_episodes,my_score,my_status",
        "{u},{i},12,{r},2",
        IDS,
    ),
    "recipes": ("user_id,recipe_id,date,rating,u,i", "{u},{i},{date:%Y-%m-%d},{r},0,1", IDS),
    "critics": ("critic,title,rating", "{name},{film},{r}", NAMES),
    "name and film": ("Name,Film,Stars", "{name},{film},{r} stars", NAMES),
    "film called name": ("User,Name,Rating", "{name},{film},{r}", NAMES),
    "a form": (
        "Timestamp,What is your name?,Which film did you watch?,How would you rate it?",
        "{date:%m/%d/%Y %H:%M:%S},{name},{film},{r}",
        NAMES,
    ),
    "a form, film first": (
        "Timestamp,Which movie did you see?,Who are you?,Your rating out of 5",
        "{date:%m/%d/%Y %H:%M:%S},{film},{name},{r}",
        NAMES,
    ),
    "french": ("Note;Film;Utilisateur", "{r},0;{film};{name}", NAMES),
    "unknown language": ("mtumiaji,filamu,alama", "{name},{film},{r}", NAMES),
    "short names": ("u,i,r", "{u},{i},{r}", IDS),
    "short names, item first": ("i,u,r", "{i},{u},{r}", IDS),
    "no header, item first": ("", "movie{i},user{u},{r}", ("user{u}", "movie{i}")),
    "no header, rating first": ("", "{r},{name},{film}", NAMES),
    "no header, rating between": ("", "{name},{r},{film}", NAMES),
    "no header, time first": ("", "{time},{u},{i},{r}", IDS),
    "no header, an index": ("", "{n},{u},{i},{r}", IDS),
    "pandas without names": (",0,1,2", "{n},{u},{i},{r}", IDS),
    "pandas without names or index": ("0,1,2", "{u},{i},{r}", IDS),
    "r": ('"user" "item" "rating"', '"{n}" "{name}" "{film}" {r}', NAMES),
    "r without names": ('"","V1","V2","V3"', '"{n}",{u},{i},{r}', IDS),
    "spark": ("_c0,_c1,_c2,_c3", "{u},{i},{r},{time}", IDS),
    "numpy": ("", "{u:.18e} {i:.18e} {r:.18e}", IDS),
    "floats": ("user,item,rating", "{u}.0,{i}.0,{r}.0", IDS),
    "aligned": ("user   item  rating", "{u:4}   {i:4}  {r:6}", IDS),
    "aligned with tabs": ("", "{u}\t\t{i}\t{r}", IDS),
    "spaces after commas": (
        "user, item, rating",
        '{name}, "{film}, The", {r}',
        ("{name}", "{film}, The"),
    ),
    "trailing separator": ("user;item;rating", "{name};{film};{r};", NAMES),
    "comments": ("# Our club\n# user item rating", "{u} {i} {r}", IDS),
    "konect": ("% bip weighted\n% 58 11 7", "{u} {i} {r} {time}", IDS),
    "matrix market": (
        "%%MatrixMarket matrix coordinate real general\n11 323 58",
        "{u} {i} {r}",
        IDS,
    ),
    "markdown": ("| user | item | rating |\n|---|---|---:|", "| {name} | {film} | {r} |", NAMES),
    "excel's hint": ("sep=;\nuser;item;rating", "{name};{film};{r}", NAMES),
    "whole lines quoted": ('"user,item,rating"', '"{name},{film},{r}"', NAMES),
    "ids as formulas": ("user,isbn,rating", '{u},="0{i}",{r}', ("{u}", "0{i}")),
    "out of five": ("user,item,rating", "{name},{film},{r}/5", NAMES),
    "ids and names": ("user_id,user_name,movie_id,title,rating", "{u},{name},{i},{film},{r}", IDS),
    "own and others' ratings": (
        "user,Title,IMDb Rating,Your Rating",
        "{name},{film},7.1,{r}",
        NAMES,
    ),
}

COUNTED = {
    "last.fm": ("userID\tartistID\tweight", "{u}\t{i}\t{r}{n}", IDS, "{r}{n}"),
    "million songs": ("", "b80{u}\tSO{i}\t{r}{n}", ("b80{u}", "SO{i}"), "{r}{n}"),
    "last.fm with names": ("", "a{u}\t3bd-{i}\t{film}\t{r}{n}", ("a{u}", "3bd-{i}"), "{r}{n}"),
    "shop": (
        "InvoiceNo,StockCode,Description,Quantity,InvoiceDate,UnitPrice,CustomerID,Country",
        "5{n},{i},{film},{r},{date:%m/%d/%Y %H:%M},2.55,{u}.0,Peru",
        IDS,
        "{r}",
    ),
    "web shop": (
        "Name,Email,Created at,Lineitem quantity,Lineitem name,Lineitem price",
        "#10{n},{u}@example.org,{date:%Y-%m-%d},{r},{film},2.{r}",
        ("{u}@example.org", "{film}"),
        "{r}",
    ),
    "orders": ("order_id,customer_id,product_id,price", "{n},{u},{i},{r}.99", IDS, "1"),
    "events": (
        "timestamp,visitorid,event,itemid,transactionid",
        "{time}117,{u},view,{i},",
        IDS,
        "1",
    ),
    "hours played": ("", '{u},"{film}",play,{hours},0', ("{u}", "{film}"), "{hours}"),
    "pairs": ("", "{u},{i}", IDS, "1"),
    "pairs and times": ("", "{u},{i},{time}", IDS, "1"),
    "tags": ("userId,movieId,tag,timestamp", "{u},{i},funny,{time}", IDS, "1"),
}

ONE_PERSON = {
    "goodreads": (
        "Book Id,Title,Author,Author l-f,ISBN,My Rating,Average Rating,Publisher,Number of Pages,"
        "Year Published,Date Read,Date Added,Exclusive UploadStore,Read Count,Owned Copies",
        '{n},Book {n},{name},"X, {name}","=""0{n}""",{r},4.1,Pan,300,1999,,{date:%Y/%m/%d},ok,1,0',
    ),
    "imdb": (
        "Const,Your Rating,Date Rated,Title,URL,Title Type,IMDb Rating,Runtime (mins),Year,Genres,"
        "Num Votes,Release Date,Directors",
        "tt{n:07},{r},{date:%Y-%m-%d},Film {n},http://x/{n},Movie,7.{r},99,1999,Drama,{time},"
        "1999-01-01,{name}",
    ),
    "letterboxd": (
        "Date,Name,Year,Letterboxd URI,Rating",
        "{date:%Y-%m-%d},Film {n},19{r}9,https://boxd.it/{n},{r}",
    ),
    "letterboxd diary": (
        "Date,Name,Year,Letterboxd URI,Rating,Rewatch,Tags,Watched Date",
        "{date:%Y-%m-%d},{film},19{r}9,https://boxd.it/{n},{r},,,{date:%Y-%m-%d}",
    ),
    "movielens": (
        "movie_id,imdb_id,tmdb_id,rating,average_rating,title",
        "{n},0{n},9{n},{r},3.5,F{n}",
    ),
    "netflix history": ("Title,Date", '"Film {n}","{date:%m/%d/%y}"'),
    "a list": ("Title,Director,Rating", "Film {n},{name},{r}"),
    "titles alone": ("movieId,title,genres", "{n},Film {n},Drama|War"),
}


@pytest.mark.parametrize("form", RATED)
def test_ratings(form):
    header, row, ids = RATED[form]
    ratings = read(lines(header, row))
    assert pairs(ratings) == expected(*ids)
    assert not ratings.implicit
    if "{time}" in row or "{date" in row:
        assert sorted(ratings.timestamps) == sorted(each.time for each in ROWS)


@pytest.mark.parametrize("form", COUNTED)
def test_counts_and_bare_interactions(form):
    header, row, ids, value = COUNTED[form]
    ratings = read(lines(header, row))
    assert pairs(ratings) == expected(*ids, value)
    assert ratings.implicit


@pytest.mark.parametrize("form", ONE_PERSON)
def test_one_persons_export_has_no_user_column(form):
    with pytest.raises(rec.DataError, match="no user column"):
        read(lines(*ONE_PERSON[form]))


def test_blocks_of_ratings_under_each_item():
    text = "".join(
        lines(f"{item}:", "{u},{r},{date:%Y-%m-%d}", [row for row in ROWS if row.i == item])
        for item in sorted({row.i for row in ROWS})
    )
    ratings = read(text)
    assert pairs(ratings) == expected(*IDS)
    assert ratings.timestamps is not None
    assert not ratings.report.changes


@pytest.mark.parametrize(
    "record",
    [
        lambda r: {
            "reviewerID": r.u,
            "asin": r.i,
            "reviewerName": r.name,
            "helpful": [0, 1],
            "overall": r.r,
            "vote": "12",
            "unixReviewTime": r.time,
            "reviewTime": f"{r.date:%m %d, %Y}",
        },
        lambda r: {
            "rating": r.r,
            "title": f"Nice {r.n}",
            "images": [],
            "asin": r.i,
            "parent_asin": 5,
            "user_id": r.u,
            "timestamp": r.time * 1000,
        },
        lambda r: {
            "user_id": r.u,
            "book_id": r.i,
            "review_id": r.n,
            "rating": r.r,
            "n_votes": 2,
            "date_added": f"{r.date:%a %b %d %H:%M:%S +0000 %Y}",
            "read_at": "",
        },
        lambda r: {
            "user": {"id": r.u, "name": r.name},
            "movie": {"id": r.i, "title": r.film},
            "rating": r.r,
            "rated_at": r.date.isoformat(),
        },
    ],
)
def test_json_records(record):
    records = [record(row) for row in ROWS]
    as_lines = "\n".join(map(json.dumps, records))
    for text in (as_lines, json.dumps(records, indent=1), json.dumps({"n": 1, "stuff": records})):
        ratings = read(text)
        assert pairs(ratings) == expected(*IDS)
        assert sorted(ratings.timestamps) == sorted(row.time for row in ROWS)
