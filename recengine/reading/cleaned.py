"""The ratings as one plain CSV file that `load` reads back as they are."""

import io
from codecs import BOM_UTF8
from contextlib import suppress

from recengine.dataset.columns import GENRES, RATING, TITLE
from recengine.dataset.ratings import Ratings
from recengine.dataset.report import Report
from recengine.errors import DataError
from recengine.reading.limits import LIMITS
from recengine.reading.loader import load_into
from recengine.reading.options import NONE, NOTE, spelled
from recengine.runtime.export import to_csv


def cleaned_csv(ratings: Ratings) -> bytes:
    """A comment above the header records the person's choices, if the table alone would not."""
    table = ratings.to_frame().rename(columns={RATING: "count"} if ratings.implicit else {})
    for name, text in ((TITLE, ratings.items.titles), (GENRES, ratings.genres)):
        if text is not None:
            table[name] = text.take(ratings.item_codes).to_pandas()
    plain = to_csv(table)
    with suppress(DataError):
        if load_into(Report(), io.BytesIO(plain), None, LIMITS, {}).digest == ratings.digest:
            return plain
    feedback = "implicit" if ratings.implicit else "explicit"
    note = (
        f"{NOTE} scale={spelled(ratings.scale)} feedback={feedback} unrated={NONE} "
        "decimal=point spellings=keep\r\n"
    )
    return BOM_UTF8 + note.encode() + plain.removeprefix(BOM_UTF8)
