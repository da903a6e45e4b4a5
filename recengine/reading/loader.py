"""`load`: the one way from a file to `Ratings`."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from recengine import progress
from recengine.dataset.columns import ITEM, RATING, TIMESTAMP, TITLE, USER
from recengine.dataset.events import Events, MergeRule
from recengine.dataset.layouts import ITEM_LISTS, LONG
from recengine.dataset.moments import moment
from recengine.dataset.ratings import Ratings
from recengine.dataset.report import Report
from recengine.dataset.samples import SAMPLES
from recengine.dataset.scale import DeclaredScale, Scale
from recengine.errors import DataError, InputError
from recengine.reading import cleaning, parts
from recengine.reading.described import Candidates, beside_ratings, described
from recengine.reading.entries import Entries
from recengine.reading.formats.frames import is_in_memory
from recengine.reading.formats.sources import Part, Source, name_of, parts_of
from recengine.reading.joining import joined
from recengine.reading.judge import best_reading
from recengine.reading.limits import LIMITS, Limits
from recengine.reading.long import read_lists, read_long
from recengine.reading.options import NotRatingsError, Options
from recengine.reading.sections import own_rows
from recengine.reading.survey import Survey
from recengine.reading.table import PREVIEW_ROWS, Table
from recengine.reading.wide import read_wide
from recengine.runtime.locations import PROJECT
from recengine.runtime.parameters import unknown_name
from recengine.runtime.text import quoted

_log = logging.getLogger("recengine")
_STEPS = 3

type Sources = Source | Sequence[Source]


class _File(NamedTuple):
    entries: Entries
    options: Options
    """With those that the file's own comments set."""
    others: Candidates


class _Cleaned(NamedTuple):
    rows: cleaning.Rows
    rule: MergeRule
    options: Options
    others: Candidates
    beside: Table | None


def load(
    source: Sources, *, items: Source | None = None, limits: Limits = LIMITS, **options: Any
) -> Ratings:
    """The ratings in a path, an open binary file, a table or an array, or in a list of those.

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
    report: Report,
    source: Sources,
    items: Source | None,
    limits: Limits,
    options: Mapping[str, Any],
) -> Ratings:
    """`load` without logging. If it fails, `report` tells what had been found by then."""
    checked = Options.checked("load", options)
    given = {"items": None if items is None else name_of(items), **options}
    sources = list(source) if isinstance(source, list | tuple) else [source]
    names = [name for each in sources if (name := name_of(each))]
    report.names = names if len(names) == len(sources) else []
    report.name = next(iter(report.names), None)
    report.options = {name: each for name, each in given.items() if each is not None}
    try:
        cleaned = _read(sources, limits, checked, report)
        others = cleaned.others if items is None else _given(items, limits)
        ratings = described(
            _ratings(cleaned, report), others, cleaned.beside, cleaned.options, limits
        )
        report.understood = _understood(cleaned.rows, ratings)
        return ratings
    finally:
        pa.default_memory_pool().release_unused()


def rows_in_file_order(source: Source, **options: Any) -> pd.DataFrame:
    """The events that `load` keeps, in the file's order, with the columns of `Ratings.events`."""
    rows = _read([source], LIMITS, Options.checked("load", options), Report()).rows
    users, items = rows.users.ids(rows.user_codes), rows.items.ids(rows.item_codes)
    times = {} if rows.times is None else {TIMESTAMP: rows.times}
    return pd.DataFrame({USER: users, ITEM: items, RATING: rows.values, **times})


def _read(sources: list[Source], limits: Limits, options: Options, report: Report) -> _Cleaned:
    with progress.step(0, _STEPS, "Reading the table"):
        if len(sources) == 1:
            entries, options, others = _read_file(sources[0], limits, options, report)
        else:
            entries, options, others = _read_files(sources, limits, options, report)
        pa.default_memory_pool().release_unused()
    with progress.step(1, _STEPS, "Checking the ratings"):
        # A program put the names in a DataFrame as they are; nobody is asked about them.
        spellings = "report" if all(map(is_in_memory, sources)) else None
        rows = cleaning.identified(entries, options, report, spellings)
        beside = beside_ratings(rows, entries, options)
        rows = cleaning.on_scale(cleaning.complete(rows, entries, report), entries, options, report)
        del entries
        rule = cleaning.merge_rule(rows, options.repeats, report)
        return _Cleaned(cleaning.filtered(rows, options, report), rule, options, others, beside)


