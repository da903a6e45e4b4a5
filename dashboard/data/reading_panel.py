"""Reads what the visitor has asked for, and shows how that went."""

import streamlit as st

from dashboard.components import work
from dashboard.components.text import literal
from dashboard.components.uploaders import titles_uploader
from dashboard.components.widgets import download_csv, show_error
from dashboard.data.reading_options import FILTERS, controls, decisions
from dashboard.server.datasets import Dataset
from dashboard.server.store import STORE
from dashboard.server.uploads import Outcome, Request, Uploads
from dashboard.state.view import UPLOADED, View
from recengine.dataset.ratings import Ratings
from recengine.dataset.report import Report
from recengine.errors import InputError
from recengine.reading.cleaned import cleaned_csv
from recengine.reading.options import AmbiguousInputError

_MOST_BUTTONS = 30


def reading_panel(state: View) -> None:
    """Until a request gives ratings, the data in use stays as it is."""
    uploads, place = state.uploads, st.container()
    with place:
        failure = _read_pending(state, uploads)
    request, ratings = uploads.pending or state.dataset.request, state.ratings
    if request is None:
        return
    uploads.show(request)
    if failure is not None:
        _panel(uploads, request, failure, state.dataset.name)
    elif state.source == UPLOADED and ratings.report is not None:
        _panel(uploads, request, Outcome(ratings.report, ratings), state.dataset.name)


def download_cleaned(ratings: Ratings) -> None:
    st.download_button(
        "Download the cleaned table",
        lambda: cleaned_csv(ratings),
        "cleaned-ratings.csv",
        "text/csv",
        on_click="ignore",
        icon=":material/download:",
    )


def _read_pending(state: View, uploads: Uploads) -> Outcome | None:
    """The outcome, if it is a question or an error."""
    if (request := uploads.pending) is None:
        return None
    task = work.Task(request.key, request.read, "Reading the file")
    outcome: Outcome | None = work.in_turn([task]).get(task.key)
    if outcome is None:
        work.offer_restart([task], f"Reading {request.file.name} was cancelled.")
        return None
    if outcome.ratings is None:
        return outcome
    file = request.file
    try:
        state.use(UPLOADED, Dataset(file.name, outcome.ratings, request=request, origin=file.id))
    except InputError as error:
        return Outcome(outcome.report, error=error)
    STORE.discard(task.key)  # it is held now, and would count twice
    uploads.pending = None
    return None


def _panel(uploads: Uploads, request: Request, outcome: Outcome, in_use: str) -> None:
    report, ratings, error = outcome
    name = literal(request.file.name)
    with st.card(f"{name} is not loaded yet" if error else f"How {name} was read", key="reading"):
        words, table = st.columns(2, gap="medium")
        with words:
            if ratings is not None:
                _report(report, ratings)
            elif error is not None:
                _problem(uploads, error, in_use)
        with table:
            if not report.preview.empty:
                st.dataframe(report.preview, placeholder="")
                st.caption("The first rows of the table, as they are in the file.")
        with st.expander("Change how it is read", icon=":material/tune:", key="reading-options"):
            controls(uploads, request, report, decisions(report))
        with st.expander(
            "Leave out users or items with few ratings",
            icon=":material/filter_alt:",
            key="reading-filters",
        ):
            controls(uploads, request, report, FILTERS)
        with st.expander("Add titles and genres", icon=":material/title:", key="reading-titles"):
            titles_uploader(uploads, request.titles)


def _report(report: Report, ratings: Ratings) -> None:
    st.markdown(_bullets(report.decisions))
    if warnings := report.warnings():
        st.warning(_bullets(warnings))
    if not report.changes:
        st.success("Nothing was left out or merged.", icon=":material/check:")
    with st.container(horizontal=True):
        download_cleaned(ratings)
        if report.changes:
            download_csv("List what was changed", report.changed_rows, "changed-rows.csv")


def _problem(uploads: Uploads, error: InputError, in_use: str) -> None:
    if isinstance(error, AmbiguousInputError):
        st.warning(literal(error.question), icon=":material/help:")
        with st.container(horizontal=True):
            for value, meaning in list(error.choices.items())[:_MOST_BUTTONS]:
                st.button(
                    literal(meaning),
                    key=f"answer-{value}",
                    type="primary",
                    on_click=uploads.choose,
                    args=[error.option, value],
                )
    else:
        show_error(error)
    st.caption(f"Meanwhile, the pages show {literal(in_use)}, as before.")
    st.button("Never mind", icon=":material/undo:", on_click=uploads.discard)


def _bullets(sentences: list[str]) -> str:
    return "\n".join(f"- {literal(sentence)}" for sentence in sentences)
