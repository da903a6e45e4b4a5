"""What a method that mixes signals has learnt from this data."""

import pandas as pd
import streamlit as st

from dashboard.components import work
from dashboard.components.text import literal
from dashboard.components.widgets import chart
from dashboard.state.view import View
from recengine.charts.overview import signal_bars
from recengine.dataset.ratings import Ratings
from recengine.methods.registry import method


def show(state: View, label: str) -> None:
    """Nothing for any other method."""
    if not hasattr(method(label), "signals"):
        return
    name, signals = state.variants.name(label), work.run(_signals, state.ratings, label)
    with st.expander(f"What {literal(name)} learnt from this data", icon=":material/insights:"):
        st.caption("How far each signal moves the scores of a person's likeliest items.")
        bars, words = st.columns(2, gap="medium")
        with bars:
            chart(signal_bars(signals, state.variants.colour(label)), f"The signals of {name}")
        lines = (f"**{literal(row.signal)}**: {literal(row.about)}" for row in signals.itertuples())
        words.caption("  \n".join(lines))


def _signals(ratings: Ratings, label: str) -> pd.DataFrame:
    return work.fitted(ratings, label).signals()  # type: ignore[attr-defined]
