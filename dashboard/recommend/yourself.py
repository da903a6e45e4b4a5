"""A visitor's own ratings, and the list that follows from them. No shared model changes."""

from functools import partial

import streamlit as st

from dashboard.components import own_ratings, work
from dashboard.components.methods import method_tag
from dashboard.components.text import literal
from dashboard.components.widgets import show_note, table
from dashboard.recommend import lists, rating
from dashboard.recommend.filters import Asked
from dashboard.state.view import View
from recengine.dataset.history import Rated
from recengine.dataset.ratings import Ratings
from recengine.explaining.terms import CONTRIBUTION, Explanation
from recengine.methods.registry import method
from recengine.neighbours.measures import MEASURES
from recengine.recommending.more_like import MEASURE, nearest_users

_TERMS = {"term": "Term", "rating": "Rating", "weight": "Weight", CONTRIBUTION: "Contribution"}
_NEAREST = {"user": "User", "similarity": "Similarity", "overlap": "Items in common"}


def show(state: View, asked: Asked) -> None:
    ratings = state.ratings
    left, right = st.columns(2, gap="medium")
    with left:
        rating.items_card(state)
        rating.own_card(state)
    rated = own_ratings.rated(state)
    with right:
        with st.card("Your list", key="own-list", height="content"):
            label = lists.choose_method(state)
            if not rated:
                show_note("This list would suit anyone. Mark a few items to make it yours.")
            lists.show_list(ratings, label, rated, asked, partial(_why_button, state, label, rated))
            lists.explain_columns(ratings)
        if rated:
            _nearest_card(ratings, rated)


def _nearest_card(ratings: Ratings, rated: Rated) -> None:
    near = work.run(nearest_users, ratings, rated)
    if near.empty:
        return
    measure = MEASURES[near[MEASURE].iloc[0]]
    caption = f"By {measure.name}. {measure.summary}"
    with st.card("Users nearest to you", caption=caption, key="own-nearest", height="content"):
        table(near, _NEAREST)


def _why_button(state: View, label: str, rated: Rated, item: str) -> None:
    ratings = state.ratings
    if method(label).explains and st.button(":primary[Why]", key=f"why-{item}", type="tertiary"):
        why = work.run(_explained, ratings, label, rated, item)
        _show_why(
            ratings.item_ids.label(ratings.item_ids.code(item)), method_tag(state, label), why
        )


def _explained(ratings: Ratings, label: str, rated: Rated, item: str) -> Explanation:
    return work.fitted(ratings, label).explain(rated, item)


@st.dialog("Why it is on your list", width="medium")
def _show_why(title: str, tag: str, why: Explanation) -> None:
    st.markdown(f"**{literal(title)}** by {tag}")
    st.latex(why.worked)
    for note in why.notes():
        show_note(note)
    filled = {name: heading for name, heading in _TERMS.items() if why.terms[name].notna().any()}
    table(why.terms, filled, decimals=4)
