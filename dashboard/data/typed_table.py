"""A small table to type or paste ratings into, as a grid or as a list."""

import secrets
from dataclasses import replace
from string import ascii_uppercase

import pandas as pd
import streamlit as st

from dashboard.components import work
from dashboard.components.text import literal
from dashboard.components.widgets import show_error
from dashboard.data.reading_panel import download_cleaned
from dashboard.server.datasets import Dataset
from dashboard.state.view import TYPED, View
from recengine.dataset.columns import ITEM, RATING, USER
from recengine.dataset.ratings import Ratings
from recengine.dataset.report import Report
from recengine.errors import DataError, InputError
from recengine.reading.limits import LIMITS
from recengine.reading.loader import load_into, sample

_NAME = "Your table"
_GRID, _LIST = "Users × items", "One rating a row"
_GRID_COLUMNS = list(ascii_uppercase)
_SPARE_ROWS = 3
_MOST_ROWS = 2_000

_HINTS = {
    _GRID: "Items go in the first row (up to 25), users in column A. Leave a gap for no rating.",
    _LIST: "A user, an item and a rating on each row.",
}


def starting_dataset() -> Dataset:
    ratings = _read(sample("textbook").to_frame())
    return Dataset(_NAME, ratings, cells=_cells(ratings, _GRID))


def editor(state: View) -> None:
    """Every edit becomes the data in use at once. Cells that give no ratings are kept too."""
    typed = state.dataset.cells
    assert typed is not None
    was, fits_grid = (
        _LIST if USER in typed else _GRID,
        len(state.ratings.items) < len(_GRID_COLUMNS),
    )
    layouts = [_GRID, _LIST] if fits_grid or was == _GRID else [_LIST]
    layout = st.segmented_control(
        "Layout",
        layouts,
        required=True,
        label_visibility="collapsed",
        **state.bind("typed-layout", was, layouts),
    )
    st.caption(f"{_HINTS[layout or _GRID]} Type, or paste cells from a spreadsheet.")
    # An editor holds its edits as changes to the table that it began with, so that must not move.
    editing = state.belonging("editor", state.tab).things
    if (
        editing.get("shows") != (state.data_in_link, layout)
        or editing["key"] not in st.session_state
    ):
        editing["key"] = f"typed-{secrets.token_hex(4)}"
        editing["began"] = typed if layout == was else _cells(state.ratings, layout)
    cells = st.data_editor(
        editing["began"],
        key=editing["key"],
        num_rows="dynamic",
        hide_index=True,
        placeholder="",
        column_config={name: st.column_config.TextColumn(width=90) for name in _GRID_COLUMNS},
    )
    cells = cells.reset_index(drop=True).astype("str")  # an added row brings other types
    ratings, failure = state.ratings, None
    try:
        rows = rows_of(cells)
        ratings = work.keyed(("typed", state.dataset.origin, rows.to_json()), lambda: _read(rows))
    except InputError as error:
        failure = InputError(getattr(error, "question", str(error)))  # it has no options to set
    if not cells.equals(typed) and len(cells) <= _MOST_ROWS:
        state.use(TYPED, replace(state.dataset, ratings=ratings, cells=cells))
    editing["shows"] = state.data_in_link, layout
    state.choices.pop("typed-layout", None)  # the cells tell it from now on
    if failure is not None:
        show_error(failure)
        return
    if ratings.report is not None:
        for change in ratings.report.changes:
            st.warning(literal(f"{change.action}: {change.reason}."))
        for doubt in ratings.report.doubts:
            st.warning(literal(doubt))
    download_cleaned(ratings)


def _read(rows: pd.DataFrame) -> Ratings:
    """A gap is the way to say "unrated" here, so every number is a rating."""
    options = {"unrated": "none", "feedback": "explicit"}
    return load_into(Report(), rows, None, LIMITS, options)


def rows_of(cells: pd.DataFrame) -> pd.DataFrame:
    """The user, item and rating of everything that was typed, in either layout."""
    if len(cells) > _MOST_ROWS:
        raise DataError(f"The table takes up to {_MOST_ROWS:,} rows. Upload more as a file.")
    cells = cells.astype("str").apply(lambda column: column.str.strip()).replace("", None)
    if USER in cells:
        return cells.dropna(how="all")
    grid = cells.to_numpy()
    rows = [
        (row[0], item, rating)
        for row in grid[1:]
        for item, rating in zip(grid[0, 1:], row[1:], strict=True)
        if pd.notna(rating)
    ]
    return pd.DataFrame(rows, columns=[USER, ITEM, RATING])


def _cells(ratings: Ratings, layout: str | None) -> pd.DataFrame:
    cells = ratings.to_frame()[[USER, ITEM, RATING]]
    cells[RATING] = cells[RATING].astype("str").str.removesuffix(".0")
    if layout == _GRID:
        grid = cells.pivot(index=USER, columns=ITEM, values=RATING)
        cells = pd.DataFrame([[None, *grid.columns], *grid.reset_index().to_numpy()])
        cells = cells.reindex(columns=range(len(_GRID_COLUMNS))).set_axis(_GRID_COLUMNS, axis=1)
    return cells.reindex(range(len(cells) + _SPARE_ROWS)).astype("str")
