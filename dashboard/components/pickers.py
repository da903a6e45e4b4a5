"""Choosing a user or an item. The search runs on the server, and only a short list is sent."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from dashboard.components.text import literal
from dashboard.state.view import View, current
from recengine.dataset.ids import Side
from recengine.dataset.ratings import Ratings
from recengine.runtime.text import counted

_LISTED_WHOLE = 200
_MATCHES = 50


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
    """Change the id in `holder[slot]`, by a search if there are too many to list.

    Until there is a search, the `likely` ids lead the list.
    """
    ids, counts = ratings.ids(side), ratings.counts(side)
    search_key, list_key = f"search-{slot}-{ratings.digest}", f"pick-{slot}-{ratings.digest}"

    def take_best_match() -> None:
        if (query := st.session_state[search_key].strip()) and (state := current()).has_data:
            ids = state.ratings.ids(side)
            if len(matches := ids.search(query, state.ratings.counts(side))):
                holder[slot] = ids.id(matches[0])

    def take_listed() -> None:
        holder[slot] = st.session_state[list_key]

    query, searched = "", len(ids) > _LISTED_WHOLE
    row = st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall")
    if searched:
        query = row.text_input(
            f"Search {side}s",
            key=search_key,
            type="search",
            live="400ms",
            placeholder="Title or id" if ids.titles is not None else "Name or id",
            on_change=take_best_match,
            width=150,
        )
    matches = ids.search(query, counts)[: _MATCHES if searched else None]
    codes = dict.fromkeys([*ids.codes([] if query else likely), *matches, ids.code(holder[slot])])
    options = {
        ids.id(code): f"{ids.label(code)} · {counted(counts[code], 'rating')}" for code in codes
    }
    st.session_state[list_key] = holder[slot]
    row.selectbox(
        label, options, format_func=options.__getitem__, key=list_key, on_change=take_listed
    )
    if not len(matches):
        st.caption(literal(ids.unknown(query)))
    return holder[slot]
