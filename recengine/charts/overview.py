"""Charts of the tables in `recengine.overview`."""

import pandas as pd
import plotly.graph_objects as go

from recengine.charts.style import ACCENT, figure, literal, signed_bars
from recengine.ids import Side
from recengine.ratings import RATING

_HEIGHT = 260
_MOST_TICKS = 12


def distribution_bars(distribution: pd.DataFrame) -> go.Figure:
    bars = go.Bar(
        x=distribution[RATING],
        y=distribution["count"],
        width=distribution["width"] * 0.85,
        marker_color=ACCENT,
        hovertemplate="%{y:,} at %{x:.4~g}<extra></extra>",
    )
    drawn = figure(bars, x="Rating", y="Number of ratings", height=_HEIGHT)
    if len(distribution) <= _MOST_TICKS:
        drawn.update_xaxes(tickvals=distribution[RATING])
    return drawn


def long_tail_curve(tail: pd.DataFrame, side: Side) -> go.Figure:
    curve = go.Scatter(
        x=tail["rank"],
        y=tail["count"],
        mode="lines+markers" if len(tail) <= _MOST_TICKS else "lines",
        fill="tozeroy",
        line_color=ACCENT,
        text=tail["label"].map(literal),
        customdata=tail["share"],
        hovertemplate="%{x:,}. %{text}: %{y:,} ratings<br>"
        "%{customdata:.0%} of all ratings up to here<extra></extra>",
    )
    x = f"{side.capitalize()}s, from most ratings to fewest"
    drawn = figure(curve, x=x, y="Number of ratings", height=_HEIGHT)
    return drawn.update_xaxes(dtick=1 if len(tail) <= _MOST_TICKS else None)


def time_bars(counts: pd.Series) -> go.Figure:
    bars = go.Bar(
        x=counts.index,
        y=counts,
        marker={"color": ACCENT, "line_width": 0},
        hovertemplate="%{x}: %{y:,}<extra></extra>",
    )
    drawn = figure(bars, x="Date (UTC)", y=f"Ratings per {counts.name}", height=_HEIGHT)
    return drawn.update_layout(bargap=0.05)


def rater_bars(generous: pd.DataFrame, harsh: pd.DataFrame) -> go.Figure:
    raters = pd.concat([generous, harsh[::-1]])
    notes = [
        f"{rater.bias:+.2f} · mean {rater.mean:.1f} of {rater.count:,}"
        for rater in raters.itertuples()
    ]
    return signed_bars(
        raters["label"], raters["bias"], notes, x="Bias: harsh to generous", y="User"
    )
