"""A column of the catalogue as tags: a series of texts, indexed by the codes of their items."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from recengine.dataset.arrays import Floats
from recengine.dataset.columns import TITLE
from recengine.dataset.ids import as_text

YEAR, SERIES = "year", "series"

_MOST_BINS = 8
_MOST_LEVELS = 12
"""Up to this many different numbers are a tag each."""
_PEOPLE = re.compile(r"\b(author|writer|director|actor|cast|artist|creator|autor|auteur)s?\b")
_YEAR_IN_TITLE = r"\((?P<year>(?:18|19|20)\d\d)(?:[-\x{2013}]\d*)?\)\s*$"
_SERIES_IN_TITLE = r"\((?P<series>[^()#]+?),? *#\d[^()]*\)"
_COMMONEST_WORD = 0.3
_STOP_WORDS = (
    "a an and are as at be but by for from has have he her his in is it its of on or she that the "
    "their they this to was who will with you your aka de del der die das du el il la le les und"
)


def spaced(name: str) -> str:
    """A column's name as lower-case words, from snake case or camel case."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", name).casefold()
    return " ".join(re.findall(r"[^\W\d_]+|\d+", parted))


def mostly(text: pa.Array, pattern: str) -> bool:
    return bool((pc.mean(pc.match_substring_regex(text, pattern)).as_py() or 0) > 0.9)


def without_brackets(text: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(as_text(text), r"\s*\([^()]*\)", "")


def numbers_in(column: pa.Array) -> Floats | None:
    """NaN for a gap. Text counts if it is a number with a unit, as "$4.50" or "4.5 of 5" is."""
    if _is_text(column):
        pattern = r"^[$€£]? ?(?P<number>\d+(?:,\d{3})*(?:\.\d+)?)(?:$|[ %/].{0,20}$)"
        if not mostly(column, pattern):
            return None
        column = pc.replace_substring(_extracted(column, pattern), ",", "")
    elif not (pa.types.is_integer(column.type) or pa.types.is_floating(column.type)):
        return None
    numbers = np.array(column.cast(pa.float64(), safe=False), np.float64)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def are_years(column: pa.Array) -> bool:
    if not pa.types.is_integer(column.type) or column.null_count == len(column):
        return False
    years = np.array(column.drop_null())
    return bool(((years >= 1800) & (years <= 2100)).mean() > 0.9)


def of_column(name: str, column: pa.Array, is_id: bool) -> pd.Series:
    if pa.types.is_list(column.type) or pa.types.is_large_list(column.type):
        return _listed(column)
    if pa.types.is_boolean(column.type):
        return _each(pc.if_else(column, "yes", "no"))
    if is_id:
        return _each(column)
    if pa.types.is_temporal(column.type):
        return _ranges(column.to_pandas().dropna(), "{:%Y-%m-%d}")
    if are_years(column):
        return _periods(column)
    if (numbers := numbers_in(column)) is not None:
        return _ranges(pd.Series(numbers).dropna(), "{:.10g}")
    return _of_text(as_text(column), bool(_PEOPLE.search(spaced(name))))


def of_titles(titles: pa.Array, with_years: bool) -> dict[str, pd.Series]:
    """Their words; and the year of "Heat (1995)" and the series of "Eragon (Inheritance, #1)"."""
    rest = pc.replace_substring_regex(titles, f"{_YEAR_IN_TITLE}|{_SERIES_IN_TITLE}", "")
    found = {SERIES: _each(_extracted(titles, _SERIES_IN_TITLE)), TITLE: _words(rest)}
    if with_years:
        found[YEAR] = _periods(_extracted(titles, _YEAR_IN_TITLE).cast(pa.int64()))
    return found


def _is_text(column: pa.Array) -> bool:
    return bool(pa.types.is_string(column.type) or pa.types.is_large_string(column.type))


def _extracted(text: pa.Array, pattern: str) -> pa.Array:
    return pc.struct_field(pc.extract_regex(text, pattern), [0])


def _each(column: pa.Array) -> pd.Series:
    tags: pd.Series = pc.utf8_trim_whitespace(as_text(column)).to_pandas().dropna()
    return tags[tags != ""]


def _listed(lists: pa.Array) -> pd.Series:
    tags = _each(pc.list_flatten(lists))
    return tags.set_axis(np.asarray(pc.list_parent_indices(lists))[tags.index])


def _periods(column: pa.Array) -> pd.Series:
    """The decade, and the half of it."""
    years = column.to_pandas().dropna().astype(np.int64)
    decades, halves = years // 10 * 10, years // 5 * 5
    spans = halves.astype(str) + " to " + (halves + 4).astype(str)
    return pd.concat([decades.astype(str) + "s", spans])


def _ranges(values: pd.Series, form: str) -> pd.Series:
    """Bins of about equally many items, each named by the values in it."""
    bins = values.rank(method="dense")
    if values.nunique() > _MOST_LEVELS:
        count = min(_MOST_BINS, int(np.sqrt(len(values))))
        bins = (values.rank() - 1) * count // len(values)
    ends = values.groupby(bins).agg(["min", "max"])
    names = [" to ".join(dict.fromkeys(map(form.format, pair))) for pair in ends.itertuples(False)]
    return bins.map(dict(zip(ends.index, names, strict=True))).astype(str)


def _of_text(text: pa.Array, of_people: bool) -> pd.Series:
    """Names, where they are short and recur; else words."""
    surname_first = of_people and mostly(text, r"^[^\s,]+, ")
    parts = _listed(pc.split_pattern_regex(text, "[;|]" if surname_first else r"[;|]|,\s|,\b"))
    short = len(parts) and parts.str.count(" ").mean() < 4
    recurring = parts.nunique() < 0.8 * len(parts) or len(parts) <= _MOST_LEVELS
    return parts if of_people or (short and recurring) else _words(text)


def _words(text: pa.Array) -> pd.Series:
    """Those that some items share, but not most."""
    words = _listed(pc.split_pattern_regex(pc.utf8_lower(text), r"[^\pL\pM\pN]+"))
    words = words[(words.str.len() > 1) & ~words.isin(_STOP_WORDS.split())]
    codes, _ = pd.factorize(words)
    once = ~pd.Index(words.index.to_numpy(np.int64) * len(words) + codes).duplicated()
    items = np.bincount(codes[once])[codes]
    return words[once & (items > 1) & (items <= max(_COMMONEST_WORD * len(text), _MOST_LEVELS))]
