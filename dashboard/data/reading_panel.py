"""Reads what the visitor has asked for, and shows how that went."""

import streamlit as st

from dashboard.components import work
from dashboard.components.text import literal
from dashboard.components.uploaders import titles_uploader
from dashboard.components.widgets import download, download_csv, plain_table, show_error
from dashboard.data.own_export import offer_own_list
from dashboard.data.reading_options import CHANGE, FILTERS, OF_ITEMS, controls, decisions, in_words
from dashboard.server.datasets import Dataset
from dashboard.server.store import STORE
from dashboard.server.uploads import Outcome, Request, Uploads
from dashboard.state.view import UPLOADED, View
from recengine.dataset.ratings import Ratings
from recengine.dataset.report import Report
from recengine.errors import InputError
from recengine.reading.cleaned import cleaned_csv
from recengine.reading.options import AmbiguousInputError, OnePersonError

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
        _panel(state, request, failure)
    elif state.source == UPLOADED and ratings.report is not None:
        _panel(state, request, Outcome(ratings.report, ratings))


def download_cleaned(ratings: Ratings) -> None:
    download(
        "Download the cleaned table",
        lambda: cleaned_csv(ratings),
        "cleaned-ratings.csv",
        mime="text/csv",
    )


def _read_pending(state: View, uploads: Uploads) -> Outcome | None:
    """The outcome, if it is a question or an error."""
    if (request := uploads.pending) is None:
        return None
    task = work.Task(request.key, request.read, "Reading the file")
    outcome: Outcome | None = work.in_turn([task]).get(task.key)
    if outcome is None:
        work.offer_restart([task], f"Reading {request.name} was cancelled.")
        return None
    if outcome.ratings is None:
        return outcome
    file = request.file
    try:
        state.use(UPLOADED, Dataset(request.name, outcome.ratings, request=request, origin=file.id))
    except InputError as error:
        return Outcome(outcome.report, error=error)
    STORE.discard(task.key)  # it is held now, and would count twice
    uploads.pending = None
    return None


def _panel(state: View, request: Request, outcome: Outcome) -> None:
    report, ratings, error = outcome
    uploads, name = state.uploads, literal(request.name)
    with st.card(f"{name} is not loaded yet" if error else f"How {name} was read", key="reading"):
        words, rows = st.columns(2, gap="medium")
        with words:
            if ratings is not None:
                _report(report, ratings)
            elif error is not None:
                _problem(state, request, error)
        with rows:
            _first_rows(report)
        with st.expander(CHANGE, icon=":material/tune:", key="reading-options"):
            controls(uploads, request, report, decisions(request, report))
        with st.expander(
            "Leave out users or items with few ratings",
            icon=":material/filter_alt:",
            key="reading-filters",
        ):
            controls(uploads, request, report, FILTERS)
        with st.expander("Titles and attributes", icon=":material/title:", key="reading-titles"):
            titles_uploader(uploads, request.titles)
            controls(uploads, request, report, OF_ITEMS)


def _first_rows(report: Report) -> None:
    tables = {"As understood": report.understood, "As in the file": report.preview}
    if tables := {label: rows for label, rows in tables.items() if not rows.empty}:
        for tab, rows in zip(st.tabs(list(tables)), tables.values(), strict=True):
            with tab:
                plain_table(rows, hide_index=rows is report.understood)


def _report(report: Report, ratings: Ratings) -> None:
    st.markdown(_bullets(report.decisions))
    if warnings := report.warnings():
        st.warning(_bullets(warnings))
    else:
        st.success("Nothing was left out or merged.", icon=":material/check:")
    with st.container(horizontal=True):
        download_cleaned(ratings)
        if report.changes:
            download_csv("List what was changed", report.changed_rows, "changed-rows.csv")


def _problem(state: View, request: Request, error: InputError) -> None:
    uploads, in_use = state.uploads, state.dataset.name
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
        show_error(InputError(in_words(error)))
        if isinstance(error, OnePersonError) and not request.more:
            offer_own_list(state, request.file)
    st.caption(f"Meanwhile, the pages show {literal(in_use)}, as before.")
    st.button("Never mind", icon=":material/undo:", on_click=uploads.discard)


def _bullets(sentences: list[str]) -> str:
    return "\n".join(f"- {literal(sentence)}" for sentence in sentences)
