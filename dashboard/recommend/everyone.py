"""Every user's list, as a file."""

import io

import pandas as pd
import streamlit as st

from dashboard.components import work
from dashboard.components.model_file import model_download
from dashboard.components.widgets import download, show_note, table
from dashboard.recommend import lists
from dashboard.recommend.filters import Asked
from dashboard.state.view import View
from recengine.dataset.ratings import Ratings
from recengine.recommending.all_users import WRITERS, lists_for_all, with_titles
from recengine.runtime.estimates import Estimate, admitted
from recengine.runtime.text import counted

_MOST_ROWS = 1_000_000
"""A download is held in memory whole."""
_USERS_SHOWN = 3
_FORMATS = {"csv": "CSV", "jsonl": "JSON Lines", "parquet": "Parquet"}


def show(state: View, asked: Asked) -> None:
    ratings = state.ratings
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(width="content"):
            label = lists.choose_method(state)
        kind = st.segmented_control(
            "Format",
            _FORMATS,
            format_func=_FORMATS.__getitem__,
            required=True,
            size="large",
            **state.bind("lists-format", "csv"),
        )
    rows = len(ratings.users) * min(asked.n, len(ratings.items))
    first, limitation = work.run(_first_lists, ratings, label, asked)
    if limitation:
        show_note(limitation)
    caption = f"Up to {counted(rows, 'row')}, for {counted(len(ratings.users), 'user')}."
    with st.card("Every user's list", caption=caption):
        if rows > _MOST_ROWS:
            show_note(
                f"A download holds at most {_MOST_ROWS:,} rows. Shorten the lists, or write them "
                "with: recengine recommend FILE --all --output lists.parquet"
            )
        else:
            _download(state, label, asked, kind)
        if first.empty:
            show_note("The first users have no item left that passes the filters.")
        else:
            st.caption("How the file starts:")
            table(first, {name: name.capitalize() for name in first})
    with st.container(horizontal=True, vertical_alignment="center"):
        model_download(ratings, label)


def _download(state: View, label: str, asked: Asked, kind: str) -> None:
    wanted = state.ratings.digest, label, asked, kind
    if state.choices.get("lists-wanted") != wanted:
        order = {"lists-wanted": wanted}
        st.button("Make the file", type="primary", on_click=state.choices.update, args=[order])
        return
    contents = work.run(_file, state.ratings, label, asked, kind)
    download(f"Download lists.{kind}", lambda: contents, f"lists.{kind}", type="primary")


def _first_lists(ratings: Ratings, label: str, asked: Asked) -> tuple[pd.DataFrame, str | None]:
    model = work.fitted(ratings, label)
    first = model.recommend(ratings.users[:_USERS_SHOWN], **asked.options)
    return with_titles(ratings, first), model.limitation


def _file(ratings: Ratings, label: str, asked: Asked, kind: str) -> bytes:
    file, model, users = io.BytesIO(), work.fitted(ratings, label), len(ratings.users)
    cost = Estimate(150 * users * asked.n + 50e6, 2e-8 * users * len(ratings.items))
    with admitted(cost, "The file of lists"):
        WRITERS[kind](lists_for_all(model, **asked.options), file)
    return file.getvalue()
