"""Charts of one explanation."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from recengine.charts.style import (
    DOWN,
    FAINT,
    NEUTRAL,
    UP,
    figure,
    height_for,
    literal,
    named_axis,
    signed_bars,
)
from recengine.dataset.columns import NEIGHBOUR
from recengine.dataset.scale import Scale
from recengine.explaining.terms import CONTRIBUTION, DAMPING, TERM, WEIGHT, Explanation

SHOWN_WEIGHTS = 12
_BASE_STEPS, _SHOWN_STEPS = 5, 8


def weight_bars(why: Explanation) -> go.Figure:
    """The heaviest neighbours, or the members of a blend; then the rest as one, and the damping."""
    damping = why.terms[_is_damping(why)]
    weighted = why.terms.drop(damping.index).dropna(subset=WEIGHT)
    heaviest = weighted.loc[weighted[WEIGHT].abs().nlargest(SHOWN_WEIGHTS).index]
    shares = why.predicts_rating
    said = ("rated" if shares else "value") if why.neighbour_side else "says"
    bars = [
        (row.term, row.weight, f" · {said} {round(row.rating, 2):g}")
        for row in heaviest.itertuples()
    ]
    rest = weighted[WEIGHT].drop(heaviest.index)
    for side, sign in ((rest[rest >= 0], ""), (rest[rest < 0], ", negative")):
        if len(side) and np.isclose(why.terms[WEIGHT].abs().sum(), 1):
            bars.append((f"{len(side):,} more{sign}", side.sum(), ""))
    bars += [(row.term, row.weight, "") for row in damping.itertuples()]
    return signed_bars(
        [label for label, _, _ in bars],
        [weight for _, weight, _ in bars],
        [f"{weight:{'.1%' if shares else '.3g'}}{note}" for _, weight, note in bars],
        x=f"Weight in the {'prediction' if shares else 'score'}",
        y=f"Similar {why.neighbour_side}" if why.neighbour_side else "Method",
        colour=why.colour,
    ).update_xaxes(tickformat=".1~%" if shares else "")


def _is_damping(why: Explanation) -> pd.Series:
    return why.terms[NEIGHBOUR].isna() & why.terms[TERM].str.startswith(DAMPING)


def interval_line(why: Explanation, scale: Scale) -> go.Figure:
    """The prediction and its interval on the whole scale, with the true rating if there is one."""
    assert why.interval is not None
    (low, high, chance), colour = why.interval, why.colour
    band = go.Scatter(
        x=[low, high],
        y=[0, 0],
        mode="lines",
        line={"color": colour, "width": 18},
        opacity=0.3,
        name=f"{chance:.0%} interval",
    )
    marks = [("Prediction", why.prediction, "diamond", colour)]
    if why.actual is not None:
        marks.append(("Their own rating", why.actual, "circle", NEUTRAL))
    points = [
        go.Scatter(
            x=[value],
            y=[0],
            mode="markers",
            marker={"size": 13, "symbol": symbol, "color": shade},
            name=name,
            cliponaxis=False,
        )
        for name, value, symbol, shade in marks
    ]
    margin = 0.03 * (scale.high - scale.low or 1.0)
    drawn = figure(band, *points, x="Rating", y="", height=150).update_layout(showlegend=True)
    drawn.update_traces(hovertemplate="%{x:.2f}")
    drawn.update_xaxes(range=[scale.low - margin, scale.high + margin], showgrid=True)
    return drawn.update_yaxes(visible=False)


def waterfall(why: Explanation, clip: bool = True) -> go.Figure:
    """From the first base term, a step a term, to the prediction."""
    steps = _steps(why, clip)
    labels, sizes = [label for label, _ in steps], np.array([size for _, size in steps])
    result, levels = why.prediction if clip else why.unclipped, np.cumsum(sizes)
    notes = [f"{sizes[0]:.3f}", *(f"{size:+.3f}" for size in sizes[1:]), f"<b>{result:.3f}</b>"]
    labels.append("Prediction" if why.predicts_rating else "Score")
    rows = np.arange(len(labels))
    hover = [f"{literal(label)}: {note}" for label, note in zip(labels, notes, strict=True)]
    # The ends are points, not bars from 0, so that the axis can zoom in on the steps.
    ends = go.Scatter(
        x=[levels[0], result],
        y=rows[[0, -1]],
        mode="markers+text",
        marker={"size": 13, "symbol": "diamond", "color": [NEUTRAL, why.colour]},
        text=[notes[0], notes[-1]],
        textposition="middle right",
        hovertext=[hover[0], hover[-1]],
        hoverinfo="text",
        cliponaxis=False,
    )
    bars = go.Bar(
        x=sizes[1:],
        base=levels[:-1],
        y=rows[1:-1],
        orientation="h",
        width=0.65,
        marker_color=[UP if size >= 0 else DOWN for size in sizes[1:]],
        text=notes[1:-1],
        textposition="outside",
        hovertext=hover[1:-1],
        hoverinfo="text",
        cliponaxis=False,
    )
    links = go.Scatter(
        x=np.repeat(levels, 2),
        y=np.repeat(rows, 2)[1:-1],
        mode="lines",
        line={"color": FAINT, "width": 1},
        hoverinfo="skip",
    )
    axis = "Rating" if why.predicts_rating else "Score"
    drawn = figure(links, bars, ends, x=axis, y="Term", height=height_for(len(labels)))
    margin = 0.3 * (np.ptp(levels) or 1.0)
    drawn.update_xaxes(range=[levels.min() - margin, levels.max() + margin])
    return drawn.update_yaxes(named_axis(labels), range=[len(labels) - 0.5, -0.5])


def _steps(why: Explanation, clip: bool) -> list[tuple[str, float]]:
    """The base terms, the others that move the result most, the rest as one, and the clip."""
    terms = why.terms[~_is_damping(why) | (why.terms[CONTRIBUTION] != 0)]
    base = terms[terms[NEIGHBOUR].isna()].head(_BASE_STEPS)
    others = terms.drop(base.index)
    largest = others[CONTRIBUTION].abs().nlargest(_SHOWN_STEPS).index
    steps = [
        (str(term.term), float(term.contribution))
        for part in (base, others.loc[largest])
        for term in part.itertuples()
    ]
    if len(rest := others.drop(largest)):
        steps.append((f"{len(rest):,} more", rest[CONTRIBUTION].sum()))
    if clip and why.clipping:
        steps.append(("Clipped to the scale", why.prediction - why.unclipped))
    return steps
