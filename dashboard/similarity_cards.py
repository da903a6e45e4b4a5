"""The grid and the worked pair on the Similarity page."""

from typing import Any

import streamlit as st

from dashboard import work
from dashboard.pickers import pick
from dashboard.text import counted, literal
from dashboard.view import View
from dashboard.widgets import chart, download_csv, show_note
from recengine.charts.similarity import measure_bars, shared_scatter
from recengine.charts.tables import similarity_heat_map
from recengine.ids import Side, other_side
from recengine.ratings import Ratings
from recengine.similarity.pairs import every_measure, explain_similarity
from recengine.similarity.queries import similarity

WHOLE_GRID = 50


def grid_card(ratings: Ratings, side: Side, neighbourhood: list[str], measure: str) -> None:
    """The similarities among all users or items if they are few, else within the neighbourhood."""
    ids = ratings.ids(side)
    whole = len(ids) <= WHOLE_GRID
    members = ids.text.to_pylist() if whole else neighbourhood
    heading = "The whole similarity grid" if whole else "The neighbourhood"
    with st.card(
        heading, caption=f"How alike {'all' if whole else 'these'} {side}s are, pair by pair."
    ):
        grid = work.run(similarity, ratings, measure=measure, **_asking(side, members))
        labels = ids.labels(ids.codes(members))
        grid = grid.set_axis(labels).set_axis(labels, axis="columns").rename_axis(side)
        chart(similarity_heat_map(grid, side), "The similarity of each pair")
        download_csv("Download the grid", lambda: grid, f"{side}-{measure}.csv", index=True)


def pair_cards(state: View, side: Side, chosen: str, neighbours: list[str], measure: str) -> None:
    """The chosen one against its nearest neighbour, or against any other that the visitor picks."""
    ratings, ids = state.ratings, state.ratings.ids(side)
    held = state.choices.setdefault("partner", {})
    if held.get("of") != (ratings.digest, side, chosen):
        anyone_else = ids.id(1 if ids.code(chosen) == 0 else 0)
        held.update(of=(ratings.digest, side, chosen), partner=next(iter(neighbours), anyone_else))
    with st.columns(2, gap="medium")[0]:
        label = f"Compare {literal(ids.label(ids.code(chosen)))} with"
        asking = _asking(side, [chosen, pick(ratings, side, label, held, "partner", neighbours)])

    pair = work.run(explain_similarity, ratings, measure=measure, **asking)
    first, second = map(literal, pair.labels)
    shared = counted(pair.overlap, other_side(side))
    with st.card(
        f"{measure}: {pair.similarity:.6f}",
        caption=f"x is {first} and y is {second}. They have {shared} in common.",
    ):
        st.latex(pair.worked)
    with st.grid(2, min_column_width=340):
        with st.card("Shared ratings", caption="On the dotted line, the two ratings are equal."):
            if pair.overlap:
                chart(shared_scatter(pair, ratings.scale), "One's ratings against the other's")
            else:
                show_note("They have no rating in common.")
        with st.card("What every measure says", caption=f"All from the same {shared} in common."):
            measures = work.run(every_measure, ratings, **asking)
            chart(measure_bars(measures), "The pair's similarity by each measure")


def _asking(side: Side, ids: list[str]) -> dict[str, Any]:
    return {f"{side}s": ids}
