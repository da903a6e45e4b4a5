"""What the first visitor of a new server sees while the engine is imported. It stays light."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st


@contextmanager
def splash() -> Iterator[None]:
    """Drawn as a chart, so that the browser fetches its large chart library in the meantime."""
    place = st.empty()
    if "dashboard.navigation" not in sys.modules:
        hidden = {"visible": False}
        words = {"text": "Starting recengine…", "showarrow": False, "font": {"size": 18}}
        layout = {"xaxis": hidden, "yaxis": hidden, "annotations": [words]}
        figure = {"data": [{"type": "bar"}], "layout": layout}
        place.plotly_chart(figure, config={"staticPlot": True}, alt="Starting")
    yield
    place.empty()
