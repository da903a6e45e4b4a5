"""Choosing the data in use: a sample, the upload, or a table typed on the page."""

import streamlit as st

from dashboard.components.text import literal
from dashboard.components.widgets import deferring_error, show_deferred_error
from dashboard.data import typed_table
from dashboard.server import datasets
from dashboard.state.view import TYPED, UPLOADED, View

_REFUSAL = "source-refusal"


def choose_source(state: View) -> None:
    names = {source: literal(title) for source, title in datasets.offered().items()}
    names[TYPED] = "Type a table"
    if UPLOADED in state.own:
        names[UPLOADED] = literal(state.own[UPLOADED].name)

    def switch() -> None:
        source = st.session_state["source"]
        first_time = source == TYPED and TYPED not in state.own
        with deferring_error(_REFUSAL):
            state.use(source, typed_table.starting_dataset() if first_time else None)

    st.session_state["source"] = state.source
    st.pills(
        "Data in use",
        names,
        format_func=names.__getitem__,
        required=True,
        key="source",
        on_change=switch,
        wrap=True,
        size="large",
    )
    show_deferred_error(_REFUSAL)
