"""A control for each reading option, drawn from its declaration."""

from collections.abc import Iterable

import streamlit as st

from dashboard.components.text import literal
from dashboard.server.uploads import Request, Uploads
from recengine.dataset.layouts import ITEMS_IN_ROWS, LONG, USERS_IN_ROWS
from recengine.dataset.report import Report
from recengine.reading.options import NONE, OPTIONS

FILTERS = ("min_user_ratings", "min_item_ratings")

_AUTOMATIC = ""
_MOST_COLUMNS_OFFERED = 500
_WITHOUT_MEANING = {
    LONG: (),
    USERS_IN_ROWS: ("item_column", "rating_column"),
    ITEMS_IN_ROWS: ("user_column", "rating_column"),
}


def decisions(report: Report) -> list[str]:
    """The options that mean something for this file."""
    unwanted = {*FILTERS, *_WITHOUT_MEANING[report.layout], *([] if report.sheets else ["sheet"])}
    unwanted |= set() if report.place == "line" else {"encoding", "separator"}
    return [name for name in OPTIONS if name not in unwanted]


def controls(uploads: Uploads, request: Request, report: Report, names: Iterable[str]) -> None:
    with st.grid(4, min_column_width=220):
        for name in names:
            _control(uploads, name, request.options.get(name, _AUTOMATIC), report)


def _control(uploads: Uploads, name: str, value: str, report: Report) -> None:
    option, key = OPTIONS[name], f"reading-{name}"

    def keep() -> None:
        uploads.choose(name, str(st.session_state[key] or "").strip())

    label, choices = option.title, _choices(name, report)
    about = None if name.endswith("_column") else literal(option.help)
    st.session_state[key] = int(value or 1) if name in FILTERS else value
    if name in FILTERS:
        st.number_input(label, 1, 1_000_000, key=key, help=about, on_change=keep)
    elif choices:
        found = None if value else _found(name, report)
        automatic = f"Automatic: {choices.get(found, found)}" if found else "Automatic"
        shown = {_AUTOMATIC: automatic} | choices
        shown.setdefault(value, value)
        st.selectbox(
            label, shown, format_func=shown.__getitem__, key=key, help=about, on_change=keep
        )
    else:
        st.text_input(label, key=key, help=about, on_change=keep, placeholder="Automatic")


def _choices(name: str, report: Report) -> dict[str, str]:
    if name == "sheet":
        return {sheet: sheet for sheet in report.sheets}
    if name.endswith("_column"):
        columns = {column: column for column in report.columns[:_MOST_COLUMNS_OFFERED]}
        return columns | ({NONE: "None"} if name in ("rating_column", "time_column") else {})
    return dict(OPTIONS[name].meanings)


def _found(name: str, report: Report) -> str | None:
    if name in ("sheet", "layout"):
        return getattr(report, name) if report.chosen else None
    return report.chosen.get(name.removesuffix("_column"))
