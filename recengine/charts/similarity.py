"""Charts of neighbours and of one pair."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from recengine.charts.style import ACCENT, FAINT, figure, literal, shortened, signed_bars
from recengine.dataset.columns import NEIGHBOUR, OVERLAP, SIMILARITY, TITLE
from recengine.dataset.ids import Side
from recengine.dataset.scale import Scale
from recengine.neighbours.pairs import Pair

_MOST_DOTS = 2_000
_NAMED_IN_A_DOT = 4


def _in_figures(similarity: float) -> str:
    """Three decimals, or more for one that would look like 0 and is not."""
    if 0 < abs(similarity) < 0.0005:
        return np.format_float_positional(similarity, precision=1, fractional=False)
    return f"{similarity:.3f}"


def neighbour_bars(neighbours: pd.DataFrame, side: Side) -> go.Figure:
    """The result of `similar`, with the overlap beside each similarity."""
    return signed_bars(
        neighbours.get(TITLE, neighbours[NEIGHBOUR]),
        neighbours[SIMILARITY],
        [
            f"{_in_figures(similarity)} · {overlap:,} shared"
            for similarity, overlap in zip(neighbours[SIMILARITY], neighbours[OVERLAP], strict=True)
        ],
        x="Similarity",
        y=side.capitalize(),
    )


def measure_bars(measures: pd.DataFrame) -> go.Figure:
    """The result of `every_measure`."""
    values = measures[SIMILARITY]
    notes = [_in_figures(value) for value in values]
    return signed_bars(measures["measure"], values, notes, x="Similarity", y="Measure")


def shared_scatter(pair: Pair, scale: Scale) -> go.Figure:
    """One dot for each combination of ratings, its area by how often that occurs."""
    groups = pair.shared.groupby(["x", "y"])["label"]
    dots = groups.size().nlargest(_MOST_DOTS).rename("count").to_frame()
    examples = pair.shared.loc[groups.head(_NAMED_IN_A_DOT).index].groupby(["x", "y"])["label"]
    dots["names"] = examples.agg(lambda labels: "<br>".join(map(literal, labels)))
    dots = dots.reset_index()
    agreement = go.Scatter(
        x=list(scale),
        y=list(scale),
        mode="lines",
        line={"color": FAINT, "dash": "dot"},
        hoverinfo="skip",
    )
    scatter = go.Scatter(
        x=dots["x"],
        y=dots["y"],
        mode="markers",
        marker={
            "color": ACCENT,
            "opacity": 0.75,
            "size": np.sqrt(dots["count"]) * min(11, 36 / np.sqrt(dots["count"].max())),
            "sizemin": 2,
        },
        text=dots["names"],
        customdata=dots["count"],
        hovertemplate="%{customdata:,} at (%{x}, %{y}), such as<br>%{text}<extra></extra>",
    )
    whose = "Rating by" if pair.side == "user" else "Rating of"
    first, second = (literal(shortened(label)) for label in pair.labels)
    return figure(agreement, scatter, x=f"x: {whose} {first}", y=f"y: {whose} {second}")
