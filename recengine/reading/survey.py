"""What each column holds, judged by its name and by rows from all over the table."""

from collections.abc import Container
from functools import cached_property

import numpy as np

from recengine.reading.cells import Cells, matches
from recengine.reading.names import meaning, side_shown, sure_role
from recengine.reading.numbers import read_numbers, read_votes
from recengine.reading.table import Table
from recengine.reading.times import DATE

TOP_OF_SCALE = 10
"""Most rating scales end here or lower."""
_CELLS_SAMPLED = 50_000
_FEWEST_ROWS_SAMPLED = 100
_UNIX_TIMES = [(6e8, 3e9), (6e11, 3e12)]
"""From 1989 to 2065, in seconds and in milliseconds."""


class Survey:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.all = range(len(table.columns))
        self.meanings = [meaning(table.name(column)) for column in self.all]
        self.roles = [sure_role(table.name(column)) for column in self.all]
        """The role of each column whose name leaves little doubt, else ""."""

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
    def has_only_votes(self) -> bool:
        """Whether yes, no or ticks stand where a wide table would have numbers."""
        text, codes = self._cells
        numbers, votes = (~np.isnan(read(text))[codes[1:]] for read in (read_numbers, read_votes))
        return bool(self.table.names and votes.any(axis=1).sum() > 2 and not numbers.any())

    @cached_property
    def _sample(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        text, codes = self._cells
        numbers = read_votes(text) if self.has_only_votes else read_numbers(text)
        return numbers[codes], matches(text, r"\S")[codes], matches(text, DATE)[codes]

    def words(self, column: int) -> set[str]:
        text, codes = self._cells
        return set(text.take(np.unique(codes[column])).to_pylist()) - {""}

    def side_shown(self, column: int) -> str:
        return side_shown(list(self.words(column)))

    def numbers(self, column: int) -> np.ndarray:
        numbers = self._sample[0][column]
        return numbers[~np.isnan(numbers)]

    def filled(self, column: int) -> int:
        return int(self._sample[1][column].sum())

    def has_gaps(self, column: int) -> bool:
        return len(self.numbers(column)) < self._sample[0].shape[1]

    def is_numeric(self, column: int) -> bool:
        return len(self.numbers(column)) >= max(1, self.filled(column) / 2)

    def is_dates(self, column: int) -> bool:
        return bool(self._sample[2][column].sum() > self.filled(column) / 2)

    def is_unix_time(self, column: int) -> bool:
        usual = np.median(self.numbers(column)) if self.is_numeric(column) else 0
        return any(low < usual < high for low, high in _UNIX_TIMES)

    def is_on_a_scale(self, column: int) -> bool:
        numbers = np.abs(self.numbers(column))
        return self.is_numeric(column) and bool(np.mean(numbers <= TOP_OF_SCALE) > 0.9)

    def counts_rows(self, column: int) -> bool:
        """Whether it holds the numbers from 0 or 1 up, each once."""
        numbers = self.numbers(column)
        return (
            not self.has_gaps(column)
            and numbers.min() >= 0
            and numbers.max() <= len(self.table)
            and self.table.variety(column) == 1
        )

    def best(self, *roles: str, besides: Container[int | None] = ()) -> list[int]:
        """The columns whose names fit best; an earlier role wins between equally good names."""
        ranks = {
            column: (rank, -roles.index(role))
            for column, (role, rank) in enumerate(self.meanings)
            if role in roles and column not in besides
        }
        return [column for column, rank in ranks.items() if rank == max(ranks.values())]
