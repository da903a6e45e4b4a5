import streamlit as st

from dashboard.components.methods import pick_method, pick_methods, usual_ranker
from dashboard.components.parameters import main_slider, preset, settings
from dashboard.components.pickers import pick_chosen
from dashboard.components.widgets import show_note
from dashboard.navigation import open_page
from dashboard.predict import cards
from recengine.dataset.summaries import is_small
from recengine.methods.registry import DEFAULT_METHOD, method, suited

USUAL = ["item-mean", "weighted-average", "adjusted-average", "user-knn", "item-knn"]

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
with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
    usual = ["popular", usual_ranker(ratings)] if ratings.implicit else USUAL
    labels = pick_methods(state, "Methods side by side", "side-by-side", usual, offered)
    clip = not ratings.implicit and st.toggle(
        "Clip to the scale",
        help=f"Keep predictions within {ratings.scale}.",
        **state.bind("clip", True),
    )
side_by_side = st.container()

st.subheader("Why", anchor=False)
# A table that is small enough to check by hand opens with a method of the course notes.
first = "adjusted-average" if is_small(ratings) else DEFAULT_METHOD
first = usual_ranker(ratings) if ratings.implicit else first
with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    label = pick_method(state, "Method to explain", "explained", first, offered)
    settings(state, "explained", label)
    if is_small(ratings):
        preset(state, "explained", label)
    main_slider(state, "explained", label)

with side_by_side:
    cards.side_by_side(state, [*dict.fromkeys([*labels, label])], user, item, clip)
cards.reasons(state, label, user, item, clip)
if is_small(ratings) and method(label).predicts_ratings:
    cards.completed_table(state, label, clip)