def _read_files(sources: list[Source], limits: Limits, options: Options, report: Report) -> _File:
    """Each by its own header and layout. One of them may hold the items instead."""
    files: list[tuple[str, _File, Report]] = []
    items, first_id = None, None
    for number, source in enumerate(sources, 1):
        name, own = name_of(source) or f"table {number}", Report()
        try:
            with progress.step(number - 1, len(sources)):
                file = _read_file(source, limits, options, own, number, first_id)
        except InputError as error:
            if (
                isinstance(error, NotRatingsError)
                and not items
                and (files or number < len(sources))
            ):
                items = _given(source, limits)
                continue
            report.take_over(own)
            raise type(error)(f"{name}: {error.args[0]}", *error.args[1:]) from None
        files.append((name, file, own))
        limits.check_ratings(sum(len(file.entries.lines) for _, file, _ in files))
        first_id = file.entries.next_id or first_id
    if not files:
        raise DataError("There are no ratings: the list of files is empty.")
    entries = joined([(name, file.entries, own) for name, file, own in files], report)
    first = files[0][1]
    return _File(entries, first.options, items or first.others)


def _given(items: Source, limits: Limits) -> Candidates:
    try:
        return Candidates(parts_of(items, limits), name_of(items), given=True)
    except DataError as error:
        raise DataError(f"The file of titles cannot be used. {error}") from None


def _read_file(
    source: Source,
    limits: Limits,
    options: Options,
    report: Report,
    number: int = 1,
    first_id: int | None = None,
) -> _File:
    """`number` is its place among several files, whose rows without names are numbered on."""
    tables = parts_of(source, limits)

    def read(part: Part, report: Report) -> tuple[Entries, Options]:
        table = part(options, report)
        del part  # with the file's bytes
        table.file, table.first_id = number, first_id or table.first_id
        return _entries(table, limits, options.with_noted(table.comments))

    report.sheets = [name for name in tables if name]
    name = parts.ratings_part(
        list(tables), options.sheet, lambda name: not read(tables[name], Report())[0].counts
    )
    if name:
        report.sheet = name
        others = [other for other in tables if other != name]
        beside = f" The file also has {quoted(*others)}." if others else ""
        report.decisions.append(f"The ratings are in {quoted(name)}.{beside}")
    return _File(*read(tables.pop(name), report), Candidates(tables))


def _entries(table: Table, limits: Limits, options: Options) -> tuple[Entries, Options]:
    if table.columns:
        table.report.columns, table.report.preview = table.labels, table.preview()
        table = table.without(table.rows_in(options.skip_rows), "as asked")
        table = own_rows(table, options)
    if not len(table) or not table.columns:
        raise DataError("There are no ratings: the table has no rows below its header.")
    if skipped := table.find_all(options.skip_columns):
        names = quoted(*(table.labels[column] for column in skipped))
        table.report.decisions.append(f"Columns that were left out as asked: {names}.")
    survey = Survey(table, without=skipped)
    reading = best_reading(survey, options)
    if reading.layout == LONG:
        return read_long(survey, reading, options), options
    read = read_lists if reading.layout == ITEM_LISTS else read_wide
    return read(survey, reading, limits, options), options


def _ratings(reading: _Cleaned, report: Report) -> Ratings:
    rows, bounds = reading.rows, reading.options.scale
    with progress.step(2, _STEPS, "Sorting the ratings"):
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


def _understood(rows: cleaning.Rows, ratings: Ratings) -> pd.DataFrame:
    first = slice(PREVIEW_ROWS)
    items = rows.items.ids(rows.item_codes[first])
    shown = {USER: rows.users.ids(rows.user_codes[first]), ITEM: items}
    if (titles := ratings.item_ids.titles) is not None:
        shown[TITLE] = titles.take(ratings.item_ids.codes(items)).to_pandas()
    shown["count" if rows.implicit else RATING] = rows.values[first].copy()
    if rows.times is not None:
        shown["time"] = ["" if np.isnan(time) else moment(time) for time in rows.times[first]]
    return pd.DataFrame(shown)


def sample(name: str = "movielens") -> Ratings:
    """A bundled data set: "movielens" or "textbook"."""
    if name not in SAMPLES:
        raise unknown_name("sample", name, SAMPLES)
    chosen, folder = SAMPLES[name], PROJECT / "data"
    items = folder / chosen.items_file if chosen.items_file else None
    return load(folder / chosen.ratings_file, items=items)
