"""The events as one plain CSV file that `load` reads back as they are."""

import io
from codecs import BOM_UTF8
from contextlib import suppress

import pandas as pd

from recengine.dataset.columns import GENRES, RATING, TITLE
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
    """A comment above the header records the person's choices, if the table alone would not."""
    table = _table(ratings)
    plain, options = to_csv(table), _options(ratings)
    with suppress(DataError):
        again = load_into(Report(), io.BytesIO(plain), None, LIMITS, {})
        if _options(again) == options and _table(again).equals(table):
            return plain
    note = " ".join([NOTE, *(f"{name}={spelled(value)}" for name, value in options.items())])
    return BOM_UTF8 + f"{note}\r\n".encode() + plain.removeprefix(BOM_UTF8)


def _table(ratings: Ratings) -> pd.DataFrame:
    table = ratings.events().rename(columns={RATING: "count"} if ratings.implicit else {})
    items, titles = ratings.by_event(ratings.item_codes), ratings.item_ids.titles
    if titles is not None:
        table[TITLE] = titles.take(items).to_pandas()
    if len(genres := ratings.catalogue.genres()):
        table[GENRES] = genres.groupby(level=0).agg("|".join).reindex(items).array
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
