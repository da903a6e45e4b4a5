"""One user's lists from a few methods, beside what they rated highest."""

from functools import partial

import streamlit as st

from dashboard.components import work
from dashboard.components.methods import method_tag, pick_methods, usual_ranker
from dashboard.components.parameters import settings
from dashboard.components.pickers import LABEL_HEIGHT, pick_chosen
from dashboard.components.text import literal
from dashboard.navigation import page
from dashboard.recommend import lists, signals
from dashboard.recommend.filters import Asked
from dashboard.state.links import MOST_LISTERS, Address, address_of
from dashboard.state.view import View
from recengine.methods.registry import DEFAULT_METHOD, method, suited
from recengine.recommending.explained_lists import favourites

_BESIDE = (DEFAULT_METHOD, "popular", "ials")


def show(state: View, asked: Asked) -> None:
    ratings, offered = state.ratings, suited(state.ratings)
    left, right = st.columns(2, gap="medium")
    with left:
        user = pick_chosen(state, "user")
    wanted = dict.fromkeys([usual_ranker(ratings), *_BESIDE])
    usual = [name for name in wanted if name in offered][:MOST_LISTERS]
    with right:
        st.space(LABEL_HEIGHT)
        labels = pick_methods(
            state, "Methods side by side", "listers", usual, offered, MOST_LISTERS
        )
    predict, learnt = address_of(state, "predict"), st.container()
    with st.grid(1 + len(labels), min_column_width=220):
        heading = "What they chose most" if ratings.implicit else "What they rated highest"
        with st.card(heading, caption=f"User {literal(user)}"):
            for row in work.run(favourites, ratings, user, asked.n).itertuples():
                value = f"{row.rating:,.6g}{'×' * ratings.implicit}"
                st.markdown(f"{literal(row.title)} :gray-badge[{value}]")
        for place, label in enumerate(labels):
            about = literal(method(label).summary)
            with st.card(method_tag(state, label), help=about, key=f"list-{place}"):
                lists.show_list(ratings, label, user, asked, partial(_link, predict, label))
                settings(state, "listers", label, labels)
    lists.explain_columns(ratings)
    with learnt:
        for label in labels:
            signals.show(state, label)


def _link(predict: Address, label: str, item: str) -> None:
    """With the whole view in it, so that it works in a new tab too."""
    asked = predict | {"item": [item], "method": [label]}
    st.page_link(page("predict"), label=":primary[Why]", icon="", query_params=asked)
