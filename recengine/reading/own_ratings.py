"""A newcomer's ratings as they are typed, taken away and brought back."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa

from recengine.dataset.columns import ITEM, RATING, TITLE
from recengine.dataset.history import Rated, history_of
from recengine.dataset.ids import as_text
from recengine.dataset.ratings import Ratings
from recengine.dataset.report import Report
from recengine.errors import DataError, OptionError
from recengine.reading.cells import tidy
from recengine.reading.formats.sources import Source, parts_of
from recengine.reading.identities import id_text
from recengine.reading.limits import LIMITS, Limits
from recengine.reading.numbers import read_numbers
from recengine.reading.options import Options
from recengine.reading.survey import Survey
from recengine.reading.table import Table, texts


def as_table(ratings: Ratings, rated: Rated) -> pd.DataFrame:
    """Columns item, title (if there are titles) and rating: what `read_own` reads."""
    items, values = history_of(ratings, rated)
    titles = {} if ratings.item_ids.titles is None else {TITLE: ratings.item_ids.labels(items)}
    return pd.DataFrame({ITEM: ratings.item_ids.ids(items), **titles, RATING: values})


def parse_own(ratings: Ratings, settings: Iterable[str]) -> dict[str, float]:
    """Ratings by id from texts such as "Heat (1995)=4.5"."""
    pairs = []
    for setting in settings:
        item, equals, value = setting.rpartition("=")
        if not equals:
            raise OptionError(f'Write a rating as ITEM=RATING, not "{setting}".')
        pairs.append((item, value))
    return _by_id(ratings, *(tidy(as_text(column)) for column in zip(*pairs, strict=True)))


def read_own(ratings: Ratings, source: Source, limits: Limits = LIMITS) -> dict[str, float]:
    """Ratings by id from a table of items (ids or titles) and ratings. A blank is not rated."""
    part = next(iter(parts_of(source, limits).values()))
    table = part(Options(header="no"), Report())
    if table.names is None and len(table) and _is_header(ratings, table):
        table = part(Options(header="yes"), Report())
    if warnings := table.report.warnings():
        raise DataError(f"Not every row of these ratings can be read. {warnings[0]}")
    if len(table.columns) < 2:
        raise DataError("These ratings need two columns: the item's id or title, then its rating.")
    if not table.names and len(table.columns) > 2:
        raise DataError("With more than two columns, a first row has to name the columns.")
    survey = Survey(table)
    if any(len(survey.words(column)) > 1 for column in survey.best("user")):
        raise DataError("These are the ratings of several users; give those of one person.")
    item = (survey.best("item") or survey.best("title") or survey.all)[0]
    items, written = table.cells(item), table.cells((survey.best("rating") or survey.all[-1:])[0])
    if not (rows := written.filled()).any():
        raise DataError("The file has no ratings.")
    names = id_text(items.text).take(items.codes[rows])
    return _by_id(ratings, names, written.text.take(written.codes[rows]))


def _is_header(ratings: Ratings, table: Table) -> bool:
    """Its words need not be known ones, as the items tell a row of ratings from it."""
    item, value = (texts(table.columns[column][:1])[0] for column in (0, -1))
    return item not in ratings.item_ids and bool(np.isnan(read_numbers(as_text(value))[0]))


def _by_id(ratings: Ratings, names: pa.Array, written: pa.Array) -> dict[str, float]:
    rated: dict[str, float] = {}
    for name, text, value in zip(
        names.to_pylist(), written.to_pylist(), read_numbers(written), strict=True
    ):
        item = ratings.item_ids.id(ratings.item_ids.code(name))
        if np.isnan(value):
            raise DataError(f'The rating of "{name}" must be a number, not "{text}".')
        if rated.setdefault(item, float(value)) != value:
            raise DataError(f'"{name}" is rated twice: {rated[item]:g} and {value:g}.')
    history_of(ratings, rated)
    return rated
