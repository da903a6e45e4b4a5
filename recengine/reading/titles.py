"""The titles and genres of items, from a table of their own or from beside the ratings."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from recengine.dataset.arrays import UNKNOWN
from recengine.dataset.ratings import Ratings
from recengine.errors import DataError
from recengine.reading.cells import Cells, matches, rewritten
from recengine.reading.cleaning import Rows
from recengine.reading.entries import Entries
from recengine.reading.identities import id_text
from recengine.reading.survey import Survey
from recengine.reading.table import Table
from recengine.runtime.text import quoted

_FEWEST_FLAGS = 3
_FIRST_COLUMNS = 3


def described_by(ratings: Ratings, table: Table, flag_names: list[str]) -> Ratings:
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
        titles = [column for column in worded if column not in genres and not survey.roles[column]]
    genre_text = _expanded(table.cells(genres[0])) if genres else _flagged(survey, flag_names)
    if not titles and genre_text is None:
        raise DataError(f"There is no column of titles or genres among {quoted(*table.labels)}.")
    ids = _ids(table, key)
    return described(
        ratings, ids, _expanded(table.cells(titles[0])) if titles else None, genre_text
    )


def beside_ratings(rows: Rows, entries: Entries) -> list[pa.Array | None]:
    """A title and genres for each of the rows' items, if the table always gives the same ones."""
    found: list[pa.Array | None] = []
    for cells in (entries.titles, entries.genres):
        found.append(None)
        if cells is not None:
            filled = cells.filled()
            items, codes = rows.item_codes[filled], cells.codes[filled]
            each = np.full(len(rows.items), UNKNOWN)
            each[items] = codes
            if len(items) and (each[items] == codes).all():  # the title of a review would differ
                found[-1] = cells.text.take(pa.array(each, mask=each == UNKNOWN))
    return found


def described(
    ratings: Ratings, ids: pa.Array, titles: pa.Array | None, genres: pa.Array | None
) -> Ratings:
    if genres is not None:
        genres = rewritten(
            genres,
            (r"^\(no genres listed\)$|^\[|\]$", ""),
            (r"""['"]?\s*[|,;]\s*['"]?""", "|"),
            (r"""^['"]|['"]$""", ""),
        )
    titles, genres = (
        pa.nulls(len(ids), pa.string())
        if text is None
        else pc.if_else(pc.equal(text, ""), None, text)
        for text in (titles, genres)
    )
    # Of two rows for one item the same must win, whichever comes first.
    table = pa.table({"id": ids, "title": titles, "genres": genres})
    ratings = ratings.with_titles(*table.sort_by([("title", "ascending"), ("genres", "ascending")]))
    return ratings if genres.null_count < len(genres) else replace(ratings, genres=None)


def _key_column(ratings: Ratings, survey: Survey) -> int:
    """The column that holds the most of the rated items' ids."""
    table = survey.table
    named = [*survey.best("item"), *survey.best("index"), *survey.best("title")]
    candidates = [*named, *survey.all[:_FIRST_COLUMNS]]
    found = [
        pc.sum(pc.is_in(ratings.items.text, id_text(table.cells(column).text))).as_py()
        for column in candidates
    ]
    if not max(found):
        raise DataError(
            f"No column has the ids of the rated items, such as {quoted(ratings.items.id(0))}."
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


def _flagged(survey: Survey, names: list[str]) -> pa.Array | None:
    table = survey.table
    flags = [
        c for c in survey.all if survey.is_numeric(c) and np.isin(survey.numbers(c), (0, 1)).all()
    ]
    names = [table.name(column) for column in flags] if table.names else names
    if len(flags) < _FEWEST_FLAGS or len(names) != len(flags):
        return None
    marked = [
        pc.if_else(matches(_expanded(table.cells(column)), "^1"), f"{name}|", "")
        for column, name in zip(flags, names, strict=True)
    ]
    return pc.utf8_rtrim(pc.binary_join_element_wise(*marked, ""), "|")
