"""The Tune button. The search goes on whichever tab is open."""

import secrets
from functools import partial
from typing import NamedTuple

import streamlit as st

from dashboard.components import work
from dashboard.components.text import literal
from dashboard.components.widgets import show_error, show_note
from dashboard.evaluate import choices, running
from dashboard.evaluate.naming import in_full
from dashboard.evaluate.results import show
from dashboard.server.jobs import PATIENCE
from dashboard.state.variants import Variant
from dashboard.state.view import View
from recengine.charts import panels
from recengine.errors import InputError
from recengine.evaluation.comparison import Comparison
from recengine.evaluation.experiment import Entry, Experiment
from recengine.evaluation.search import MOST_TRIALS, searchable
from recengine.evaluation.tuning import tune_within
from recengine.methods.registry import is_built_in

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
        "The best set joins the comparison, and only then meets the test ratings. Every page then "
        "offers it, under a short name."
    )
    models = (each.entry.model for each in comparison.outcomes if each.scores or each.lists)
    labels = list(dict.fromkeys(model.label for model in models if searchable(model)))
    if not labels:
        show_note("None of the chosen methods has parameters to tune.")
        return
    best = in_full(comparison).best
    usual = best if best in labels else labels[-1]
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        names = {label: state.variants.name(label) for label in labels}
        bound = state.bind("to-tune", usual, labels)
        label = st.selectbox(
            "Method to tune", labels, format_func=names.__getitem__, width=270, **bound
        )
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


def still_valid(state: View, experiment: Experiment, entries: list[Entry]) -> list[Entry]:
    """Less the searches that were made for another split, which run again only if asked to."""
    valid = []
    for entry in entries:
        variant = state.variants.by_label.get(entry.label) if is_built_in(entry.model) else None
        if entry.trials and (variant is None or variant.tuned_on is None):
            variant = _keep(state, experiment, entry)
        if variant is None or variant.tuned_on is None:
            valid.append(entry)
            continue
        name, here = literal(variant.name), variant.tuned_on == running.tuned_for(experiment, entry)
        if entry.trials and not here:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.caption(
                    f"**{name}** was tuned for another split, so it is left out.", width="content"
                )
                st.button(
                    "Tune it for this one",
                    key=f"again-{entry.label}",
                    on_click=setattr,
                    args=[variant, "tuned_on", None],
                )
            continue
        if not entry.trials and (not here or len(experiment.folds) > 1):
            st.caption(f"**{name}** may look too good: its tuning saw some of this test's data.")
        valid.append(entry)
    return valid


def keep_found(state: View, comparison: Comparison) -> None:
    """What each search found becomes a method that every page offers."""
    for outcome in comparison.outcomes:
        model = outcome.model_for(0)
        if outcome.searches and model.label not in (*state.variants.by_label, model.name):
            _keep(state, comparison.experiment, Entry(model), f"{model.name} tuned")


def _keep(state: View, experiment: Experiment, entry: Entry, name: str = "") -> Variant | None:
    name = name or f"{entry.model.name}:tuned={entry.trials}"
    if variant := state.variants.keep(entry.label, name):
        variant.tuned_on = running.tuned_for(experiment, entry)
    return variant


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
        _keep(state, experiment, results[task.key].entry)
        st.rerun()
    show_note("Tuning was cancelled.")
