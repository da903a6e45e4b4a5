"""A comparison as a table for a paper or a notebook, with the best and the ties marked."""

import re
from collections.abc import Callable
from html import escape
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from recengine.evaluation import wording
from recengine.evaluation.bootstrap import level_with_best
from recengine.runtime.notebooks import bar_chart

if TYPE_CHECKING:
    from recengine.evaluation.comparison import Comparison

_IN_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*"}  # after \\ they would be its options
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "±": r"$\pm$"}
)


class _Markup(NamedTuple):
    text: Callable[[str], str]
    best: str
    level: str
    """Both with %s where the figure goes."""
    level_is: str

    def literal(self, text: str) -> str:
        return self.text(" ".join(text.split()))


_LATEX = _Markup(
    lambda text: text.translate(_IN_LATEX), r"\textbf{%s}", r"\underline{%s}", "underlined"
)
_MARKDOWN = _Markup(
    lambda text: re.sub(r"[\\`*_\[\]<>|~&$#]|:(?=//)", r"\\\g<0>", text),
    "**%s**",
    "*%s*",
    "in italics",
)
# A notebook would set what stands between two dollar signs as a formula, unless a tag parts them.
_HTML = _Markup(
    lambda text: escape(text).replace("$", "<span>$</span>"), "<b>%s</b>", "<u>%s</u>", "underlined"
)


def latex(comparison: "Comparison", intervals: bool = False) -> str:
    """It needs the package booktabs."""
    cells = _cells(comparison, _LATEX, intervals)
    head, *rows = (" & ".join(row) + r" \\" for row in cells)
    lines = [
        *(r"\begin{table}", r"\centering", rf"\caption{{{_caption(comparison, _LATEX)}}}"),
        rf"\begin{{tabular}}{{l{'r' * (len(cells[0]) - 1)}}}",
        *(r"\toprule", head, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}", r"\end{table}"),
    ]
    return "\n".join(lines) + "\n"


def markdown(comparison: "Comparison", intervals: bool = False) -> str:
    head, *rows = _cells(comparison, _MARKDOWN, intervals)
    rule = ["---", *["---:"] * (len(head) - 1)]
    lines = (f"| {' | '.join(row)} |" for row in (head, rule, *rows))
    return "\n".join([*lines, "", _caption(comparison, _MARKDOWN)]) + "\n"


def html(comparison: "Comparison") -> str:
    head, *rows = _cells(comparison, _HTML, intervals=False)
    lines = [f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows]
    remarks = (f"<p>{_HTML.literal(each)}</p>" for each in wording.remarks(comparison))
    charts = []
    for metric in comparison.metrics:
        gaps = comparison.table.set_index("method")[f"{metric.name}_gap"].dropna().sort_values()
        charts.append(
            f"<p>{metric.title} behind the best:</p>{bar_chart(gaps.index, gaps.round(4))}"
        )
    return (
        f"<div><p><b>{_HTML.literal(comparison.verdict)}</b></p>{''.join(charts)}<table>"
        f"<thead><tr>{''.join(f'<th>{cell}</th>' for cell in head)}</tr></thead>"
        f"<tbody>{''.join(lines)}</tbody></table>{''.join(remarks)}"
        f"<p><small>{_caption(comparison, _HTML)}</small></p></div>"
    )


def _caption(comparison: "Comparison", markup: _Markup) -> str:
    key = f"The best figure is bold, and those not clearly behind it are {markup.level_is}."
    return markup.literal(f"{key} {comparison.protocol}")


def _cells(comparison: "Comparison", markup: _Markup, intervals: bool) -> list[list[str]]:
    """The headings, then a row a method."""
    table = comparison.table
    columns = [["Method", *map(markup.literal, table["method"])]]
    for whole in comparison.all_metrics:
        for metric in (whole, *wording.parts_of(comparison, whole)):
            name, cells = metric.name, [markup.literal(metric.title)]
            figures = table[[name, f"{name}_low", f"{name}_high", f"{name}_gap"]].to_numpy()
            for (value, low, high, gap), level in zip(
                figures, level_with_best(metric, table), strict=True
            ):
                text = "--" if pd.isna(value) else markup.literal(metric.pattern.format(value))
                text = (markup.best if gap == 0 else markup.level if level else "%s") % text
                if intervals and pd.notna(low):
                    margin = max(high - value, value - low)
                    text += " " + markup.literal(f"± {metric.pattern.format(margin)}")
                cells.append(text)
            columns.append(cells)
    return [list(row) for row in zip(*columns, strict=True)]
