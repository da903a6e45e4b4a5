"""The items nearest to a chosen one."""

from functools import partial

import streamlit as st

from dashboard.components import work
from dashboard.components.pickers import pick_chosen
from dashboard.components.text import literal
from dashboard.components.widgets import show_note
from dashboard.recommend import lists
from dashboard.recommend.filters import Asked
from dashboard.state.view import View
from recengine.neighbours.measures import MEASURES
from recengine.recommending.more_like import MEASURE, SHARED, more_like
from recengine.runtime.text import counted


def show(state: View, asked: Asked) -> None:
    ratings = state.ratings
    with st.columns(2, gap="medium")[0]:
        item = pick_chosen(state, "item")
    near = work.run(more_like, ratings, item, asked.n, **asked.filters)
    title = ratings.item_ids.label(ratings.item_ids.code(item))
    if near.empty:
        cause = (
            "No item that is like it passes the filters."
            if asked.filters
            else "Nobody has had both it and another item."
        )
        show_note(f"There is nothing like {title}. {cause}")
        return
    measure = MEASURES[near[MEASURE].iloc[0]]
    by_tags = SHARED in near
    caption = "By their attributes." if by_tags else f"By {measure.name}. {measure.summary}"
    with st.card(f"More like {literal(title)}", caption=caption, key="more-like", width=760):
        for row in near.to_dict("records"):
            shared = f"{counted(row['overlap'], 'user')} {'chose' if ratings.implicit else 'rated'}"
            follow = partial(
                st.button,
                ":primary[More like this]",
                key=f"more-like-{row['rank']}",
                type="tertiary",
                on_click=state.chosen.update,
                args=[{"item": row["item"]}],
            )
            below = f"Both have {row[SHARED]}" if by_tags else f"{shared} both"
            lists.entry(row, below, f"Similarity {row['similarity']:.2f}", follow)
