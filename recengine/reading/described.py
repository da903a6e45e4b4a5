"""Finds the tables that describe the items, and gives the ratings their catalogue."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from recengine.dataset.arrays import UNKNOWN
from recengine.dataset.attributes import attribute_uses
from recengine.dataset.catalogue import Catalogue
from recengine.dataset.columns import ITEM, TITLE
from recengine.dataset.ids import Ids, as_text
from recengine.dataset.ratings import Ratings
from recengine.dataset.report import Report
from recengine.errors import DataError, InputError
from recengine.reading import parts
from recengine.reading.catalogues import Description, describe, key_column
from recengine.reading.cells import Cells, matches
from recengine.reading.cleaning import Rows
from recengine.reading.entries import Entries
from recengine.reading.formats.sources import Part
from recengine.reading.limits import Limits
from recengine.reading.names import meaning
from recengine.reading.options import NONE, AmbiguousInputError, Options
from recengine.reading.survey import Survey
from recengine.reading.table import Table, found_among, numbered, texts
from recengine.runtime.text import counted, quoted

_AGREEING = 0.8
"""A shop's staff overwrite some descriptions; the titles of reviews hardly ever agree."""
_MOST_NAMED = 30
_NOT_OF_ITEMS = ("user", "surname", "rating", "count", "summary", "time")


class Candidates(NamedTuple):
    """Tables that may describe the items."""

    tables: dict[str, Part]
    file: str | None = None
    given: bool = False
    """The person has said that one of them does."""


def beside_ratings(rows: Rows, entries: Entries, options: Options) -> Table | None:
    """A row an item, with what the table of ratings says of it; also of those it only names."""
    asked = f",{options.title_column},{options.attributes},".casefold()
    columns = {}
    for label, cells in entries.beside.items():
        each, agreeing, repeats = _usual_of_each_item(rows, cells)
        role, varies = meaning(label).role, len(np.unique(each[each != UNKNOWN])) > 1
        if role in ("title", "genres"):
            fits = agreeing >= _AGREEING * repeats
        else:
            enough = varies and repeats >= len(rows.items) / 2 and role not in _NOT_OF_ITEMS
            fits = enough and agreeing >= (_AGREEING if role == "description" else 1) * repeats
        if fits or entries.noted or f",{label.casefold()}," in asked:
            columns[label] = pa.array(each, mask=each == UNKNOWN), cells.text
    if not columns and not len(entries.unrated):
        return None
    valued = np.flatnonzero(np.bincount(rows.item_codes, ~np.isnan(rows.values), len(rows.items)))
    ids = rows.items.take(valued).union(Ids("item", as_text(entries.unrated))).text
    ids = ids.filter(matches(ids, r"(?s)."))
    known = rows.items.codes(ids)
    places = pa.array(known, mask=known == UNKNOWN)
    facts = [
        pa.DictionaryArray.from_arrays(each.take(places), text) for each, text in columns.values()
    ]
    chunked = [pa.chunked_array([column]) for column in (ids, *facts)]
    return Table(chunked, [ITEM, *columns], numbered(len(ids)), Report())


def _usual_of_each_item(rows: Rows, cells: Cells) -> tuple[np.ndarray, int, int]:
    """Each item's commonest text; how many rows repeat it; and how many repeat an item."""
    filled = cells.filled()
    items, codes = rows.item_codes[filled], cells.codes[filled]
    each = np.full(len(rows.items), UNKNOWN, np.int32)
    each[items] = codes
    if (each[items] != codes).any():
        pairs = pd.DataFrame({ITEM: items, "code": codes}).value_counts().reset_index()
        pairs["place"] = Ids.encode("item", cells.text)[1][pairs["code"]]
        usual = pairs.sort_values(["count", "place"], ascending=[False, True]).drop_duplicates(ITEM)
        each[usual[ITEM]] = usual["code"]
    firsts = int(np.count_nonzero(each != UNKNOWN))
    return each, int(np.count_nonzero(each[items] == codes)) - firsts, len(items) - firsts


