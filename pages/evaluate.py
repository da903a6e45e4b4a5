import streamlit as st

from dashboard.components.widgets import show_note
from dashboard.evaluate import (
    choices,
    differences,
    downloads,
    leaderboard,
    results,
    running,
    tuning,
)
from dashboard.evaluate.naming import in_full
from dashboard.navigation import open_page
from dashboard.state.links import TABS
from recengine.evaluation.experiment import OneMethod, entries_for

state = open_page(
    "Evaluate",
    "Which method to use on your data, and how sure that is. Each is judged on data that it "
    "has never seen.",
)

with st.container(horizontal=True, vertical_alignment="bottom"):
    picker = st.container(horizontal=True, width="content")
    options = choices.split(state)
    more = st.popover("More", icon=":material/tune:", key="more-evaluate")
    toggle = st.container(width="content")
with more:
    options |= choices.fine_points(state, options)
with st.container():
    choices.about(state, options)
    if "test" in options:
        options["test"] = choices.test_file(state) or st.stop()
    experiment = running.set_up(state.ratings, options)
    with picker:
        labels = choices.methods(state, experiment)
        choices.variant(state)
    methods: list[OneMethod] = [*labels, *leaderboard.handed_in(state)]
    entries = entries_for(state.ratings, methods) if methods else []
    with toggle:
        ranked = experiment.needs_lists(entries) or choices.ranking(state)
    with more:
        if ranked and "protocol" not in options and (good := choices.good_list(state)):
            experiment = running.set_up(state.ratings, options | good)
    entries = tuning.still_valid(state, experiment, entries)
if not entries:
    show_note("Choose at least one method.")
    st.stop()

comparison = running.compare(state, experiment, entries, ranked)
if comparison is None:
    st.stop()
tuning.keep_found(state, comparison)
results.headline(state, comparison)
if not comparison.metrics:
    st.stop()

searching = st.container()
views = [
    lambda: results.by_metric(comparison),
    lambda: differences.breakdown(state, comparison),
    lambda: differences.neighbours(in_full(comparison)),
    lambda: differences.misses(state, comparison),
    lambda: tuning.controls(state, comparison),
    lambda: leaderboard.show(state, comparison),
    lambda: downloads.take_away(in_full(comparison)),
]
tabs = st.tabs(TABS, **state.bind("evaluate-tab", TABS[0]))
for tab, draw in zip(tabs, views, strict=True):
    if tab.open:
        with tab:
            draw()
with searching:
    tuning.carry_on(state, comparison)
