"""Charts of a comparison, and of where its methods differ."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from recengine.charts.style import (
    FAINT,
    HEIGHT,
    NEUTRAL,
    figure,
    height_for,
    literal,
    method_colour,
    named_axis,
    shortened,
)
from recengine.evaluation.certainty import RMSE, Metric
from recengine.evaluation.search import Search

_GUIDE = {"color": NEUTRAL, "width": 1, "dash": "dot"}
_VARIANTS = (("solid", "circle"), ("dash", "diamond"), ("dot", "square"), ("dashdot", "x"))
_LONGEST_NAME = 40
_LEADERS = 5
"""Any more, and one far behind would squeeze the gaps that matter into a point."""


def error_bars(table: pd.DataFrame, metric: Metric = RMSE) -> go.Figure:
    """Each method's figure with its 95% interval, in the table's order."""
    better = "lower" if metric.is_error else "higher"
    return _intervals(table, metric.name, f"{metric.title} ({better} is better)")


def gaps_to_best(table: pd.DataFrame, metric: Metric = RMSE) -> go.Figure:
    """How far the leaders are behind the best, on the same users. Across 0 is too close to call."""
    gap = f"{metric.name}_gap"
    chart = _intervals(table.nsmallest(_LEADERS, gap), gap, f"{metric.title} behind the best")
    return chart.add_vline(0, line=_GUIDE)


def _intervals(table: pd.DataFrame, column: str, title: str) -> go.Figure:
    """Dots, because bars would have to start at 0 and so hide the differences."""
    rows = table.dropna(subset=column)[["method", column, f"{column}_low", f"{column}_high"]]
    traces = []
    for place, (label, value, low, high) in enumerate(rows.itertuples(index=False)):
        colour, known = method_colour(label), pd.notna(low)
        interval = f" ({low:.4f} to {high:.4f})" if known else ""
        traces.append(
            go.Scatter(
                x=[value],
                y=[place],
                mode="markers+text",
                text=f"{value:.3f}",
                textposition="top center",
                textfont={"size": 11},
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
    chart = figure(*traces, x=title, y="", height=height_for(len(rows)) + 8 * len(rows))
    chart.update_xaxes(showgrid=True, zeroline=False)
    return chart.update_yaxes(named_axis(rows["method"]), range=[len(rows) - 0.5, -0.8])


def accuracy_against_time(table: pd.DataFrame, metric: Metric = RMSE) -> go.Figure:
    rows = table.dropna(subset=metric.name)
    seconds = rows["fit_seconds"] + rows["predict_seconds" if metric.is_error else "rank_seconds"]
    traces = (
        go.Scatter(
            x=[time],
            y=[value],
            mode="markers",
            hovertemplate=f"%{{y:.4f}} in %{{x:.3f}} s<extra>{style['name']}</extra>",
            **style,
        ).update(marker_size=12)
        for style, time, value in zip(
            _styles(rows["method"]), seconds, rows[metric.name], strict=True
        )
    )
    chart = figure(*traces, x="Seconds to fit and answer", y=metric.title)
    return _with_legend(chart).update_xaxes(type="log", showgrid=True, dtick=1)


def errors_by_band(table: pd.DataFrame, title: str) -> go.Figure:
    """A line a method, from `slices.errors_by`."""
    methods = dict(iter(table.groupby("method", sort=False)))
    traces = (
        go.Scatter(
            y=rows["rmse"],
            customdata=rows["ratings"],
            mode="lines+markers",
            hovertemplate=f"%{{y:.4f}} on %{{customdata:,}} ratings<extra>{style['name']}</extra>",
            **style,
        )
        for style, rows in zip(_styles(methods), methods.values(), strict=True)
    )
    chart = figure(*traces, x=title, y="RMSE")
    return _with_legend(chart).update_xaxes(named_axis(table["band"].unique()))


def errors_by_k(curves: Sequence[pd.DataFrame]) -> go.Figure:
    """A line a method, from `slices.rmse_by_k`."""
    styles = _styles(curve["method"].iloc[0] for curve in curves)
    traces = (
        go.Scatter(
            x=curve["k"],
            y=curve["rmse"],
            mode="lines",
            hovertemplate=f"%{{y:.4f}} at k = %{{x}}<extra>{style['name']}</extra>",
            **style,
        )
        for style, curve in zip(styles, curves, strict=True)
    )
    return _with_legend(figure(*traces, x="Neighbours (k)", y="RMSE"))


def prediction_boxes(table: pd.DataFrame, label: str) -> go.Figure:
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
        line={"color": method_colour(label), "width": 1.5},
        hoverinfo="skip",
    )
    return figure(perfect, boxes, x="True rating", y="Predicted rating")


def tuning_trials(search: Search) -> go.Figure:
    """Every trial's score on the validation ratings, and the best so far."""
    metric, trials, colour = search.metric, search.trials, search.best.colour
    scores = trials[metric.name]
    each = go.Scatter(x=trials["trial"], y=scores, mode="markers", marker_color=FAINT, name="Trial")
    best = go.Scatter(
        x=trials["trial"],
        y=scores.cummin() if metric.is_error else scores.cummax(),
        mode="lines",
        line={"color": colour, "shape": "hv"},
        name="Best so far",
    )
    chart = figure(each, best, x="Trial", y=f"{metric.title} on validation ratings")
    return chart.update_layout(showlegend=True).update_yaxes(hoverformat=".4f")


def _styles(labels: Iterable[str]) -> Iterator[dict[str, Any]]:
    """A method keeps its colour, so its second entry gets another dash and symbol."""
    seen: Counter[str] = Counter()
    for label in labels:
        colour = method_colour(label)
        dash, symbol = _VARIANTS[seen[colour] % len(_VARIANTS)]
        seen[colour] += 1
        yield {
            "name": literal(shortened(label, _LONGEST_NAME)),
            "line": {"color": colour, "dash": dash, "width": 2},
            "marker": {"color": colour, "symbol": symbol},
        }


def _with_legend(chart: go.Figure) -> go.Figure:
    """Above the plot, and with room to wrap on a phone."""
    height = HEIGHT + 12 * len(chart.data)
    return chart.update_layout(showlegend=True, height=height, hoverlabel_namelength=-1)
