"""Tables as CSV that a spreadsheet shows, and never runs."""

import re

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

# Text that already has apostrophes before such a sign gets one more, so that taking one off always
# gives back what was there.
_SIGN = r"'*[=+\-@＝＋－＠]"
_FORMULA_START = r"'*[=+\-@＝＋－＠\t\r\n]"
_BREAK = r"[;\t\r\n]"
"""A spreadsheet that expects another separator starts a new cell here, whatever the quotes."""
_GUARDS = (f"({_BREAK})({_SIGN})", r"\1'\2"), (f"^({_FORMULA_START})", r"'\1")
_GUARDED_START = rf"^'({_FORMULA_START})"


def to_csv(table: pd.DataFrame, *, index: bool = False, for_programs: bool = False) -> bytes:
    """UTF-8 with the byte-order mark that Excel needs, unless it is `for_programs`."""
    table = table.reset_index(allow_duplicates=True) if index else table.copy()
    for place, dtype in enumerate(table.dtypes):
        if dtype.kind == "O":
            table.isetitem(place, _guarded(table.iloc[:, place]))
    table.columns = pd.Index(_guarded(pd.Series(table.columns)))
    text: str = table.to_csv(index=False, lineterminator="\r\n")
    return text.encode("utf-8" if for_programs else "utf-8-sig")


def may_be_guarded(data: bytes) -> bool:
    return bool(re.search(rb"'[=+\-@\t\r\n\xef]", data))


def unguarded(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """The text as it was before `to_csv`."""
    cells = pc.replace_substring_regex(cells, _GUARDED_START, r"\1", max_replacements=1)
    return pc.replace_substring_regex(cells, f"({_BREAK})'({_SIGN})", r"\1\2")


def _guarded(cells: pd.Series) -> pd.Series:
    text = cells.astype("str")
    if text.str.contains(f"^{_FORMULA_START}|{_BREAK}").any():
        for pattern, replacement in _GUARDS:
            text = text.str.replace(re.compile(pattern), replacement, regex=True)
    return text
