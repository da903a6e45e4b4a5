"""Charts of the tables in `recengine.overview`."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from recengine.charts.style import ACCENT, figure, literal, signed_bars
from recengine.charts.tables import ratings_heat_map
from recengine.dataset.columns import RATING
from recengine.dataset.ids import Side
from recengine.dataset.ratings import Ratings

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


def count_ranges(ratings: Ratings) -> pd.Series:
    """How many counts lie in each of some ranges that double, as counts have a long tail."""
    powers = np.ceil(np.log2(np.maximum(ratings.values, 1))).astype(int)
    sizes = np.bincount(powers)
    names = [
        f"{2**power}" if power < 2 else f"{2 ** (power - 1) + 1:,}–{2**power:,}"
        for power in range(len(sizes))
    ]
    return pd.Series(sizes, names).iloc[powers.min() :]


def count_bars(ranges: pd.Series) -> go.Figure:
    bars = go.Bar(
        x=ranges.index, y=ranges, marker_color=ACCENT, hovertemplate="%{y:,} at %{x}<extra></extra>"
    )
    drawn = figure(bars, x="Count", y="Pairs of a user and an item", height=_HEIGHT)
    return drawn.update_xaxes(type="category")


def corner_heat_map(corner: pd.DataFrame, ratings: Ratings) -> go.Figure:
    drawn = ratings_heat_map(corner, ratings.scale)
    if ratings.implicit:
        drawn.update_traces(
            colorbar_title_text="Count",
            showscale=ratings.scale.low < ratings.scale.high,
            hovertemplate=drawn.data[0].hovertemplate.replace("Rating", "Count"),
        )
    return drawn


def long_tail_curve(tail: pd.DataFrame, side: Side, entries: str = "ratings") -> go.Figure:
    curve = go.Scatter(
        x=tail["rank"],
        y=tail["count"],
        mode="lines+markers" if len(tail) <= _MOST_TICKS else "lines",
        fill="tozeroy",
        line_color=ACCENT,
        text=tail["label"].map(literal),
        customdata=tail["share"],
        hovertemplate=f"%{{x:,}}. %{{text}}: %{{y:,}} {entries}<br>"
        f"%{{customdata:.0%}} of all {entries} up to here<extra></extra>",
    )
    x = f"{side.capitalize()}s, from most {entries} to fewest"
    drawn = figure(curve, x=x, y=f"Number of {entries}", height=_HEIGHT)
    return drawn.update_xaxes(dtick=1 if len(tail) <= _MOST_TICKS else None)


def time_bars(counts: pd.Series, entries: str = "ratings") -> go.Figure:
    bars = go.Bar(
        x=counts.index,
        y=counts,
        marker={"color": ACCENT, "line_width": 0},
        hovertemplate="%{x}: %{y:,}<extra></extra>",
    )
    drawn = figure(
        bars, x="Date (UTC)", y=f"{entries.capitalize()} per {counts.name}", height=_HEIGHT
    )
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


def signal_bars(signals: pd.DataFrame, colour: str) -> go.Figure:
    """The table of a model's `signals`."""
    notes = [f"{share:.0%}" for share in signals["share"]]
    bars = signed_bars(signals["signal"], signals["share"], notes, x="Share", y="", colour=colour)
    return bars.update_xaxes(tickformat=".0%")
