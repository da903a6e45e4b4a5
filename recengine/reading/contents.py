"""What each column holds, judged by rows from all over the table."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property

import numpy as np
import pyarrow as pa

from recengine.dataset.arrays import Flags, Floats
from recengine.errors import OptionError
from recengine.reading.cells import Cells, matches
from recengine.reading.names import side_shown
from recengine.reading.numbers import read_numbers, read_votes
from recengine.reading.scales import FAR_MARKS, TOP_OF_SCALE
from recengine.reading.table import Table
from recengine.reading.times import DATE

_RECURS = 0.9
"""Ids recur if there are fewer distinct ones than this share of their cells."""
_CELLS_SAMPLED = 20_000
_FEWEST_ROWS_SAMPLED = 100
_UNIX_TIMES = [(6e8, 3e9), (6e11, 3e12)]
"""From 1989 to 2065, in seconds and in milliseconds."""


class Contents:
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
    def _cells(self) -> Cells:
        """The sampled cells, with a row of codes for each column."""
        height = max(_FEWEST_ROWS_SAMPLED, _CELLS_SAMPLED // len(self.all))
        rows = np.linspace(0, len(self.table) - 1, min(height, len(self.table))).astype(int)
        columns = [column.take(rows) for column in self.table.columns]
        text, codes = Cells.of(*columns)
        return Cells(text, codes.reshape(len(columns), -1))

    @cached_property
    def _read(self) -> tuple[Callable[[pa.Array], Floats], Floats]:
        text, codes = self._cells
        numbers = read_numbers(text)
        if self.table.names and np.isnan(numbers)[codes[1:]].all():
            votes = read_votes(text)
            if (~np.isnan(votes))[codes[1:]].any(axis=1).sum() > 2:
                return read_votes, votes
        return read_numbers, numbers

    def read_values(self, text: pa.Array) -> Floats:
        """Yes, no or ticks may stand where a wide table would have numbers."""
        return self._read[0](text)

    @cached_property
    def _is_filled(self) -> Flags:
        return self._cells.filled()

    @cached_property
    def _dates(self) -> list[int]:
        text, codes = self._cells
        return list(matches(text, DATE)[codes].sum(axis=1).tolist())

    def words(self, column: int) -> set[str]:
        text, codes = self._cells
        return set(text.take(np.unique(codes[column])).to_pylist()) - {""}

    def codes(self, columns: Sequence[int]) -> np.ndarray:
        """A row for each column, with a number for each distinct text and -1 for a blank."""
        return np.where(self._is_filled[list(columns)], self._cells.codes[list(columns)], -1)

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
        return [numbers[~np.isnan(numbers)] for numbers in self._read[1][self._cells.codes]]

    def filled(self, column: int) -> int:
        return self._filled[column]

    @cached_property
    def _filled(self) -> list[int]:
        return list(self._is_filled.sum(axis=1).tolist())

    def is_mostly_filled(self, column: int) -> bool:
        return self.filled(column) > self._most_filled / 2

    @cached_property
    def _most_filled(self) -> int:
        return max(map(self.filled, self.all))

    def has_fractions(self, column: int) -> bool:
        return self.is_numeric(column) and bool((self.numbers(column) % 1).any())

    def holds_values(self, column: int) -> bool:
        text, codes = self._cells
        votes = ~np.isnan(read_votes(text.take(codes[column])))
        return len(self.numbers(column)) + int(votes.sum()) >= max(1, self.filled(column) / 2)

    def is_numeric(self, column: int) -> bool:
        return len(self.numbers(column)) >= max(1, self.filled(column) / 2)

    def is_dates(self, column: int) -> bool:
        return self._dates[column] > self.filled(column) / 2

    def is_digits(self, column: int) -> bool:
        text, codes = self._cells
        digits = matches(text.take(codes[column]), r"^[\d.e+-]+$")
        return bool(digits.sum() > self.filled(column) / 2)

    def holds_times(self, column: int) -> bool:
        numbers = self.numbers(column)
        unix = sum(
            np.count_nonzero((low < numbers) & (numbers < high)) for low, high in _UNIX_TIMES
        )
        return bool(self._dates[column] + unix > self.filled(column) / 2)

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

    def counts_rows(self, column: int) -> bool:
        """Whether it holds the numbers from 0 or 1 up, each once."""
        numbers = self.numbers(column)
        fitting = np.count_nonzero((numbers >= 0) & (numbers <= len(self.table)))
        return fitting == self._cells.codes.shape[1] and self.variety(column) == 1
