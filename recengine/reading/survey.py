"""What each column holds, judged by its name and by rows from all over the table."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property

import numpy as np
import pyarrow as pa

from recengine.dataset.arrays import Floats
from recengine.errors import OptionError
from recengine.reading.cells import Cells, matches
from recengine.reading.names import (
    EXACT,
    IN_A_GRID,
    LIKELY,
    MARGIN,
    PEOPLE,
    Meaning,
    meaning,
    says_nothing,
    side_shown,
)
from recengine.reading.numbers import read_numbers, read_votes
from recengine.reading.scales import FAR_MARKS, TOP_OF_SCALE
from recengine.reading.table import Table
from recengine.reading.times import DATE

ENOUGH_ROWS = 10
"""Fewer rows say too little to overrule a header or custom."""
MANY_COLUMNS = 5
"""So many on one scale are no coincidence."""
SEVERAL = 3
MOSTLY = 0.7
_RECURS = 0.9
"""Ids recur if there are fewer distinct ones than this share of their cells."""
_CELLS_SAMPLED = 20_000
_FEWEST_ROWS_SAMPLED = 100
_UNIX_TIMES = [(6e8, 3e9), (6e11, 3e12)]
"""From 1989 to 2065, in seconds and in milliseconds."""


class Survey:
    def __init__(self, table: Table, without: Sequence[int] = ()) -> None:
        self.table = table
        self.all = [column for column in range(len(table.columns)) if column not in without]
        """The columns that are considered."""
        if not self.all:
            raise OptionError("Every column is left out.")
        self.variety = cache(table.variety)
        """Unlike the rest, it looks at every row."""
        self._sharing: dict[tuple[int, ...], list[int]] = {}

    @cached_property
    def meanings(self) -> list[Meaning]:
        """What each column is. A plain word holds, and a lesser one if the cells bear it out."""
        names = list(map(self.table.name, self.all))
        in_grid = [name for name in names if re.fullmatch(IN_A_GRID, name)]
        # The words of a grid's question are about all of its columns, and name none.
        asked = set(in_grid if len(in_grid) >= SEVERAL else ())
        found = [Meaning()] * len(self.table.columns)
        for column, name in zip(self.all, names, strict=True):
            if name not in asked:
                found[column] = self._meaning(column, name)
        return found

    def _meaning(self, column: int, name: str) -> Meaning:
        said, is_nameless = meaning(name), says_nothing(name)
        if said.role in ("", "index") and self._numbers_the_rows(column):
            return Meaning(MARGIN, EXACT)
        if said.rank == EXACT:
            return said
        if self.is_dates(column):
            return Meaning("time" if is_nameless or said.role == "time" else "other", LIKELY)
        if self.is_passed_over(column):
            return Meaning(MARGIN, EXACT)
        bears_out = {
            **dict.fromkeys(PEOPLE, self.varies),  # a form may call everybody "anonymous"
            **dict.fromkeys(("rating", "count"), self._holds_values),  # a "note" may be a remark
            "time": self._holds_unix_times,
        }.get(said.role, self.filled)
        if is_nameless:
            said, bears_out = Meaning("time", LIKELY), self._holds_times_not_ids
        return said if bears_out(column) else Meaning()

    def _numbers_the_rows(self, column: int) -> bool:
        """Three columns have none to spare, and a few ids may count up by chance."""
        sure = len(self.table) >= ENOUGH_ROWS or not says_nothing(self.table.name(column))
        return column == 0 and len(self.all) > SEVERAL and sure and self.counts_rows(0)

    def _holds_times_not_ids(self, column: int) -> bool:
        """Long ids look like Unix times, but they recur, and come before the rating."""
        return self._holds_unix_times(column) and (
            column > 1 or (len(self.all) > SEVERAL and not self.recurs(column))
        )

    @cached_property
    def roles(self) -> list[str]:
        """Those that leave little doubt. Among films, "Ice Age" is no age."""
        return [each.sure_role for each in self.meanings]

    def having(self, *roles: str, among: Iterable[int] | None = None) -> list[int]:
        """The columns that may have these roles; "" is for those with none."""
        return [c for c in (self.all if among is None else among) if self.meanings[c].role in roles]

    @cached_property
    def _cells(self) -> Cells:
        """The sampled cells, with a row of codes for each column."""
        height = max(_FEWEST_ROWS_SAMPLED, _CELLS_SAMPLED // len(self.all))
        columns = self.table.columns
        if len(self.table) > height:
            rows = np.linspace(0, len(self.table) - 1, height).astype(int)
            columns = [column.take(rows) for column in columns]
        text, codes = Cells.of(*columns)
        return Cells(text, codes.reshape(len(columns), -1))

    @cached_property
    def read_values(self) -> Callable[[pa.Array], Floats]:
        """Yes, no or ticks may stand where a wide table would have numbers."""
        text, codes = self._cells
        numbers, votes = (~np.isnan(read(text))[codes[1:]] for read in (read_numbers, read_votes))
        only_votes = self.table.names and votes.any(axis=1).sum() > 2 and not numbers.any()
        return read_votes if only_votes else read_numbers

    @cached_property
    def _sample(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        text, codes = self._cells
        return (
            self.read_values(text)[codes],
            matches(text, r"\S")[codes],
            matches(text, DATE)[codes],
        )

    def words(self, column: int) -> set[str]:
        text, codes = self._cells
        return set(text.take(np.unique(codes[column])).to_pylist()) - {""}

    def codes(self, columns: Sequence[int]) -> np.ndarray:
        """A row for each column, with a number for each distinct text and -1 for a blank."""
        return np.where(self._sample[1][list(columns)], self._cells.codes[list(columns)], -1)

    def besides(self, *taken: int) -> list[int]:
        return sorted(set(self.all).difference(taken))

    def varies(self, column: int) -> bool:
        return len(self.words(column)) > 1

    def recurs(self, *columns: int) -> bool:
        return self.variety(*columns) <= _RECURS

    def follows(self, column: int, key: int) -> bool:
        """Whether rows with the same `key` have, for the most part, the same in this column."""
        codes = self.codes([key, column])
        keys, cells = codes[:, (codes >= 0).all(axis=0)].astype(np.int64)
        distinct, pairs = (len(np.unique(each)) for each in (keys, keys << 32 | cells))
        return pairs - distinct <= (len(keys) - distinct) / 4

    def side_shown(self, column: int) -> str:
        return side_shown(list(self.words(column)))

    def numbers(self, column: int) -> np.ndarray:
        return self._numbers[column]

    @cached_property
    def _numbers(self) -> list[np.ndarray]:
        return [numbers[~np.isnan(numbers)] for numbers in self._sample[0]]

    def filled(self, column: int) -> int:
        return self._filled[column]

    @cached_property
    def _filled(self) -> list[int]:
        return list(self._sample[1].sum(axis=1).tolist())

    def has_fractions(self, column: int) -> bool:
        return self.is_numeric(column) and bool((self.numbers(column) % 1).any())

    def _holds_values(self, column: int) -> bool:
        text, codes = self._cells
        votes = ~np.isnan(read_votes(text.take(codes[column])))
        return len(self.numbers(column)) + int(votes.sum()) > self.filled(column) / 2

    def is_numeric(self, column: int) -> bool:
        return len(self.numbers(column)) >= max(1, self.filled(column) / 2)

    def is_dates(self, column: int) -> bool:
        return bool(self._sample[2][column].sum() > self.filled(column) / 2)

    def is_digits(self, column: int) -> bool:
        text, codes = self._cells
        return bool(matches(text, r"^[\d.e+-]+$")[codes[column]].sum() > self.filled(column) / 2)

    def _holds_unix_times(self, column: int) -> bool:
        numbers = self.numbers(column)
        unix = sum(
            np.count_nonzero((low < numbers) & (numbers < high)) for low, high in _UNIX_TIMES
        )
        return bool(unix > self.filled(column) / 2)

    def _ratings(self, column: int) -> np.ndarray:
        """The sizes of its numbers, without those that may stand for "unrated"."""
        numbers = self.numbers(column)
        return np.abs(numbers[(numbers[:, None] != FAR_MARKS).all(axis=1)])

    def is_on_a_scale(self, column: int) -> bool:
        """But for a typo."""
        sizes = self._ratings(column)
        above = int(np.count_nonzero(sizes > TOP_OF_SCALE))
        words = 0 if self.is_numeric(column) else len(self.words(column)) - len(np.unique(sizes))
        return len(sizes) > max(2 * above, words) and above <= max(1, len(sizes) / 10)

    def sharing_a_scale(self, columns: Iterable[int]) -> list[int]:
        """Those whose numbers reach about where the numbers of most of them lie."""
        if (key := tuple(columns)) not in self._sharing:
            self._sharing[key] = self._sharing_a_scale(key)
        return self._sharing[key]

    def _sharing_a_scale(self, columns: Iterable[int]) -> list[int]:
        sizes = {column: self._ratings(column) for column in columns}
        middles = sorted(np.median(each) for each in sizes.values() if len(each))
        middle = max(middles[(len(middles) - 1) // 2], 1) if middles else 0
        return [
            column
            for column, each in sizes.items()
            if len(each) < self._cells.codes.shape[1] / 4  # too few to tell
            or max(middle, np.median(each)) <= TOP_OF_SCALE
            or each.min() / 2 <= middle <= each.max() * 2
        ]

    def is_ragged(self, columns: Iterable[int]) -> bool:
        return len(set(map(self.filled, columns)) - {0}) > 2

    def is_passed_over(self, column: int) -> bool:
        """It has no name among columns that have, as an index or a margin."""
        return bool(self.table.names) and not self.table.name(column)

    def counts_rows(self, column: int) -> bool:
        """Whether it holds the numbers from 0 or 1 up, each once."""
        numbers = self.numbers(column)
        fitting = np.count_nonzero((numbers >= 0) & (numbers <= len(self.table)))
        return fitting == self._cells.codes.shape[1] and self.variety(column) == 1

    def best(self, *roles: str, among: Iterable[int] | None = None) -> list[int]:
        """The columns whose names fit best; an earlier role wins between equally good names."""
        ranks = {
            column: (self.meanings[column].rank, -roles.index(self.meanings[column].role))
            for column in self.having(*roles, among=among)
        }
        best = max(ranks.values(), default=None)
        return [column for column, rank in ranks.items() if rank == best]
