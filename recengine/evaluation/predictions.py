"""Files of predictions or of lists, made by any program, as methods in a comparison."""

import hashlib
import os
from collections.abc import Iterable
from copy import copy
from pathlib import PurePosixPath
from typing import Self

import numpy as np
import pandas as pd

from recengine.dataset.arrays import UNKNOWN, Codes, Flags, Floats
from recengine.dataset.columns import ITEM, RANK, SCORE, USER
from recengine.dataset.query import Queries
from recengine.dataset.ratings import Ratings
from recengine.dataset.sparse import sparse
from recengine.errors import DataError, InputError, OptionError
from recengine.evaluation.answer_files import read_answers
from recengine.evaluation.folds import Folds
from recengine.evaluation.listing import to_find
from recengine.evaluation.ranking import Ranking
from recengine.methods.base import Method
from recengine.methods.labels import described
from recengine.methods.top_n import Listed
from recengine.reading.formats.sources import Part, Source, name_of, parts_of
from recengine.reading.limits import LIMITS, Limits
from recengine.runtime.parameters import Parameters
from recengine.runtime.text import counted, quoted

_SAME_SPLIT = "Make it from this split's files, with the same seed and options."


class Submission(Method[Parameters]):
    """A file that cannot be read is one too: it fails in its turn, and the others are judged."""

    def __init__(self, name: str, file: str | None, rows: pd.DataFrame | InputError) -> None:
        self.file = file
        self._problem = str(rows) if isinstance(rows, InputError) else None
        self._rows = pd.DataFrame() if isinstance(rows, InputError) else rows
        self.has_lists = RANK in self._rows
        about = f"{'Lists' if self.has_lists else 'Predictions'} that were made elsewhere."
        vars(self).update(described(name, about), predicts_ratings=not self.has_lists)
        content = pd.util.hash_pandas_object(self._rows).to_numpy().tobytes()
        self.digest = hashlib.sha256(content + repr((about, self._problem)).encode()).hexdigest()

    @property
    def label(self) -> str:
        return self.name

    def unfitted(self, **changes: object) -> Self:
        Parameters.checked(self.name, changes)
        fresh = copy(self)
        vars(fresh).pop("ratings", None)
        return fresh

    def learn(self, ratings: Ratings) -> None:
        users, items = self._codes(ratings)
        values = -self._rows[RANK] if self.has_lists else self._rows[SCORE]
        order = np.lexsort((items, users))
        starts = np.searchsorted(users[order], np.arange(len(ratings.user_ids) + 1))
        self._values = sparse(starts, items[order], values.to_numpy()[order], len(ratings.item_ids))

    def score_pairs(self, queries: Queries, items: Codes) -> Floats:
        found = self._values.find(queries.rows, items)
        return np.where(found < 0, np.nan, self._values.values[found])

    def best_items(self, queries: Queries, allowed: Flags, n: int, exclude_seen: bool) -> Listed:
        """The lists as they were handed in."""
        own = self._values.take(queries.rows)
        owners = own.row_codes().astype(np.intp)
        order, ranks = (
            np.lexsort((-own.values, owners)),
            np.arange(len(owners)) - own.starts[owners],
        )
        kept = order[ranks < n]
        return Listed(owners[kept], ranks[ranks < n] + 1, own.indices[kept], own.values[kept])

    def require_made_for(self, folds: Folds, ranking: Ranking) -> None:
        """Refuse a file that does not answer exactly what this split asks."""
        users, items = self._codes(folds.ratings)
        self._refuse(self._rows.duplicated([USER, ITEM]).to_numpy(), "repeat a pair")
        if self.has_lists:
            self._require_lists(folds, ranking, users, items)
        elif folds.ratings.implicit or not ranking.error_metrics:
            raise DataError(
                "It holds predictions, but only lists are judged here. A file of lists has the "
                "columns user, rank and item."
            )
        else:
            self._require_pairs(folds, users, items)

    def _codes(self, ratings: Ratings) -> tuple[Codes, Codes]:
        if self._problem:
            raise DataError(self._problem)
        return ratings.user_ids.codes(self._rows[USER]), ratings.item_ids.codes(self._rows[ITEM])

    def _require_pairs(self, folds: Folds, users: Codes, items: Codes) -> None:
        tested, ratings = folds.tested, folds.ratings
        width = np.int64(len(ratings.item_ids))
        wanted = tested.users * width + tested.items
        given = np.where((users == UNKNOWN) | (items == UNKNOWN), -1, users * width + items)
        extra, missing = ~np.isin(given, wanted), np.flatnonzero(~np.isin(wanted, given))
        if len(missing):
            user, item = tested.users[missing[0]], tested.items[missing[0]]
            pair = _pair(ratings.user_ids.id(user), ratings.item_ids.id(item))
            said = (
                f"It lacks {len(missing):,} of the {counted(len(wanted), 'pair')}, such as {pair}."
            )
            if extra.any():
                said += f" {self._rows_that(extra, 'have a pair that is not asked for')}"
            if extra.mean() > 0.5:
                said = f"It seems to be made for another split. {said} {_SAME_SPLIT}"
            raise DataError(said)
        self._refuse(extra, "have a pair that is not asked for")

    def _require_lists(self, folds: Folds, ranking: Ranking, users: Codes, items: Codes) -> None:
        if len(folds) > 1 or ranking.negatives:
            raise OptionError("A file of lists is judged on a single fold, and among all items.")
        fold = folds[0]
        self._refuse(self._rows.duplicated([USER, RANK]).to_numpy(), "repeat a user's rank")
        self._refuse((users == UNKNOWN) | (items == UNKNOWN), "have an id that the data lacks")
        if ranking.exclude_seen:
            self._refuse(
                fold.known.by_user.find(users, items) >= 0,
                "list an item that the user has had",
                " Either it is made for another split, or it has to leave such items out.",
            )
        judged = np.unique(fold.test.user_codes[to_find(fold, ranking)])
        if len(missing := np.setdiff1d(judged[fold.known.counts("user")[judged] > 0], users)):
            raise DataError(
                f"It has no list for {counted(len(missing), 'user')} of the test, such as "
                f"{quoted(fold.test.user_ids.id(missing[0]))}. {_SAME_SPLIT}"
            )

    def _refuse(self, rows: Flags, fault: str, advice: str = "") -> None:
        if rows.any():
            raise DataError(self._rows_that(rows, fault) + advice)

    def _rows_that(self, rows: Flags, fault: str) -> str:
        first = self._rows.iloc[int(rows.argmax())]
        return f"Rows that {fault}: {rows.sum():,}, such as {_pair(first[USER], first[ITEM])}."


