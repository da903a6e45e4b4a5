"""Where a visitor rates items, takes their ratings away and brings them back."""

import re
from functools import partial
from itertools import islice

import streamlit as st

from dashboard.components import own_ratings, work
from dashboard.components.pickers import search_placeholder
from dashboard.components.retention import lifetime
from dashboard.components.text import literal
from dashboard.components.uploaders import uploader
from dashboard.components.widgets import download_csv, show_error
from dashboard.server.uploads import File
from dashboard.state.view import View
from recengine.errors import InputError
from recengine.reading.own_ratings import as_table
from recengine.recommending.onboarding import rating_steps, starters
from recengine.runtime.text import counted

_AT_ONCE = 8
_OWN_SHOWN = 12


def items_card(state: View) -> None:
    ratings, ids = state.ratings, state.ratings.item_ids
    doing = "Mark a handful that you like" if ratings.implicit else "Rate a handful that you know"
    caption = f"{doing}. Press a choice again to take it back."
    with st.card(
        "Items to choose from" if ratings.implicit else "Items to rate",
        caption=caption,
        key="to-rate",
        height="content",
    ):
        query = st.text_input(
            "Search items",
            key=f"search-to-rate-{ratings.digest}",
            type="search",
            live="400ms",
            placeholder=search_placeholder(ratings, "item"),
        ).strip()
        if query:
            matches = ids.search(query, ratings.counts("item"))
            _rows(state, "found", list(ids.ids(matches[:_AT_ONCE])))
            if not len(matches):
                st.caption(literal(ids.unknown(query)))
            elif len(matches) > _AT_ONCE:
                st.caption(f"The best of {len(matches):,} matches. Type more to narrow them.")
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
    noun = "choice" if state.ratings.implicit else "rating"
    with st.card(f"Your {noun}s", key="own-ratings", height="content"):
        listing = st.container()
        _bring_back(state)
        rated, kept = own_ratings.rated(state), own_ratings.belonging(state).things
    with listing:
        known = (item for item in reversed(kept) if item in state.ratings.item_ids)
        _rows(state, "own", list(islice(known, _OWN_SHOWN)))
        more = " The latest are shown; search for any other." * (len(kept) > _OWN_SHOWN)
        until = f"kept for this browser until {lifetime()} after their last use"
        st.caption(f"{counted(len(rated), noun)}, {until}.{more}")
        if rated:
            with st.container(horizontal=True):
                rows = partial(as_table, state.ratings, rated)
                download_csv(f"Download your {noun}s", rows, "my-ratings.csv")
                st.button(
                    "Start over", icon=":material/delete:", on_click=_start_over, args=[state]
                )


def _bring_back(state: View) -> None:
    """The file waits among the visitor's belongings, as a callback cannot show its progress."""

    def take(file: File) -> None:
        state.belonging("own ratings, to read").things["file"] = file

    about = (
        "An export from Letterboxd, IMDb or Goodreads as you downloaded it, a download from here, "
        "or any table of items and their ratings. They are added to those above."
    )
    uploader(state.uploads, "own-ratings", "Bring your ratings", about, take)
    if file := (waiting := state.belonging("own ratings, to read").things).get("file"):
        try:
            own_ratings.add(state, own_ratings.read(state, file))
        except InputError as error:
            waiting.clear()
            show_error(error)
        else:
            waiting.clear()
            st.rerun()  # the choices above were drawn without them
    if said := own_ratings.last_reading(state):
        own_ratings.tell(**said)


def _start_over(state: View) -> None:
    if state.has_data:
        own_ratings.belonging(state).things.clear()
        own_ratings.last_reading(state).clear()


def _rows(state: View, section: str, items: list[str]) -> None:
    ratings, rated = state.ratings, own_ratings.rated(state)
    steps = work.run(rating_steps, ratings)

    def keep(item: str, key: str) -> None:
        if state.has_data:
            own_ratings.belonging(state).things[item] = st.session_state[key]

    implicit = ratings.implicit  # the widget keeps `spelled`, which must not keep the ratings

    def spelled(step: float) -> str:
        if implicit:
            return "Yes" if steps == [step] else f"{step:,.6g}×"
        return literal(re.sub(r"(?:(?<!\d)0)?\.5$", "½", f"{step:.4g}"))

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
                size="small",
                wrap=True,
            )
