"""Where a visitor rates items, takes their ratings away and brings them back."""

import re
from functools import partial
from itertools import islice

import streamlit as st

from dashboard.components import work
from dashboard.components.text import literal
from dashboard.components.widgets import download_csv, show_error
from dashboard.server.uploads import limits
from dashboard.state.view import View
from recengine.dataset.history import still_valid
from recengine.errors import InputError
from recengine.reading.own_ratings import as_table, load_own
from recengine.recommending.onboarding import rating_steps, starters
from recengine.runtime.text import counted

_AT_ONCE = 8
_OWN_SHOWN = 12
_MOST_MEGABYTES = 5


def own_ratings(state: View) -> dict[str, float]:
    """A copy of the visitor's ratings of the data in use, the oldest first."""
    return still_valid(state.ratings, _kept(state))


def _kept(state: View) -> dict[str, float]:
    """By the data's name, so that they outlast an edit of a typed table."""
    return state.choices.setdefault(f"own-ratings-{state.source}-{state.dataset.name}", {})


def items_card(state: View) -> None:
    ratings, ids = state.ratings, state.ratings.item_ids
    doing = "Mark a handful that you like" if ratings.implicit else "Rate a handful that you know"
    caption = f"{doing}. Press a choice again to take it back."
    with st.card("Items to rate", caption=caption, key="to-rate", height="content"):
        query = st.text_input(
            "Search items",
            key=f"search-to-rate-{ratings.digest}",
            type="search",
            live="400ms",
            placeholder="Title or id" if ids.titles is not None else "Name or id",
        ).strip()
        if query:
            matches = ids.search(query, ratings.counts("item"))
            _rows(state, "found", list(ids.ids(matches[:_AT_ONCE])))
            if not len(matches):
                st.caption(literal(ids.unknown(query)))
            elif len(matches) > _AT_ONCE:
                st.caption(f"The most rated of {len(matches):,} matches. Type more to narrow them.")
            return
        known, turn = work.run(starters, ratings), f"starters-{ratings.digest}"
        first = state.choices.get(turn, 0)
        _rows(state, "starter", known[first : first + _AT_ONCE])
        if len(known) > _AT_ONCE:
            following = first + _AT_ONCE if first + _AT_ONCE < len(known) else 0
            st.button(
                "Show others",
                icon=":material/refresh:",
                on_click=state.choices.update,
                args=[{turn: following}],
            )


def own_card(state: View) -> None:
    with st.card("Your ratings", key="own-ratings", height="content"):
        listing = st.container()
        _bring_back(state)
        rated = own_ratings(state)
    with listing:
        _rows(state, "own", list(islice(reversed(rated), _OWN_SHOWN)))
        more = " The latest are shown; search for any other." * (len(rated) > _OWN_SHOWN)
        st.caption(f"{counted(len(rated), 'rating')}, kept until this tab is reloaded.{more}")
        if rated:
            with st.container(horizontal=True):
                rows = partial(as_table, state.ratings, rated)
                download_csv("Download your ratings", rows, "my-ratings.csv")
                st.button("Start over", icon=":material/delete:", on_click=_kept(state).clear)


def _bring_back(state: View) -> None:
    file = st.file_uploader(
        "Bring back your ratings",
        key="own-ratings-file",
        max_upload_size=_MOST_MEGABYTES,
        help="A download from here, or any table of items (ids or titles) and their ratings. "
        "They are added to those above.",
    )
    if file is None or state.choices.get("own-file") == file.file_id:
        return
    try:
        file.seek(0)
        _kept(state).update(load_own(file, state.ratings, limits()))
    except InputError as error:
        show_error(error)
    else:
        state.choices["own-file"] = file.file_id
        st.rerun()  # the choices above were drawn without them


def _rows(state: View, section: str, items: list[str]) -> None:
    ratings, rated = state.ratings, own_ratings(state)
    steps, kept = work.run(rating_steps, ratings), _kept(state)

    def keep(item: str, key: str) -> None:
        kept.pop(item, None)
        if st.session_state[key] is not None:
            kept[item] = st.session_state[key]

    implicit = ratings.implicit  # the widget keeps `spelled`, which must not keep the ratings

    def spelled(step: float) -> str:
        if implicit:
            return "Yes" if steps == [step] else f"{step:,.6g}×"
        return literal(f"{step:.4g}")

    for item, title in zip(
        items, ratings.item_ids.labels(ratings.item_ids.codes(items)), strict=True
    ):
        key = f"rate-{section}-{item}"
        st.session_state[key] = rated.get(item)
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.markdown(literal(title), width="stretch")
            st.segmented_control(
                " ".join(["Rating of", *re.findall(r"[^\W_]+", title)]),  # for screen readers
                sorted({*steps, rated.get(item, steps[0])}),
                format_func=spelled,
                key=key,
                on_change=keep,
                args=(item, key),
                label_visibility="collapsed",
            )
