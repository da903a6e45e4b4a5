"""Charts of a comparison, and of where its methods differ."""

from collections.abc import Iterator, Mapping
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from recengine.charts.method_labels import short_labels
from recengine.charts.style import FAINT, HEIGHT, NEUTRAL, figure, height_for, literal, named_axis
from recengine.dataset.arrays import Floats
from recengine.evaluation.bootstrap import Metric
from recengine.evaluation.comparison import Comparison
from recengine.evaluation.metrics import RMSE
from recengine.evaluation.search import Search

Colours = Mapping[str, str]
"""By the label of a method."""

_GUIDE = {"color": NEUTRAL, "width": 1, "dash": "dot"}
_VARIANTS = (("solid", "circle"), ("dash", "diamond"), ("dot", "square"), ("dashdot", "x"))
_LONGEST_NAME = 40
_TALL = HEIGHT + 60
LEADERS = 5
"""How many a chart shows, where one far behind would squeeze the gaps that matter into a point."""
_NAME_WIDTH, _NAME_HEIGHT = 0.027, 0.055
"""The share of a small plot that a letter takes."""


def error_bars(comparison: Comparison, metric: Metric = RMSE) -> go.Figure:
    """Each method's figure with its 95% interval, in the table's order."""
    rows = comparison.table.dropna(subset=metric.name)
    return _intervals(
        rows, comparison.colours, metric.name, _axis_title(metric), height_for(len(rows))
    )


