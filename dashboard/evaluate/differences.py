"""Where the methods differ, and where one goes most wrong."""

import streamlit as st

from dashboard.evaluate import running
from dashboard.navigation import page
from dashboard.text import literal
from dashboard.view import View
from dashboard.widgets import chart, show_note
from recengine.charts import comparison as charts
from recengine.evaluation import slices, wording
from recengine.evaluation.comparison import Comparison
from recengine.ratings import ITEM, RATING, TITLE, USER

_NO_PREDICTIONS = "This needs predicted ratings, and here only lists are judged."


def breakdown(comparison: Comparison) -> None:
    if not comparison.predicted:
        show_note(_NO_PREDICTIONS)
    with st.grid(2, min_column_width=340):
        for by, (title, axis, caption) in slices.SLICES.items() if comparison.predicted else ():
            with st.card(title, caption=caption):
                errors = running.sliced(comparison, slices.errors_by, by)
                chart(charts.errors_by_band(errors, axis), title)
        with st.card("Accuracy against time", caption="What each gain costs."):
            timed = charts.accuracy_against_time(comparison.table, comparison.metrics[0])
            chart(timed, "Accuracy against time")


def neighbours(comparison: Comparison) -> None:
    if not (curves := running.curves(comparison)):
        none = "None of the chosen methods has a number of neighbours to vary."
        show_note(none if comparison.predicted else _NO_PREDICTIONS)
        return
    with st.card("Error by number of neighbours", caption=wording.CURVE):
        chart(charts.errors_by_k(curves), "RMSE against k")


def misses(state: View, comparison: Comparison) -> None:
    if not (labels := list(comparison.predicted)):
        show_note(_NO_PREDICTIONS)
        return
    if state.choices.get("missing") not in labels:
        state.choices.pop("missing", None)
    label = st.selectbox("Method", labels, width=320, **state.bind("missing", comparison.best))
    with st.grid(2, min_column_width=340):
        with st.card("Predicted against actual", caption=wording.BOXES):
            spread = running.sliced(comparison, slices.predicted_against_actual, label)
            chart(charts.prediction_boxes(spread, label), "Predicted against actual")
        caption = "An explanation hides only that one rating, so its figure may differ a little."
        with st.card("The worst misses", caption=caption), st.container(gap="xxsmall"):
            _list_misses(state, comparison, label)


def _list_misses(state: View, comparison: Comparison, label: str) -> None:
    ratings = state.ratings
    outcome = next(each for each in comparison.outcomes if each.entry.label == label)
    worst = running.sliced(comparison, slices.worst_misses, label)
    for place, miss in enumerate(worst.to_dict("records")):
        user, item = miss[USER], miss[ITEM]
        title = miss[TITLE] if isinstance(miss.get(TITLE), str) else item
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown(
                f"{literal(title)} :gray[· user {literal(user)} gave {miss[RATING]:g}, "
                f"predicted {miss['predicted']:.2f}]",
                width="stretch",
            )
            known = user in ratings.users and item in ratings.items
            why_not = None if known else "The user or item is only in the test file."
            if st.button(
                "Explain",
                f"miss-{place}",
                why_not,
                type="tertiary",
                disabled=not known,
                icon=":material/arrow_forward:",
                icon_position="right",
            ):
                state.aim_at(user, item, outcome.model_for(miss.get("fold", 1) - 1).label)
                st.switch_page(page("predict"))
