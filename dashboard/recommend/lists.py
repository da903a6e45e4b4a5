"""The filters, and one person's list with its reasons."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import pandas as pd
import streamlit as st

from dashboard.components import work
from dashboard.components.parameters import parameter_controls
from dashboard.components.text import literal
from dashboard.components.widgets import show_note
from dashboard.state.links import LONGEST_SHOWN_LIST
from dashboard.state.view import View
from recengine.dataset.history import Rated
from recengine.dataset.ratings import Ratings
from recengine.methods.filters import genre_names
from recengine.methods.registry import DEFAULT_METHOD, DEFAULT_RANKER, METHODS, suited
from recengine.recommending.explained_lists import PREDICTED, explain_list

SLOT = "recommend"


class Asked(NamedTuple):
    """Keyword arguments of every function that makes a list."""

    n: int
    genres: tuple[str, ...]
    min_ratings: int

    @property
    def filtered(self) -> bool:
        return bool(self.genres) or self.min_ratings > 1


def filters(state: View) -> Asked:
    ratings = state.ratings
    known, genres = work.run(genre_names, ratings), []
    with st.container(horizontal=True, vertical_alignment="bottom"):
        n = st.number_input(
            "List length", 1, LONGEST_SHOWN_LIST, width=130, **state.bind("list-length", 10)
        )
        least = st.number_input(
            "Least ratings",
            1,
            step=5,
            width=130,
            help="List only items that at least this many users have rated.",
            **state.bind(f"least-ratings-{state.source}", 1),
        )
        if known:
            genres = st.multiselect(
                "Genres", known, placeholder="Any", **state.bind("genres", [], known)
            )
    return Asked(int(n), tuple(genres), int(least))


def offered_methods(ratings: Ratings) -> list[str]:
    """The methods whose lists mean something here, the usual one first."""
    names = suited(ratings)
    return sorted(names, key=lambda name: (name != DEFAULT_RANKER, METHODS[name].predicts_ratings))


def choose_method(state: View) -> str:
    """One method with its parameters, as a label."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        bound = state.bind("lister", DEFAULT_RANKER, offered := offered_methods(state.ratings))
        name = st.selectbox("Method", offered, width=200, **bound)
        return with_parameters(state, name)


def with_parameters(state: View, name: str) -> str:
    """Draw the button that opens a method's parameters, and return its label."""
    if declared := METHODS[name].Parameters.declared():
        with st.popover("Parameters", icon=":material/tune:", key=f"more-{SLOT}-{name}"):
            parameter_controls(state, name, SLOT, declared.values())
    return state.label(name, SLOT)


def show_list(
    ratings: Ratings, label: str, who: str | Rated, asked: Asked, why: Callable[[str], object]
) -> None:
    """`why` draws the way to an item's explanation."""
    listed, limitation = work.run(_listed, ratings, label, who, asked)
    if limitation:
        show_note(limitation)
    if listed.empty:
        cause = "No unseen item passes the filters." if asked.filtered else "Every item is rated."
        show_note(f"Nothing is left to recommend. {cause}")
    for row in listed.to_dict("records"):
        predicted = f"Predicted {row[PREDICTED]:.1f}" if PREDICTED in row else ""
        entry(row, row["reason"], predicted, partial(why, row["item"]))


def entry(row: dict[Any, Any], below: str, badge: str, action: Callable[[], object]) -> None:
    title = f"**{row['rank']}\\. {literal(row['title'])}**"
    with st.container(horizontal=True, wrap=False, gap="xsmall"):
        with st.container(gap="xxsmall"):
            st.markdown(f"{title} :violet-badge[{badge}]" if badge else title)
            st.caption(literal(below))
        action()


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
    return explain_list(model, who, predictor=predictor, **asked._asdict()), model.limitation
