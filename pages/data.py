import streamlit as st

from dashboard.components import retention, work
from dashboard.components.uploaders import ratings_uploader
from dashboard.components.widgets import chart
from dashboard.data import sources, typed_table
from dashboard.data.reading_panel import reading_panel
from dashboard.navigation import open_page
from dashboard.state.view import TYPED
from recengine.charts import overview as charts
from recengine.dataset import summaries
from recengine.evaluation.splits import noun_for

state = open_page(
    "Data",
    "Bring a table of users, items and ratings, or start with a sample, and see what is in it.",
    name_data=False,
)

left, right = st.columns(2, gap="medium")
with left:
    ratings_uploader(state.uploads)
kept = st.container()
with st.container():
    reading_panel(state)
with right:  # after the reading, which may have changed the data in use
    sources.choose_source(state)
with st.container():
    if state.source == TYPED:
        typed_table.editor(state)
    elif state.dataset.about:
        st.caption(state.dataset.about)
with kept:
    retention.notice(state)
ratings = state.ratings
counted = ratings.implicit
entries = noun_for(ratings)

with st.grid(6, min_column_width=120):
    pairs = "Pairs of a user and an item. Each has a count, in place of a rating."
    st.metric(entries.capitalize(), f"{len(ratings):,}", border=True, help=pairs * counted or None)
    st.metric("Users", f"{len(ratings.users):,}", border=True)
    st.metric("Items", f"{len(ratings.items):,}", border=True)
    st.metric(
        "Density",
        f"{100 * ratings.density:.3g}%",
        border=True,
        help="The share of the users × items table that is filled in.",
    )
    if counted:
        st.metric("Largest count", f"{ratings.scale.high:,.10g}", border=True)
    else:
        st.metric("Scale", str(ratings.scale), border=True)
    st.metric("Mean count" if counted else "Mean", f"{ratings.mean:,.2f}", border=True)

with st.grid(2, min_column_width=340):
    if not counted:
        with st.card("Ratings given", caption="How often each rating occurs."):
            distribution = work.run(summaries.distribution, ratings)
            chart(charts.distribution_bars(distribution), "The number of ratings at each value")
    else:
        with st.card("Counts", caption="How often a user came back to the same item."):
            if ratings.scale.low == ratings.scale.high:
                st.caption(f"Every count is {ratings.scale.low:g}, so there is no spread to draw.")
            else:
                ranges = work.run(charts.count_ranges, ratings)
                chart(charts.count_bars(ranges), "The number of interactions by their count")
    with st.card(
        f"{entries.capitalize()} over time", caption=f"How many {entries} each period had."
    ):
        if (counts := work.run(summaries.over_time, ratings)) is None:
            st.caption(f"These {entries} have no dates.")
        else:
            chart(charts.time_bars(counts, entries), f"The number of {entries} in each period")
    for side in ("user", "item"):
        sentence = summaries.tail_sentence(ratings, side).replace("ratings", entries)
        with st.card(f"The long tail of {side}s", caption=sentence):
            curve = charts.long_tail_curve(
                work.run(summaries.long_tail, ratings, side), side, entries
            )
            chart(curve, f"The number of {entries} of each {side}")

if summaries.is_small(ratings):
    heading = "The whole table"
    caption = f"The gaps are what a method has to {'rank' if counted else 'predict'}."
else:
    heading = "The busiest corner"
    caption = f"The users and the items with the most {entries}. The rest of the table is emptier."
with st.card(heading, caption=caption):
    corner = work.run(summaries.corner, ratings)
    chart(charts.corner_heat_map(corner, ratings), f"The {entries}, users by items")
