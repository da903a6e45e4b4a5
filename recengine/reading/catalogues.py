"""The items' titles and attributes, from a table with a row an item."""

import re
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from recengine.dataset.catalogue import Catalogue
from recengine.dataset.columns import GENRES
from recengine.dataset.ids import Ids, as_text
from recengine.dataset.ratings import Ratings
from recengine.errors import DataError, OptionError
from recengine.reading.cells import Cells, matches, rewritten
from recengine.reading.identities import id_text
from recengine.reading.limits import Limits
from recengine.reading.names import MARGIN
from recengine.reading.numbers import read_numbers, read_votes
from recengine.reading.options import NONE
from recengine.reading.survey import Survey
from recengine.reading.table import Table
from recengine.runtime.text import quoted

_FEWEST_FLAGS = 3
_FIRST_COLUMNS = 3
_LONGEST_USUAL_TITLE = 100
_CODE = r"^[+-]?0\d|^\d{16,}$"
"""Digits that would change as a number, as an ISBN's do."""
_STATE = r"(?i)(is|has|in|on)[ _]"
"""A column such as in_stock is a flag of its own, and no genre."""
_MOVIELENS_GENRES = (
    "unknown Action Adventure Animation Children's Comedy Crime Documentary Drama Fantasy "
    "Film-Noir Horror Musical Mystery Romance Sci-Fi Thriller War Western"
)
"""The last 19 of the 24 columns of MovieLens 100K's u.item."""


class Description(NamedTuple):
    catalogue: Catalogue
    labels: list[str]
    """Of all columns but the ids."""
    title: str | None


def describe(
    survey: Survey, key: int, flag_names: list[str], title_column: str | None, limits: Limits
) -> Description:
    """`flag_names` names the genres of a table that has an unnamed column of 0 and 1 for each."""
    table = survey.table
    limits.check_unpacked(sum(_size(table.cells(column)) for column in survey.all))
    worded = [
        column
        for column in survey.all
        if column != key
        and survey.filled(column)
        and not (survey.is_numeric(column) or survey.is_dates(column))
    ]
    genres = survey.best("genres")[:1]
    if not table.names:
        genres = [column for column in worded[1:] if _lists_genres(table, column)][:1]
    titles = _titles(
        survey, key, [column for column in worded if column not in genres], title_column
    )
    flags, genre_text = (
        ([], _expanded(table.cells(genres[0]))) if genres else _flagged(survey, key, flag_names)
    )
    used = {key, *titles, *genres, *flags}
    attributes = {
        table.labels[c]: table.cells(c)
        for c in survey.all
        if c not in used and table.variety(c) and not _is_frame_index(survey, c)
    }
    title_text = _expanded(table.cells(*titles)) if titles else None
    return Description(
        _catalogue(
            _ids(table, key),
            title_text,
            genre_text,
            attributes,
            table.labels[genres[0]] if genres and table.names else GENRES,
        ),
        [table.labels[column] for column in survey.all if column not in (key, *flags)],
        table.label(*titles) or None,
    )


def _is_frame_index(survey: Survey, column: int) -> bool:
    return survey.is_passed_over(column) and survey.variety(column) == 1


def _titles(survey: Survey, key: int, worded: list[int], wanted: str | None) -> list[int]:
    """By its name, or else the first column of short texts that differ from item to item."""
    table = survey.table
    if wanted:
        with suppress(OptionError):  # another table may have it
            return [] if wanted == NONE else [table.find(wanted)]
        return []
    telling = [c for c in worded if survey.roles[c] or table.variety(c) > 0.5]
    named = survey.best("title", "name", "item", among=telling)
    if named or survey.roles[key] == "title":
        return named[:1]
    described = survey.best("description", among=worded)
    return [
        column
        for column in (*described, *(c for c in worded if survey.roles[c] in ("", MARGIN)))
        if table.variety(column) > 0.5
        and not _has_tags(text := table.cells(column).text)
        and not matches(text, "://").any()
        and np.median(pc.utf8_length(text)) <= _LONGEST_USUAL_TITLE
    ][:1]


def _size(cells: Cells) -> int:
    return int(np.array(pc.binary_length(cells.text))[cells.codes].sum())


def _catalogue(
    ids: pa.Array,
    titles: pa.Array | None,
    genres: pa.Array | None,
    attributes: dict[str, Cells],
    genres_name: str,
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
        typed = {genres_name: tags} | typed
    named = None if titles is None else as_text(_filled(titles).take(rows))
    return Catalogue(Ids("item", as_text(ids.take(rows)), named), typed, None, genres_name)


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


def key_column(ratings: Ratings, survey: Survey, sure: bool) -> int:
    """The column that holds the most of the rated items' ids.

    Unless it is `sure` that the table is about items, that column has to show it.
    """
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
    by_name = survey.roles[candidates[0]] == "item" and found[0] >= max(found) / 2
    key = candidates[0 if by_name else found.index(max(found))]
    said = by_name or "title" in survey.roles
    of_people = "user" in survey.roles or (
        not said and bool({"surname", "trait"} & set(survey.roles))
    )
    lists_items = table.variety(key) > 0.9 and max(found) >= len(ratings.item_ids) / 2
    if not sure and (of_people or not lists_items):
        raise DataError("The table does not have a row for each item.")
    if not any(table.variety(column) for column in survey.all if column != key):
        raise DataError(
            f"There is no column of titles or attributes among {quoted(*table.labels)}."
        )
    return key


def _ids(table: Table, column: int) -> pa.Array:
    text, codes = table.cells(column)
    return id_text(text).take(codes)


def _expanded(cells: Cells) -> pa.Array:
    return cells.text.take(cells.codes)


def _lists_genres(table: Table, column: int) -> bool:
    text = table.cells(column).text
    listed = matches(text, r"\|").any() or len(table.columns) == 3
    return bool(listed and not matches(text, "://").any())


def _flagged(survey: Survey, key: int, names: list[str]) -> tuple[list[int], pa.Array | None]:
    """The columns of 0 and 1 that stand for genres, and each row's genres."""
    table = survey.table
    flags = [
        c
        for c in survey.all
        if c != key
        and survey.is_numeric(c)
        and np.isin(survey.numbers(c), (0, 1)).all()
        and not re.match(_STATE, table.name(c))
    ]
    if len(flags) < _FEWEST_FLAGS:
        return [], None
    if not table.names and not names and (len(table.columns), len(flags)) == (24, 19):
        names = _MOVIELENS_GENRES.split()
    if table.names or len(names) != len(flags):
        names = [table.labels[column] for column in flags]
    marked = [
        pc.if_else(matches(_expanded(table.cells(column)), "^1"), f"{name}|", "")
        for column, name in zip(flags, names, strict=True)
    ]
    return flags, pc.utf8_rtrim(pc.binary_join_element_wise(*marked, ""), "|")
