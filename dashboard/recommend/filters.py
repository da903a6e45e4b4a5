"""Which items the lists may hold. All of it is behind one button."""

from typing import Any, NamedTuple

import streamlit as st

from dashboard.components import work
from dashboard.components.text import literal
from dashboard.state.links import LONGEST_FILTER, LONGEST_SHOWN_LIST
from dashboard.state.view import View
from recengine.dataset.arrays import UNKNOWN
from recengine.methods.filters import Filters, genre_names, parse_where
from recengine.runtime.text import listed, quoted

_ONE_A_LINE = "Ids or titles, one a line"


class Asked(NamedTuple):
    n: int
    filters: Filters
    """Only those that are set."""
    exclude_seen: bool

    @property
    def options(self) -> dict[str, Any]:
        """Keyword arguments of every function that makes a person's list."""
        return {"n": self.n, "exclude_seen": self.exclude_seen, **self.filters}


def ask(state: View) -> Asked:
    ratings, slot = state.ratings, state.filter_choice
    names = "min_ratings", "genres", "where", "among", "exclude", "repeats"
    in_use = sum(state.choices.get(slot(name)) not in (None, "", [], False) for name in names)
    label = f"Filters: {in_use}" if in_use else "Filters"
    filters: Filters = {}
    with st.popover(label, icon=":material/filter_alt:", key="filters"):
        with st.container(horizontal=True):
            n = st.number_input(
                "List length", 1, LONGEST_SHOWN_LIST, **state.bind("list-length", 10)
            )
            if least := st.number_input(
                "Least users" if ratings.implicit else "Least ratings",
                1,
                value=None,
                step=5,
                placeholder="Any",
                help="List only items that at least this many users have had.",
                **state.bind(slot("min_ratings"), None),
            ):
                filters["min_ratings"] = int(least)
        if known := work.run(genre_names, ratings):
            bound = state.bind(slot("genres"), [], known)
            if genres := st.multiselect("Genres", known, placeholder="Any", **bound):
                filters["genres"] = genres
        conditions = []
        if attributes := [
            name for name in ratings.catalogue.attributes if name != ratings.catalogue.genres_name
        ]:
            about = f"The items have: {literal(listed(attributes))}."
            example = "One a line, as in price<=10 or in_stock=true"
            conditions = _lines(state, "where", "Conditions", example, about)
        if among := _items(state, "among", "Only these items"):
            filters["among"] = among
        if exclude := _items(state, "exclude", "Never these items"):
            filters["exclude"] = exclude
        repeats = st.toggle("Also what they have had before", **state.bind(slot("repeats"), False))
    if conditions:
        filters["where"] = parse_where(conditions)
    return Asked(int(n), filters, not repeats)


def _items(state: View, name: str, label: str) -> list[str]:
    names = _lines(state, name, label, _ONE_A_LINE)
    codes = state.ratings.item_ids.resolve(names)
    if unknown := [each for each, code in zip(names, codes, strict=True) if code == UNKNOWN]:
        st.caption(literal(f"Not among the items: {quoted(*unknown)}."))
    return names


def _lines(state: View, name: str, label: str, example: str, about: str | None = None) -> list[str]:
    text = st.text_area(
        label,
        height=68,
        max_chars=LONGEST_FILTER,
        placeholder=example,
        help=about,
        **state.bind(state.filter_choice(name), ""),
    )
    return [line.strip() for line in str(text).splitlines() if line.strip()]
