"""Users and items from the cells that name them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from recengine.dataset.arrays import Codes
from recengine.dataset.ids import Ids, Side, as_text
from recengine.dataset.report import Report
from recengine.reading.cells import Cells, matches, rewritten
from recengine.reading.options import AmbiguousInputError
from recengine.runtime.text import quoted

_MOST_TYPED_BY_HAND = 1_000
_ROUNDED_BY_A_SPREADSHEET = r"^\d[.,]\d{1,5}E\+\d\d$"


def id_text(text: pa.Array) -> pa.Array:
    """pandas saves a column of numbers with a gap as 31.0, and numpy any as 3.100e+01."""
    if matches(text, r"^\d\.\d{18}e\+(0\d|1[0-4])$").all():
        return as_text(text.cast(pa.float64()))
    return rewritten(text, (r"\.0+$", "")) if matches(text, r"^(\d+\.0+)?$").all() else text


def identify(side: Side, cells: Cells, spellings: str | None, report: Report) -> tuple[Ids, Codes]:
    text = id_text(cells.text)
    if (rounded := matches(text, _ROUNDED_BY_A_SPREADSHEET)).any():
        report.doubts.append(
            f"A spreadsheet has rounded ids such as {quoted(text.filter(rounded)[0].as_py())}, so "
            f"different {side}s may have become one; save that column as text."
        )
    if spellings != "keep":
        text = _respelled(side, Cells(text, cells.codes), spellings, report)
    ids, codes = Ids.encode(side, text)
    return ids, codes[cells.codes]


def _respelled(side: Side, cells: Cells, spellings: str | None, report: Report) -> pa.Array:
    """Ana and ANA may be one person, while Ab1 and aB1 are two ids that a program made."""
    text = cells.text
    if not (worded := matches(text, r"\pL{3}")).any():  # "a" and "A" are labels
        return text
    folded = rewritten(
        pc.utf8_lower(pc.utf8_normalize(text, "NFKC")), (r"(\pL)\.$", r"\1"), (" +", " ")
    )
    folded = pc.if_else(worded, folded, text)
    if pc.count_distinct(folded) == pc.count_distinct(text):
        return text
    uses = np.bincount(cells.codes, minlength=len(text))
    names = pa.table({"folded": folded, "text": text, "uses": uses}).to_pandas()
    ranked = names.sort_values(["uses", "text"], ascending=[False, True])
    usual = ranked.groupby("folded")["text"].transform("first").sort_index()
    others = names["text"][(names["text"] != usual) & (uses > 0)].sort_values()
    if others.empty:
        return text
    example = f"{quoted(others.iloc[0])} and {quoted(usual[others.index[0]])}"
    if spellings == "merge":
        report.decisions.append(f"Names such as {example} are taken for the same {side}.")
        return pa.array(usual, text.type)
    if spellings is None and len(text) <= _MOST_TYPED_BY_HAND:
        raise AmbiguousInputError(f"Are {example} the same {side}?", "spellings")
    report.doubts.append(f"Names that look alike, such as {example}, are different {side}s.")
    return text
