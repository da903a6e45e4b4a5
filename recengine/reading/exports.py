"""One person's export from Letterboxd, IMDb or Goodreads, matched to a catalogue."""

import re
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np

from recengine.dataset.arrays import UNKNOWN
from recengine.dataset.ratings import Ratings
from recengine.dataset.scale import Scale
from recengine.dataset.titles import Title, words


class Site(NamedTuple):
    """The names of an export's columns."""

    name: str
    sign: str
    """One that no other table has."""
    rating: str
    scale: Scale
    titles: tuple[str, ...]
    year: str = ""
    kind: str = ""
    author: str = ""
    keys: Mapping[str, str] = {}
    """By a word in the name of an attribute, the column that holds the same identifier."""


SITES = (
    Site("Letterboxd", "Letterboxd URI", "Rating", Scale(0.5, 5), ("Name",), "Year"),
    Site(
        "IMDb",
        "Const",
        "Your Rating",
        Scale(1, 10),
        ("Title", "Original Title"),
        "Year",
        "Title Type",
        keys={"imdb": "Const"},
    ),
    Site(
        "Goodreads",
        "Exclusive Shelf",
        "My Rating",
        Scale(1, 5),
        ("Title",),
        author="Author",
        keys={"goodreads": "Book Id", "isbn": "ISBN"},
    ),
)

Row = Mapping[str, str]


def site_of(columns: Collection[str]) -> Site | None:
    return next((site for site in SITES if {site.sign, site.rating} <= set(columns)), None)


def rescaled(value: float, theirs: Scale, ratings: Ratings) -> float:
    """9 out of 10 is 4.5 out of 5. Among counts, a liked item is a typical count and others 0."""
    low, high = ratings.scale
    if ratings.implicit:
        return float(np.median(ratings.values)) * (value > sum(theirs) / 2)
    if low >= 0:
        return max(low, value * high / theirs.high)
    return low + (high - low) * (value - theirs.low) / (theirs.high - theirs.low)


class Finder:
    """Finds the catalogue's item for a row of an export. In doubt it finds none."""

    def __init__(self, site: Site, ratings: Ratings) -> None:
        self._site, self._ratings = site, ratings
        self._by_key = {
            column: {_digits(key): code for code, key in enumerate(self._attribute(word)) if key}
            for word, column in site.keys.items()
        }
        self._authors, self._years = self._attribute("author"), self._attribute("year")

    def __call__(self, row: Row) -> int:
        for column, by_key in self._by_key.items():
            if (key := _digits(row.get(column, ""))) and key in by_key:
                return by_key[key]
        site, matcher = self._site, self._ratings.item_ids.matcher
        year = int(written) if (written := row.get(site.year, "")).isdecimal() else None
        titles = [Title.of(row[column], year) for column in site.titles if row.get(column)]
        # A series, an episode or a game often has nearly the name of the film that it comes from.
        is_film = not re.search(r"(?i)series|episode|game", row.get(site.kind, ""))
        for find in (matcher.named, matcher.nearly_named) if is_film else (matcher.named,):
            for title in titles:
                codes = [code for code in find(title) if self._agrees(code, title, row, is_film)]
                twins = find == matcher.named and {*map(matcher.year, codes)} == {title.year or 0}
                if len(codes) == 1 or twins:  # of one name and year, the better known
                    return max(codes, key=self._ratings.counts("item").__getitem__)
        return UNKNOWN

    def _agrees(self, code: int, title: Title, row: Row, is_film: bool) -> bool:
        surname = words(row.get(self._site.author, ""))[-1:]
        author = self._authors[code] if self._authors else None
        if author and not set(surname) <= set(words(str(author))):
            return False
        year = self._ratings.item_ids.matcher.year(code) or (self._years and self._years[code])
        return not (title.year and isinstance(year, int) and abs(year - title.year) > is_film)

    def _attribute(self, word: str) -> list[Any]:
        """The values of the first attribute with this word in its name, if there is one."""
        named = (
            c for name, c in self._ratings.catalogue.attributes.items() if word in name.lower()
        )
        column = next(named, None)
        return [] if column is None else list(column.to_pylist())


def _digits(key: object) -> str:
    """A spreadsheet drops the zeros at the start, and not everyone keeps IMDb's "tt"."""
    return re.sub(r"^tt|\W", "", str(key)).lstrip("0").upper()
