"""Choosing a user or an item. The search runs on the server, and only a few matches are sent."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from dashboard.components.text import literal
from dashboard.state.view import View, current
from recengine.charts.style import shortened_apart
from recengine.dataset.ids import Side, other_side
from recengine.dataset.ratings import Ratings
from recengine.dataset.summaries import SMALL
from recengine.runtime.text import counted

LABEL_HEIGHT = 11
"""The space that brings a button level with the box beside it."""

_MATCHES = 6
_LONGEST_MATCH, _LONGEST_CHOSEN = 40, 100


def pick_chosen(state: View, side: Side) -> str:
    """The user, or item, that carries across the pages."""
    state.id(side)
    return pick(state.ratings, side, side.capitalize(), state.chosen, side)


def pick(
    ratings: Ratings,
    side: Side,
    label: str,
    holder: dict[Any, str],
    slot: str,
    likely: Sequence[str] = (),
) -> str:
    """Change the id in `holder[slot]` by a search or, if there are only a few, from a list.

    The best match is taken at once. The next best stand below, or with no search the `likely` ids.
    """
    ids, listed = ratings.ids(side), f"pick-{slot}"

    def take_listed() -> None:
        holder[slot] = st.session_state[listed] or holder[slot]

    if len(ids) <= SMALL:
        options = {ids.id(code): _described(ratings, side, code) for code in range(len(ids))}
        st.session_state[listed] = holder[slot]
        st.selectbox(
            label,
            options,
            format_func=options.__getitem__,
            filter_mode="contains",
            key=listed,
            on_change=take_listed,
        )
        return holder[slot]

    query = _search_box(ratings, side, label, holder, slot)
    codes = (ids.search(query, ratings.counts(side)) if query else ids.codes(likely))[:_MATCHES]
    if query and not len(codes):
        st.caption(literal(ids.unknown(query)))
    elif len(codes) > 1:
        names = map(literal, shortened_apart(ids.labels(codes), _LONGEST_MATCH))
        options = dict(zip(ids.ids(codes), names, strict=True))
        st.session_state[listed] = holder[slot] if holder[slot] in options else None
        st.pills(
            "Matches" if query else "Suggestions",
            options,
            format_func=options.__getitem__,
            label_visibility="collapsed",
            wrap=True,
            key=listed,
            on_change=take_listed,
        )
    return holder[slot]


def search_placeholder(ratings: Ratings, side: Side) -> str:
    return f"Search by {'name' if ratings.ids(side).titles is None else 'title'} or id"


def _search_box(ratings: Ratings, side: Side, label: str, holder: dict[Any, str], slot: str) -> str:
    key, answered = f"search-{slot}", f"search-{slot}-for"

    def take_best_match() -> None:
        if (query := st.session_state[key].strip()) and (state := current()).has_data:
            ids = state.ratings.ids(side)
            if len(matches := ids.search(query, state.ratings.counts(side))):
                holder[slot] = st.session_state[answered][-1] = ids.id(matches[0])

    # A search is over once the choice is made in another way, or is about something else.
    about = [ratings.digest, label, holder[slot]]
    if st.session_state.get(answered) != about:
        st.session_state[key], st.session_state[answered] = "", about
    code = ratings.ids(side).code(holder[slot])
    [name] = shortened_apart([ratings.ids(side).label(code)], _LONGEST_CHOSEN)
    return st.text_input(
        f"{label}: **{literal(name)}** :gray[· {_evidence(ratings, side, code)}]",
        key=key,
        type="search",
        live="400ms",
        placeholder=search_placeholder(ratings, side),
        on_change=take_best_match,
    ).strip()


def _described(ratings: Ratings, side: Side, code: int) -> str:
    return f"{ratings.ids(side).label(code)} · {_evidence(ratings, side, code)}"


def _evidence(ratings: Ratings, side: Side, code: int) -> str:
    return counted(ratings.counts(side)[code], other_side(side) if ratings.implicit else "rating")
