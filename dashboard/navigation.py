"""The pages, and the frame around them."""

from itertools import pairwise
from pathlib import Path

import streamlit as st

from dashboard.components import browser, retention
from dashboard.components.text import literal
from dashboard.components.widgets import show_error
from dashboard.server import process
from dashboard.server.jobs import RUNNER
from dashboard.state import links, view
from recengine.errors import InputError
from recengine.methods.registry import DEFAULT_METHOD, DEFAULT_RANKER, method
from recengine.reading.loader import sample
from recengine.runtime.locations import PROJECT
from recengine.runtime.text import counted

PAGES = {
    "data": ":material/table_chart:",
    "baselines": ":material/horizontal_rule:",
    "similarity": ":material/hub:",
    "predict": ":material/functions:",
    "recommend": ":material/recommend:",
    "evaluate": ":material/leaderboard:",
}
_FRAMED = "page-is-framed"


def page(name: str) -> st.Page:
    script = PROJECT / "pages" / f"{name}.py"
    return st.Page(script, title=name.capitalize(), icon=PAGES[name], default=name == "data")


def run_app() -> None:
    process.set_up()
    chosen = st.navigation([page(name) for name in PAGES], position="top")
    st.set_page_config(f"{chosen.title} · recengine", ":material/grid_view:", layout="wide")
    st.logo(str(Path(__file__).with_name("logo.svg")), size="large")
    state, name = view.current(), chosen.title.lower()
    with st.container(gap=None):  # it takes no room
        browser.connect(state)
        state.time_pending_upload()
        retention.watch(state)
    retention.confirm_forgetting()
    try:
        _run_page(state, name, chosen)
    except view.Expired:
        links.write(state, name)
        retention.expired(state)
    except InputError as error:
        show_error(error)
    except Exception as error:
        if not retention.has_private_data(state):
            raise
        # Streamlit logs it, and its message may quote the data. Its place is enough to go by.
        unquoted = RuntimeError(f"{type(error).__name__}, on a visitor's own data")
        raise unquoted.with_traceback(error.__traceback__) from None
    RUNNER.ask("server", "compiled kernels", _compile_kernels, patience=600)


def _run_page(state: view.View, name: str, script: st.Page) -> None:
    mistakes = st.empty()  # always there, so that the page below keeps its place
    try:
        links.follow(state, name)
    except InputError as error:
        with mistakes:
            show_error(error)
    if not state.has_data:
        raise view.Expired
    links.write(state, name)  # before too, as a page may wait for long, or stop
    st.session_state[_FRAMED] = True
    script.run()
    links.write(state, name)
    if following := dict(pairwise(PAGES)).get(name):  # a phone hides the menu
        st.page_link(page(following), label=f"Next: {following.capitalize()}")


def open_page(title: str, sentence: str, *, name_data: bool = True) -> view.View:
    """Every page starts with this. It writes the heading and returns the view state."""
    # On a cold server, Streamlit runs a deep link's script from pages/ without app.py.
    if not st.session_state.pop(_FRAMED, False):
        run_app()
        st.stop()
    state = view.current()
    st.title(title, anchor=False)
    st.markdown(sentence)
    if name_data:
        name, ratings = state.dataset.name, state.ratings
        events = int(ratings.repeats.starts[-1]) if ratings.repeats else len(ratings)
        sizes = (
            counted(events, "event") if ratings.implicit else counted(len(ratings), "rating"),
            counted(len(ratings.users), "user"),
            counted(len(ratings.items), "item"),
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            about = " · ".join([f":material/database: {literal(name)}", *sizes])
            st.caption(about, width="content")
            if state.source in state.tokens:
                retention.reminder(state)
    return state


def _compile_kernels() -> None:
    """While the visitor reads their first page, so that the first prediction need not wait."""
    ratings = sample("textbook")
    method(DEFAULT_METHOD).fit(ratings).predict("User3", "ItemC")
    for name in (DEFAULT_RANKER, DEFAULT_METHOD):
        method(name).fit(ratings).recommend("User3")
