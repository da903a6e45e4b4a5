import streamlit as st

from dashboard.components.widgets import show_note
from dashboard.evaluate import choices, differences, downloads, results, running, tuning
from dashboard.navigation import open_page
from dashboard.state.links import TABS
from recengine.evaluation.experiment import needs_lists

state = open_page(
    "Evaluate",
    "Which method to use on your data, and how sure that is. Each is judged on ratings that it "
    "has never seen.",
)

entries = choices.methods(state)
with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    choices.variant(state)
    options = choices.split(state)
    ranked = choices.ranking(state, needs_lists(state.ratings, entries))
    options |= choices.fine_points(state, ranked)
if "test" in options:
    options["test"] = choices.test_file(state)
    if options["test"] is None:
        st.stop()
if not entries:
    show_note("Choose at least one method.")
    st.stop()

comparison = running.compare(running.set_up(state.ratings, options), entries, ranked)
if comparison is None:
    st.stop()
results.headline(comparison)
if not comparison.metrics:
    st.stop()

searching = st.container()
views = [
    lambda: results.by_metric(comparison),
    lambda: differences.breakdown(state, comparison),
    lambda: differences.neighbours(comparison),
    lambda: differences.misses(state, comparison),
    lambda: tuning.controls(state, comparison),
    lambda: downloads.take_away(comparison),
]
tabs = st.tabs(TABS, **state.bind("evaluate-tab", TABS[0]))
for tab, draw in zip(tabs, views, strict=True):
    if tab.open:
        with tab:
            draw()
with searching:
    tuning.carry_on(state, comparison)
