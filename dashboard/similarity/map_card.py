"""The map of the items on the Similarity page."""

import streamlit as st

from dashboard.components import work
from dashboard.components.methods import pick_method
from dashboard.components.pickers import LABEL_HEIGHT, pick_chosen
from dashboard.components.text import literal
from dashboard.components.widgets import chart, show_note
from dashboard.state.view import View
from recengine.charts.item_map import item_scatter
from recengine.dataset.ratings import Ratings
from recengine.errors import DataError
from recengine.methods.factors.item_map import MOST_MAPPED, ItemMap, item_map
from recengine.methods.factors.model import FactorModel
from recengine.methods.registry import METHODS, suited

_QUICK_FOR_BAYES = 200_000


def show(state: View) -> None:
    ratings = state.ratings
    names = [name for name in suited(ratings) if issubclass(METHODS[name], FactorModel)]
    usual = "ials" if ratings.implicit else "bayes" if len(ratings) <= _QUICK_FOR_BAYES else "als"
    left, right = st.columns(2, gap="medium")
    with left:
        chosen = ratings.item_ids.label(ratings.item_ids.code(pick_chosen(state, "item")))
    with right:
        st.space(LABEL_HEIGHT)
        label = pick_method(state, "Factors of", "mapped", usual, names)
    try:
        places, kept = work.run(_lay_out, ratings, label, chosen)
    except DataError as error:
        show_note(str(error))
        return
    which = f"The {MOST_MAPPED:,} best known items" if len(ratings.items) > MOST_MAPPED else "Items"
    caption = (
        f"{which}, near each other where the same people like them. Larger dots have more "
        f"users. The two axes show {kept:.0%} of how their factors differ."
    )
    with st.card("Tastes that the model found", caption=caption):
        if not places["label"].eq(chosen).any():
            st.caption(f"Nobody has had {literal(chosen)} yet, so it has no place here.")
        chart(item_scatter(places, chosen), "The items, placed by their factors")


def _lay_out(ratings: Ratings, label: str, search: str) -> ItemMap:
    model = work.fitted(ratings, label)
    assert isinstance(model, FactorModel)
    return item_map(model, search)
