"""Charts of a comparison's table."""

import pandas as pd
import plotly.graph_objects as go

from recengine.charts.style import NEUTRAL, figure, height_for, literal, method_colour, named_axis
from recengine.evaluation.certainty import RMSE, Metric


def error_bars(table: pd.DataFrame, metric: Metric = RMSE) -> go.Figure:
    """Each method's figure with its 95% interval, in the table's order."""
    better = "lower" if metric.is_error else "higher"
    return _intervals(table, metric.name, f"{metric.title} ({better} is better)")


def gaps_to_best(table: pd.DataFrame, metric: Metric = RMSE) -> go.Figure:
    """How far each method is behind the best, on the same users. Across 0 is too close to call."""
    chart = _intervals(table, f"{metric.name}_gap", f"{metric.title} behind the best")
    return chart.add_vline(0, line={"color": NEUTRAL, "width": 1, "dash": "dot"})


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
