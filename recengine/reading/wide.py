"""The entries of a table with a row for each user and a column for each item, or the reverse."""

import re

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from recengine.dataset.arrays import Flags, Floats
from recengine.dataset.ids import as_text
from recengine.dataset.layouts import ITEMS_IN_ROWS, USERS_IN_ROWS
from recengine.errors import DataError
from recengine.reading.cells import Cells, matches
from recengine.reading.entries import Entries, times_in, values_in
from recengine.reading.identities import id_text
from recengine.reading.limits import Limits
from recengine.reading.margins import DOUBTFUL, SURE, signs
from recengine.reading.names import IN_A_GRID, PEOPLE, THINGS, first_role, side_shown, sure_role
from recengine.reading.objections import NOT_RATINGS, ask_about_rows, whether_ratings
from recengine.reading.options import OPTIONS, AmbiguousInputError, Options
from recengine.reading.readings import Reading, left_over_columns
from recengine.reading.sections import section_signs
from recengine.reading.survey import Survey
from recengine.reading.table import numbered
from recengine.runtime.text import quoted


def read_wide(survey: Survey, reading: Reading, limits: Limits, options: Options) -> Entries:
    table, report = survey.table, survey.table.report
    places = numbered(len(table), 0)
    rows = Cells(as_text(places + table.first_id), places)
    rows = table.cells(*reading.user) if reading.user else rows
    times = times_in(survey, reading.time, options)
    columns = np.array(reading.values)
    text, codes = Cells.of(*(table.columns[column] for column in columns))
    codes = codes.reshape(len(columns), -1).T
    timed = np.zeros(len(table), bool) if times is None else ~np.isnan(times)
    left_out, is_rated = _extras(survey, columns, rows, Cells(text, codes), timed, options)
    columns, codes = columns[is_rated], codes[:, is_rated]
    filled: np.ndarray = matches(text, r"\S")[codes] & ~left_out[:, None]
    limits.check_ratings(int(filled.sum()))
    row, column = (place.astype(np.int32) for place in np.nonzero(filled))
    used = np.bincount(codes[filled], minlength=len(text)) > 0
    typed = Cells(pc.if_else(used, text, ""), codes[filled])
    values = values_in(typed, options, report)

    heads = _heads([table.name(each) for each in columns], table.first_id)
    report.layout = options.layout or _orientation(survey, reading, rows, heads, options)
    down, across = ("user", "item") if report.layout == USERS_IN_ROWS else ("item", "user")
    others = _describe(survey, reading, down, columns.tolist())
    rows = _told_apart(survey, down, rows, filled.sum(axis=1) > 0, options.namesakes)
    tops = Cells.of(as_text(heads))
    tops = _told_apart(survey, across, tops, filled.sum(axis=0) > 0, options.namesakes or "apart")
    sides = {down: rows.take(row), across: tops.take(column)}
    named, about_items = (rows.codes[~left_out], others) if down == "item" else (tops.codes, [])
    items = sides["item"]
    return Entries(
        sides["user"],
        items,
        values,
        None if times is None else times[row],
        table.lines[row],
        typed,
        gapless=len(row) == filled.any(axis=1).sum() * len(columns) and not np.isnan(values).any(),
        beside={table.labels[each]: table.cells(each).take(row) for each in about_items},
        next_id=None if reading.user else table.first_id + len(table),
        unrated=id_text(items.text).take(np.setdiff1d(named, items.codes)).to_pylist(),
    )


def _extras(
    survey: Survey, columns: np.ndarray, rows: Cells, cells: Cells, timed: Flags, options: Options
) -> tuple[Flags, Flags]:
    """Which rows are left out, and which of the columns hold ratings."""
    table = survey.table
    grid: np.ndarray = survey.read_values(cells.text).astype(np.float32)[cells.codes]
    kept_rows = table.rows_in(options.keep_rows)
    kept = np.isin(columns, table.find_all(options.keep_columns))
    heads = _heads([table.name(column) for column in columns], table.first_id)
    by_section = section_signs(table, rows, grid)
    by_section[kept_rows] = 0
    own = by_section < SURE
    grid[~own] = np.nan
    is_rated = _hold_numbers(survey, columns, grid[own], cells.take(own)) | kept
    if not is_rated.any():
        raise DataError(NOT_RATINGS)
    grid[:, ~is_rated] = np.nan
    names = rows.text.take(rows.codes).to_pylist()
    down, across = signs(grid, names, heads, timed)
    down = np.maximum(down, by_section)
    down[kept_rows], across[kept] = 0, 0
    if (unsure := across == DOUBTFUL).any() and not options.skip_columns:
        labels = [table.labels[column] for column in columns[unsure]]
        raise whether_ratings(
            f"The column {quoted(*labels)} is unlike the others.", "skip_columns", labels
        )
    ask_about_rows(table, down == DOUBTFUL, rows, options)
    table.set_aside(down >= SURE, "totals, working or another table", rows)
    return down >= SURE, is_rated & (across < SURE)


