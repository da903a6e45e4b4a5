"""The verdict, and the figures behind it."""

from collections.abc import Iterable

import streamlit as st

from dashboard.components.text import literal
from dashboard.components.widgets import chart, plain_table
from dashboard.evaluate import winner
from dashboard.state.view import View
from recengine.charts import panels
from recengine.evaluation import wording
from recengine.evaluation.bootstrap import Metric, verdict
from recengine.evaluation.comparison import Comparison

_WIDEST_LABEL = 220


def headline(state: View, comparison: Comparison) -> None:
    with st.container(border=True, gap="xsmall"):
        st.markdown(f"##### {literal(comparison.verdict)}", anchors=False)
        st.caption(literal(comparison.protocol))
        winner.lead_on(state, comparison)
    for failure in wording.failures(comparison):
        st.warning(literal(failure), icon=":material/warning:")
    if notes := wording.notes(comparison):
        st.info("  \n".join(map(literal, notes)), icon=":material/info:")


def by_metric(comparison: Comparison) -> None:
    table = comparison.table
    for place, metric in enumerate(comparison.metrics):
        if place:
            st.subheader(
                "Predictions"
                if metric.is_error
                else f"Top-{comparison.experiment.ranking.n} lists",
                anchor=False,
            )
            st.markdown(literal(verdict(metric, table)))
        show(panels.results(comparison, metric))
        figures(comparison, metric)


def show(drawn: Iterable[panels.Panel]) -> None:
    if not (listed := list(drawn)):
        return
    with st.grid(min(2, len(listed)), min_column_width=340):
        for panel in listed:
            card(panel)


def card(panel: panels.Panel) -> None:
    with st.card(literal(panel.title), caption=literal(panel.caption)):
        chart(panel.chart, panel.title)


def figures(comparison: Comparison, metric: Metric) -> None:
    columns = {
        heading: st.column_config.TextColumn(help=literal(meaning), alignment="right")
        for heading, _, meaning in wording.columns_for(metric, comparison).values()
    }
    rows = wording.readable(comparison, metric)
    # Left to itself, the column would fit only its first few rows.
    width = min(_WIDEST_LABEL, 30 + 7 * max(map(len, rows["Method"])))
    columns["Method"] = st.column_config.TextColumn(pinned=True, width=width)
    plain_table(rows, column_config=columns, hide_index=True, height="content")
