import streamlit as st

from dashboard.navigation import open_page
from dashboard.recommend import everyone, for_user, lists, more_like, yourself

PARTS = {
    "For a user": for_user.show,
    "More like this": more_like.show,
    "Rate it yourself": yourself.show,
    "For everyone": everyone.show,
}

state = open_page(
    "Recommend", "The best items that someone has not rated yet, each with its reason."
)

left, right = st.columns(2, gap="medium", vertical_alignment="bottom")
part = left.pills(
    "Lists",
    PARTS,
    required=True,
    wrap=True,
    size="large",
    label_visibility="collapsed",
    **state.bind("lists-for", "For a user"),
)
with right:
    asked = lists.filters(state)
PARTS[part](state, asked)
