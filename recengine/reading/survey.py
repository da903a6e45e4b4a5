"""What each column is, settled once from its name and its contents."""

import re
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from recengine.reading.contents import Contents
from recengine.reading.names import (
    EXACT,
    IN_A_GRID,
    LIKELY,
    MARGIN,
    POSSIBLE,
    Meaning,
    meaning,
    says_nothing,
)

ENOUGH_ROWS = 10
"""Fewer rows say too little to overrule a header or custom."""
MANY_COLUMNS = 5
"""So many on one scale are no coincidence."""
SEVERAL = 3
MOSTLY = 0.7


class Survey(Contents):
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
        if self._numbers_the_rows(column, said.role):
            return Meaning(MARGIN, EXACT)
        if said.rank == EXACT:
            return said
        if self.is_dates(column):
            return Meaning("time" if is_nameless or said.role == "time" else "other", LIKELY)
        tests = {
            "user": self.varies,  # a form may call everybody "anonymous"
            "name": self.varies,
            "time": self.holds_times,
            Meaning("rating", POSSIBLE): self.holds_values,  # a "note" may be a remark
            Meaning("count", POSSIBLE): self.holds_values,
        }
        bears_out = tests.get(said, tests.get(said.role, self.filled))
        if is_nameless:
            said, bears_out = Meaning("time", POSSIBLE), self._holds_times_not_ids
        if bears_out(column):
            return said
        return Meaning(MARGIN, EXACT) if self.is_passed_over(column) else Meaning()

    def _numbers_the_rows(self, column: int, role: str) -> bool:
        """Unless its name says so: a few ratings may count up by chance, and users may too."""
        if column > 0 or not self.counts_rows(0) or (np.diff(self.numbers(0)) < 0).any():
            return False
        enough = len(self.table) >= ENOUGH_ROWS or not self.table.names
        spare = len(self.all) - any(map(self.holds_times, self.all)) > SEVERAL
        return role == "index" or (role == "" and enough and spare)

    def _holds_times_not_ids(self, column: int) -> bool:
        """Long ids look like Unix times, but they recur, and come before the rating."""
        return self.holds_times(column) and (
            column > 1 or (len(self.all) > SEVERAL and not self.recurs(column))
        )

    @cached_property
    def roles(self) -> list[str]:
        """Those that leave little doubt. Among films, "Ice Age" is no age."""
        return [each.sure_role for each in self.meanings]

    def having(self, *roles: str, among: Iterable[int] | None = None) -> list[int]:
        """The columns that may have these roles; "" is for those with none."""
        return [c for c in (self.all if among is None else among) if self.meanings[c].role in roles]

    def best(self, *roles: str, among: Iterable[int] | None = None) -> list[int]:
        """The columns whose names fit best; an earlier role wins between equally good names."""
        ranks = {
            column: (self.meanings[column].rank, -roles.index(self.meanings[column].role))
            for column in self.having(*roles, among=among)
        }
        best = max(ranks.values(), default=None)
        return [column for column, rank in ranks.items() if rank == best]

    def unused(self, *taken: int) -> list[int]:
        """Those that are left, and that say something."""
        return sorted(self._telling.difference(taken))

    @cached_property
    def _telling(self) -> set[int]:
        return {
            column for column in self.all if self.filled(column) and self.roles[column] != MARGIN
        }

    def is_passed_over(self, column: int) -> bool:
        """It has no name among columns that have, as an index or a margin."""
        return bool(self.table.names) and not self.table.name(column)
