from typing import Any

import pandas as pd

from recengine.ratings import Ratings


def load(source: Any, *, items: Any = None) -> Ratings:
    if str(source).endswith(".parquet"):
        source = pd.read_parquet(source)
    elif not isinstance(source, pd.DataFrame):
        source = pd.read_csv(source, header=None, dtype=str, keep_default_na=False)
        source = source[pd.to_numeric(source[2], errors="coerce").notna()]
    users, item_ids, *numbers = (source[name] for name in source)
    ratings = Ratings.from_columns(users, item_ids, *(n.astype(float) for n in numbers))
    if items is not None:
        table = pd.read_parquet(items)
        ratings = ratings.with_titles(table["item"], table["title"], table["genres"])
    return ratings
