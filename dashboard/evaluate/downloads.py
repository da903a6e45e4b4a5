"""Downloads, and the lines that repeat the run."""

import shlex
import shutil
import sys

import streamlit as st

from dashboard.components.widgets import download, download_csv
from dashboard.evaluate import running
from dashboard.server.job_queue import JOB_QUEUE
from dashboard.server.store import STORE
from recengine.charts.report import html_report
from recengine.evaluation.comparison import Comparison
from recengine.evaluation.reproducing import command_line, python_lines, sources_of
from recengine.runtime.estimates import gated_by


def take_away(comparison: Comparison) -> None:
    ratings, sources = comparison.experiment.source, sources_of(comparison.experiment)
    command = _as_typed(command_line(comparison, sources))

    def report() -> str:
        with gated_by(JOB_QUEUE.take):
            curves = running.curves(comparison, STORE.remember)
        return html_report(comparison, sources, command, curves)

    with st.container(horizontal=True):
        download("Report (HTML)", report, "comparison.html", type="primary")
        download_csv("Results (CSV)", lambda: comparison.table, "results.csv")
        download("Table (LaTeX)", comparison.to_latex, "results.tex")
        download("Table (Markdown)", comparison.to_markdown, "results.md")
        download_csv("Each user's scores (CSV)", comparison.user_scores, "user-scores.csv")
        if comparison.predicted:
            download_csv("Predictions (CSV)", comparison.predictions, "predictions.csv")
    st.subheader("Repeat this run", anchor=False)
    if (source := sources.ratings).unsaved:
        st.caption("This table has no file yet. Save it, and run the lines in the same folder.")
        download_csv("Ratings (CSV)", ratings.events, source.file)
    else:
        st.caption(
            "Run either where your files are. Every figure but the times comes out the same."
        )
    st.code(command, "bash", wrap_lines=True)
    st.code(python_lines(comparison, sources), "python", wrap_lines=True)


def _as_typed(command: str) -> str:
    """After `make run`, the program is in the project's environment, and not on the path."""
    if shutil.which("recengine") or st.get_option("server.address") != "127.0.0.1":
        return command  # a host's paths are of no use to its visitors
    return f"{shlex.quote(sys.executable)} -m {command}"
