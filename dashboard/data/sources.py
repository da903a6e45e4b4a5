"""Choosing the data in use: a sample, an upload, or a table typed on the page."""

import streamlit as st

from dashboard.components.text import literal
from dashboard.components.widgets import deferring_error, show_deferred_error
from dashboard.data import typed_table
from dashboard.server import datasets
from dashboard.server.upload_store import UPLOADS
from dashboard.state.view import TYPED, View
from recengine.charts.style import shortened_apart

_REFUSAL = "source-refusal"
_LONGEST_NAME = 40


def choose_source(state: View) -> None:
    uploads, typed = _within_reach(state)
    names = datasets.offered() | {TYPED: "Type a table"} | uploads
    shown = dict(zip(names, shortened_apart(names.values(), _LONGEST_NAME), strict=True))

    def switch() -> None:
        source = st.session_state["source"]
        with deferring_error(_REFUSAL):
            if source != TYPED:
                state.open(source)
            elif typed and UPLOADS.get(typed):
                state.open(typed)
            else:
                state.use(TYPED, typed_table.starting_dataset())

    st.session_state["source"] = TYPED if state.source == TYPED else state.data_in_link
    st.pills(
        "Data in use",
        names,
        format_func={source: literal(name) for source, name in shown.items()}.__getitem__,
        required=True,
        key="source",
        on_change=switch,
        wrap=True,
        size="large",
    )
    show_deferred_error(_REFUSAL)


def _within_reach(state: View) -> tuple[dict[str, str], str | None]:
    """The name of each upload by the token of its last reading, and the typed table's token."""
    opened = {state.tokens[source]: dataset for source, dataset in state.own.items()}
    reachable = [*UPLOADS.made_by(state.visitor).items(), *opened.items()]
    last = {each.origin: (token, each.name) for token, each in reachable if not each.typed}
    typed = [token for token, each in reachable if each.typed]
    return dict(last.values()), typed[-1] if typed else None
