"""Taking a fitted model away."""

import io

import streamlit as st

from dashboard.components import work
from dashboard.components.widgets import download
from dashboard.server.job_queue import JOB_QUEUE
from dashboard.state.variants import base_name
from recengine.dataset.ratings import Ratings
from recengine.methods.plugins import PLUGINS
from recengine.runtime.estimates import gated_by

_USE = "Fitted on all the data. `recengine serve`, `recommend` and `rec.load_model` open it."


def model_download(ratings: Ratings, label: str) -> None:
    """A plugin's state is its own affair, so it has no file."""
    if (name := base_name(label)) in PLUGINS:
        return

    def saved() -> bytes:
        file = io.BytesIO()
        with gated_by(JOB_QUEUE.take):
            work.fitted(ratings, label).save(file)
        return file.getvalue()

    download("Download the model", saved, f"{name}.model", help=_USE)
    st.caption("The file holds every user's history.", width="content")
