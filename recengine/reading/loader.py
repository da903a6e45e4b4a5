"""`load`: the one way from a file to `Ratings`."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa

from recengine import progress
from recengine.dataset.catalogue import Catalogue
from recengine.dataset.columns import ITEM, RATING, TIMESTAMP, USER
from recengine.dataset.events import Events, MergeRule
from recengine.dataset.ratings import Ratings
from recengine.dataset.report import Report
from recengine.dataset.samples import SAMPLES
from recengine.dataset.scale import DeclaredScale, Scale
from recengine.errors import DataError
from recengine.reading import catalogues, cleaning, parts
from recengine.reading.formats.sources import Part, Source, name_of, parts_of
from recengine.reading.limits import LIMITS, Limits
from recengine.reading.long import read_long
from recengine.reading.options import AmbiguousInputError, Options
from recengine.reading.survey import Survey
from recengine.reading.table import texts
from recengine.reading.wide import is_wide, read_wide
from recengine.runtime.locations import PROJECT
from recengine.runtime.parameters import unknown_name
from recengine.runtime.text import quoted

_log = logging.getLogger("recengine")
_STEPS = 4


class _Reading(NamedTuple):
    rows: cleaning.Rows
    rule: MergeRule
    bounds: tuple[float, float] | None
    """The scale, if it was set."""
    catalogue: Catalogue | None
    """What the table of ratings itself says of the items."""
    others: dict[str, Part]
    """The other tables of the workbook or zip."""


def load(
    source: Source, *, items: Source | None = None, limits: Limits = LIMITS, **options: Any
) -> Ratings:
    """The ratings in a path, an open binary file or a DataFrame.

    `items` is a second source, of the items' titles and attributes. The options (`recengine inspect
    --help` lists them) override the reader's decisions; `ratings.report` tells what those were, and
    what was left out. Raises `DataError` for input that cannot be read, or can be read in two ways.
    """
    report = Report()
    ratings = load_into(report, source, items, limits, options)
    for warning in report.warnings():
        _log.warning(warning)
    return ratings


def load_into(
    report: Report, source: Source, items: Source | None, limits: Limits, options: Mapping[str, Any]
) -> Ratings:
    """`load` without logging. If it fails, `report` tells what had been found by then."""
    checked = Options.checked("load", options)
    given = {"items": None if items is None else name_of(items), **options}
    report.name = name_of(source)
    report.options = {name: each for name, each in given.items() if each is not None}
    try:
        reading = _read(source, limits, checked, report)
        return _described(_ratings(reading, report), reading, items, limits, report)
    finally:
        pa.default_memory_pool().release_unused()


def rows_in_file_order(source: Source, **options: Any) -> pd.DataFrame:
    """The events that `load` keeps, in the file's order, with the columns of `Ratings.events`."""
    rows = _read(source, LIMITS, Options.checked("load", options), Report()).rows
    users, items = rows.users.ids(rows.user_codes), rows.items.ids(rows.item_codes)
    times = {} if rows.times is None else {TIMESTAMP: rows.times}
    return pd.DataFrame({USER: users, ITEM: items, RATING: rows.values, **times})


def _read(source: Source, limits: Limits, options: Options, report: Report) -> _Reading:
    tables = parts_of(source, limits)
    # A program put the names in a DataFrame as they are; nobody is asked about them.
    spellings = "report" if isinstance(source, pd.DataFrame) else None

    def has_ratings(name: str) -> bool:
        return not _read_part(tables[name], limits, options, Report(), "keep").rows.implicit

    report.sheets = [name for name in tables if name]
    name = parts.ratings_part(list(tables), options.sheet, has_ratings)
    if name:
        report.sheet = name
        others = [other for other in tables if other != name]
        beside = f" The file also has {quoted(*others)}." if others else ""
        report.decisions.append(f"The ratings are in {quoted(name)}.{beside}")
    return _read_part(tables.pop(name), limits, options, report, spellings)._replace(others=tables)


def _read_part(
    part: Part, limits: Limits, options: Options, report: Report, spellings: str | None
) -> _Reading:
    with progress.step(0, _STEPS, "Reading the table"):
        table = part(options, report)
        del part  # with the file's bytes; each step lets go of what the one before it needed
    if not len(table) or not table.columns:
        raise DataError("There are no ratings: the table has no rows below its header.")
    report.columns, report.preview = table.labels, table.preview()
    with progress.step(1, _STEPS, "Finding users, items and ratings"):
        survey = Survey(table)
        options = options.with_noted(table.comments)
        wide = is_wide(survey, options)
        entries = read_wide(survey, limits, options) if wide else read_long(survey, options)
        del table, survey
        pa.default_memory_pool().release_unused()
    with progress.step(2, _STEPS, "Checking the ratings"):
        rows = cleaning.identified(entries, options, report, spellings)
        catalogue = catalogues.beside_ratings(rows, entries)
        rows = cleaning.on_scale(cleaning.complete(rows, entries, report), entries, options, report)
        del entries
        rule = cleaning.merge_rule(rows, options.repeats, report)
        rows = cleaning.filtered(rows, options, report)
    return _Reading(rows, rule, options.scale, catalogue, {})


def _ratings(reading: _Reading, report: Report) -> Ratings:
    rows, bounds = reading.rows, reading.bounds
    with progress.step(3, _STEPS, "Sorting the ratings"):
        events = Events(rows.user_codes, rows.item_codes, rows.values, rows.times)
        ratings = Ratings.from_events(rows.users, rows.items, events, reading.rule)
    scale = ratings.scale
    if bounds and reading.rule == "sum":  # a sum of repeats may pass the ends that were set
        scale = Scale(min(scale.low, bounds[0]), max(scale.high, bounds[1]))
    elif bounds:
        scale = DeclaredScale(*bounds)
    report.decisions.append(
        f"The values count interactions ({scale}) and are not opinions: implicit feedback."
        if rows.implicit
        else f"The scale is {scale}, {'as set' if bounds else 'going by the values'}."
    )
    return replace(ratings, scale=scale, implicit=rows.implicit, report=report)


def _described(
    ratings: Ratings, reading: _Reading, items: Source | None, limits: Limits, report: Report
) -> Ratings:
    if items is not None:
        try:
            return _titled(ratings, parts_of(items, limits), name_of(items), report)
        except DataError as error:
            raise DataError(f"The file of titles cannot be used. {error}") from None
    if reading.catalogue is not None:
        described = ratings.with_catalogue(reading.catalogue)
        report.decisions.append(catalogues.summary("The table itself", described))
        return described
    if parts.titles_parts(list(reading.others)):
        try:
            return _titled(ratings, reading.others, None, report)
        except DataError as error:
            report.decisions.append(f"No titles were found in the other tables. {error}")
    return ratings


def _titled(ratings: Ratings, tables: dict[str, Part], file: str | None, report: Report) -> Ratings:
    name = (parts.titles_parts(list(tables)) or list(tables))[0]
    flag_names: list[str] = []
    if genres := parts.genres_part([other for other in tables if other != name]):
        with suppress(DataError):
            listed = tables[genres](Options(header="no"), Report()).columns[0]
            flag_names = [*filter(None, texts(listed))]
    try:
        table = tables[name](Options(), Report())
    except AmbiguousInputError:  # a header that is taken for a row does no harm
        table = tables[name](Options(header="no"), Report())
    ratings = ratings.with_catalogue(catalogues.read_catalogue(ratings, table, flag_names))
    report.decisions.append(
        catalogues.summary(quoted(name or file or "The table of items"), ratings)
    )
    report.doubts += [f"In the table of titles: {each}" for each in table.report.warnings()]
    return ratings


def sample(name: str = "movielens") -> Ratings:
    """A bundled data set: "movielens" or "textbook"."""
    if name not in SAMPLES:
        raise unknown_name("sample", name, SAMPLES)
    chosen, folder = SAMPLES[name], PROJECT / "data"
    items = folder / chosen.items_file if chosen.items_file else None
    return load(folder / chosen.ratings_file, items=items)
