"""The items' titles and attributes, from a table of their own or from beside the ratings."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from recengine.dataset.arrays import UNKNOWN
from recengine.dataset.catalogue import Catalogue
from recengine.dataset.columns import GENRES
from recengine.dataset.ids import Ids, as_text
from recengine.dataset.ratings import Ratings
from recengine.errors import DataError
from recengine.reading.cells import Cells, matches, rewritten
from recengine.reading.cleaning import Rows
from recengine.reading.entries import Entries
from recengine.reading.identities import id_text
from recengine.reading.numbers import read_numbers, read_votes
from recengine.reading.survey import Survey
from recengine.reading.table import Table
from recengine.runtime.text import counted, quoted

_FEWEST_FLAGS = 3
_FIRST_COLUMNS = 3
_CODE = r"^[+-]?0\d|^\d{16,}$"
"""Digits that would change as a number, as an ISBN's do."""


def read_catalogue(ratings: Ratings, table: Table, flag_names: list[str]) -> Catalogue:
    """`flag_names` names the genres of a table that has an unnamed column of 0 and 1 for each."""
    if not len(table) or not table.columns:
        raise DataError("The table is empty.")
    survey = Survey(table)
    key = _key_column(ratings, survey)
    worded = [
        column
        for column in survey.all
        if column != key
        and survey.filled(column)
        and not (survey.is_numeric(column) or survey.is_dates(column))
    ]
    genres = survey.best("genres")
    titles = survey.best("title", "name", "item", besides=set(survey.all) - set(worded))
    if not table.names:
        genres = [column for column in worded[1:] if _lists_genres(table, column)]
    if not titles and survey.roles[key] != "title":
        titles = [
            column
            for column in worded
            if column not in genres and not survey.roles[column] and _may_name_items(table, column)
        ]
    flags, genre_text = (
        ([], _expanded(table.cells(genres[0]))) if genres else _flagged(survey, flag_names)
    )
    used = {key, *titles[:1], *genres[:1], *flags}
    others = [c for c in survey.all if c not in used and table.variety(c)]
    if not (titles or others) and genre_text is None:
        raise DataError(
            f"There is no column of titles or attributes among {quoted(*table.labels)}."
        )
    title_text = _expanded(table.cells(titles[0])) if titles else None
    attributes = {table.labels[column]: table.cells(column) for column in others}
    return _catalogue(_ids(table, key), title_text, genre_text, attributes)


def summary(source: str, ratings: Ratings) -> str:
    """What the catalogue holds, for the report."""
    catalogue, titles, rated = (
        ratings.catalogue,
        ratings.item_ids.titles,
        ratings.with_ratings("item"),
    )
    titled = 0 if titles is None else len(rated) - titles.take(rated).null_count
    sentences = [f"{source} gives titles to {titled:,} of {counted(len(rated), 'item')}."]
    if catalogue.attributes:
        sentences.append(f"Their attributes are {quoted(*catalogue.attributes)}.")
    if unrated := len(catalogue) - len(rated):
        sentences.append(f"The catalogue also keeps {counted(unrated, 'item')} without a rating.")
    return " ".join(sentences)


def beside_ratings(rows: Rows, entries: Entries) -> Catalogue | None:
    """The titles and genres that the table of ratings gives, and the items that it only names."""
    titles, genres = (_of_each_item(rows, cells) for cells in (entries.titles, entries.genres))
    if titles is None and genres is None and not len(entries.unrated):
        return None
    valued = np.flatnonzero(np.bincount(rows.item_codes, ~np.isnan(rows.values), len(rows.items)))
    described = _catalogue(rows.items.text, titles, genres, {})
    ids = rows.items.take(valued).union(Ids("item", as_text(entries.unrated)))
    return described.on(Ids("item", ids.text.filter(matches(ids.text, r"(?s)."))))


def _of_each_item(rows: Rows, cells: Cells | None) -> pa.Array | None:
    """A text for each item, if the table always gives the same one."""
    if cells is None:
        return None
    filled = cells.filled()
    items, codes = rows.item_codes[filled], cells.codes[filled]
    each = np.full(len(rows.items), UNKNOWN)
    each[items] = codes
    if not len(items) or (each[items] != codes).any():  # as the titles of reviews would
        return None
    return cells.text.take(pa.array(each, mask=each == UNKNOWN))


