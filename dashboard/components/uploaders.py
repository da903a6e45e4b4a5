"""The places to drop a file."""

from collections.abc import Callable

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

from dashboard.components.text import literal
from dashboard.components.widgets import deferring_error, show_deferred_error
from dashboard.server.upload_store import UPLOADS
from dashboard.server.uploads import File, Request, Uploads


def ratings_uploader(uploads: Uploads) -> None:
    def start(file: File, *more: File) -> None:
        uploads.pending = Request(file, more=more)

    about = (
        "CSV or other text, Excel, ODS, Parquet, JSON or a MovieLens zip, as it is: one rating a "
        "row, or a row for each user and a column for each item. Several files are read as one."
    )
    uploader(uploads, "ratings", "Upload your ratings", about, start, several=True)


def titles_uploader(uploads: Uploads, titles: File | None) -> None:
    if titles is not None:
        st.button(
            f"Remove {literal(titles.name)}",
            icon=":material/close:",
            on_click=uploads.choose_titles,
            args=[None],
        )
    about = (
        "A table with a row for each item: its id, its title, and its genres or other attributes."
    )
    uploader(uploads, "titles", "Upload the items' titles", about, uploads.choose_titles)


def uploader(
    uploads: Uploads,
    kind: str,
    label: str,
    about: str,
    use: Callable[..., None],
    several: bool = False,
) -> None:
    key, refusal = f"{kind}-file-{uploads.taken}", f"{kind}-refusal"

    def take() -> None:
        if not (sent := st.session_state[key]):
            return
        uploads.taken += 1
        files = [
            File(each.file_id, each.name, each.getvalue()) for each in (sent if several else [sent])
        ]
        for file in files:
            _forget(file.id)
        with deferring_error(refusal):
            for file in files:
                UPLOADS.hold(file)
            use(*files)

    st.file_uploader(label, key=key, help=about, on_change=take, accept_multiple_files=several)
    show_deferred_error(refusal)


def _forget(file_id: str) -> None:
    """Streamlit would keep every upload until the visitor leaves, outside the store's budget."""
    context = get_script_run_ctx()
    if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        context.uploaded_file_mgr.remove_file(context.session_id, file_id)