def _hold_numbers(survey: Survey, columns: np.ndarray, grid: Floats, cells: Cells) -> Flags:
    """ "Not seen" is written all over a table of ratings; a column of remarks has its own words."""
    numbers = (~np.isnan(grid)).sum(axis=0)
    worded = matches(cells.text, r"\S")[cells.codes] & np.isnan(grid)
    words = [np.unique(codes[flags]) for codes, flags in zip(cells.codes.T, worded.T, strict=True)]
    shared = np.bincount(np.concatenate(words), minlength=len(cells.text)) > 1
    own_words = np.array([np.count_nonzero(~shared[each]) for each in words])
    remarks = np.array([survey.meanings[column].role == "other" for column in columns])
    rated = numbers >= np.maximum(1, own_words + remarks * (own_words > 0))
    # An item that nobody has rated is still an item.
    return rated | (~cells.filled().any(axis=0) & bool(survey.table.names))


def _told_apart(
    survey: Survey, side: str, names: Cells, rated: Flags, namesakes: str | None
) -> Cells:
    """Two rows, or two columns, with one name may be two people."""
    places = np.flatnonzero(rated & names.filled())
    earlier = pd.Series(places).groupby(names.codes[places]).cumcount().to_numpy()
    if not earlier.any() or namesakes == "merge":
        return names
    texts = names.text.take(names.codes).to_pylist()
    shared = quoted(*sorted({texts[place] for place in places[earlier > 0]}))
    if namesakes is None:
        raise AmbiguousInputError(
            f"Several rows are named {shared}. Are they one {side}?", "namesakes"
        )
    for place, number in zip(places[earlier > 0], earlier[earlier > 0], strict=True):
        texts[place] += f" ({number + 1})"
    survey.table.report.doubts.append(
        f'Several {side}s are named {shared}. They are kept apart, by a number such as "(2)".'
    )
    return Cells.of(as_text(texts))


def _heads(names: list[str], first_id: int) -> list[str]:
    """What the columns stand for."""
    if not any(names):
        return [str(number) for number in numbered(len(names), min(first_id, 1))]
    inner = [found[1] for name in names if (found := re.fullmatch(IN_A_GRID, name))]
    return inner if len(set(inner)) == len(names) > 1 else names


def _orientation(
    survey: Survey, reading: Reading, rows: Cells, heads: list[str], options: Options
) -> str:
    """The first clue to what the rows are decides."""
    # In the corner "user / movie", the first word is about the rows.
    corner = re.split(r"[/\\]", " ".join(map(survey.table.name, reading.user[:1])))[0]
    named = sure_role(corner), first_role(corner)
    opposite = {"user": "item", "item": "user"}.get(side_shown(heads))
    said = options.user_column and "user", options.item_column and "item"
    # Under "Name", the header's word beats the look of the ids.
    is_open = set(named).isdisjoint(PEOPLE)
    shown = side_shown(rows.text.to_pylist()) if is_open else ""
    for clue in (*said, *named, shown, opposite):
        if clue in ("user", *THINGS):
            return USERS_IN_ROWS if clue == "user" else ITEMS_IN_ROWS
    if reading.user and is_open:
        survey.table.report.doubts.append(
            "Nothing in the table says whether its rows are users or items; they were taken for "
            "users. If they are items, change the layout."
        )
    return USERS_IN_ROWS


def _describe(survey: Survey, reading: Reading, side: str, rated: list[int]) -> list[int]:
    """Returns the columns that hold something else."""
    table, report = survey.table, survey.table.report
    table.choose(**{side: reading.user, "time": reading.time})
    named = (
        f"named in {quoted(report.chosen[side])}"
        if reading.user
        else f"numbered from {table.first_id}"
    )
    timed = f" Times come from {quoted(report.chosen['time'])}." if reading.time else ""
    layout = OPTIONS["layout"].meanings[report.layout]
    report.decisions.append(f"{layout}; the {side}s are {named}.{timed}")
    others = left_over_columns(survey, reading._replace(values=tuple(rated)))
    if others:
        names = quoted(*(table.labels[column] for column in others))
        report.doubts.append(f"Columns that were not taken for ratings: {names}.")
    return [c for c in others if c not in reading.values or not survey.is_numeric(c)]
