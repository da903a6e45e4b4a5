"""The columns of a file of predictions or of lists."""

import re

import numpy as np
import pandas as pd

from recengine.dataset.columns import ITEM, RANK, SCORE, USER
from recengine.dataset.report import Report
from recengine.errors import DataError
from recengine.reading.formats.sources import Part
from recengine.reading.identities import id_text
from recengine.reading.names import meaning
from recengine.reading.numbers import read_numbers
from recengine.reading.options import Options
from recengine.reading.table import Table
from recengine.runtime.text import quoted

_RANK = r"(?i)rank(ing)?|position|place"
_PREDICTION = r"(?i).*(pred|estimat|forecast).*|est|y.?hat"
_FOLD = r"(?i)fold"
_FORMS = "It needs the columns user, item and prediction; or, for lists, user, rank and item."


def read_answers(part: Part) -> pd.DataFrame:
    """Columns user, item, and either score or rank. Every row is kept, or the file is refused."""
    table = part(Options(), Report())
    if warnings := table.report.warnings():
        raise DataError(f"Not every row can be read. {warnings[0]}")
    if not len(table):
        raise DataError("It has no rows.")
    rows = {}
    for name, column in _columns(table).items():
        text, codes = table.cells(column)
        if name in (USER, ITEM):
            rows[name] = id_text(text).take(codes).to_pandas()
            continue
        rows[name] = read_numbers(text)[codes]
        if len(bad := np.flatnonzero(np.isnan(rows[name]))):
            cell = quoted(text[codes[bad[0]]].as_py())
            raise DataError(
                f"Rows without a number in {quoted(table.labels[column])}: {len(bad):,}, such as "
                f"{table.report.place} {table.lines[bad[0]]} ({cell})."
            )
    return pd.DataFrame(rows)


def _columns(table: Table) -> dict[str, int]:
    names = table.names or [""] * len(table.columns)
    roles = [meaning(name).role for name in names]

    def named(pattern: str) -> list[int]:
        return [place for place, name in enumerate(names) if re.fullmatch(pattern, name)]

    def best(role: str) -> list[int]:
        own = [place for place, each in enumerate(roles) if each == role]
        return sorted(own, key=lambda place: -meaning(names[place]).rank)

    if not table.names and len(names) == 3:
        return {USER: 0, ITEM: 1, SCORE: 2}
    if best("user") and best("item"):
        pair = {USER: best("user")[0], ITEM: best("item")[0]}
        if ranks := named(_RANK):
            return pair | {RANK: ranks[0]}
        idle = {*pair.values(), *best("time"), *best("index"), *best("title"), *named(_FOLD)}
        others = [place for place, name in enumerate(names) if name and place not in idle]
        values = [place for place in named(_PREDICTION) if place in others] or others
        if len(values) == 1:
            return pair | {SCORE: values[0]}
        if values:
            several = quoted(*(names[place] for place in values))
            raise DataError(f'Any of {several} could be the prediction: name one "prediction".')
    has = f"It has {quoted(*table.labels)}." if table.names else "No first row names its columns."
    raise DataError(f"{_FORMS} {has}")
