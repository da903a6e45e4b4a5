"""A table with a row for each user and a column for each item, or the other way round."""

import re

import numpy as np
import pyarrow.compute as pc

from recengine.dataset.arrays import Flags, Floats
from recengine.dataset.ids import as_text
from recengine.dataset.layouts import ITEMS_IN_ROWS, LONG, USERS_IN_ROWS
from recengine.errors import DataError
from recengine.reading.cells import Cells, matches
from recengine.reading.entries import Entries, time_column, times_in
from recengine.reading.identities import id_text
from recengine.reading.limits import Limits
from recengine.reading.long import NOT_RATINGS, VOTES
from recengine.reading.names import (
    EXACT,
    LABELS,
    Meaning,
    first_role,
    names_both_sides,
    side_shown,
    sure_role,
)
from recengine.reading.numbers import read_numbers, read_ratings, read_votes
from recengine.reading.options import OPTIONS, AmbiguousInputError, Options
from recengine.reading.survey import TOP_OF_SCALE, Survey
from recengine.reading.table import numbered
from recengine.runtime.text import quoted

_NEARLY_ALL_DIFFERENT = 0.7
_MANY_COLUMNS = 5
_ENOUGH_TO_CONFIRM = 4
_NO_RATINGS = (*LABELS, "time", "summary", "genres", "other")
_MOST_SUMMARIES = 3
_IN_A_GRID = r"(?s)[^\[]* \[(.+)\]"
"""A form writes "Rate these films [Alien]"."""
_ASIDE = r"(?i)^(age|gender|sex|rank)$|\bratings?$|\byour?\b.*\?$"


def is_wide(survey: Survey, options: Options) -> bool:
    table, roles = survey.table, set(survey.roles)
    if options.layout or options.rating_column or (options.user_column and options.item_column):
        return options.layout not in (None, LONG)
    if names_both_sides(roles) and not _has_items_named_like_columns(survey):
        return False
    if survey.meanings.count(Meaning("rating", EXACT)) == 1:
        return False
    if not table.names and len(table.columns) < 4:
        return False
    label = _label_column(survey, options)
    rated = [
        column
        for column in _rating_columns(survey, label)
        if (len(survey.numbers(column)) or not survey.filled(column))
        and not survey.is_unix_time(column)
        and (table.names or survey.filled(column))
    ]
    on_scale = all(survey.is_on_a_scale(column) or not survey.filled(column) for column in rated)
    if len(rated) >= _MANY_COLUMNS:
        # A catalogue has many columns of numbers too: ids, counts and years.
        facts = sum(bool(survey.meanings[column].role) for column in rated) > len(rated) / 3
        return on_scale or (not facts and (label is not None or len(rated) >= 2 * _MANY_COLUMNS))
    if len(rated) < 2 or roles & {"rating", "count"}:
        return False
    if table.names and label is not None and not survey.counts_rows(label):
        return on_scale or not survey.is_numeric(label) or bool(survey.roles[label])
    if not on_scale or (label is None and roles & set(LABELS)):
        return False
    ids = [c for c in survey.all if c not in rated and c != label and survey.filled(c)]
    if not table.names and (ids or len(rated) < 3):
        return False
    if table.names and (any(map(survey.has_gaps, rated)) or ids or len(rated) < 3):
        return True
    if label is not None and survey.roles[label] in LABELS[:-1]:
        return True
    raise AmbiguousInputError("Does a row of this table hold one rating, or several?", "layout")


def _has_items_named_like_columns(survey: Survey) -> bool:
    """A film may be called "Game". Its column then holds ratings, as many others do."""
    sides = [c for c in survey.all if survey.roles[c] in LABELS[:-1]]
    labels = [column for column in sides if not survey.is_on_a_scale(column)]
    return (
        len(labels) == 1
        and survey.table.variety(labels[0]) == 1
        and sum(map(survey.is_on_a_scale, survey.all)) > _MANY_COLUMNS
    )