def _pair(user: str, item: str) -> str:
    return f"user {quoted(user)} with item {quoted(item)}"


def submissions(
    sources: Iterable[Source], limits: Limits = LIMITS, name: str | None = None
) -> list[Submission]:
    """One for each table in these files, as a zip or a workbook may hold a whole class's."""
    found = []
    for source in sources:
        own = name or _stem(name_of(source) or "predictions")
        file = os.fspath(source) if isinstance(source, str | os.PathLike) else name_of(source)
        try:
            parts = parts_of(source, limits)
        except InputError as error:
            found.append(Submission(own, file, error))
            continue
        for inside, part in parts.items():
            found.append(Submission(own if len(parts) == 1 else _stem(inside), file, _read(part)))
    return found


def predictions(
    source: Source | list[Source], name: str | None = None
) -> Submission | list[Submission]:
    """Predictions or lists that were made elsewhere, to put among the methods of `compare`.

    `source` is a path, an open binary file or a DataFrame, with the columns user, item and
    prediction; or user, rank and item. It is named by its file, unless it is given a `name`.
    A list of sources, or a zip of several files, gives a list, which `compare` takes as it is.
    """
    several = isinstance(source, list | tuple)
    found = submissions(source if isinstance(source, list | tuple) else [source], name=name)
    return found if several or len(found) > 1 else found[0]


def _read(part: Part) -> pd.DataFrame | InputError:
    try:
        return read_answers(part)
    except InputError as error:
        return error


def _stem(file: str) -> str:
    """With its folder inside a zip, as each student's may hold a file of the same name."""
    path = PurePosixPath(file.removesuffix(".gz"))
    return str(path.parent / path.stem)
