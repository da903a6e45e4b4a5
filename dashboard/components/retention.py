"""What a visitor is told about their own data: how long it stays, who sees it, that it is gone."""

from collections.abc import Hashable

import streamlit as st

from dashboard.server.upload_store import UPLOADS
from dashboard.state import view
from dashboard.state.view import View
from recengine.runtime.text import counted

_CHECK_SECONDS = 60
_FORGOTTEN = "just-forgotten"


def notice(state: View) -> None:
    """Nothing for a visitor who has brought nothing, and looks at a sample."""
    with st.container(horizontal=True, vertical_alignment="center"):
        if _is_others(state):
            st.caption(
                ":material/link: Someone shared this data by its link. It stays until they have "
                f"it forgotten, or for {lifetime()} after its last use.",
                width="stretch",
            )
        elif UPLOADS.brought_by(state.visitor):
            st.caption(
                f":material/link: Your data stays in the server's memory for {lifetime()} after "
                "its last use. While it is in use, whoever has the page's link can see it.",
                width="stretch",
            )
            st.button("Forget my data", icon=":material/delete:", on_click=_forget, args=[state])


def reminder(state: View) -> None:
    """The notice, out of the way."""
    label = "Shared with you" if _is_others(state) else "Seen by whoever has the link"
    with st.popover(f":small[{label}]", type="tertiary", icon=":material/link:"):
        notice(state)


def confirm_forgetting() -> None:
    if st.session_state.pop(_FORGOTTEN, False):
        st.toast("Your data is forgotten, and its links no longer work.", icon=":material/check:")


def expired(state: View) -> None:
    st.title("This link has expired", anchor=False)
    st.warning(
        f"Its data is not on the server. An upload or a typed table is kept for {lifetime()} "
        "after its last use, unless it is forgotten or the server restarts. If you were sent the "
        "link, check that it is complete, or ask for the file.",
        icon=":material/link_off:",
    )
    if st.button("Start again", type="primary"):
        state.leave_expired()
        st.query_params.clear()
        st.rerun()


def watch(state: View) -> None:
    """A page that is left open would go on showing the data, and its buttons would keep it."""
    _let_go_when_gone(_within_reach(state))


def has_private_data(state: View) -> bool:
    return bool(_within_reach(state))


def lifetime() -> str:
    hours, minutes = divmod(UPLOADS.minutes, 60)
    return counted(UPLOADS.minutes, "minute") if minutes else counted(hours, "hour")


@st.fragment(run_every=_CHECK_SECONDS)
def _let_go_when_gone(seen: set[Hashable]) -> None:
    state = view.current()
    now = _within_reach(state)
    if seen - now:
        state.drop_expired()
        st.rerun()
    seen |= now


def _within_reach(state: View) -> set[Hashable]:
    shown = {token for token in state.tokens.values() if UPLOADS.get(token, using=False)}
    return UPLOADS.brought_by(state.visitor) | shown


def _is_others(state: View) -> bool:
    return state.source in state.tokens and state.data_in_link not in UPLOADS.made_by(state.visitor)


def _forget(state: View) -> None:
    UPLOADS.forget(state.visitor)
    state.uploads.discard()
    state.choices.clear()  # old callbacks still refer to this view
    st.session_state.clear()
    st.query_params.clear()
    view.current().visitor = state.visitor
    st.session_state[_FORGOTTEN] = True
