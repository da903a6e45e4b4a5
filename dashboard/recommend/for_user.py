"""One user's lists from a few methods, beside what they rated highest."""

from functools import partial

import streamlit as st

from dashboard.components import work
from dashboard.components.pickers import pick_chosen
from dashboard.components.text import literal
from dashboard.components.widgets import method_tag
from dashboard.navigation import page
from dashboard.recommend import lists
from dashboard.state.links import MOST_LISTERS, Address, address_of
from dashboard.state.view import View
from recengine.methods.registry import DEFAULT_METHOD, DEFAULT_RANKER, METHODS
from recengine.recommending.explained_lists import favourites

_USUAL = (DEFAULT_RANKER, DEFAULT_METHOD, "popular", "ials")


def show(state: View, asked: lists.Asked) -> None:
    ratings, offered = state.ratings, lists.offered_methods(state.ratings)
    left, right = st.columns(2, gap="medium")
    with left:
        user = pick_chosen(state, "user")
    usual = [name for name in _USUAL if name in offered][:MOST_LISTERS]
    names = right.multiselect(
        "Methods side by side",
        offered,
        max_selections=MOST_LISTERS,
        **state.bind("listers", usual, offered),
    )
    lists.explain_columns(ratings)
    predict = address_of(state, "predict")
    predict.pop("parameters", None)
    with st.grid(1 + len(names), min_column_width=260):
        heading = "What they chose most" if ratings.implicit else "What they rated highest"
        with st.card(heading, caption=f"User {literal(user)}"):
            for row in work.run(favourites, ratings, user, asked.n).itertuples():
                value = f"{row.rating:,.6g}{'×' * ratings.implicit}"
                st.markdown(f"{literal(row.title)} :gray-badge[{value}]")
        for name in names:
            tag = method_tag(state.label(name, lists.SLOT))
            with st.card(tag, help=literal(METHODS[name].summary), key=f"list-{name}"):
                label = state.label(name, lists.SLOT)
                lists.show_list(ratings, label, user, asked, partial(_link, predict, label))
                lists.with_parameters(state, name)


def _link(predict: Address, label: str, item: str) -> None:
    """With the whole view in it, so that it works in a new tab too."""
    asked = predict | {"item": [item], "method": [label]}
    st.page_link(page("predict"), label=":primary[Why]", query_params=asked)
