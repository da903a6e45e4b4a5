"""What a neighbourhood model takes from each rating before averaging, and adds back after."""

from typing import Literal

import numpy as np

from recengine.arrays import UNKNOWN, Codes, Floats, lookup
from recengine.biases import Biases
from recengine.ids import Side, other_side
from recengine.ratings import Ratings
from recengine.similarity.measures import centred

CenteringName = Literal["none", "mean", "zscore", "baseline"]


class Centering:
    """A rating is `centre + spread * deviation`. Rows are the side that neighbours come from."""

    def __init__(self, ratings: Ratings, side: Side, name: CenteringName, biases: Biases | None):
        self.name, self.side = name, side
        self._mean = ratings.mean
        self._biases = biases if name == "baseline" else None
        self._means = {each: ratings.by(each).row_means() for each in (side, other_side(side))}
        rows = ratings.by(side)
        self._by_row, self._by_column = np.zeros(rows.height), np.zeros(rows.width)
        self.spreads = np.ones(rows.height)
        if self._biases is not None:
            user, item = self._biases.mean + self._biases.user, self._biases.item
            self._by_row, self._by_column = (user, item) if side == "user" else (item, user)
        elif name != "none":
            self._by_row = self._means[side]
        if name == "zscore":
            squares = centred(rows, self._by_row, self._by_column).values ** 2
            spreads = np.sqrt(rows.row_sums(squares) / rows.counts())
            # Ratings that are all equal have no spread of their own, so they borrow everyone's.
            self.spreads = np.where(spreads > 0, spreads, ratings.values.std() or 1.0)

    def centres(self, rows: Codes, columns: Codes) -> Floats:
        return self._by_row[rows] + self._by_column[columns]

    def deviations(self, ratings: Ratings) -> Floats:
        """Every rating's deviation, column by column."""
        columns = ratings.by(other_side(self.side))
        if self.name == "none":
            return columns.values
        deviations = centred(columns, self._by_column, self._by_row).values
        return deviations / self.spreads[columns.indices] if self.name == "zscore" else deviations

    def without_neighbours(self, users: Codes, items: Codes) -> Floats:
        """The best guess where no neighbour helps. For known ids and any centering, the centre."""
        if self._biases is not None:
            return self._biases.expected(users, items)
        guesses = np.full(len(users), self._mean)
        for side in reversed(self._sides_to_try):
            guesses = lookup(self._means[side], users if side == "user" else items, guesses)
        return guesses

    def terms_without_neighbours(self, user: int, item: int) -> dict[str, float]:
        """`without_neighbours` for one pair, in named parts."""
        if self._biases is not None:
            return self._biases.terms(user, item)
        for side in self._sides_to_try:
            if (code := user if side == "user" else item) != UNKNOWN:
                return {f"{side.capitalize()}'s mean": self._means[side][code]}
        return {"Global mean": self._mean}

    @property
    def _sides_to_try(self) -> tuple[Side, ...]:
        return ("item",) if self.name == "none" else (self.side, other_side(self.side))
