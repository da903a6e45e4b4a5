import streamlit as st

from dashboard.navigation import open_page
from dashboard.recommend import everyone, for_user, lists, more_like, yourself
from dashboard.state.links import LISTS

PARTS = dict(zip(LISTS, [for_user, more_like, yourself, everyone], strict=True))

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
    **state.bind("lists-for", LISTS[0]),
)
with right:
    asked = lists.filters(state)
PARTS[part].show(state, asked)
