"""Every user's list, written a batch at a time."""

import os
import secrets
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from recengine.dataset.columns import ITEM, TITLE
from recengine.dataset.ratings import Ratings
from recengine.errors import OptionError
from recengine.methods.base import AnyMethod
from recengine.methods.top_n import Genres
from recengine.runtime.export import to_csv


def save_lists(
    model: AnyMethod,
    path: str | os.PathLike[str],
    n: int = 10,
    *,
    genres: Genres = None,
    min_ratings: int = 1,
) -> None:
    """Write every user's list to a .csv or .parquet file, which appears only when it is whole."""
    path = Path(path)
    write, partial = WRITERS[format_of(path)], path.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        with partial.open("xb") as file:
            write(lists_for_all(model, n, genres=genres, min_ratings=min_ratings), file)
        partial.replace(path)
    except OSError as error:
        raise OptionError(f'Cannot write "{path}": {error.strerror}.') from None
    finally:
        partial.unlink(missing_ok=True)


def format_of(path: Path) -> str:
    """The key in `WRITERS` for a file that is to be written."""
    if path.is_dir() or not path.parent.is_dir():
        raise OptionError(f'Lists need a file in a folder that exists, not "{path}".')
    if (suffix := path.suffix.lower().removeprefix(".")) not in WRITERS:
        raise OptionError(f'The name of the file must end in .csv or .parquet: "{path}".')
    return suffix


def lists_for_all(
    model: AnyMethod, n: int = 10, *, genres: Genres = None, min_ratings: int = 1
) -> Iterator[pd.DataFrame]:
    """In batches: columns user, rank, item, title (if there are titles) and score."""
    users = model.ratings.users
    for batch in model.recommend_in_batches(users, n, genres=genres, min_ratings=min_ratings):
        yield with_titles(model.ratings, batch)


def with_titles(ratings: Ratings, lists: pd.DataFrame) -> pd.DataFrame:
    ids = ratings.item_ids
    if ids.titles is not None:
        lists.insert(3, TITLE, ids.titles.take(ids.codes(lists[ITEM])).to_pandas().astype("str"))
    return lists


def write_csv(batches: Iterable[pd.DataFrame], file: IO[bytes]) -> None:
    for number, batch in enumerate(batches):
        text = to_csv(batch)
        file.write(text.partition(b"\n")[2] if number else text)


def write_parquet(batches: Iterable[pd.DataFrame], file: IO[bytes]) -> None:
    tables = (pa.Table.from_pandas(batch, preserve_index=False) for batch in batches)
    first = next(tables)
    with pq.ParquetWriter(file, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


WRITERS = {"csv": write_csv, "parquet": write_parquet}
