"""The map of the items."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from recengine.charts.style import ACCENT, NEUTRAL, figure, literal, shortened
from recengine.methods.factors.item_map import OTHER

_GENRE_COLOURS = (
    *("#4C7CF0", "#F08A24", "#2E9E83", "#E5533D", "#A569D8"),
    *("#D4A017", "#DB5C9E", "#5BB6E0", "#7FA35B"),
)
_ALL_NAMED_UP_TO = 20


def item_scatter(places: pd.DataFrame) -> go.Figure:
    """The places of `item_map`. What the search found is named, and the rest fades."""
    genres = sorted(set(places["genre"]) - {OTHER})
    colours = {OTHER: NEUTRAL if genres else ACCENT} | dict(
        zip(genres, _GENRE_COLOURS, strict=False)
    )
    sizes = 5 + 11 * np.sqrt(places["ratings"] / places["ratings"].max())
    searched = places["found"].any()
    dots = [
        go.Scatter(
            x=own["x"].round(3),
            y=own["y"].round(3),
            name=literal(shortened(genre)),
            mode="markers",
            marker={
                "color": colour,
                "size": sizes[own.index].round(1),
                "opacity": np.where(own["found"], 1.0, 0.25 if searched else 0.75),
                "line": {"width": 0},
            },
            hovertext=[
                f"{literal(row.label)}<br>{row.ratings:,} ratings" for row in own.itertuples()
            ],
            hoverinfo="text+name" if genres else "text",
        )
        for genre, colour in colours.items()
        if len(own := places[places["genre"] == genre])
    ]
    named = places[places["found"]] if searched or len(places) > _ALL_NAMED_UP_TO else places
    names = [
        {"x": row.x, "y": row.y, "text": literal(shortened(row.label)), "font_size": 12}
        | {
            "ax": 40 if row.x < 0 else -40,
            "ay": (-1) ** place * 16,
            "arrowcolor": NEUTRAL,
            "arrowwidth": 1,
        }
        for place, row in enumerate(named.sort_values("y").itertuples(), 1)
    ]
    drawn = figure(*dots, x="Strongest taste", y="Second strongest taste", height=560)
    drawn.update_layout(showlegend=bool(genres), legend_itemsizing="constant", annotations=names)
    bare = {"showticklabels": False, "showgrid": False, "zeroline": True}
    return drawn.update_xaxes(bare).update_yaxes(bare)
