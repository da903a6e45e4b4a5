"""What a neighbourhood model takes from each rating before averaging, and adds back after."""

from copy import copy
from typing import Literal, Self

import numpy as np

from recengine.dataset.arrays import UNKNOWN, Codes, Floats, lookup
from recengine.dataset.biases import Biases
from recengine.dataset.ids import Side, other_side
from recengine.dataset.ratings import Ratings
from recengine.dataset.sparse import Sparse
from recengine.neighbours.measures import centred

CenteringName = Literal["none", "mean", "zscore", "baseline"]
Fallback = Literal["auto", "global-mean", "user-mean", "item-mean"]
_MEANS_OF: dict[Fallback, tuple[Side, ...]] = {
    "global-mean": (),
    "user-mean": ("user",),
    "item-mean": ("item",),
}


class Centering:
    """A rating is `centre + spread * deviation`. Rows are the side that neighbours come from."""

    def __init__(
        self,
        ratings: Ratings,
        side: Side,
        name: CenteringName,
        biases: Biases | None,
        fallback: Fallback,
    ):
        self.name, self.side, self._fallback = name, side, fallback
        self._mean = ratings.mean
        self._biases = biases if name == "baseline" else None
        self._means = {each: ratings.by(each).row_means() for each in (side, other_side(side))}
        self._set_centres()
        self.spreads = np.ones(len(self._by_row))
        if name == "zscore":
            # Ratings that are all equal have no spread of their own, so they borrow everyone's.
            self._usual_spread = float(ratings.values.std()) or 1.0
            self.spreads = self._spreads_of(ratings.by(side), self._by_row)

    def _set_centres(self) -> None:
        means = self._means[self.side]
        self._by_row = np.zeros(len(means)) if self.name == "none" else means
        self._by_column = np.zeros(len(self._means[other_side(self.side)]))
        if self._biases is not None:
            user, item = self._biases.mean + self._biases.user, self._biases.item
            self._by_row, self._by_column = (user, item) if self.side == "user" else (item, user)

    def _spreads_of(self, rows: Sparse, means: Floats) -> Floats:
        squares = centred(rows, means, self._by_column).values ** 2
        spreads = np.sqrt(rows.with_values(squares).row_means())
        return np.where(spreads > 0, spreads, self._usual_spread)

    def with_newcomers(self, histories: Sparse, biases: Biases | None) -> Self:
        """A copy with more users at the end. `biases` end with theirs."""
        joined, means = copy(self), histories.row_means()
        joined._biases = None if self._biases is None else biases
        joined._means = self._means | {"user": np.append(self._means["user"], means)}
        joined._set_centres()
        if self.side == "user":
            scaled = self.name == "zscore"
            spreads = self._spreads_of(histories, means) if scaled else np.ones(len(means))
            joined.spreads = np.append(self.spreads, spreads)
        return joined

    def centres(self, rows: Codes, columns: Codes) -> Floats:
        return self._by_row[rows] + self._by_column[columns]

    def deviations(self, columns: Sparse, first: int = 0) -> Floats:
        """The deviations of the ratings in `columns`, which start at column number `first`."""
        if self.name == "none":
            return columns.values
        own = self._by_column[first : first + columns.height]
        deviations = centred(columns, own, self._by_row).values
        return deviations / self.spreads[columns.indices] if self.name == "zscore" else deviations

    def centred_rows(self, rows: Sparse) -> Sparse:
        """The same deviations, row by row."""
        if self.name == "none":
            return rows
        rows = centred(rows, self._by_row[: rows.height], self._by_column)
        if self.name == "zscore":
            return rows.with_values(rows.values / self.spreads[rows.row_codes()])
        return rows

    def without_neighbours(self, users: Codes, items: Codes) -> Floats:
        """The best guess where no neighbour helps. For known ids and any centering, the centre."""
        if self._biases is not None and self._fallback == "auto":
            return self._biases.expected(users, items)
        guesses = np.full(len(users), self._mean)
        for side in reversed(self._sides_to_try):
            guesses = lookup(self._means[side], users if side == "user" else items, guesses)
        if self.name == "none" or self._fallback == "auto":
            return guesses
        centres = self.centres(*((users, items) if self.side == "user" else (items, users)))
        return np.where((users == UNKNOWN) | (items == UNKNOWN), guesses, centres)

    def guess_parts(self) -> tuple[Floats, Floats]:
        """`without_neighbours` for known ids, as a part for each row plus one for each column."""
        if self.name != "none":
            return self._by_row, self._by_column
        if not self._sides_to_try:
            return self._by_row + self._mean, self._by_column
        (side,) = self._sides_to_try
        means = self._means[side]
        return (means, self._by_column) if side == self.side else (self._by_row, means)

    def terms_without_neighbours(self, user: int, item: int) -> dict[str, float]:
        """`without_neighbours` for one pair, in named parts."""
        has_centre = self.name != "none" and UNKNOWN not in (user, item)
        if self._biases is not None and (has_centre or self._fallback == "auto"):
            return self._biases.terms(user, item)
        for side in (self.side,) if has_centre else self._sides_to_try:
            if (code := user if side == "user" else item) != UNKNOWN:
                return {f"{side.capitalize()}'s mean": self._means[side][code]}
        return {"Global mean": self._mean}

    @property
    def common_terms(self) -> int:
        """How many of `terms_without_neighbours` are the same for every item."""
        return 1 if self._biases is None else 2

    @property
    def _sides_to_try(self) -> tuple[Side, ...]:
        if self._fallback != "auto":
            return _MEANS_OF[self._fallback]
        return ("item",) if self.name == "none" else (self.side, other_side(self.side))
