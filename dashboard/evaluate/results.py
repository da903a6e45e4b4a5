"""The verdict, and the figures behind it."""

import streamlit as st

from dashboard.text import literal
from dashboard.widgets import chart
from recengine.charts import comparison as charts
from recengine.evaluation import wording
from recengine.evaluation.certainty import Metric, verdict
from recengine.evaluation.comparison import Comparison


def headline(comparison: Comparison) -> None:
    with st.container(border=True, gap="xsmall"):
        st.markdown(f"##### {literal(comparison.verdict)}", anchors=False)
        st.caption(literal(comparison.protocol))
    for failure in wording.failures(comparison):
        st.warning(literal(failure), icon=":material/warning:")


def by_metric(comparison: Comparison) -> None:
    table = comparison.table
    for place, metric in enumerate(comparison.metrics):
        if place:
            st.subheader(f"Top-{comparison.experiment.ranking.n} lists", anchor=False)
            st.markdown(literal(verdict(metric, table)))
        with st.grid(2, min_column_width=340):
            meaning = wording.columns_for(metric)[metric.name].help
            with st.card(f"{metric.title}, with its 95% interval", caption=meaning):
                chart(charts.error_bars(table, metric), f"The {metric.title} of each method")
            with st.card("Is the lead real?", caption=wording.PAIRED):
                chart(charts.gaps_to_best(table, metric), f"{metric.title} behind the best")
        figures(comparison, metric)


def figures(comparison: Comparison, metric: Metric) -> None:
    columns = {
        heading: st.column_config.TextColumn(help=literal(meaning), alignment="right")
        for heading, _, meaning in wording.columns_for(metric).values()
    }
    rows = wording.readable(comparison, metric)
    st.dataframe(rows, column_config=columns, hide_index=True, height="content")
