"""A newcomer's ratings as they are typed, taken away and brought back."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from recengine.dataset.columns import ITEM, RATING, TITLE
from recengine.dataset.ids import as_text
from recengine.dataset.query import Rated, history_of
from recengine.dataset.ratings import Ratings
from recengine.dataset.report import Report
from recengine.errors import DataError, OptionError
from recengine.reading.cells import tidy
from recengine.reading.formats.sources import Source, parts_of
from recengine.reading.identities import id_text
from recengine.reading.limits import LIMITS, Limits
from recengine.reading.names import meaning
from recengine.reading.numbers import read_numbers
from recengine.reading.options import Options
from recengine.reading.table import texts


def as_table(ratings: Ratings, rated: Rated) -> pd.DataFrame:
    """Columns item, title (if there are titles) and rating: what `read_own` reads."""
    items, values = history_of(ratings, rated)
    titles = {} if ratings.items.titles is None else {TITLE: ratings.items.labels(items)}
    return pd.DataFrame({ITEM: ratings.items.ids(items), **titles, RATING: values})


def parse_own(ratings: Ratings, settings: Iterable[str]) -> dict[str, float]:
    """Ratings by id from texts such as "Heat (1995)=4.5"."""
    pairs = []
    for setting in settings:
        item, equals, value = setting.rpartition("=")
        if not equals:
            raise OptionError(f'Write a rating as ITEM=RATING, not "{setting}".')
        pairs.append((item, value))
    return _by_id(ratings, pairs)


def read_own(ratings: Ratings, source: Source, limits: Limits = LIMITS) -> dict[str, float]:
    """Ratings by id from a table of items (ids or titles) and ratings. A blank is not rated."""
    report = Report()
    table = next(iter(parts_of(source, limits).values()))(Options(header="no"), report)
    if warnings := table.report.warnings():
        raise DataError(f"Not every row of these ratings can be read. {warnings[0]}")
    columns = [texts(column) for column in table.columns]
    names = table.names
    if names is None and len(table) and _is_header(ratings, [column[0] for column in columns]):
        names = [column.pop(0) for column in columns]
    if len(columns) < 2:
        raise DataError("These ratings need two columns: the item's id or title, then its rating.")
    roles = [meaning(name).role for name in names or []]
    if "user" in roles and len(set(columns[roles.index("user")]) - {""}) > 1:
        raise DataError("These are the ratings of several users; give those of one person.")
    if not names and len(columns) > 2:
        raise DataError("With more than two columns, a first row has to name the columns.")
    item = next((roles.index(role) for role in ("item", "title") if role in roles), 0)
    value = roles.index("rating") if "rating" in roles else -1
    items = id_text(as_text(columns[item])).to_pylist() if len(columns[item]) else []
    pairs = [pair for pair in zip(items, columns[value], strict=True) if pair[1]]
    if not pairs:
        raise DataError("The file has no ratings.")
    return _by_id(ratings, pairs)


def _is_header(ratings: Ratings, row: list[str]) -> bool:
    return row[0] not in ratings.items and bool(np.isnan(read_numbers(as_text(row[-1]))[0]))


def _by_id(ratings: Ratings, pairs: list[tuple[str, str]]) -> dict[str, float]:
    names, written = (tidy(as_text(column)) for column in zip(*pairs, strict=True))
    rated: dict[str, float] = {}
    for name, text, value in zip(
        names.to_pylist(), written.to_pylist(), read_numbers(written), strict=True
    ):
        item = ratings.items.id(ratings.items.code(name))
        if np.isnan(value):
            raise DataError(f'The rating of "{name}" must be a number, not "{text}".')
        if rated.setdefault(item, float(value)) != value:
            raise DataError(f'"{name}" is rated twice: {rated[item]:g} and {value:g}.')
    history_of(ratings, rated)
    return rated