def _catalogue(
    ids: pa.Array, titles: pa.Array | None, genres: pa.Array | None, attributes: dict[str, Cells]
) -> Catalogue:
    """From a row an item. Of two rows for one item the same wins, whichever comes first."""
    texts = [titles, genres, *map(_expanded, attributes.values())]
    keys = [ids, *(_filled(text) for text in texts if text is not None)]
    table = pa.table(keys, [str(number) for number in range(len(keys))])
    order = np.array(pc.sort_indices(table, [(name, "ascending") for name in table.column_names]))
    ordered = ids.take(order).to_pandas()
    rows = order[~ordered.duplicated() & (ordered != "")]
    typed = {name: _typed(cells.text).take(cells.codes[rows]) for name, cells in attributes.items()}
    if genres is not None and (tags := _tags(genres.take(rows), "|,;")).null_count < len(rows):
        typed = {GENRES: tags} | typed
    named = None if titles is None else as_text(_filled(titles).take(rows))
    return Catalogue(Ids("item", as_text(ids.take(rows)), named), typed)


def _filled(text: pa.Array) -> pa.Array:
    return pc.if_else(pc.equal(text, ""), None, text)


def _tags(text: pa.Array, separators: str = "|") -> pa.Array:
    """Lists from "Comedy|War", or from "['Comedy', 'War']" as Python writes them."""
    joined = rewritten(
        as_text(text),
        (r"^\(no genres listed\)$|^\[|\]$", ""),
        (rf"""['"]?\s*[{separators}][{separators}\s]*['"]?""", "|"),
        (r"""^['"|]|['"|]$""", ""),
    )
    return pc.split_pattern(_filled(joined), "|")


def _typed(text: pa.Array) -> pa.Array:
    """Numbers, flags, times or tags, if all that is filled in is of one kind."""
    filled = _filled(text)
    blank = np.array(filled.is_null())
    numbers, votes = read_numbers(text), read_votes(text)
    if (blank | ~np.isnan(numbers)).all() and not matches(text, _CODE).any():
        column = pa.array(numbers, mask=blank)
        return column if (numbers[~blank] % 1).any() else column.cast(pa.int64())
    if (blank | ~np.isnan(votes)).all():
        return pa.array(votes == 1, mask=blank)
    with suppress(pa.ArrowInvalid):
        return filled.cast(pa.timestamp("s"))
    return _tags(text) if _has_tags(text) else filled


def _has_tags(text: pa.Array) -> bool:
    return bool(matches(text, r"\S\|\S").mean() > 0.1)


def _may_name_items(table: Table, column: int) -> bool:
    return not _has_tags(table.cells(column).text)


def _key_column(ratings: Ratings, survey: Survey) -> int:
    """The column that holds the most of the rated items' ids."""
    table = survey.table
    named = [*survey.best("item"), *survey.best("index"), *survey.best("title")]
    candidates = [*named, *survey.all[:_FIRST_COLUMNS]]
    found = [
        pc.sum(pc.is_in(ratings.item_ids.text, id_text(table.cells(column).text))).as_py()
        for column in candidates
    ]
    if not max(found):
        raise DataError(
            f"No column has the ids of the rated items, such as {quoted(ratings.item_ids.id(0))}."
        )
    # Row numbers match many ids by chance, so a column named for items wins whenever it fits.
    if survey.roles[candidates[0]] == "item" and found[0] >= max(found) / 2:
        return candidates[0]
    return candidates[found.index(max(found))]


def _ids(table: Table, column: int) -> pa.Array:
    text, codes = table.cells(column)
    return id_text(text).take(codes)


def _expanded(cells: Cells) -> pa.Array:
    return cells.text.take(cells.codes)


def _lists_genres(table: Table, column: int) -> bool:
    text = table.cells(column).text
    listed = matches(text, r"\|").any() or len(table.columns) == 3
    return bool(listed and not matches(text, "://").any())


def _flagged(survey: Survey, names: list[str]) -> tuple[list[int], pa.Array | None]:
    """The columns of 0 and 1 that stand for genres, and each row's genres."""
    table = survey.table
    flags = [
        c for c in survey.all if survey.is_numeric(c) and np.isin(survey.numbers(c), (0, 1)).all()
    ]
    names = [table.name(column) for column in flags] if table.names else names
    if len(flags) < _FEWEST_FLAGS or len(names) != len(flags):
        return [], None
    marked = [
        pc.if_else(matches(_expanded(table.cells(column)), "^1"), f"{name}|", "")
        for column, name in zip(flags, names, strict=True)
    ]
    return flags, pc.utf8_rtrim(pc.binary_join_element_wise(*marked, ""), "|")
