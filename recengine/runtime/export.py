"""Tables as CSV that a spreadsheet shows, and never runs."""

import pandas as pd

# Text that already starts with apostrophes before such a sign gets one more, so that taking one
# off always gives back what was there.
_FORMULA_START = r"'*[=+\-@\t\r]"
GUARDED_TEXT = rf"^'({_FORMULA_START})"
"""Matches a guarded cell; replacing the match with its group takes the apostrophe off."""


def to_csv(table: pd.DataFrame, *, index: bool = False) -> bytes:
    """UTF-8 with a byte-order mark, which Excel needs. Numbers stay as they are."""
    table = table.reset_index(allow_duplicates=True) if index else table.copy()
    for place, dtype in enumerate(table.dtypes):
        if dtype.kind == "O":
            table.isetitem(place, _guarded(table.iloc[:, place]))
    table.columns = pd.Index(_guarded(pd.Series(table.columns)))
    return table.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")


def _guarded(cells: pd.Series) -> pd.Series:
    text = cells.astype("str")
    return text.mask(text.str.match(_FORMULA_START), "'" + text)