def gaps_to_best(comparison: Comparison, metric: Metric = RMSE) -> go.Figure:
    """How far the leaders are behind the best, on the same users. Across 0 is too close to call."""
    gap = f"{metric.name}_gap"
    rows = comparison.table.dropna(subset=gap)
    leaders = rows.nsmallest(max(LEADERS, len(rows) // 2), gap)
    chart = _intervals(
        leaders, comparison.colours, gap, f"{metric.title} behind the best", height_for(len(rows))
    )
    return chart.add_vline(0, line=_GUIDE)


def _axis_title(metric: Metric) -> str:
    return f"{metric.title} ({'lower' if metric.lowest_wins else 'higher'} is better)"


def _intervals(
    table: pd.DataFrame, colours: Colours, column: str, title: str, height: int
) -> go.Figure:
    """Dots, because bars would have to start at 0 and so hide the differences."""
    rows = table[["method", column, f"{column}_low", f"{column}_high"]]
    traces, figures = [], []
    beside = {"xref": "paper", "x": 1, "xanchor": "left", "showarrow": False, "font_size": 12}
    for place, (label, value, low, high) in enumerate(rows.itertuples(index=False)):
        colour, known = colours[label], pd.notna(low)
        interval = f" ({low:.4f} to {high:.4f})" if known else ""
        traces.append(
            go.Scatter(
                x=[value],
                y=[place],
                mode="markers",
                cliponaxis=False,
                marker={"color": colour, "size": 10},
                error_x={
                    "array": [high - value],
                    "arrayminus": [value - low],
                    "color": colour,
                    "width": 0,
                    "visible": known,
                },
                hovertemplate=f"{literal(label)}: {value:.4f}{interval}<extra></extra>",
            )
        )
        figures.append({"text": f"{value:.4f}", "y": place, **beside})
    chart = figure(*traces, x=title, y="", height=height)
    widest = max((len(each["text"]) for each in figures), default=0)  # type: ignore[arg-type]
    chart.update_layout(annotations=figures, margin={"t": 4, "r": 8 + 8 * widest})
    chart.update_xaxes(showgrid=False, zeroline=False, showline=True, linecolor=FAINT)
    ticks = rows["method"].map(short_labels(colours))
    names = named_axis(ticks, max(map(len, ticks), default=0)) | {"showgrid": True}
    return chart.update_yaxes(names, range=[len(rows) - 0.4, -0.6])


def accuracy_against_time(comparison: Comparison, metric: Metric = RMSE) -> go.Figure:
    """A dot a method, named where there is room."""
    answering = "predict_seconds" if metric.is_error else "rank_seconds"
    table = comparison.table
    rows = table.assign(seconds=table["fit_seconds"] + table[answering])
    rows = rows.dropna(subset=[metric.name, "seconds"])
    if rows.empty:  # a file of predictions does not say how long they took
        return figure(x="Seconds to fit and answer", y=_axis_title(metric), height=_TALL)
    rows = rows.sort_values(f"{metric.name}_gap")  # named in this order
    names = list(rows["method"].map(short_labels(table["method"])))
    dots = go.Scatter(
        x=rows["seconds"],
        y=rows[metric.name],
        mode="markers+text",
        marker={"color": list(rows["method"].map(comparison.colours)), "size": 11},
        customdata=[*map(literal, rows["method"])],
        hovertemplate="%{customdata}: %{y:.4f} in %{x:.3f} s<extra></extra>",
        textfont={"size": 11},
        cliponaxis=False,
        **_placed(names, np.log(rows["seconds"].to_numpy()), rows[metric.name].to_numpy()),
    )
    chart = figure(dots, x="Seconds to fit and answer", y=_axis_title(metric), height=_TALL)
    decades = np.ptp(np.log10(rows["seconds"]))
    ticks = {"dtick": 1 if decades > 2 else "D2", "tickformat": "~g"}
    return chart.update_xaxes(ticks, type="log", showgrid=True)


def _placed(names: list[str], x: Floats, y: Floats) -> dict[str, list[str]]:
    """Each name beside its dot, or left out where it would cover a dot or another name."""
    x, y = ((each - each.min()) / (np.ptp(each) or 1) for each in (x, y))
    taken = [(at, at, level) for at, level in zip(x, y, strict=True)]
    texts, positions = [], []
    for number, name in enumerate(names):
        at, level, width = x[number], y[number], _NAME_WIDTH * len(name)
        spots = {
            "middle right": (at, at + width, level),
            "middle left": (at - width, at, level),
            "bottom center": (at - width / 2, at + width / 2, level - _NAME_HEIGHT),
            "top center": (at - width / 2, at + width / 2, level + _NAME_HEIGHT),
        }
        others = taken[:number] + taken[number + 1 :]
        free = [
            position
            for position, (left, right, height) in spots.items()
            if left > -0.1
            and right < 1.1
            and not any(
                left - _NAME_WIDTH < end and start < right + _NAME_WIDTH
                for start, end, other in others
                if abs(other - height) < 0.8 * _NAME_HEIGHT
            )
        ]
        texts.append(literal(name) if free else "")
        positions.append(free[0] if free else "top center")
        taken += [spots[position] for position in free[:1]]
    return {"text": texts, "textposition": positions}


def errors_by_band(table: pd.DataFrame, title: str, colours: Colours) -> go.Figure:
    """A line for each of these methods, from `slices.errors_by`."""
    methods = {label: table[table["method"] == label] for label in colours}
    traces = (
        go.Scatter(
            y=rows["rmse"],
            customdata=rows["ratings"],
            mode="lines+markers",
            hovertemplate=f"%{{y:.4f}} on %{{customdata:,}} ratings<extra>{style['name']}</extra>",
            **style,
        )
        for style, rows in zip(_styles(colours), methods.values(), strict=True)
    )
    chart = figure(*traces, x=title, y="RMSE", height=_TALL + 12 * max(0, len(methods) - LEADERS))
    chart.update_layout(showlegend=True, hoverlabel_namelength=-1, margin_r=20)
    return chart.update_xaxes(named_axis(table["band"].unique()), ticklabeloverflow="allow")


def errors_by_k(curve: pd.DataFrame, colour: str) -> go.Figure:
    """From `slices.rmse_by_k`, with a dot at the lowest error."""
    lowest = curve.nsmallest(1, "rmse")
    hover = "%{y:.4f} at k = %{x}<extra></extra>"
    line = go.Scatter(x=curve["k"], y=curve["rmse"], mode="lines", line_color=colour)
    dot = go.Scatter(x=lowest["k"], y=lowest["rmse"], marker={"color": colour, "size": 9})
    chart = figure(line, dot, x="Neighbours (k)", y="RMSE", height=260)
    return chart.update_traces(hovertemplate=hover)


def prediction_boxes(table: pd.DataFrame, colour: str) -> go.Figure:
    """From `slices.predicted_against_actual`. A perfect method would lie on the dotted line."""
    ends = [table["actual"].min(), table["actual"].max()]
    perfect = go.Scatter(x=ends, y=ends, mode="lines", line=_GUIDE, hoverinfo="skip")
    boxes = go.Box(
        x=table["actual"],
        lowerfence=table["p05"],
        q1=table["p25"],
        median=table["median"],
        q3=table["p75"],
        upperfence=table["p95"],
        line={"color": colour, "width": 1.5},
        hoverinfo="skip",
    )
    return figure(perfect, boxes, x="True rating", y="Predicted rating", height=_TALL)


def tuning_trials(search: Search) -> go.Figure:
    """Every trial's score on the validation ratings, and the best so far."""
    metric, trials, colour = search.metric, search.trials, search.best.colour
    scores = trials[metric.name]
    each = go.Scatter(x=trials["trial"], y=scores, mode="markers", marker_color=FAINT, name="Trial")
    best = go.Scatter(
        x=trials["trial"],
        y=(scores.cummin() if metric.lowest_wins else scores.cummax()).ffill(),
        mode="lines",
        line={"color": colour, "shape": "hv"},
        name="Best so far",
    )
    chart = figure(each, best, x="Trial", y=f"{metric.title} on validation ratings")
    return chart.update_layout(showlegend=True).update_yaxes(hoverformat=".4f")


def _styles(colours: Colours) -> Iterator[dict[str, Any]]:
    """A method's second variant gets another dash and symbol too, which show in grey print."""
    names = short_labels(colours, _LONGEST_NAME)
    variants: dict[str, Iterator[tuple[str, str]]] = {}
    for label, colour in colours.items():
        dash, symbol = next(variants.setdefault(label.partition(":")[0], cycle(_VARIANTS)))
        yield {
            "name": literal(names[label]),
            "line": {"color": colour, "dash": dash, "width": 2},
            "marker": {"color": colour, "symbol": symbol},
        }
