import streamlit as st

from dashboard.navigation import open_page
from dashboard.recommend import everyone, filters, for_user, more_like, yourself
from dashboard.state.links import LISTS

PARTS = dict(zip(LISTS, [for_user, more_like, yourself, everyone], strict=True))

state = open_page("Recommend", "The best items that someone has not had yet, each with its reason.")

with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
    part = st.pills(
        "Lists",
        PARTS,
        required=True,
        wrap=True,
        size="large",
        label_visibility="collapsed",
        **state.bind("lists-for", LISTS[0]),
    )
    asked = filters.ask(state)
PARTS[part].show(state, asked)
