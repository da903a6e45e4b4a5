"""Small pieces that every page draws in the same way."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from dashboard.components.text import literal
from recengine.errors import InputError
from recengine.runtime.export import to_csv

# Long titles are cut short, so that a phone still shows the numbers beside them.
_LONG_TEXT, _LONG_TEXT_PIXELS = 30, 190
_LISTED_TERMS = 500


def chart(figure: go.Figure, alt: str) -> None:
    """`alt` says what the chart shows, for screen readers; it is unique on its page."""
    st.plotly_chart(figure, key=f"chart-{alt}", alt=alt, config={"displayModeBar": False})


def table(rows: pd.DataFrame, columns: dict[str, str], decimals: int = 3, **options: Any) -> None:
    """Those `columns` of `rows`, under these headings. Cells are never read as Markdown."""
    config: dict[str, Any] = dict(columns)
    for name, heading in columns.items():
        if rows[name].dtype.kind == "O" and rows[name].astype("str").str.len().max() > _LONG_TEXT:
            config[name] = st.column_config.TextColumn(heading, width=_LONG_TEXT_PIXELS)
        elif rows[name].dtype.kind == "f":
            whole = (rows[name].dropna() % 1 == 0).all()
            config[name] = st.column_config.NumberColumn(
                heading, format="%d" if whole else f"%.{decimals}f"
            )
    plain_table(rows[list(columns)], column_config=config, hide_index=True, **options)


def terms_table(terms: pd.DataFrame, columns: dict[str, str], file_name: str) -> None:
    """The terms of a formula: the first ones to see, and all of them to take away."""
    table(terms.head(_LISTED_TERMS), columns, decimals=6)
    with st.container(horizontal=True, vertical_alignment="center"):
        download_csv("Download the terms", lambda: terms, file_name)
        if len(terms) > _LISTED_TERMS:
            st.caption(f"The first {_LISTED_TERMS} are listed; the download has all.")


def plain_table(rows: pd.DataFrame, **options: Any) -> None:
    """It has no download of its own (see config.toml): `download_csv` guards against formulas."""
    st.dataframe(rows, placeholder="", **options)


def download(
    label: str, contents: Callable[[], bytes | str], file_name: str, **options: Any
) -> None:
    """`contents` is called only when the button is pressed."""
    options = {"icon": ":material/download:"} | options
    st.download_button(label, contents, file_name, on_click="ignore", **options)


def download_csv(
    label: str, rows: Callable[[], pd.DataFrame], file_name: str, *, index: bool = False
) -> None:
    download(label, lambda: to_csv(rows(), index=index), file_name, mime="text/csv")


def show_error(error: Exception) -> None:
    st.error(literal(error), icon=":material/error:")


@contextmanager
def deferring_error(key: str) -> Iterator[None]:
    """For a callback, which has no place on the page. `show_deferred_error` gives it one."""
    try:
        yield
    except InputError as error:
        st.session_state[key] = InputError(str(error))  # the traceback would keep the data alive


def show_deferred_error(key: str) -> None:
    if key in st.session_state:
        show_error(st.session_state.pop(key))


def show_note(note: str) -> None:
    st.info(literal(note), icon=":material/info:")
