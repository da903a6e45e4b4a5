import streamlit as st

from dashboard.components.pickers import pick_chosen
from dashboard.navigation import open_page
from dashboard.similarity import cards
from dashboard.similarity.cards import FOR_COUNTS
from dashboard.similarity.map_card import map_card
from recengine.dataset.summaries import is_small
from recengine.neighbours.measures import DEFAULT_MEASURE, MEASURES

state = open_page(
    "Similarity", "Who rates alike, which items are rated alike, and how that number is worked out."
)
ratings = state.ratings

left, right = st.columns(2, gap="medium")
with left.container(horizontal=True, vertical_alignment="bottom"):
    side = st.segmented_control(
        "Compare",
        ["user", "item"],
        format_func={"user": "Users", "item": "Items"}.__getitem__,
        required=True,
        size="large",
        **state.bind("side", "user" if ratings.item_ids.titles is None else "item"),
    )
    # A table that is small enough to check by hand opens with the measure of the course notes.
    usual_measure: str = "pearson" if is_small(ratings) else DEFAULT_MEASURE
    offered = FOR_COUNTS if ratings.implicit else list(MEASURES)
    usual_measure = usual_measure if usual_measure in offered else offered[0]
    measure = st.selectbox("Measure", offered, **state.bind("measure", usual_measure, offered))
with right:
    chosen = pick_chosen(state, side)
st.caption(f"**{measure}**: {MEASURES[measure].summary}")
if ratings.implicit:
    st.caption(
        "These values are counts. The other measures compare opinions, so they are left out."
    )

with st.grid(2, min_column_width=420):
    neighbours = cards.neighbours_card(ratings, side, chosen, measure)
    cards.grid_card(ratings, side, [chosen, *neighbours], measure)

if len(ratings.ids(side)) > 1:
    st.subheader("One pair, worked through", anchor=False)
    cards.pair_cards(state, side, chosen, neighbours, measure)

st.subheader("A map of the items", anchor=False)
map_card(state)
