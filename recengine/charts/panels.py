"""A comparison's charts with their titles and captions: the same on the page and in the report."""

from typing import NamedTuple

import pandas as pd
import plotly.graph_objects as go

from recengine.charts import comparison as charts
from recengine.evaluation import wording
from recengine.evaluation.bootstrap import Metric
from recengine.evaluation.comparison import Comparison
from recengine.evaluation.experiment import Outcome
from recengine.evaluation.slices import SLICES, SliceName


class Panel(NamedTuple):
    title: str
    caption: str
    chart: go.Figure


def results(comparison: Comparison, metric: Metric) -> list[Panel]:
    intervals = comparison.table[f"{metric.name}_low"].count()
    title = f"{metric.title}, with its 95% interval" if intervals else metric.title
    panels = [Panel(title, metric.help, charts.error_bars(comparison, metric))]
    if intervals > 1:
        gaps = charts.gaps_to_best(comparison, metric)
        panels.append(Panel(f"Is the lead in {metric.title} real?", wording.PAIRED, gaps))
    return panels


def errors_by(
    comparison: Comparison, by: SliceName, errors: pd.DataFrame, labels: list[str]
) -> Panel:
    title, axis, caption = SLICES[by]
    colours = {label: comparison.colours[label] for label in labels}
    return Panel(title, caption, charts.errors_by_band(errors, axis, colours))


def times(comparison: Comparison) -> Panel:
    chart = charts.accuracy_against_time(comparison, comparison.metrics[0])
    return Panel("Accuracy against time", wording.TIMES, chart)


def predictions(comparison: Comparison, spread: pd.DataFrame, label: str) -> Panel:
    chart = charts.prediction_boxes(spread, comparison.colours[label])
    return Panel(f"Predicted against actual, for {label}", wording.BOXES, chart)


def curve(comparison: Comparison, errors: pd.DataFrame) -> Panel:
    label = errors["method"].iloc[0]
    chart = charts.errors_by_k(errors, comparison.colours[label])
    return Panel(f"{label}, by k", wording.lowest(errors), chart)


def trials(tuned: Outcome) -> Panel:
    chart = charts.tuning_trials(tuned.searches[0])
    return Panel(f"The trials of {tuned.entry.label}", wording.chosen(tuned), chart)
