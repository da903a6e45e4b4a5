"""The neighbours, the grid and the worked pair on the Similarity page."""

from typing import Any

import streamlit as st

from dashboard.components import work
from dashboard.components.pickers import pick, pick_chosen
from dashboard.components.text import literal
from dashboard.components.widgets import chart, download_csv, show_note, terms_table
from dashboard.state.view import View
from recengine.charts.similarity import measure_bars, neighbour_bars, shared_scatter
from recengine.charts.tables import similarity_heat_map
from recengine.dataset.columns import NEIGHBOUR
from recengine.dataset.ids import Side, other_side
from recengine.dataset.ratings import Ratings
from recengine.dataset.summaries import is_small
from recengine.neighbours.measures import DEFAULT_MEASURE, MEASURES
from recengine.neighbours.pairs import every_measure, explain_similarity
from recengine.neighbours.similar import similar, similarity_and_overlap, why_no_neighbours
from recengine.runtime.text import counted

FOR_COUNTS = ("jaccard", "cosine")
WHOLE_GRID = 50
_NEIGHBOURS = 15


def show(state: View) -> None:
    ratings = state.ratings

    left, right = st.columns(2, gap="medium")
    with left.container(horizontal=True, vertical_alignment="bottom"):
        side = st.segmented_control(
            "Compare",
            ["user", "item"],
            format_func={"user": "Users", "item": "Items"}.__getitem__,
            required=True,
            size="large",
            **state.bind("side", "user" if ratings.item_ids.titles is None else "item"),
        )
        # A table that is small enough to check by hand opens with the measure of the course notes.
        usual_measure: str = "pearson" if is_small(ratings) else DEFAULT_MEASURE
        offered = FOR_COUNTS if ratings.implicit else list(MEASURES)
        usual_measure = usual_measure if usual_measure in offered else offered[0]
        measure = st.selectbox("Measure", offered, **state.bind("measure", usual_measure, offered))
    with right:
        chosen = pick_chosen(state, side)
    st.caption(f"**{measure}**: {MEASURES[measure].summary}")
    if ratings.implicit:
        st.caption(
            "These values are counts. The other measures compare opinions, so they are left out."
        )

    with st.grid(2, min_column_width=420):
        neighbours = neighbours_card(ratings, side, chosen, measure)
        grid_card(ratings, side, [chosen, *neighbours], measure)

    if len(ratings.ids(side)) > 1:
        st.subheader("One pair, worked through", anchor=False)
        pair_cards(state, side, chosen, neighbours, measure)


def neighbours_card(ratings: Ratings, side: Side, chosen: str, measure: str) -> list[str]:
    """Returns the ids of the neighbours that it shows."""
    asking: dict[str, Any] = {side: chosen}
    with st.card(
        "Nearest neighbours", caption=f"Each with the number of {other_side(side)}s in common."
    ):
        neighbours = work.run(similar, ratings, n=_NEIGHBOURS, measure=measure, **asking)
        if neighbours.empty:
            show_note(why_no_neighbours(side, neighbours))
        else:
            chart(neighbour_bars(neighbours, side), f"The most similar {side}s")
    return list(neighbours[NEIGHBOUR])


def grid_card(ratings: Ratings, side: Side, neighbourhood: list[str], measure: str) -> None:
    """The similarities among all users or items if they are few, else within the neighbourhood."""
    ids = ratings.ids(side)
    whole = len(ids) <= WHOLE_GRID
    members = ids.text.to_pylist() if whole else neighbourhood
    heading = "The whole similarity grid" if whole else "The neighbourhood"
    with st.card(
        heading, caption=f"How alike {'all' if whole else 'these'} {side}s are, pair by pair."
    ):
        grid, overlaps = work.run(similarity_and_overlap, ratings, side, members, measure)
        labels = ids.labels(ids.codes(members))
        grid = grid.set_axis(labels).set_axis(labels, axis="columns").rename_axis(side)
        chart(similarity_heat_map(grid, overlaps, side), "The similarity of each pair")
        download_csv("Download the grid", lambda: grid, f"{side}-{measure}.csv", index=True)


def pair_cards(state: View, side: Side, chosen: str, neighbours: list[str], measure: str) -> None:
    """The chosen one against its nearest neighbour, or against any other that the visitor picks."""
    ratings, ids = state.ratings, state.ratings.ids(side)
    held, whose = state.choices, (ratings.digest, side, chosen)
    if held.setdefault("partner-of", whose) != whose or held.get("partner", "") not in ids:
        anyone_else = ids.id(1 if ids.code(chosen) == 0 else 0)
        held |= {"partner-of": whose, "partner": next(iter(neighbours), anyone_else)}
    with st.columns(2, gap="medium")[0]:
        label = f"Compare {literal(ids.label(ids.code(chosen)))} with"
        partner = pick(ratings, side, label, held, "partner", neighbours)
    asking: dict[str, Any] = {f"{side}s": [chosen, partner]}

    pair = work.run(explain_similarity, ratings, measure=measure, **asking)
    first, second = map(literal, pair.labels)
    shared = counted(pair.overlap, other_side(side))
    with st.card(
        f"{measure}: {pair.similarity:.6f}",
        caption=f"x is {first} and y is {second}. They have {shared} in common.",
    ):
        st.latex(pair.worked)
        if len(terms := pair.terms):
            with st.expander(f"All {counted(len(terms), 'term')}", expanded=is_small(ratings)):
                headings = {name: name for name in terms} | {"label": other_side(side).capitalize()}
                terms_table(terms, headings, "pair-terms.csv")
    with st.grid(2, min_column_width=340):
        with st.card("Shared ratings", caption="On the dotted line, the two ratings are equal."):
            if ratings.implicit:
                show_note("These values are counts, so agreeing on them would mean nothing.")
            elif pair.overlap:
                chart(shared_scatter(pair, ratings.scale), "One's ratings against the other's")
            else:
                show_note("They have no rating in common.")
        with st.card("What every measure says", caption=f"With {shared} in common."):
            measures = work.run(every_measure, ratings, **asking)
            if ratings.implicit:
                measures = measures[measures["measure"].isin(FOR_COUNTS)]
            chart(measure_bars(measures), "The pair's similarity by each measure")
