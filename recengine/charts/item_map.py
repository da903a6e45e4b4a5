"""The map of the items."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from recengine.charts.style import (
    ACCENT,
    DOWN,
    NEUTRAL,
    figure,
    literal,
    shortened,
    shortened_apart,
)
from recengine.methods.factors.item_map import OTHER

_GENRE_COLOURS = (
    *("#4C7CF0", "#F08A24", "#2E9E83", "#E5533D", "#A569D8"),
    *("#D4A017", "#DB5C9E", "#5BB6E0", "#7FA35B"),
)
_MARKED = {"bgcolor": ACCENT, "font_color": "white", "borderpad": 3, "ay": -44}
_ALL_NAMED_UP_TO, _LONGEST_NAME = 20, 32


def item_scatter(places: pd.DataFrame, chosen: str | None = None) -> go.Figure:
    """The places of `item_map`. The item with the `chosen` label is ringed and named."""
    genres = sorted(set(places["genre"]) - {OTHER})
    colours = {OTHER: NEUTRAL if genres else ACCENT} | dict(
        zip(genres, _GENRE_COLOURS, strict=False)
    )
    sizes = 5 + 11 * np.sqrt(places["ratings"] / places["ratings"].max())
    marked = places[places["label"] == chosen]
    dots = [
        go.Scatter(
            x=own["x"].round(3),
            y=own["y"].round(3),
            name=literal(shortened(genre)),
            mode="markers",
            marker={
                "color": colour,
                "size": sizes[own.index].round(1),
                "opacity": 0.7,
                "line": {"width": 0},
            },
            hovertext=[
                f"{literal(row.label)}<br>{row.ratings:,} users" for row in own.itertuples()
            ],
            hoverinfo="text+name" if genres else "text",
        )
        for genre, colour in colours.items()
        if len(own := places[places["genre"] == genre])
    ]
    ring = go.Scatter(
        x=marked["x"].round(3),
        y=marked["y"].round(3),
        mode="markers",
        marker={"symbol": "circle-open", "size": 26, "color": DOWN, "line": {"width": 3}},
        hoverinfo="skip",
        showlegend=False,
    )
    named = (marked if len(places) > _ALL_NAMED_UP_TO else places).sort_values("y")
    named = named.assign(label=shortened_apart(named["label"], _LONGEST_NAME))
    names = [
        {"x": row.x, "y": row.y, "text": literal(row.label), "font_size": 12}
        | {
            "ax": 40 if row.x < 0 else -40,
            "ay": (-1) ** place * 16,
            "arrowcolor": NEUTRAL,
            "arrowwidth": 1,
        }
        | (_MARKED if row.Index in marked.index else {})
        for place, row in enumerate(named.itertuples(), 1)
    ]
    drawn = figure(*dots, ring, x="Strongest taste", y="Second strongest taste", height=560)
    drawn.update_layout(showlegend=bool(genres), legend_itemsizing="constant", annotations=names)
    bare = {"showticklabels": False, "showgrid": False, "zeroline": True}
    return drawn.update_xaxes(bare).update_yaxes(bare)
