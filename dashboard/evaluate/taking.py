"""Downloads, and the lines that repeat the run."""

import streamlit as st

from dashboard.evaluate import running
from dashboard.store import STORE
from dashboard.widgets import download_csv
from recengine.charts.report import html_report
from recengine.commands.evaluate import command_line
from recengine.evaluation.comparison import Comparison
from recengine.evaluation.reproducing import python_lines, source_of


def take_away(comparison: Comparison) -> None:
    ratings, command = comparison.experiment.ratings, command_line(comparison)
    with st.container(horizontal=True):
        st.download_button(
            "Report (HTML)",
            lambda: html_report(comparison, command, running.curves(comparison, STORE.remember)),
            "comparison.html",
            "text/html",
            on_click="ignore",
            type="primary",
            icon=":material/description:",
        )
        download_csv("Results (CSV)", lambda: comparison.table, "results.csv")
        download_csv("Predictions (CSV)", comparison.predictions, "predictions.csv")
    st.subheader("Repeat this run", anchor=False)
    if (source := source_of(ratings)).unsaved:
        st.caption("This table has no file yet. Save it, and run the lines in the same folder.")
        download_csv("Ratings (CSV)", ratings.to_frame, source.file)
    else:
        folder = "the project's folder" if source.sample else "the folder that has your file"
        st.caption(f"Run either in {folder}. Every figure but the times comes out the same.")
    st.code(command, "bash", wrap_lines=True)
    st.code(python_lines(comparison), "python", wrap_lines=True)
