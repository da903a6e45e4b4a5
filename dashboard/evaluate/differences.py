"""Where the methods differ, and where one goes most wrong."""

import streamlit as st

from dashboard.components.text import literal
from dashboard.components.widgets import show_note
from dashboard.evaluate import running
from dashboard.evaluate.results import card, show
from dashboard.navigation import page
from dashboard.state.view import View
from recengine.charts import panels
from recengine.charts.comparison import LEADERS
from recengine.charts.style import shortened
from recengine.dataset.columns import ITEM, RATING, TITLE, USER
from recengine.evaluation import slices, wording
from recengine.evaluation.comparison import Comparison
from recengine.methods.registry import is_built_in

_NO_PREDICTIONS = "This needs predicted ratings, and here only lists are judged."
_LONGEST_NAME = 100


def breakdown(state: View, comparison: Comparison) -> None:
    if not (labels := list(comparison.predicted)):
        show_note("Errors need predicted ratings, and here only lists are judged.")
        show([panels.times(comparison)])
        return
    if len(labels) > LEADERS:
        # A new set of methods starts again from its own leaders.
        bound = state.bind(f"sliced-{' '.join(labels)}", comparison.leaders(LEADERS))
        labels = st.multiselect("Methods in the charts, at first the best five", labels, **bound)
    errors = {by: running.sliced(comparison, slices.errors_by, by) for by in slices.SLICES}
    by_band = [
        panels.errors_by(comparison, by, table, labels) for by, table in errors.items() if labels
    ]
    show([*by_band, panels.times(comparison)])


def neighbours(comparison: Comparison) -> None:
    if not (curves := running.curves(comparison)):
        none = "None of the chosen methods has a number of neighbours to vary."
        show_note(none if comparison.predicted else _NO_PREDICTIONS)
        return
    st.caption(wording.CURVES)
    show(panels.curve(comparison, curve) for curve in curves)


def misses(state: View, comparison: Comparison) -> None:
    if not (labels := list(comparison.predicted)):
        show_note(_NO_PREDICTIONS)
        return
    if state.choices.get("missing") not in labels:
        state.choices.pop("missing", None)
    label = st.selectbox("Method", labels, width=320, **state.bind("missing", comparison.best))
    spread = running.sliced(comparison, slices.predicted_against_actual, label)
    with st.grid(2, min_column_width=340):
        card(panels.predictions(comparison, spread, label))
        caption = "An explanation learns from all other ratings, so its figure may differ."
        with st.card("The worst misses", caption=caption), st.container(gap="xxsmall"):
            _list_misses(state, comparison, label)


def _list_misses(state: View, comparison: Comparison, label: str) -> None:
    ratings = state.ratings
    outcome = next(each for each in comparison.outcomes if each.entry.label == label)
    worst = running.sliced(comparison, slices.worst_misses, label)
    for place, miss in enumerate(worst.to_dict("records")):
        user, item = miss[USER], miss[ITEM]
        title = miss[TITLE] if isinstance(miss.get(TITLE), str) else item
        title, who = (literal(shortened(name, _LONGEST_NAME)) for name in (title, user))
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown(
                f"{title}  \n:small[:gray[User {who} gave {miss[RATING]:g}, "
                f"predicted {miss['predicted']:.2f}]]",
                width="stretch",
            )
            known = user in ratings.user_ids and item in ratings.item_ids
            why_not = None if known else "The user or item is only in the test file."
            why_not = why_not if is_built_in(outcome.entry.model) else "A file has no working."
            if st.button(
                "Explain",
                f"miss-{place}",
                why_not,
                type="tertiary",
                disabled=bool(why_not),
                icon=":material/arrow_forward:",
                icon_position="right",
            ):
                state.aim_at(user, item, outcome.model_for(miss.get("fold", 1) - 1).label)
                st.switch_page(page("predict"))
