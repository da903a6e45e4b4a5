import streamlit as st

from dashboard.components.parameters import method_controls
from dashboard.components.pickers import pick_chosen
from dashboard.components.widgets import show_note
from dashboard.navigation import open_page
from dashboard.predict import cards
from recengine.dataset.summaries import is_small
from recengine.methods.registry import DEFAULT_METHOD, DEFAULT_RANKER, METHODS, suited

USUAL = ["item-mean", "weighted-average", "adjusted-average", "user-knn", "item-knn"]
USUAL_FOR_COUNTS = ["popular", DEFAULT_RANKER]

state = open_page("Predict", "One user and one item: what each method predicts, and exactly why.")
ratings = state.ratings
offered = suited(ratings)
if ratings.implicit:
    show_note(
        "These values count plays, clicks or purchases, so there is no rating to predict. "
        "The methods here give a score that ranks the item for this user."
    )

left, right = st.columns(2, gap="medium")
with left:
    user = pick_chosen(state, "user")
with right:
    item = pick_chosen(state, "item")
with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    names = st.pills(
        "Methods side by side",
        offered,
        selection_mode="multi",
        wrap=True,
        **state.bind("side-by-side", USUAL_FOR_COUNTS if ratings.implicit else USUAL, offered),
    )
    clip = not ratings.implicit and st.toggle(
        "Clip to the scale",
        help=f"Keep predictions within {ratings.scale}.",
        **state.bind("clip", True),
    )
side_by_side = st.container()

st.subheader("Why", anchor=False)
left, right = st.columns([1, 2], gap="medium", vertical_alignment="bottom")
# A table that is small enough to check by hand opens with a method of the course notes.
usual = "adjusted-average" if is_small(ratings) else DEFAULT_METHOD
usual = DEFAULT_RANKER if ratings.implicit else usual
explained = left.selectbox("Method to explain", offered, **state.bind("explained", usual, offered))
with right:
    label = method_controls(state, explained, "predict")

with side_by_side:
    labels = [state.label(name, "predict") for name in offered if name in (*names, explained)]
    cards.side_by_side(ratings, labels, user, item, clip)
cards.reasons(ratings, label, user, item, clip)
if is_small(ratings) and METHODS[explained].predicts_ratings:
    cards.completed_table(ratings, label, clip)
