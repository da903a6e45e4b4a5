"""How an explanation shows in a notebook."""

from collections.abc import Iterable
from html import escape

import pandas as pd

_MOST_ROWS = 60


def as_html(heading: str, notes: Iterable[str], terms: pd.DataFrame) -> str:
    """All text is escaped. The classes keep a notebook from reading it as a formula."""
    lines = [f"<b>{escape(heading)}</b>", *map(escape, notes)]
    if len(terms) > _MOST_ROWS:
        lines.append(f"These are the first {_MOST_ROWS} of the {len(terms):,} rows of .terms.")
    table = terms.head(_MOST_ROWS).to_html(index=False, na_rep="", float_format="{:.6g}".format)
    paragraphs = "".join(f"<p>{line}</p>" for line in lines)
    return f'<div class="tex2jax_ignore mathjax_ignore">{paragraphs}{table}</div>'
