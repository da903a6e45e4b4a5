"""A comparison as one HTML file that needs nothing else, not even a network."""

from collections.abc import Sequence
from importlib.resources import files

import jinja2
import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from recengine import __version__
from recengine.charts import comparison as charts
from recengine.charts.style import FAINT, NEUTRAL, method_colour
from recengine.evaluation import slices, wording
from recengine.evaluation.certainty import verdict
from recengine.evaluation.comparison import Comparison
from recengine.evaluation.reproducing import python_lines, source_of

_AXIS = {"gridcolor": FAINT, "zeroline": False}
_THEME = {
    "layout": {
        "paper_bgcolor": "rgba(0, 0, 0, 0)",
        "plot_bgcolor": "rgba(0, 0, 0, 0)",
        "font": {"family": "system-ui, sans-serif", "color": NEUTRAL},
        "xaxis": _AXIS | {"showgrid": False},
        "yaxis": _AXIS,
    }
}


def html_report(
    comparison: Comparison, command: str | None = None, curves: Sequence[pd.DataFrame] | None = None
) -> str:
    """`command` is the command line that repeats it; `curves` saves computing them again."""
    table, experiment = comparison.table, comparison.experiment
    results = [
        {
            "metric": metric,
            "verdict": verdict(metric, table),
            "table": wording.readable(comparison, metric),
            "columns": wording.columns_for(metric).values(),
            "charts": {
                (
                    f"{metric.title}, with its 95% interval",
                    wording.columns_for(metric)[metric.name].help,
                ): charts.error_bars(table, metric),
                ("Is the lead real?", wording.PAIRED): charts.gaps_to_best(table, metric),
            },
        }
        for metric in comparison.metrics
    ]
    details: dict[tuple[str, str], go.Figure] = {}
    best, misses = comparison.best, None
    if best and comparison.predicted:
        for by, (title, axis, caption) in slices.SLICES.items():
            details[title, caption] = charts.errors_by_band(slices.errors_by(comparison, by), axis)
        boxes = charts.prediction_boxes(slices.predicted_against_actual(comparison, best), best)
        details[f"Predicted against actual, for {best}", wording.BOXES] = boxes
        if curves is None:
            curves = [slices.rmse_by_k(experiment, each) for each in slices.with_curves(comparison)]
        if curves:
            details["Error by number of neighbours", wording.CURVE] = charts.errors_by_k(curves)
        misses = slices.worst_misses(comparison, best).round(2).rename(columns=str.capitalize)
        misses = misses.astype("str").fillna("")
    if comparison.metrics:
        details["Accuracy against time", "What each gain costs."] = charts.accuracy_against_time(
            table, comparison.metrics[0]
        )
    for outcome in comparison.outcomes:
        if outcome.searches:
            details[f"Trials of {outcome.entry.label}", wording.chosen(outcome)] = (
                charts.tuning_trials(outcome.searches[0])
            )

    template = files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    return jinja2.Template(template, autoescape=True, undefined=jinja2.StrictUndefined).render(
        comparison=comparison,
        ratings=experiment.ratings,
        name=source_of(experiment.ratings).file,
        results=results,
        failures=wording.failures(comparison),
        details=details,
        best=best,
        misses=misses,
        command=command,
        python=python_lines(comparison),
        version=__version__,
        plotly=get_plotlyjs(),
        drawn=_drawn,
        colour=method_colour,
    )


def _drawn(chart: go.Figure) -> str:
    chart.layout.template = _THEME
    config = {"displayModeBar": False, "responsive": True}
    height = chart.layout.height
    return chart.to_html(config, include_plotlyjs=False, full_html=False, default_height=height)
