"""Loading a visitor's file."""

import streamlit as st

from dashboard import work
from dashboard.view import UPLOADED, Dataset, View
from dashboard.widgets import show_error
from recengine.errors import InputError
from recengine.reading.loader import load


def uploader(state: View) -> None:
    """The file drop at the top of the Data page. A failed upload leaves the data in place."""
    file = st.file_uploader("Upload your ratings", key="ratings-file")
    if file is None or state.choices.get("loaded-file") == file.file_id:
        return
    try:
        ratings = work.keyed(("upload", file.file_id), lambda: load(file), "Reading the file")
        state.use(UPLOADED, Dataset(file.name, ratings))
        state.choices["loaded-file"] = file.file_id
    except InputError as error:
        show_error(error)


def reading_report(state: View) -> None:
    """Below the choice of data, at full width: how the data in use was read."""
    if state.dataset.about:
        st.caption(state.dataset.about)
