"""The little that only the browser can do. `browser.js` is its side."""

import re
from pathlib import Path

import streamlit as st

from dashboard.state.view import View

_SCRIPT = Path(__file__).with_suffix(".js").read_text("utf-8")
_KEY = "browser"


def connect(state: View) -> None:
    """A new browser keeps this tab's secret; one that has been here answers with its own."""
    answer = st.session_state.get(_KEY, {}).get("visitor")
    if isinstance(answer, str) and re.fullmatch("[0-9a-f]{64}", answer):
        state.recognise(answer)
    mount = st.components.v2.component("recengine_browser", js=_SCRIPT)
    mount(key=_KEY, data=state.visitor, on_visitor_change=lambda: None, height=0)