def described(
    ratings: Ratings, others: Candidates, beside: Table | None, options: Options, limits: Limits
) -> Ratings:
    """What a table of items says comes first, and the table of ratings adds to it."""
    report = ratings.report
    assert report is not None
    found = _from_others(ratings, others, options, limits, report)
    if beside is not None:
        found["The table itself"] = describe(Survey(beside), 0, [], options.title_column, limits)
    report.item_columns = [
        *dict.fromkeys(label for each in found.values() for label in each.labels)
    ]
    if options.title_column not in (None, NONE):
        found_among(report.item_columns, str(options.title_column))
    if found:
        titled = sorted(found.items(), key=lambda each: not each[1].title)
        source, first = titled[0]
        ratings = ratings.with_catalogue(_merged([each.catalogue for _, each in titled]))
        report.chosen |= {TITLE: first.title} if first.title else {}
        report.decisions.append(_summary(source, first.title, ratings))
    if options.attributes:
        names = [*ratings.catalogue.attributes, TITLE]
        places = () if options.attributes == NONE else found_among(names, options.attributes)
        chosen = tuple(sorted({names[place] for place in places}))
        ratings = replace(ratings, catalogue=replace(ratings.catalogue, chosen=chosen))
    if ratings.catalogue.attributes:
        report.attributes = attribute_uses(ratings)
        report.decisions.append(_uses(report.attributes))
    return ratings


def _from_others(
    ratings: Ratings, others: Candidates, options: Options, limits: Limits, report: Report
) -> dict[str, Description]:
    """The first table with titles, whatever its name, or else the first that fits."""
    named = parts.titles_parts(list(others.tables))
    found, errors = [], []
    for name in parts.tried_for_titles(list(others.tables)):
        try:
            table = _table(others.tables[name])
            survey = Survey(table)
            key = key_column(ratings, survey, sure=others.given or name in named)
            flags = _flag_names(others.tables, name)
            found.append((name, table, describe(survey, key, flags, options.title_column, limits)))
        except InputError as error:
            errors.append(error)
        if found and (found[-1][2].title or name in named):
            break
    if not found:
        if others.given:
            raise DataError(f"The file of titles cannot be used. {errors[0]}")
        if named:
            report.decisions.append(f"No titles were found in the other tables. {errors[0]}")
        return {}
    name, table, description = max(found, key=lambda each: bool(each[2].title))
    report.doubts += [f"In the table of titles: {each}" for each in table.report.warnings()]
    return {quoted(name or others.file or "The table of items"): description}


def _table(part: Part) -> Table:
    try:
        table = part(Options(), Report())
    except AmbiguousInputError:  # a header that is taken for a row does no harm
        table = part(Options(header="no"), Report())
    if not len(table) or not table.columns:
        raise DataError("The table is empty.")
    return table


def _flag_names(tables: dict[str, Part], besides: str) -> list[str]:
    """From a list of genres such as MovieLens's u.genre."""
    if genres := parts.genres_part([name for name in tables if name != besides]):
        with suppress(DataError):
            return [*filter(None, texts(tables[genres](Options(header="no"), Report()).columns[0]))]
    return []


def _merged(catalogues: list[Catalogue]) -> Catalogue:
    if len(catalogues) == 1:
        return catalogues[0]
    first, second = (each.on(catalogues[0].ids.union(catalogues[1].ids)) for each in catalogues)
    genres = (first if first.genres_name in first.attributes else second).genres_name
    return replace(first, attributes=second.attributes | first.attributes, genres_name=genres)


def _summary(source: str, title: str | None, ratings: Ratings) -> str:
    titles, rated = ratings.item_ids.titles, ratings.with_ratings("item")
    said = f"{source} gives the items no titles."
    if titles is not None and title:
        titled = len(rated) - titles.take(rated).null_count
        of_all = f"{titled:,} of {counted(len(rated), 'item')}"
        said = f"{source} gives titles to {of_all}, from {quoted(title)}."
    if unrated := len(ratings.catalogue) - len(rated):
        said += f" The catalogue also keeps {counted(unrated, 'item')} without a rating."
    return said


def _uses(uses: dict[str, str | None]) -> str:
    used = [quoted(name) for name, why in uses.items() if why is None]
    unused = [f"{quoted(name)} ({why})" for name, why in uses.items() if why]
    groups = {"Attributes to learn from": used, "Attributes left out": unused}
    return " ".join(
        f"{kind}: {', '.join(names[:_MOST_NAMED])}{' and more' * (len(names) > _MOST_NAMED)}."
        for kind, names in groups.items()
        if names
    )
