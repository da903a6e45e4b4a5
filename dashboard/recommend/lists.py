"""One person's list with its reasons."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from dashboard.components import work
from dashboard.components.methods import pick_method, usual_ranker
from dashboard.components.parameters import settings
from dashboard.components.text import literal
from dashboard.components.widgets import show_note
from dashboard.recommend.filters import Asked
from dashboard.state.view import View
from recengine.dataset.history import Rated
from recengine.dataset.ratings import Ratings
from recengine.methods.registry import DEFAULT_METHOD, suited
from recengine.recommending.explained_lists import PREDICTED, explain_list


def choose_method(state: View) -> str:
    """One method with its settings, as a label."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        usual, offered = usual_ranker(state.ratings), suited(state.ratings)
        label = pick_method(state, "Method", "lister", usual, offered)
        settings(state, "lister", label)
    return label


def show_list(
    ratings: Ratings, label: str, who: str | Rated, asked: Asked, why: Callable[[str], object]
) -> None:
    """`why` draws the way to an item's explanation."""
    listed, limitation = work.run(_listed, ratings, label, who, asked)
    if limitation:
        show_note(limitation)
    if listed.empty:
        cause = "No item passes the filters." if asked.filters else "They have had every item."
        show_note(f"Nothing is left to recommend. {cause}")
    for row in listed.to_dict("records"):
        predicted = f"Predicted {row[PREDICTED]:.1f}" if PREDICTED in row else ""
        entry(row, row["reason"], predicted, partial(why, row["item"]))


def entry(row: dict[Any, Any], below: str, badge: str, action: Callable[[], object]) -> None:
    title = f"**{row['rank']}\\. {literal(row['title'])}**"
    with st.container(gap=None):
        with st.container(horizontal=True, wrap=False, gap="xsmall", vertical_alignment="center"):
            st.markdown(f"{title} :violet-badge[{badge}]" if badge else title, width="stretch")
            action()
        st.caption(literal(below))


def explain_columns(ratings: Ratings) -> None:
    """What the badges mean, or why there are none."""
    st.caption(
        "These values count plays, clicks or purchases, so no rating is predicted, and the methods "
        "that would take them for opinions are not offered. A higher count is stronger evidence."
        if ratings.implicit
        else f"A method that only ranks shows the rating that {DEFAULT_METHOD} predicts. It orders "
        "by how likely a person is to pick an item and like it, which makes the better list."
    )


def _listed(
    ratings: Ratings, label: str, who: str | Rated, asked: Asked
) -> tuple[pd.DataFrame, str | None]:
    model = work.fitted(ratings, label)
    needless = ratings.implicit or model.predicts_ratings
    predictor = None if needless else work.fitted(ratings, DEFAULT_METHOD)
    return explain_list(model, who, predictor=predictor, **asked.options), model.limitation
