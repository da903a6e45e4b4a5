import streamlit as st

import recengine as rec
from dashboard import similarity_cards, work
from dashboard.navigation import open_page
from dashboard.pickers import pick_chosen
from dashboard.widgets import chart, show_note
from recengine.charts.similarity import neighbour_bars
from recengine.overview import is_small
from recengine.similarity.measures import DEFAULT_MEASURE, MEASURES
from recengine.similarity.queries import NEIGHBOUR, why_no_neighbours

state = open_page(
    "Similarity", "Who rates alike, which items are rated alike, and how that number is worked out."
)
ratings = state.ratings

left, right = st.columns(2, gap="medium")
with left.container(horizontal=True, vertical_alignment="bottom"):
    side = st.segmented_control(
        "Compare",
        ["user", "item"],
        format_func=lambda side: f"{side.capitalize()}s",
        required=True,
        size="large",
        **state.bind("side", "user" if ratings.items.titles is None else "item"),
    )
    # A table that is small enough to check by hand opens with the measure of the course notes.
    usual_measure = "pearson" if is_small(ratings) else DEFAULT_MEASURE
    measure = st.selectbox("Measure", MEASURES, **state.bind("measure", usual_measure))
with right:
    chosen = pick_chosen(state, side)
st.caption(f"**{measure}**: {MEASURES[measure].summary}")

neighbours = work.run(rec.similar, ratings, n=15, measure=measure, **{side: chosen})
with st.grid(2, min_column_width=420):
    with st.card("Nearest neighbours", caption="Each with the number of ratings that it rests on."):
        if neighbours.empty:
            show_note(why_no_neighbours(side))
        else:
            chart(neighbour_bars(neighbours, side), f"The most similar {side}s")
    similarity_cards.grid_card(ratings, side, [chosen, *neighbours[NEIGHBOUR]], measure)

if len(ratings.ids(side)) > 1:
    st.subheader("One pair, worked through", anchor=False)
    similarity_cards.pair_cards(state, side, chosen, list(neighbours[NEIGHBOUR]), measure)
