"""A comparison as one HTML file that needs nothing else, not even a network."""

from collections.abc import Sequence
from importlib.resources import files
from pathlib import PurePath

import jinja2
import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from recengine import __version__
from recengine.charts import panels
from recengine.charts.comparison import LEADERS
from recengine.charts.style import FAINT, NEUTRAL
from recengine.evaluation import slices, wording
from recengine.evaluation.bootstrap import verdict
from recengine.evaluation.comparison import Comparison
from recengine.evaluation.reproducing import Sources, python_lines, sources_of
from recengine.evaluation.splits import noun_for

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
    comparison: Comparison,
    sources: Sources | None = None,
    command: str | None = None,
    curves: Sequence[pd.DataFrame] | None = None,
) -> str:
    """`command` is the command line that repeats it; `curves` saves computing them again."""
    table, experiment = comparison.table, comparison.experiment
    sources = sources or sources_of(experiment)
    results = [
        {
            "metric": metric,
            "verdict": verdict(metric, table),
            "table": wording.readable(comparison, metric),
            "columns": wording.columns_for(metric, comparison).values(),
            "charts": panels.results(comparison, metric),
        }
        for metric in comparison.metrics
    ]
    details, misses, best = [], None, None
    if of_errors := next((each for each in comparison.metrics if each.is_error), None):
        best, *_ = leaders = comparison.leaders(LEADERS, of_errors)
        details += [
            panels.errors_by(comparison, by, slices.errors_by(comparison, by), leaders)
            for by in slices.SLICES
        ]
        details.append(
            panels.predictions(comparison, slices.predicted_against_actual(comparison, best), best)
        )
        misses = slices.worst_misses(comparison, best).rename(columns=str.capitalize)
        for name, pattern in {"Rating": "{:g}", "Predicted": "{:.2f}", "Error": "{:+.2f}"}.items():
            misses[name] = misses[name].map(pattern.format)
        misses = misses.astype("str").fillna("")
    if comparison.metrics and table["fit_seconds"].count():
        details.append(panels.times(comparison))
    if curves is None:
        curves = [slices.rmse_by_k(experiment, each) for each in slices.with_curves(comparison)]

    template = files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    return jinja2.Template(template, autoescape=True, undefined=jinja2.StrictUndefined).render(
        comparison=comparison,
        ratings=experiment.ratings,
        noun=noun_for(experiment.ratings),
        name=PurePath(sources.ratings.file).name,
        results=results,
        remarks=wording.failures(comparison) + wording.notes(comparison),
        curves=[panels.curve(comparison, each) for each in curves],
        about_curves=wording.CURVES,
        trials=[panels.trials(each) for each in comparison.outcomes if each.searches],
        methods={each.entry.model.name: each.entry.model for each in comparison.outcomes},
        details=details,
        leaders=LEADERS,
        best=best,
        misses=misses,
        command=command,
        python=python_lines(comparison, sources),
        version=__version__,
        plotly=get_plotlyjs(),
        drawn=_drawn,
        colours=comparison.colours,
    )


def _drawn(chart: go.Figure) -> str:
    chart.layout.template = _THEME
    config = {"displayModeBar": False, "responsive": True}
    height = chart.layout.height
    return chart.to_html(config, include_plotlyjs=False, full_html=False, default_height=height)
