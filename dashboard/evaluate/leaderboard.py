"""Others' predictions or lists, as files. They join the comparison, each under its file's name."""

from functools import partial

import streamlit as st

from dashboard.components import work
from dashboard.components.text import literal
from dashboard.components.uploaders import uploader
from dashboard.components.widgets import (
    download,
    download_csv,
    show_error,
)
from dashboard.evaluate.results import figures
from dashboard.server.upload_store import Belonging
from dashboard.server.uploads import File, limits
from dashboard.state.view import View
from recengine.errors import DataError
from recengine.evaluation.comparison import Comparison
from recengine.evaluation.handout import ANSWERS, handout, zipped
from recengine.evaluation.predictions import Submission, submissions
from recengine.runtime.text import counted

_MOST_FILES = 100
_COLUMNS = {"Predictions": "user, item and prediction", "Lists": "user, rank and item"}


def handed_in(state: View) -> list[Submission]:
    kept, found = _files(state), []
    for file in list(kept.things.values()):
        kept.mentions.add(file.id)
        found += work.keyed(("handed in", file.id), partial(_read, file), "Reading the files")
    kept.mentions.update(each.digest for each in found)
    if len(found) > _MOST_FILES:
        show_error(DataError(f"Only the first {_MOST_FILES} of {len(found):,} files are judged."))
    return found[:_MOST_FILES]


def show(state: View, comparison: Comparison) -> None:
    with st.grid(2, min_column_width=340):
        with st.card("1\\. Hand out the task", caption="Made from the split that is set above."):
            _hand_out(state, comparison)
        with st.card("2\\. Bring the answers", caption="Each is judged under its file's name."):
            _collect(state)
    if _files(state).things:
        for metric in comparison.metrics:
            figures(comparison, metric)


def _hand_out(state: View, comparison: Comparison) -> None:
    folds = comparison.experiment.folds
    kinds = list(_COLUMNS) if comparison.predicted or not comparison.ranked else ["Lists"]
    kind = st.segmented_control(
        "They hand in", kinds, required=True, **state.bind("handed-in", kinds[0], kinds)
    )
    st.caption(f"A file has the columns {_COLUMNS[str(kind)]}.")

    def task() -> bytes:
        tables = handout(folds, kind == "Lists")
        return zipped({name: table for name, table in tables.items() if name != ANSWERS})

    with st.container(horizontal=True):
        download("Training ratings and pairs (zip)", task, "task.zip", type="primary")
        download_csv("The true ratings, for you alone", lambda: handout(folds)[ANSWERS], ANSWERS)


def _collect(state: View) -> None:
    def take(*files: File) -> None:
        if state.has_data:  # a file that is handed in again replaces the one before
            _files(state).things.update({file.name: file for file in files})

    label, about = "Files of predictions or lists", "Any number of tables, or a zip of them."
    uploader(state.uploads, "answers", label, about, take, several=True)
    if not (files := _files(state).things):
        return
    with st.popover(f"Remove some of {counted(len(files), 'file')}", key="handed-in-files"):
        st.button("Remove all", icon=":material/delete:", on_click=files.clear)
        for place, name in enumerate(files):
            st.button(
                literal(name),
                key=f"remove-{place}",
                icon=":material/close:",
                type="tertiary",
                on_click=files.pop,
                args=[name, None],
            )


def _files(state: View) -> Belonging:
    return state.for_this_data("handed in")


def _read(file: File) -> list[Submission]:
    with file.reading():
        return submissions([file.opened()], limits())
