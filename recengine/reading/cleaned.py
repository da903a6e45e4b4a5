"""The events as one plain CSV file that `load` reads back as they are."""

import io
from codecs import BOM_UTF8
from contextlib import suppress

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from recengine.dataset.attributes import attribute_uses
from recengine.dataset.columns import RATING, TIMESTAMP, TITLE
from recengine.dataset.ratings import Ratings
from recengine.dataset.report import Report
from recengine.dataset.scale import Scale
from recengine.errors import DataError
from recengine.reading.limits import LIMITS
from recengine.reading.loader import load_into
from recengine.reading.options import NONE, NOTE
from recengine.runtime.export import to_csv
from recengine.runtime.parameters import spelled


def cleaned_csv(ratings: Ratings) -> bytes:
    """With the attributes that are learned from.

    A comment above the header records the person's choices, if the table alone would not.
    """
    table = _table(ratings)
    plain, options = to_csv(table), _options(ratings)
    with suppress(DataError):
        again = load_into(Report(), io.BytesIO(plain), None, LIMITS, {})
        if _options(again) == options and _table(again).equals(table):
            return plain
    if set(ratings.catalogue.attributes) - {
        ratings.catalogue.genres_name
    }:  # an attribute may have any name
        options |= {"user_column": 1, "item_column": 2, "rating_column": 3}
        options["time_column"] = NONE if ratings.timestamps is None else TIMESTAMP
        options["title_column"] = NONE if ratings.item_ids.titles is None else TITLE
    note = " ".join([NOTE, *(f"{name}={spelled(value)}" for name, value in options.items())])
    return BOM_UTF8 + f"{note}\r\n".encode() + plain.removeprefix(BOM_UTF8)


def _table(ratings: Ratings) -> pd.DataFrame:
    table = ratings.events().rename(columns={RATING: "count"} if ratings.implicit else {})
    items, titles = ratings.by_event(ratings.item_codes), ratings.item_ids.titles
    if titles is not None:
        table[TITLE] = titles.take(items).to_pandas()
    for name, why_left_out in attribute_uses(ratings).items():
        if name == ratings.catalogue.genres_name or not why_left_out:
            column = ratings.catalogue.attributes[name]
            if pa.types.is_list(column.type):
                column = pc.binary_join(column, pa.scalar("|", column.type.value_type))
            cells = column.take(items).to_pandas(integer_object_nulls=True)
            table[f"{name} of the item" if name in table else name] = cells
    return table


def _options(ratings: Ratings) -> dict[str, object]:
    """Those that leave the reader nothing to guess."""
    goes_by_values = not ratings.scale.declared and ratings.scale == Scale.of(ratings.values)
    options = {
        "scale": None if goes_by_values else ratings.scale,
        "feedback": "implicit" if ratings.implicit else "explicit",
        "repeats": ratings.repeats and ratings.merge_rule,
        "unrated": NONE,
        "decimal": "point",
        "spellings": "keep",
    }
    return {name: value for name, value in options.items() if value}
