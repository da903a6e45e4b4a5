"""What a visitor is told about their own data: how long it stays, who sees it, that it is gone."""

import streamlit as st

from dashboard.server.upload_store import UPLOADS
from dashboard.state import view
from dashboard.state.view import View
from recengine.runtime.text import counted

_CHECK_SECONDS = 60
_FORGOTTEN = "just-forgotten"


def notice(state: View) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            f":material/link: Your data stays in the server's memory for {_lifetime()} after its "
            "last use. While it is in use, whoever has the page's link can see it.",
            width="stretch",
        )
        st.button("Forget my data", icon=":material/delete:", on_click=_forget, args=[state])
        _let_go_when_gone(list(state.tokens.values()))


def confirm_forgetting() -> None:
    if st.session_state.pop(_FORGOTTEN, False):
        st.toast("Your data is forgotten, and its links no longer work.", icon=":material/check:")


def expired(state: View) -> None:
    st.title("This link has expired", anchor=False)
    st.warning(
        f"Its data is not on the server. An upload or a typed table is kept for {_lifetime()} "
        "after its last use, unless it is forgotten or the server restarts. If you were sent the "
        "link, check that it is complete, or ask for the file.",
        icon=":material/link_off:",
    )
    if st.button("Start again", type="primary"):
        state.leave_expired()
        st.query_params.clear()
        st.rerun()


@st.fragment(run_every=_CHECK_SECONDS)
def _let_go_when_gone(tokens: list[str]) -> None:
    """A page that is left open would go on showing the data, and its buttons would keep it."""
    if any(UPLOADS.get(token, using=False) is None for token in tokens):
        view.current().drop_expired()
        st.rerun()


def _forget(state: View) -> None:
    UPLOADS.forget(state.visitor, [dataset.origin for dataset in state.own.values()])
    state.uploads.discard()
    state.choices.clear()  # old callbacks still refer to this view
    st.session_state.clear()
    st.query_params.clear()
    st.session_state[_FORGOTTEN] = True


def _lifetime() -> str:
    hours, minutes = divmod(UPLOADS.minutes, 60)
    return counted(UPLOADS.minutes, "minute") if minutes else counted(hours, "hour")
