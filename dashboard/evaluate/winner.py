"""From the best method on to its predictions, its lists and its file."""

import streamlit as st

from dashboard.components.methods import method_tag
from dashboard.components.model_file import model_download
from dashboard.navigation import page
from dashboard.state.links import LISTS, MOST_LISTERS
from dashboard.state.view import View
from recengine.evaluation.comparison import Comparison
from recengine.methods.registry import is_built_in


def lead_on(state: View, comparison: Comparison) -> None:
    """A tuned method goes on with the settings that were found."""
    best = next((one for one in comparison.outcomes if one.entry.label == comparison.best), None)
    if best is None or not (
        is_built_in(best.entry.model) and best.entry.model.suits(state.ratings)
    ):
        return
    label = best.model_for(0).label
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"Go on with {method_tag(state, label)}", width="content")
        if st.button("Predict", icon=":material/functions:", key="winner-predict"):
            state.aim_at(label=label)
            st.switch_page(page("predict"))
        if st.button("Recommend", icon=":material/recommend:", key="winner-recommend"):
            listers = [*dict.fromkeys([label, *state.choices.get("listers", [])])][:MOST_LISTERS]
            state.choices |= {"lister": label, "listers": listers, "lists-for": LISTS[0]}
            st.switch_page(page("recommend"))
        model_download(state.ratings, label)
