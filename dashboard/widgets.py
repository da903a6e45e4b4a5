"""Small pieces that every page draws in the same way."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from dashboard.text import literal
from recengine.export import to_csv


def chart(figure: go.Figure, alt: str) -> None:
    """`alt` says what the chart shows, for screen readers; it is unique on its page."""
    st.plotly_chart(figure, key=f"chart-{alt}", alt=alt, config={"displayModeBar": False})


def table(rows: pd.DataFrame, columns: dict[str, str], decimals: int = 3, **options: Any) -> None:
    """Those `columns` of `rows`, under these headings. Cells are never read as Markdown."""
    config: dict[str, Any] = dict(columns)
    for name, heading in columns.items():
        if rows[name].dtype.kind == "f":
            whole = (rows[name].dropna() % 1 == 0).all()
            config[name] = st.column_config.NumberColumn(
                heading, format="%d" if whole else f"%.{decimals}f"
            )
    st.dataframe(
        rows[list(columns)], column_config=config, hide_index=True, placeholder="", **options
    )


def download_csv(
    label: str, rows: Callable[[], pd.DataFrame], file_name: str, *, index: bool = False
) -> None:
    """`rows` is called only when the button is pressed."""
    st.download_button(
        label,
        lambda: to_csv(rows(), index=index),
        file_name,
        "text/csv",
        on_click="ignore",
        icon=":material/download:",
    )


def show_error(error: Exception) -> None:
    st.error(literal(error), icon=":material/error:")


def show_note(note: str) -> None:
    st.info(literal(note), icon=":material/info:")
