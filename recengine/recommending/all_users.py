"""Every user's list, written a batch at a time."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from recengine.dataset.columns import ITEM, TITLE
from recengine.dataset.ratings import Ratings
from recengine.errors import OptionError
from recengine.methods.base import AnyMethod, require_model
from recengine.runtime.export import to_csv
from recengine.runtime.files import Place, check_outputs, replacing


def save_lists(model: AnyMethod, path: Place, n: int = 10, **options: Any) -> None:
    """Write every user's list to a .csv, .jsonl or .parquet file, which appears only when whole.

    The options are those of `recommend`.
    """
    write = WRITERS[format_of(Path(path))]
    with replacing(path) as file:
        write(lists_for_all(model, n, **options), file)


def format_of(path: Path) -> str:
    """The key in `WRITERS` for a file that is to be written."""
    check_outputs([path])
    if (suffix := path.suffix.lower().removeprefix(".")) not in WRITERS:
        raise OptionError(f'The name of the file must end in .csv, .jsonl or .parquet: "{path}".')
    return suffix


def lists_for_all(model: AnyMethod, n: int = 10, **options: Any) -> Iterator[pd.DataFrame]:
    """In batches: columns user, rank, item, title (if there are titles) and score."""
    users = require_model(model).ratings.users
    for batch in model.recommend_in_batches(users, n, **options):
        yield with_titles(model.ratings, batch)


def with_titles(ratings: Ratings, lists: pd.DataFrame) -> pd.DataFrame:
    ids = ratings.item_ids
    if ids.titles is not None and TITLE not in lists:
        lists.insert(3, TITLE, ids.titles.take(ids.codes(lists[ITEM])).to_pandas().astype("str"))
    return lists


def write_csv(batches: Iterable[pd.DataFrame], file: IO[bytes]) -> None:
    for number, batch in enumerate(batches):
        text = to_csv(batch, for_programs=True)
        file.write(text.partition(b"\n")[2] if number else text)


def write_json_lines(batches: Iterable[pd.DataFrame], file: IO[bytes]) -> None:
    for batch in filter(len, batches):
        lines = batch.to_json(orient="records", lines=True, force_ascii=False, double_precision=15)
        file.write(lines.encode())


def write_parquet(batches: Iterable[pd.DataFrame], file: IO[bytes]) -> None:
    tables = (pa.Table.from_pandas(batch, preserve_index=False) for batch in batches)
    first = next(tables)
    with pq.ParquetWriter(file, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


WRITERS = {"csv": write_csv, "jsonl": write_json_lines, "parquet": write_parquet}
