"""Ratings as people write them: 3.5, 3,5, 1,200, "4 stars", "4/5", "5 - loved it", ★★★."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from recengine.dataset.arrays import Floats
from recengine.dataset.scale import LARGEST_RATING
from recengine.reading.cells import matches, rewritten
from recengine.reading.options import AmbiguousInputError
from recengine.runtime.text import quoted

_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_OUT_OF = r"(?i)^([\d.,]+) ?(?:/|out of|of) ?(5|10|20|100)(?: stars)?$"
_LABELLED = r"(?i)^([+-]?[\d.,]+) ?(?:stars?|points?|[%*★⭐]|[-–=(] ?\pL\D*)$"
_YES = r"(?i)^(true|yes|y|liked?|up|thumbs up|👍|x|[✓✔✅]\x{FE0F}?)$"
_NO = r"(?i)^(false|no|n|disliked?|down|thumbs down|👎)$"
_GROUPED = r"^[+-]?[1-9]\d{{0,2}}([{}]\d{{3}})+([{}]\d+)?$"
_MARKS = {"point": (".", ","), "comma": (",", ".")}
_LARGEST_SCALE = 20


def read_numbers(text: pa.Array, decimal: str | None = None) -> Floats:
    """NaN where a text is no number. Without `decimal`, points and commas are both decimal."""
    text = _bare(text)
    mark, grouping = _MARKS[decimal] if decimal else (".,", "")
    separators = grouping + " '’"
    grouped = matches(text, _GROUPED.format(separators, mark))
    text = pc.if_else(grouped, rewritten(text, (f"[{separators}]", "")), text)
    text = pc.replace_substring(text, ",", ".")
    numbers = np.array(pc.if_else(matches(text, _NUMBER), text, None).cast(pa.float64()))
    return usable(numbers)


def read_ratings(text: pa.Array, decimal: str | None) -> Floats:
    """Like `read_numbers`, but asks where 1,250 could be either of two numbers."""
    return read_numbers(text, decimal or _decimal_mark(_bare(text)))


def read_votes(text: pa.Array) -> Floats:
    """1 for a yes, 0 for a no, and NaN for anything else."""
    return np.select([matches(text, _YES), matches(text, _NO)], [1.0, 0.0], np.nan)


def usable(numbers: Floats) -> Floats:
    return np.where(np.abs(numbers) <= LARGEST_RATING, numbers + 0.0, np.nan)  # -0 becomes 0


def _bare(text: pa.Array) -> pa.Array:
    text = rewritten(pc.utf8_normalize(text, "NFKC"), (r"^[−–]", "-"), (_LABELLED, r"\1"))
    scales = rewritten(text.filter(matches(text, _OUT_OF)), (_OUT_OF, r"\2"))
    if len(pc.unique(scales)) == 1:  # 4/5 beside 4/10 would not be the same rating
        text = rewritten(text, (_OUT_OF, r"\1"))
    stars = matches(text, r"^(([★⭐]\x{FE0F}?)+(1⁄2)?|1⁄2)☆*$")
    if stars.any():
        halves = 0.5 * matches(text, "⁄")
        counts = np.array(pc.count_substring_regex(text, "[★⭐]")) + halves
        text = pc.if_else(stars, pa.array(counts).cast(text.type), text)
    return text


def _decimal_mark(text: pa.Array) -> str | None:
    either = matches(text, r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$")
    sure = text.filter(~either)
    shown = [
        name
        for name, (mark, grouping) in _MARKS.items()
        if matches(sure, rf"^[^{mark}]*\d[{mark}]\d+$|^\d+([{grouping}]\d{{3}}){{2,}}$").any()
    ]
    if shown or not either.any():
        return shown[0] if len(shown) == 1 else None
    example = min(text.filter(either).to_pylist())
    whole = read_numbers(sure)
    if (whole > _LARGEST_SCALE).any() or ("," in example and np.isnan(whole).all()):
        raise AmbiguousInputError(
            f"Is the mark in {quoted(example)} decimal, or for thousands?", "decimal"
        )
    return None
