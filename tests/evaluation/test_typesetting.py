import pytest

import recengine as rec
from recengine.charts import comparison as charts
from recengine.charts.method_labels import short_labels
from tests.charts.test_report import Parsed
from tests.evaluation.helpers import Noisy, dated_ratings

NAME = r"<b>a|b</b> 100% $x_1$ \input{x} *&*"


@pytest.fixture(scope="module")
def result():
    close = Noisy(noise=0.02)
    close.name = NAME
    return rec.compare(dated_ratings(0, users=90), ["global-mean", close, Noisy(noise=3)])


def marked(result, best, level):
    rmse = result.table["rmse"]
    marks = [best, level] if rmse[0] < rmse[1] else [level, best]
    return [mark % f"{value:.4f}" for mark, value in zip([*marks, "%s"], rmse, strict=True)]


def test_latex_marks_the_best_and_the_ties_and_keeps_names_as_text(result):
    rows = [line.split(" & ") for line in result.to_latex().splitlines() if line.endswith(r"\\")]
    assert [row[1] for row in rows] == ["RMSE", *marked(result, r"\textbf{%s}", r"\underline{%s}")]
    assert rows[2][0] == (
        r"\textless{}b\textgreater{}a\textbar{}b\textless{}/b\textgreater{} 100\% \$x\_1\$ "
        r"\textbackslash{}input\{x\} {*}\&{*}:noise=0.02"
    )
    assert r"95\%" in result.to_latex()
    assert result.to_latex(intervals=True).count(r"$\pm$") == 6


def test_markdown_does_too(result):
    rows = [line[2:-2].split(" | ") for line in result.to_markdown().splitlines()[2:5]]
    assert [row[1] for row in rows] == marked(result, "**%s**", "*%s*")
    assert rows[1][0] == r"\<b\>a\|b\</b\> 100% \$x\_1\$ \\input{x} \*\&\*:noise=0.02"


def test_a_notebook_shows_the_verdict_and_the_table(result):
    text = "".join(Parsed(result._repr_html_()).texts).replace(" ", "")
    for part in (result.verdict, NAME, f"{result.table['mae'][2]:.4f}"):
        assert part.replace(" ", "") in text


def test_variants_that_differ_in_their_last_parameter_look_different():
    methods = [f"user-knn:damping=1.5,sweeps=3,k={k}" for k in (10, 11, 12)]
    result = rec.compare(dated_ratings(0), methods)
    chart = charts.error_bars(result)
    assert chart.layout.yaxis.ticktext == ("user-knn:…k=10", "user-knn:…k=11", "user-knn:…k=12")
    assert len({trace.marker.color for trace in chart.data}) == 3
    assert chart.data[0].marker.color == rec.method("user-knn").colour


def test_cut_labels_stay_distinct():
    labels = [f"{'a' * 20}{middle}{'z' * 20}" for middle in "12"] + ["b" * 30 + end for end in "12"]
    assert len(set(short_labels(labels).values())) == 4
