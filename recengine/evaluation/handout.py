"""A split as tables, for those who predict with a program of their own."""

import io
import zipfile

import pandas as pd

from recengine.dataset.columns import RATING, USER
from recengine.evaluation.folds import Fold, Folds
from recengine.runtime.export import to_csv

ANSWERS = "test.csv"
OF_SOME_SPLITS = HISTORY, NEW_ITEMS = "history.csv", "new-items.csv"


def handout(folds: Folds, for_lists: bool = False) -> dict[str, pd.DataFrame]:
    """By file name. With several folds, each table has a column that tells them apart.

    For lists, pairs.csv has the users alone, as their held-out items are the answers.
    """
    parts = [_tables(fold, for_lists or folds.ratings.implicit) for fold in folds]
    if len(parts) == 1:
        return parts[0]
    return {
        name: pd.concat(
            [part[name].assign(fold=number) for number, part in enumerate(parts, 1)],
            ignore_index=True,
        )
        for name in parts[0]
    }


def zipped(tables: dict[str, pd.DataFrame]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, table in tables.items():
            archive.writestr(name, to_csv(table, for_programs=True))
    return packed.getvalue()


def _tables(fold: Fold, for_lists: bool) -> dict[str, pd.DataFrame]:
    test = fold.test.to_frame()
    pairs = fold.test.users.to_frame(index=False, name=USER) if for_lists else test
    tables = {"train.csv": fold.train.events()}
    if fold.history is not None:
        tables[HISTORY] = fold.history.events()
    if fold.new_items is not None:
        tables[NEW_ITEMS] = fold.test.items.to_frame(index=False)
    tables |= {"pairs.csv": pairs.drop(columns=RATING, errors="ignore"), ANSWERS: test}
    # Under this heading, counts are read back as counts.
    heading = {RATING: "count"} if fold.train.implicit else {}
    return {name: table.rename(columns=heading) for name, table in tables.items()}
