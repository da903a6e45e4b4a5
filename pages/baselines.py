import streamlit as st

import recengine as rec
from dashboard.components import work
from dashboard.components.methods import method_tag
from dashboard.components.widgets import chart, show_note, table
from dashboard.navigation import open_page
from dashboard.state.links import MOST_DAMPING
from recengine.charts.comparison import error_bars
from recengine.charts.overview import rater_bars
from recengine.dataset import summaries

BASELINES = ["global-mean", "user-mean", "item-mean", "bias"]
NOT_RATINGS = (
    "These values count plays, clicks or purchases; they are not opinions on a scale. A mean count "
    "does not tell how good an item is or how generous a user is, so the four baselines, their "
    "RMSE, best and worst items and harsh raters would all mean nothing here."
)
LIST_COLUMNS = {"label": "Item", "mean": "Mean", "count": "Ratings"}

state = open_page(
    "Baselines",
    "How far plain averages get you. A cleverer method is worth having only if it beats these.",
)
ratings = state.ratings

if ratings.implicit:
    show_note(NOT_RATINGS)
    st.subheader("The baseline for counts", anchor=False)
    st.caption(
        "The list to beat is that of popular: the items that the most users chose. "
        "The Evaluate page compares it with the others by ranking."
    )
    with st.card("Chosen by the most users", width=760):
        most_chosen = work.run(summaries.most_rated, ratings)
        table(most_chosen, {"label": "Item", "count": "Users", "total": "Total count"})
    st.stop()

st.subheader("The four baselines", anchor=False)
try:
    comparison = work.run(rec.compare, ratings, BASELINES, seed=0)
except rec.DataError as error:
    show_note(str(error))
else:
    st.caption(
        "RMSE is the typical miss on ratings that were held out of the fit. Lower is better. "
        "The lines are 95% intervals."
    )
    with st.grid(4, min_column_width=200):
        for name, rmse in zip(BASELINES, comparison.table["rmse"], strict=True):
            with st.container(border=True, height="stretch"):
                st.metric(
                    method_tag(state, name),
                    f"{rmse:.4f}",
                    "held-out RMSE",
                    "off",
                    delta_arrow="off",
                )
                st.caption(rec.method(name).summary)
                st.latex(rf"\hat r = {rec.method(name).formula}")
    chart(error_bars(comparison), "The held-out RMSE of each baseline")

st.subheader("Best and worst items", anchor=False)
st.caption(
    "A plain mean favours items with a few lucky ratings. Damping adds imaginary ratings at the "
    f"global mean of {ratings.mean:.2f}, so that it takes many real ones to stand out."
)
with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    end = st.segmented_control(
        "Show", ["Best", "Worst"], required=True, **state.bind("end", "Best")
    )
    damping = st.slider("Damping", 0, MOST_DAMPING, **state.bind("item-damping", 10))
with st.grid(2, min_column_width=340):
    with st.card(f"{end} by plain mean"):
        table(work.run(summaries.items_by_mean, ratings, 0, best=end == "Best"), LIST_COLUMNS, 2)
    with st.card(f"{end} with damping {damping}"):
        damped = work.run(summaries.items_by_mean, ratings, damping, best=end == "Best")
        table(damped, {"label": "Item", "damped": "Damped"} | LIST_COLUMNS, 2)

st.subheader("Generous and harsh raters", anchor=False)
st.caption("A user's bias is how far they rate above or below what the same items usually get.")
generous = work.run(summaries.raters_by_bias, ratings, generous=True)
harsh = work.run(summaries.raters_by_bias, ratings, generous=False)
if generous.empty and harsh.empty:
    show_note("Nobody rates higher or lower than anybody else.")
else:
    chart(rater_bars(generous, harsh), "The users with the highest and lowest bias")
