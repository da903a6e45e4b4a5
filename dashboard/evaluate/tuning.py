"""The Tune button. The search goes on whichever tab is open."""

import secrets
from functools import partial
from typing import NamedTuple

import streamlit as st

from dashboard.components import work
from dashboard.components.widgets import show_error, show_note
from dashboard.evaluate import choices, running
from dashboard.evaluate.results import show
from dashboard.server.jobs import PATIENCE
from dashboard.state.view import View
from recengine.charts import panels
from recengine.errors import InputError
from recengine.evaluation.comparison import Comparison
from recengine.evaluation.experiment import Entry
from recengine.evaluation.search import MOST_TRIALS, searchable
from recengine.evaluation.tuning import tune_within

_BUDGETS = {5: "5 s", 15: "15 s", 60: "1 min", 300: "5 min"}


class _Request(NamedTuple):
    experiment: tuple[object, ...]
    label: str
    seconds: int
    token: str
    """Makes each press a job of its own."""


def controls(state: View, comparison: Comparison) -> None:
    st.caption(
        "Tries parameters on a part of the training ratings for as long as you allow. "
        "The best set joins the comparison, and only then meets the test ratings."
    )
    models = (each.entry.model for each in comparison.outcomes if each.scores or each.lists)
    labels = list(dict.fromkeys(model.label for model in models if searchable(model)))
    if not labels:
        show_note("None of the chosen methods has parameters to tune.")
        return
    if state.choices.get("to-tune") not in labels:
        state.choices.pop("to-tune", None)
    usual = comparison.best if comparison.best in labels else labels[-1]
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        label = st.selectbox("Method to tune", labels, width=270, **state.bind("to-tune", usual))
        seconds = st.segmented_control(
            "For about",
            _BUDGETS,
            format_func=_BUDGETS.__getitem__,
            required=True,
            **state.bind("tuning-seconds", 15),
        )
        if st.button("Tune", type="primary", icon=":material/auto_fix_high:") and seconds:
            key = comparison.experiment.key
            state.choices["tuning"] = _Request(key, label, seconds, secrets.token_hex())
    show(panels.trials(outcome) for outcome in comparison.outcomes if outcome.searches)


def carry_on(state: View, comparison: Comparison) -> None:
    """Wait for the search that was asked for, and add its result to the comparison."""
    experiment, ranked = comparison.experiment, comparison.ranked
    request = state.choices.get("tuning")
    if request is None or request.experiment != experiment.key:
        state.choices.pop("tuning", None)
        return
    entry = Entry.of(request.label).tuned(MOST_TRIALS)
    search = partial(tune_within, experiment, entry, ranked, request.seconds)
    task = work.Task(("tuning", request.token), search, f"Tuning {request.label}")
    try:
        results = work.in_turn([task], patience=request.seconds + PATIENCE)
    except Exception as error:  # a rerun is no Exception, so the search outlives it
        state.choices.pop("tuning", None)
        if not isinstance(error, InputError):
            raise
        show_error(error)
        return
    state.choices.pop("tuning", None)
    if results:
        choices.add(state, running.keep(experiment, results[task.key], ranked).entry.label)
        st.rerun()
    show_note("Tuning was cancelled.")
