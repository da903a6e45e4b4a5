import streamlit as st

from dashboard.navigation import open_page
from dashboard.similarity import cards, map_card
from dashboard.state.links import SIMILARITY_TABS

state = open_page(
    "Similarity", "Which users are alike, which items are, and how that number is worked out."
)

tabs = st.tabs(SIMILARITY_TABS, **state.bind("similarity-tab", SIMILARITY_TABS[0]))
for tab, part in zip(tabs, (cards, map_card), strict=True):
    if tab.open:
        with tab:
            part.show(state)
