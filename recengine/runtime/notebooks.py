"""How a result shows in a notebook: in plain HTML, which needs no script and no network."""

from collections.abc import Iterable
from html import escape

import pandas as pd

_MOST_ROWS, _MOST_BARS = 60, 30


def as_html(heading: str, notes: Iterable[str], terms: pd.DataFrame, chart: str = "") -> str:
    """All text is escaped. The classes keep a notebook from reading it as a formula."""
    lines = [f"<b>{escape(heading)}</b>", *map(escape, notes)]
    if len(terms) > _MOST_ROWS:
        lines.append(f"These are the first {_MOST_ROWS} of the {len(terms):,} rows of .terms.")
    table = terms.head(_MOST_ROWS).to_html(index=False, na_rep="", float_format="{:.6g}".format)
    paragraphs = "".join(f"<p>{line}</p>" for line in lines)
    return f'<div class="tex2jax_ignore mathjax_ignore">{paragraphs}{chart}{table}</div>'


def bar_chart(labels: Iterable[object], values: Iterable[float]) -> str:
    """With the negative bars to the left of 0."""
    rows = list(zip(labels, values, strict=True))[:_MOST_BARS]
    ends = [0.0, *(value for _, value in rows)]
    low, reach = min(ends), max(ends) - min(ends) or 1.0
    lines = (
        f'<div style="text-align:right">{escape(str(label))}</div><div><div style="height:1em;'
        f"margin-left:{(min(value, 0) - low) / reach:.1%};width:{abs(value) / reach:.1%};"
        f'background:{"#E0654F" if value < 0 else "#6C63D9"}"></div></div><div>{value:,.6g}</div>'
        for label, value in rows
    )
    grid = "display:grid;grid-template-columns:auto 16em auto;gap:2px 8px;justify-content:start"
    return f'<div role="img" style="{grid};align-items:center;margin:1em 0">{"".join(lines)}</div>'
