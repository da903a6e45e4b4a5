"""Dates and times in their usual spellings, as seconds since 1970 (UTC)."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from recengine.dataset.arrays import Floats
from recengine.reading.cells import Cells, matches, rewritten
from recengine.reading.numbers import read_numbers
from recengine.reading.options import AmbiguousInputError
from recengine.runtime.text import quoted

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_YEAR_LAST = r"^(\d\d?)[/.\- ] ?(\d\d?)[/.\-,] ?(\d{4}|\d\d)\b"
DATE = (
    rf"(?i)^\d{{4}}[/.\-年]\d\d?[/.\-月]\d|{_YEAR_LAST}"
    rf"|^(\w+,? )?(\d\d?\w*\.?[ -]{_MONTH},?[ -]\d\d|{_MONTH} \d\d?\w*,? [\w: +]*\d{{4}})"
)
_DAY = 86_400
_SPREADSHEET_1970 = 25_569
_LATEST = 1e11
"""In seconds this is the year 5138, so larger numbers count something shorter than seconds."""


def read_times(column: pa.ChunkedArray, order: str | None) -> Floats:
    """NaN where there is no time. A time without a zone is taken as UTC."""
    if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
        return _seconds(column.to_pandas())
    with suppress(pa.ArrowException):  # plain numbers, nearly all different: the usual case
        return _from_numbers(np.array(column.cast(pa.float64(), safe=False)))
    for zone in (None, "UTC"):  # ISO 8601 throughout
        with suppress(pa.ArrowException):
            return _seconds(column.cast(pa.timestamp("us", zone)).to_pandas())
    text, codes = Cells.of(column)
    times = _from_numbers(read_numbers(text))
    dates = matches(text, DATE)
    times[dates] = _seconds(_year_first(text.filter(dates), order).to_pandas())
    return times[codes]


def _from_numbers(numbers: Floats) -> Floats:
    numbers = np.where(np.isinf(numbers), np.nan, numbers)
    known = numbers[numbers > 0]
    if not len(known):
        return numbers
    low, high = known.min(), known.max()
    if low >= 20_000 and high <= 80_000:  # a spreadsheet's days, from 1954 to 2119
        return np.round((numbers - _SPREADSHEET_1970) * _DAY)
    for digits, spelling in ((1, "%Y%m%d"), (1e6, "%Y%m%d%H%M%S")):
        if low >= 1900_01_01 * digits and high <= 2100_01_01 * digits:
            return _seconds(pd.Series(numbers).round().astype("Int64").astype("str"), spelling)
    for _ in ("milli", "micro", "nano"):
        numbers[np.abs(numbers) > _LATEST] /= 1000
    numbers[np.abs(numbers) > _LATEST] = np.nan
    return numbers


def _year_first(dates: pa.Array, order: str | None) -> pa.Array:
    year_last = dates.filter(matches(dates, _YEAR_LAST))
    day_first = (order or _order(year_last)) == "day-first"
    return rewritten(
        dates,
        (_YEAR_LAST, r"\3-\2-\1" if day_first else r"\3-\1-\2"),
        (r"^([7-9]\d-\d)", r"19\1"),
        (r"^(\d\d-\d)", r"20\1"),
        (r"^(\d{4})年(\d+)月(\d+)日?", r"\1-\2-\3"),
        # pandas knows no zone by name, and would read GMT+1 as an hour behind.
        (r" (GMT|UTC)([+-])| [A-Z]{1,3}T$", r" \2"),
    )


def _order(dates: pa.Array) -> str | None:
    first, second = (
        np.array(rewritten(dates, (rf"(?s){_YEAR_LAST}.*", part)).cast(pa.int32()))
        for part in (r"\1", r"\2")
    )
    if (first == second).all():
        return None
    if (first > 12).any() != (second > 12).any():
        return "day-first" if (first > 12).any() else "month-first"
    if matches(dates, r"^\d+\.").all():
        return "day-first"
    example = pc.min(dates.filter(first != second)).as_py()
    raise AmbiguousInputError(
        f"Does the day or the month come first in dates like {quoted(example)}?", "dates"
    )


def _seconds(dates: pd.Series, spelling: str = "mixed") -> Floats:
    moments = pd.to_datetime(dates, format=spelling, utc=True, errors="coerce")
    since = moments.dt.as_unit("us") - pd.Timestamp(0, tz="UTC").as_unit("us")
    return np.array(since.dt.total_seconds(), np.float64)