def read_wide(survey: Survey, limits: Limits, options: Options) -> Entries:
    table, report = survey.table, survey.table.report
    label = _label_column(survey, options, insist=True)
    time = time_column(
        survey, options, [c for c in survey.all if c == label or survey.is_on_a_scale(c)]
    )
    columns = np.array([c for c in _rating_columns(survey, label) if c != time], int)
    if not len(columns):
        raise DataError(NOT_RATINGS)
    rows = Cells(as_text(numbered(len(table))), numbered(len(table), 0))
    rows = rows if label is None else table.cells(label)
    text, codes = Cells.of(*(table.columns[column] for column in columns))
    codes = codes.reshape(len(columns), -1)
    is_rated, is_total = _without_extras(survey, columns, rows, Cells(text, codes))
    columns, codes = columns[is_rated], codes[is_rated]
    used = np.zeros(len(text), bool)
    used[codes[:, ~is_total]] = True
    text = pc.if_else(used, text, "")
    filled = matches(text, r"\S")[codes].T & ~is_total[:, None]
    limits.check_ratings(int(filled.sum()))
    row, column = (place.astype(np.int32) for place in np.nonzero(filled))
    typed = Cells(text, codes[column, row])
    votes = survey.has_only_votes
    values = (read_votes(text) if votes else read_ratings(text, options.decimal))[typed.codes]
    if votes:
        report.decisions.append(VOTES)

    heads = _heads([table.name(each) for each in columns])
    report.layout = options.layout or _orientation(survey, label, rows, heads, options)
    _describe(survey, label, time, columns.tolist(), is_total)
    sides = Cells(rows.text, rows.codes[row]), Cells(as_text(heads), column)
    users, items = sides if report.layout == USERS_IN_ROWS else sides[::-1]
    times = times_in(survey, time, options)
    titled = survey.best("title", besides=[label, *columns]) if items is sides[0] else []
    titles = table.cells(titled[0]) if titled else None
    named = np.arange(len(heads)) if users is sides[0] else rows.codes[~is_total]
    return Entries(
        users,
        items,
        values,
        None if times is None else times[row],
        table.lines[row],
        typed,
        gapless=len(row) == filled.any(axis=1).sum() * len(columns) and not np.isnan(values).any(),
        titles=titles and Cells(titles.text, titles.codes[row]),
        unrated=id_text(items.text)
        .take(np.setdiff1d(named, np.flatnonzero(np.bincount(items.codes))))
        .to_pylist(),
    )


def _label_column(survey: Survey, options: Options, insist: bool = False) -> int | None:
    """The column that names the rows, if one has a different name in nearly every row."""
    table = survey.table
    sides = (options.user_column, options.item_column)
    for asked in sides[:: -1 if options.layout == ITEMS_IN_ROWS else 1]:
        if asked and insist:
            return table.find(asked)
    named = [c for role in LABELS[:-1] for c in survey.all if survey.roles[c] == role]
    named.sort(key=survey.is_on_a_scale)
    worded = [
        column
        for column in survey.all[:_MANY_COLUMNS]
        if not (survey.is_numeric(column) or survey.is_dates(column) or survey.roles[column])
    ]
    indexes = [
        c for c in survey.all if survey.roles[c] == "index" or (table.names and not table.name(c))
    ]
    most_filled = max(map(survey.filled, survey.all))
    for column in (*named, *worded, *indexes):
        complete = survey.filled(column) > most_filled / 2
        if complete and table.variety(column) >= _NEARLY_ALL_DIFFERENT:
            return column
    ids = survey.counts_rows(0) or not (survey.is_on_a_scale(0) or survey.is_dates(0))
    if (ids or first_role(table.name(0))) and table.variety(0) == 1 and not survey.is_dates(0):
        return 0
    # The same few people may have filled in a form many times.
    many = [column for column in named if len(table.cells(column).text) > 2]
    return many[0] if many and insist else None


def _rating_columns(survey: Survey, label: int | None) -> list[int]:
    """Those that their names do not rule out. A film may be called "Time" or "Max", though."""
    table = survey.table
    columns = [
        column
        for column in survey.all
        if column != label
        and (table.name(column) or not table.names)
        and (
            survey.roles[column] not in _NO_RATINGS
            or (survey.roles[column] != "index" and _may_be_a_name(survey, column))
        )
    ]
    in_grid = [column for column in columns if re.fullmatch(_IN_A_GRID, table.name(column))]
    plain = [column for column in columns if not re.search(_ASIDE, table.name(column))]
    return next((some for some in (in_grid, plain) if len(some) > len(columns) / 2), columns)


def _may_be_a_name(survey: Survey, column: int) -> bool:
    ambiguous = survey.roles[column] != "summary" or survey.table.name(column).casefold() == "max"
    return ambiguous and survey.is_on_a_scale(column) and not survey.counts_rows(column)


def _without_extras(
    survey: Survey, columns: np.ndarray, rows: Cells, cells: Cells
) -> tuple[Flags, Flags]:
    """Which of the columns hold ratings, and which rows are totals."""
    read = read_votes if survey.has_only_votes else read_numbers
    grid = read(cells.text).astype(np.float32)[cells.codes]
    numbers = (~np.isnan(grid)).sum(axis=1)
    worded = matches(cells.text, r"\S")[cells.codes] & np.isnan(grid)
    # "Not seen" is written all over a table of ratings; a column of remarks has words of its own.
    words = [np.unique(codes[flags]) for codes, flags in zip(cells.codes, worded, strict=True)]
    shared = np.bincount(np.concatenate(words), minlength=len(cells.text)) > 1
    own_words = np.array([np.count_nonzero(~shared[each]) for each in words])
    remarks = np.array([survey.meanings[column].role == "other" for column in columns])
    is_rated = (numbers > 0) & (numbers >= own_words + remarks * (own_words > 0))
    is_rated |= (numbers == 0) & ~worded.any(axis=1) & bool(survey.table.names)
    names = rows.text.to_pylist()
    summaries = [sure_role(name) == "summary" and name.casefold() != "max" for name in names]
    is_total = np.array(summaries)[rows.codes]
    grid[:, is_total] = np.nan
    is_rated &= ~_off_scale(grid, is_rated)
    if not is_rated.any():
        raise DataError(NOT_RATINGS)
    filled_rows = np.flatnonzero(~np.isnan(grid[is_rated]).all(axis=0))
    rated = np.flatnonzero(is_rated)
    body = grid[np.ix_(rated, filled_rows)]
    extra_columns, extra_rows = _summaries(body), _summaries(body.T)
    is_rated[rated[extra_columns]] = False
    is_total[filled_rows[extra_rows]] = True
    return is_rated, is_total


