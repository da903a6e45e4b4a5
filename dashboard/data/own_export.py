"""One person's export on the Data page. It is no table of users, but it can give them a list."""

import streamlit as st

from dashboard.components import own_ratings
from dashboard.components.text import literal
from dashboard.navigation import page
from dashboard.server.uploads import File
from dashboard.state.links import OWN_LIST
from dashboard.state.view import View
from recengine.errors import InputError, UnknownIdError
from recengine.runtime.text import counted


def offer_own_list(state: View, file: File) -> None:
    data = literal(state.dataset.name)
    st.markdown(f"These are one person's ratings. The users of **{data}** can give them a list.")
    try:
        own = own_ratings.read(state, file)
    except InputError as error:
        other = f"None of its titles is in {data}. Choose data that has them."
        st.warning(other if isinstance(error, UnknownIdError) else literal(error))
        return
    st.caption(f"{counted(len(own), 'title')} found there, and {len(own.unmatched):,} not.")
    if st.button("Get your list", type="primary", icon=":material/recommend:"):
        own_ratings.add(state, own)
        state.uploads.discard()
        state.choices["lists-for"] = OWN_LIST
        st.switch_page(page("recommend"))
