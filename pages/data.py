import streamlit as st

from dashboard import sources, typed_table, upload, work
from dashboard.navigation import open_page
from dashboard.view import TYPED
from dashboard.widgets import chart
from recengine import overview
from recengine.charts import overview as charts
from recengine.charts.tables import ratings_heat_map

state = open_page(
    "Data",
    "Bring a table of users, items and ratings, or start with a sample, and see what is in it.",
    name_data=False,
)

left, right = st.columns(2, gap="medium")
with left:
    upload.uploader(state)
with right:
    sources.choose_source(state)
if state.source == TYPED:
    typed_table.editor(state)
upload.reading_report(state)
ratings = state.ratings

with st.grid(6, min_column_width=130):
    st.metric("Ratings", f"{len(ratings):,}", border=True)
    st.metric("Users", f"{len(ratings.users):,}", border=True)
    st.metric("Items", f"{len(ratings.items):,}", border=True)
    st.metric(
        "Density",
        f"{100 * ratings.density:.3g}%",
        border=True,
        help="The share of the users × items table that is filled in.",
    )
    st.metric("Scale", str(ratings.scale), border=True)
    st.metric("Mean", f"{ratings.mean:,.2f}", border=True)

with st.grid(2, min_column_width=340):
    with st.card("Ratings given", caption="How often each rating occurs."):
        distribution = work.run(overview.distribution, ratings)
        chart(charts.distribution_bars(distribution), "The number of ratings at each value")
    with st.card("Ratings over time", caption="When the ratings were given."):
        if (counts := work.run(overview.over_time, ratings)) is None:
            st.caption("These ratings have no dates.")
        else:
            chart(charts.time_bars(counts), "The number of ratings in each period")
    for side in ("user", "item"):
        with st.card(f"The long tail of {side}s", caption=overview.tail_sentence(ratings, side)):
            tail = work.run(overview.long_tail, ratings, side)
            chart(charts.long_tail_curve(tail, side), f"The number of ratings of each {side}")

if overview.is_small(ratings):
    heading, caption = "The whole table", "The gaps are what a method has to predict."
else:
    heading = "The busiest corner"
    caption = "The most active users and the most rated items. The rest of the table is emptier."
with st.card(heading, caption=caption):
    corner = work.run(overview.corner, ratings)
    chart(ratings_heat_map(corner, ratings.scale), "The ratings, users by items")
