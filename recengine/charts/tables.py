"""Tables drawn as heat maps."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from recengine.charts.style import DIVERGING, NEUTRAL, SEQUENTIAL, figure, literal, named_axis
from recengine.dataset.arrays import Floats
from recengine.dataset.ids import Side
from recengine.dataset.scale import Scale
from recengine.recommending.completion import Completed

_MOST_COLUMNS_WITH_NUMBERS = 12
_LONGEST_TICK = 18
_GIVEN = "rgba(140, 147, 157, 0.12)"


def ratings_heat_map(table: pd.DataFrame, scale: Scale) -> go.Figure:
    return _heat_map(table, "Item", "User", "Rating", scale, SEQUENTIAL, ".4g")


def completed_heat_map(table: Completed, scale: Scale) -> go.Figure:
    """Predictions in colour, among the given ratings in grey."""
    drawn = _heat_map(
        table.values.where(table.predicted), "Item", "User", "Predicted", scale, SEQUENTIAL, ".2f"
    )
    given = ratings_heat_map(table.values.mask(table.predicted), scale).data[0]
    given.update(colorscale=[[0, _GIVEN], [1, _GIVEN]], showscale=False, textfont_color=NEUTRAL)
    return drawn.add_trace(given)


def similarity_heat_map(grid: pd.DataFrame, overlaps: Floats, side: Side) -> go.Figure:
    """The diagonal is left out, so that it does not take up the colour scale."""
    others = grid.mask(np.eye(len(grid), dtype=bool))
    reach = float(others.abs().fillna(0).to_numpy().max()) or 1.0
    name = side.capitalize()
    drawn = _heat_map(others, name, name, "Similarity", Scale(-reach, reach), DIVERGING, ".2f")
    return drawn.update_traces(
        hovertext=[[f"{overlap:,.0f} shared" for overlap in row] for row in overlaps],
        hovertemplate="%{customdata}<br>Similarity: %{z:.6~f}, on %{hovertext}<extra></extra>",
    )


def _heat_map(
    table: pd.DataFrame, x: str, y: str, what: str, scale: Scale, colours: object, numbers: str
) -> go.Figure:
    height, width = table.shape
    names = [[f"{literal(row)}<br>{literal(column)}" for column in table] for row in table.index]
    shown = [
        ["" if np.isnan(cell) else format(cell, numbers) for cell in row]
        for row in table.to_numpy()
    ]
    with_numbers = width <= _MOST_COLUMNS_WITH_NUMBERS
    cells = go.Heatmap(
        z=table.to_numpy(),
        zmin=scale.low,
        zmax=scale.high,
        colorscale=colours,
        colorbar={
            "title": {"text": what, "side": "top"},
            "orientation": "h",
            "thickness": 10,
            "y": 1,
            "yanchor": "bottom",
        },
        xgap=2,
        ygap=2,
        text=shown if with_numbers else None,
        texttemplate="%{text}" if with_numbers else None,
        customdata=names,
        hovertemplate=f"%{{customdata}}<br>{what}: %{{z:.6~f}}<extra></extra>",
        hoverongaps=False,
    )
    pixels = (170 if width <= 5 else 260) + height * (34 if height <= 12 else 16)
    # One title for both axes, as Plotly can put that of the columns among the cells.
    drawn = figure(cells, x="", y=f"{y} × {x.lower()}", height=pixels)
    small_print = {"tickfont": {"size": 11}}
    upright = {} if with_numbers else {"tickangle": -90}
    drawn.update_xaxes(named_axis(table.columns, _LONGEST_TICK) | small_print | upright)
    return drawn.update_yaxes(
        named_axis(table.index, _LONGEST_TICK) | small_print, autorange="reversed"
    )
