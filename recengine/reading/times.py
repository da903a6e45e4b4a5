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
_DAYS_IN_2000 = 36_526
_NUMBERS_SAMPLED = 2_000
_RANGES = [
    ("years", (1900, 2100)),
    ("days", (32_874, 51_136)),  # from 1990 to 2040
    ("yyyymmdd", (1900_01_01, 2100_01_01)),
    ("yyyymmdd", (1900_01_01e6, 2100_01_01e6)),
    ("milliseconds", (_LATEST, np.inf)),
    ("seconds", (1e7, np.inf)),
]


def read_times(
    column: pa.ChunkedArray, order: str | None, unit: str | None
) -> tuple[Floats, str | None]:
    """NaN where there is no time, and the unit of times that are numbers. No zone means UTC."""
    if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
        return _seconds(column.to_pandas()), None
    if not pa.types.is_dictionary(column.type):
        with suppress(pa.ArrowException):  # plain numbers, nearly all different: the usual case
            return _from_numbers(np.array(column.cast(pa.float64(), safe=False)), unit)
        for zone in (None, "UTC"):  # ISO 8601 throughout
            with suppress(pa.ArrowException):
                return _seconds(column.cast(pa.timestamp("us", zone)).to_pandas()), None
    text, codes = Cells.of(column)
    dates = matches(text, DATE)
    times, unit = _from_numbers(read_numbers(text)[codes], unit)
    written = np.full(len(text), np.nan)
    written[dates] = _seconds(_year_first(text.filter(dates), order).to_pandas())
    if not dates.any():
        return times, unit
    return np.where(dates[codes], written[codes], np.nan if unit == "order" else times), None


def _from_numbers(numbers: Floats, unit: str | None) -> tuple[Floats, str | None]:
    """A number that is no time in the column's unit, as a mistyped one is, becomes NaN."""
    numbers = np.where(np.isinf(numbers), np.nan, numbers)
    if np.isnan(numbers).all():
        return numbers, None
    if unit is None:
        unit, (low, high) = _unit(numbers)
        if unit in ("years", "days"):
            numbers[(numbers < low) | (numbers > high)] = np.nan
    if unit == "days":
        numbers = np.round((np.clip(numbers, -_LATEST, _LATEST) - _SPREADSHEET_1970) * _DAY)
    elif unit in ("years", "yyyymmdd"):
        numbers = _from_digits(numbers, unit)
    elif unit != "order":
        numbers /= 1000 if unit == "milliseconds" and np.nanmax(numbers) < _LATEST else 1
        for _ in ("milli", "micro", "nano"):  # a column may mix them
            numbers[np.abs(numbers) > _LATEST] /= 1000
    if unit != "order":
        numbers[np.abs(numbers) > _LATEST] = np.nan
    return numbers, unit


def _unit(numbers: Floats) -> tuple[str, tuple[float, float]]:
    """The unit in whose range nearly all of the numbers lie."""
    known = numbers[numbers > 0]
    known = np.sort(known[:: len(known) // _NUMBERS_SAMPLED + 1])
    # A count goes up by one from row to row, as hardly any years or days do.
    counts_up = len(known) > 2 and (np.diff(numbers) == 1).all()
    for unit, (low, high) in _RANGES:
        outside = np.count_nonzero((known < low) | (known > high))
        if outside <= max(len(known) > 2, len(known) / 5) and len(known):
            dated = unit != "yyyymmdd" or np.isnan(_from_digits(known, unit)).mean() < 0.5
            if dated and not (counts_up and unit == "days" and known[0] < _DAYS_IN_2000):
                return unit, (low, high)
    return "order", (-np.inf, np.inf)


def _from_digits(numbers: Floats, unit: str) -> Floats:
    codes, distinct = pd.factorize(numbers, use_na_sentinel=False)
    text = pd.Series([f"{number:.0f}" for number in distinct])
    digits = text.str.len()
    padded = text + "0101" if unit == "years" else text
    whole = digits == 4 if unit == "years" else digits.isin((8, 14))
    times = _seconds(padded.str.ljust(14, "0").where(whole), "%Y%m%d%H%M%S")
    plausible = (
        (distinct < 2200) if unit == "years" else padded.str[:2].isin(("19", "20")).to_numpy()
    )
    return np.where(plausible, times, np.nan)[codes]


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
