"""The ratings as one plain CSV file that `load` reads back as they are."""

from recengine.export import to_csv
from recengine.ratings import GENRES, RATING, TITLE, Ratings


def cleaned_csv(ratings: Ratings) -> bytes:
    table = ratings.to_frame().rename(columns={RATING: "count"} if ratings.implicit else {})
    for name, text in ((TITLE, ratings.items.titles), (GENRES, ratings.genres)):
        if text is not None:
            table[name] = text.take(ratings.item_codes).to_pandas()
    return to_csv(table)