def _summaries(lines: np.ndarray) -> list[int]:
    """The first line or the last few, if they are sums, means or counts of the others."""
    # Where summaries cross, they follow no one rule.
    for part in (lines, lines[:, :-1]):
        for size in range(min(_MOST_SUMMARIES, len(lines)), 0, -1):
            if all(_summarises(line, part[:-size]) for line in part[-size:]):
                return list(range(len(lines) - size, len(lines)))
        if len(lines) and _summarises(part[0], part[1:]):
            return [0]
    return []


def _off_scale(grid: np.ndarray, is_rated: Flags) -> Flags:
    """Columns such as an age or a year, among columns of stars."""
    large = (grid > TOP_OF_SCALE) & ~np.isin(grid, (99, 999))
    off = large.sum(axis=1) > 0.8 * (~np.isnan(grid)).any(axis=0).sum()
    stars = is_rated & ~large.any(axis=1)
    return off & (stars.sum() >= max(2, 0.9 * (is_rated & ~off).sum()))


def _summarises(line: Floats, others: np.ndarray) -> bool:
    """Whether `line` is the sum, the mean or the count of the others, whatever it is called."""
    known = ~np.isnan(line)
    if len(others) < 3 or known.sum() < _ENOUGH_TO_CONFIRM or np.ptp(line[known]) == 0:
        return False
    rated = ~np.isnan(others) & (others != 99)
    sums, counts = np.where(rated, others, 0).sum(axis=0), rated.sum(axis=0)
    # Whole numbers may equal a mean by chance.
    means = [sums / np.maximum(counts, 1)] if (line[known] % 0.5).any() else []
    return any(np.allclose(line[known], each[known], atol=0.051) for each in (sums, counts, *means))


def _heads(names: list[str]) -> list[str]:
    """What the columns stand for."""
    if not any(names):
        return [str(number) for number in range(1, len(names) + 1)]
    inner = [found[1] for name in names if (found := re.fullmatch(_IN_A_GRID, name))]
    return inner if len(set(inner)) == len(names) > 1 else names


def _orientation(
    survey: Survey, label: int | None, rows: Cells, heads: list[str], options: Options
) -> str:
    if options.user_column or options.item_column:
        return USERS_IN_ROWS if options.user_column else ITEMS_IN_ROWS
    corner = "" if label is None else survey.table.name(label)
    said = survey.roles[label or 0] if corner else ""
    said = said or first_role(corner)
    said = said if said in LABELS[:-1] else side_shown(rows.text.to_pylist())
    across = side_shown(heads)
    if said in ("item", "title") or (across == "user" and said != "user"):
        return ITEMS_IN_ROWS
    if not (said or across or label is None):
        survey.table.report.doubts.append(
            "Nothing in the table says whether its rows are users or items; they were taken for "
            "users. If they are items, change the layout."
        )
    return USERS_IN_ROWS


def _describe(
    survey: Survey, label: int | None, time: int | None, columns: list[int], is_total: Flags
) -> None:
    table, report = survey.table, survey.table.report
    side = "user" if report.layout == USERS_IN_ROWS else "item"
    roles = {side: label, "time": time}
    report.chosen = {role: table.labels[each] for role, each in roles.items() if each is not None}
    named = (
        f"named in {quoted(report.chosen[side])}" if side in report.chosen else "numbered from 1"
    )
    timed = f" Times come from {quoted(report.chosen['time'])}." if time is not None else ""
    layout = OPTIONS["layout"].meanings[report.layout]
    report.decisions.append(f"{layout}; the {side}s are {named}.{timed}")
    rest = set(survey.all) - {label, time, *columns}
    if unused := [
        table.labels[c]
        for c in sorted(rest)
        if survey.filled(c) and (table.name(c) or not survey.counts_rows(c))
    ]:
        report.doubts.append(f"Columns that were not taken for ratings: {quoted(*unused)}.")
    report.record("Left out", "a row of totals or means", table.lines[is_total], unit="row")
