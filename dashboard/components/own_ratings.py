"""A visitor's own ratings of the data in use. They outlast a reload, and are in no link."""

import pandas as pd
import streamlit as st

from dashboard.components import work
from dashboard.components.widgets import show_note, table
from dashboard.server.upload_store import Belonging
from dashboard.server.uploads import File, limits
from dashboard.state.view import View
from recengine.dataset.history import still_valid
from recengine.reading.own_ratings import OwnRatings, load_own
from recengine.runtime.text import counted


def belonging(state: View) -> Belonging:
    """A rating by item, the oldest first. One that was taken back is None, and keeps its place."""
    return state.for_this_data("own ratings")


def rated(state: View) -> dict[str, float]:
    """A copy of those that the data has room for."""
    kept = belonging(state)
    if valid := still_valid(state.ratings, kept.things):
        kept.mentions.add(work.key_of(valid))
    return valid


def read(state: View, file: File) -> OwnRatings:
    """An export, or a download from here, matched with the data in use."""
    ratings = state.ratings

    def load() -> OwnRatings:
        with file.reading():
            return load_own(file.opened(), ratings, limits())

    belonging(state).mentions.add(file.id)
    return work.keyed(("own ratings", ratings.digest, file.id), load, "Matching the titles")


def add(state: View, own: OwnRatings) -> None:
    belonging(state).things.update(own)
    last_reading(state).update(notes=own.notes, unmatched=own.unmatched)


def last_reading(state: View) -> dict[str, list[str]]:
    """What there is to say of the last file: its `notes`, and the titles that are `unmatched`."""
    return state.for_this_data("own ratings, as read").things


def tell(notes: list[str], unmatched: list[str]) -> None:
    if notes:
        show_note(" ".join(notes))
    if unmatched:
        with st.expander(f"{counted(len(unmatched), 'title')} not found"):
            table(pd.DataFrame({"title": unmatched}), {"title": "Not among this data's items"})
