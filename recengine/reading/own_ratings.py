"""A newcomer's ratings as they are typed, taken away and brought back."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa

from recengine.dataset.arrays import UNKNOWN
from recengine.dataset.columns import ITEM, RATING, TITLE
from recengine.dataset.history import Rated, history_of, skipped
from recengine.dataset.ids import as_text
from recengine.dataset.ratings import Ratings, require_ratings
from recengine.dataset.report import Report
from recengine.errors import DataError, OptionError
from recengine.reading.cells import tidy
from recengine.reading.exports import Finder, Site, rescaled, site_of
from recengine.reading.formats.sources import Source, parts_of
from recengine.reading.identities import id_text
from recengine.reading.limits import LIMITS, Limits
from recengine.reading.numbers import read_numbers
from recengine.reading.options import Options
from recengine.reading.survey import Survey
from recengine.reading.table import Table, texts
from recengine.runtime.text import counted


class OwnRatings(dict[str, float]):
    """A newcomer's ratings, by the item's id."""

    def __init__(self) -> None:
        super().__init__()
        self.unmatched: list[str] = []
        """What they rated that the catalogue does not have."""
        self.notes: list[str] = []
        """All that the person should be told of the reading, in sentences."""


def as_table(ratings: Ratings, rated: Rated) -> pd.DataFrame:
    """Columns item, title (if there are titles) and rating: what `load_own` reads."""
    items, values = history_of(ratings, rated)
    titles = {} if ratings.item_ids.titles is None else {TITLE: ratings.item_ids.labels(items)}
    return pd.DataFrame({ITEM: ratings.item_ids.ids(items), **titles, RATING: values})


def parse_own(ratings: Ratings, settings: Iterable[str]) -> OwnRatings:
    """Ratings by id from texts such as "Heat (1995)=4.5"."""
    pairs = []
    for setting in settings:
        item, equals, value = setting.rpartition("=")
        if not equals:
            raise OptionError(f'Write a rating as ITEM=RATING, not "{setting}".')
        pairs.append((item, value))
    columns = (tidy(as_text(column)) for column in zip(*pairs, strict=True))
    return _checked(ratings, _by_id(ratings, *columns))


def load_own(source: Source, ratings: Ratings, limits: Limits = LIMITS) -> OwnRatings:
    """One person's ratings of the items of `ratings`, on their scale.

    The source is an export from Letterboxd, IMDb or Goodreads, or any table of items (ids or
    titles) and ratings. A blank is not rated.
    """
    require_ratings(ratings, "load_own")
    parts = parts_of(source, limits)
    # Letterboxd's zip has a diary, a watchlist and deleted entries too.
    part = parts[min(parts, key=lambda name: (not name.endswith("ratings.csv"), len(name)))]
    table = part(Options(header="no"), Report())
    if table.names is None and len(table) and _is_header(ratings, table):
        table = part(Options(header="yes"), Report())
    if warnings := table.report.warnings():
        raise DataError(f"Not every row of these ratings can be read. {warnings[0]}")
    site = site_of(table.labels)
    own = _from_table(ratings, table) if site is None else _from_export(ratings, table, site)
    if not own and not own.unmatched:
        raise DataError("The file has no ratings.")
    return _checked(ratings, own)


def _from_export(ratings: Ratings, table: Table, site: Site) -> OwnRatings:
    own, find, unrated = OwnRatings(), Finder(site, ratings), 0
    rows = [
        dict(zip(table.labels, row, strict=True))
        for row in zip(*map(texts, table.columns), strict=True)
    ]
    for row, value in zip(
        rows, read_numbers(as_text([row[site.rating] for row in rows])), strict=True
    ):
        if not value > 0:
            unrated += 1
        elif (code := find(row)) == UNKNOWN:
            year = row.get(site.year)
            own.unmatched.append(row.get(site.titles[0], "") + (f" ({year})" if year else ""))
        elif value > site.scale.high:
            raise DataError(
                f"{site.name}'s ratings go up to {site.scale.high:g}, but one is {value:g}."
            )
        else:
            own[ratings.item_ids.id(code)] = rescaled(float(value), site.scale, ratings)
    own.notes.append(f"Found {counted(len(own), 'rating')} from {site.name}.")
    if ratings.implicit:
        own.notes.append("This data has counts, so those above the middle count as chosen.")
    elif any(rescaled(end, site.scale, ratings) != end for end in site.scale):
        own.notes.append(
            f"They were moved from the scale of {site.scale} to that of {ratings.scale}."
        )
    if unrated:
        own.notes.append(f"Passed over {counted(unrated, 'row')} without a rating.")
    return own


def _from_table(ratings: Ratings, table: Table) -> OwnRatings:
    if len(table.columns) < 2:
        raise DataError("These ratings need two columns: the item's id or title, then its rating.")
    if not table.names and len(table.columns) > 2:
        raise DataError("With more than two columns, a first row has to name the columns.")
    survey = Survey(table)
    if any(len(survey.words(column)) > 1 for column in survey.best("user")):
        raise DataError("These are the ratings of several users; give those of one person.")
    item = (survey.best("item") or survey.best("title") or survey.all)[0]
    items, written = table.cells(item), table.cells((survey.best("rating") or survey.all[-1:])[0])
    rows = written.filled()
    names = id_text(items.text).take(items.codes[rows])
    return _by_id(ratings, names, written.text.take(written.codes[rows]))


def _checked(ratings: Ratings, own: OwnRatings) -> OwnRatings:
    if not own:
        raise ratings.item_ids.unknown(own.unmatched[0])
    history_of(ratings, own)
    if own.unmatched:
        own.notes.append(skipped(own.unmatched))
    return own


def _is_header(ratings: Ratings, table: Table) -> bool:
    """Its words need not be known ones, as the items tell a row of ratings from it."""
    item, value = (texts(table.columns[column][:1])[0] for column in (0, -1))
    return item not in ratings.item_ids and bool(np.isnan(read_numbers(as_text(value))[0]))


def _by_id(ratings: Ratings, names: pa.Array, written: pa.Array) -> OwnRatings:
    own, ids = OwnRatings(), ratings.item_ids
    for name, text, value in zip(
        names.to_pylist(), written.to_pylist(), read_numbers(written), strict=True
    ):
        if np.isnan(value):
            raise DataError(f'The rating of "{name}" must be a number, not "{text}".')
        if (code := ids.resolve(name)[0]) == UNKNOWN:
            own.unmatched.append(name)
        elif (earlier := own.setdefault(ids.id(code), float(value))) != value:
            raise DataError(f'"{name}" is rated twice: {earlier:g} and {value:g}.')
    return own
