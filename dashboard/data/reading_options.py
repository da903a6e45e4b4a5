"""A control for each reading option, drawn from its declaration."""

import re
from collections.abc import Iterable
from contextlib import suppress

import streamlit as st

from dashboard.components.text import literal
from dashboard.server.uploads import Request, Uploads
from recengine.dataset.columns import TITLE
from recengine.dataset.layouts import ITEM_LISTS, ITEMS_IN_ROWS, LONG, USERS_IN_ROWS
from recengine.dataset.report import Report
from recengine.errors import InputError
from recengine.reading.options import NONE, OPTIONS, flag
from recengine.reading.table import found_among

CHANGE = "Change how it is read"
FILTERS = ("min_user_ratings", "min_item_ratings")
OF_ITEMS = ("title_column", "attributes")

_AUTOMATIC = ""
_MOST_COLUMNS_OFFERED = 500
_SEVERAL = ("user_column", "attributes", "skip_columns", "keep_columns", "keep_rows")
_OF_WIDE_TABLES = ("keep_columns", "namesakes")
_WITHOUT_MEANING = {
    LONG: _OF_WIDE_TABLES,
    ITEM_LISTS: (*_OF_WIDE_TABLES, "item_column", "rating_column"),
    USERS_IN_ROWS: ("item_column", "rating_column"),
    ITEMS_IN_ROWS: ("user_column", "rating_column"),
}


def decisions(request: Request, report: Report) -> list[str]:
    """The options that mean something for this file, and any that is set."""
    unwanted = {*_WITHOUT_MEANING[report.layout], *([] if report.sheets else ["sheet"])}
    unwanted |= set() if report.place == "line" else {"encoding", "separator"}
    unwanted |= set() if report.set_aside else {"keep_rows"}
    unwanted = (unwanted - set(request.options)) | {*FILTERS, *OF_ITEMS}
    return [name for name in OPTIONS if name not in unwanted]


def in_words(error: InputError) -> str:
    """The message, with the page's controls in place of the command line's options."""
    message = str(error)
    for name, option in OPTIONS.items():
        message = message.replace(f"set {flag(name)}", f'set "{option.title}" under "{CHANGE}"')
        message = re.sub(rf"^{name} of load", f'"{option.title}"', message)
    return message


def controls(uploads: Uploads, request: Request, report: Report, names: Iterable[str]) -> None:
    with st.grid(4, min_column_width=220):
        for name in names:
            _control(uploads, name, request.options.get(name, _AUTOMATIC), report)


def _control(uploads: Uploads, name: str, value: str, report: Report) -> None:
    option, key = OPTIONS[name], f"reading-{name}"

    def keep() -> None:
        chosen = st.session_state[key]
        text = ",".join(chosen) if isinstance(chosen, list) else str(chosen or "")
        uploads.choose(name, text.strip())

    label, choices = option.title, _choices(name, report)
    about = None if name.endswith("_column") or name in _SEVERAL else literal(option.help)
    st.session_state[key] = int(value or 1) if name in FILTERS else value
    if name in FILTERS:
        st.number_input(label, 1, 1_000_000, key=key, help=about, on_change=keep)
    elif name in _SEVERAL:
        st.session_state[key] = chosen = _split(name, value, choices)
        found = _found(name, report)
        st.multiselect(
            label,
            (shown := {each: each for each in chosen} | choices),
            format_func=shown.__getitem__,
            key=key,
            on_change=keep,
            placeholder=f"Automatic: {found}" if found else "Automatic",
        )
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


def _split(name: str, value: str, choices: dict[str, str]) -> list[str]:
    if name == "keep_rows":  # a number here is a line, and no place among the choices
        return [*filter(None, value.split(","))]
    with suppress(InputError):
        return [list(choices)[place] for place in found_among(list(choices), value)]
    return [value] if value else []


def _choices(name: str, report: Report) -> dict[str, str]:
    if name == "keep_rows":
        return dict(list(report.set_aside.items())[:_MOST_COLUMNS_OFFERED])
    named = {
        "sheet": report.sheets,
        "title_column": report.item_columns,
        "attributes": [*report.attributes, *([TITLE] if TITLE in report.chosen else [])],
    }.get(name, report.columns if name.endswith(("_column", "_columns")) else [])
    may_be_none = name in ("rating_column", "time_column", *OF_ITEMS)
    choices = {each: each for each in named[:_MOST_COLUMNS_OFFERED]}
    return choices | dict(OPTIONS[name].meanings) | ({NONE: "None"} if may_be_none else {})


def _found(name: str, report: Report) -> str | None:
    if name in ("sheet", "layout", "time_unit"):
        return getattr(report, name) if report.chosen else None
    if name == "attributes":
        return ", ".join(each for each, why in report.attributes.items() if why is None)
    return report.chosen.get(name.removesuffix("_column"))
