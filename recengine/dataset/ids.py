"""The one id space: ids are text, kept in sorted order, and known inside by position."""

from collections.abc import Iterable
from difflib import get_close_matches
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from recengine.dataset.arrays import UNKNOWN, Codes, Flags
from recengine.errors import UnknownIdError

Side = Literal["user", "item"]
Id = str | int
OneOrMany = Id | Iterable[Id]

_NEAR_MATCHES = 3
_MOST_COMPARED_FOR_SPELLING = 20_000


def other_side(side: Side) -> Side:
    return "item" if side == "user" else "user"


def as_text(ids: Any) -> pa.Array:
    """One id or many as text, so that 31, 31.0 and "31" are the same id."""
    if isinstance(ids, str) or not isinstance(ids, Iterable):
        ids = [ids]
    if not isinstance(ids, np.ndarray | pd.Series | pd.Index | pa.Array | pa.ChunkedArray):
        ids = list(ids)
    try:
        array = ids if isinstance(ids, pa.Array | pa.ChunkedArray) else pa.array(ids)
    except (pa.ArrowException, OverflowError):  # numbers and text in one list, or huge numbers
        array = pa.array([None if pd.isna(one) else _one_as_text(one) for one in ids])
    if pa.types.is_floating(array.type):  # Arrow would write large ones with an exponent
        array = pa.array([None if pd.isna(one) else _one_as_text(one) for one in array.to_pylist()])
    text = array.cast(pa.large_string())
    return text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text


def _one_as_text(one: object) -> str:
    return str(int(one)) if isinstance(one, float) and one.is_integer() else str(one)


class Ids:
    """The users, or the items, of some ratings. `titles` has a null where there is no title.

    Of two with one title, a `preferred` one keeps it as its label.
    """

    def __init__(
        self,
        side: Side,
        ids: pa.Array,
        titles: pa.Array | None = None,
        preferred: Flags | None = None,
    ) -> None:
        self.side: Side = side
        self.text = ids
        self.titles = titles
        self.preferred = preferred

    @classmethod
    def encode(cls, side: Side, column: Any) -> tuple["Ids", Codes]:
        """The distinct ids of a column without nulls, and the code of each of its cells."""
        encoded = pc.dictionary_encode(as_text(column))
        order = pc.sort_indices(encoded.dictionary).to_numpy()
        ranks = np.empty(len(order), np.int32)
        ranks[order] = np.arange(len(order))
        return cls(side, encoded.dictionary.take(order)), ranks[encoded.indices.to_numpy()]

    def __len__(self) -> int:
        return len(self.text)

    def __contains__(self, one: Id) -> bool:
        return bool(self.codes(one)[0] != UNKNOWN)

    def take(self, codes: NDArray[np.integer]) -> "Ids":
        """The id space of these ascending codes alone."""
        titles = None if self.titles is None else self.titles.take(codes)
        return Ids(self.side, self.text.take(codes), titles)

    def union(self, other: "Ids") -> "Ids":
        """The ids of both, without titles."""
        return Ids.encode(self.side, pa.concat_arrays([self.text, other.text]))[0]

    def codes(self, ids: OneOrMany) -> Codes:
        """The code of each id, `UNKNOWN` for those that are not here."""
        found = pc.index_in(as_text(ids), value_set=self.text).fill_null(UNKNOWN)
        return np.array(found, dtype=np.int32)

    def code(self, name: Id) -> int:
        """The code of the id or title that a person asked for, or an error with near matches."""
        text = as_text(name)[0].as_py() or ""
        for names in (self.text, self._labels):
            if (code := pc.index(names, text).as_py()) != UNKNOWN:
                return int(code)
        raise self.unknown(text)

    def unknown(self, name: str) -> UnknownIdError:
        """The error for a name that is not here, with near matches."""
        near = list(self.search(name)[:_NEAR_MATCHES])
        if not near:
            names = self._searchable[:_MOST_COMPARED_FOR_SPELLING].to_pylist()
            wanted = _plain(as_text(name))[0].as_py()
            near = [names.index(one) for one in get_close_matches(wanted, names, _NEAR_MATCHES)]
        listed = ", ".join(self._label_with_id(code) for code in near)
        hint = f" Near matches: {listed}." if listed else ""
        return UnknownIdError(f'There is no {self.side} "{name}" in these ratings.{hint}')

    def ids(self, codes: NDArray[np.integer]) -> pd.Series:
        """Missing for an `UNKNOWN` code."""
        return self.text.take(pa.array(codes, mask=codes == UNKNOWN)).to_pandas()

    def id(self, code: int) -> str:
        return str(self.text[code].as_py())

    def labels(self, codes: NDArray[np.integer]) -> list[str]:
        """What people know them by: the title where there is one, else the id. No two are alike."""
        return list(self._labels.take(codes).to_pylist())

    def label(self, code: int) -> str:
        return str(self._labels[code].as_py())

    def search(self, query: str, priority: NDArray[np.integer] | None = None) -> Codes:
        """Those whose id is the query or whose label has all its words.

        Case and accents do not count. An exact match leads, then the highest `priority`.
        """
        wanted = _plain(as_text(query.strip()))[0].as_py()
        exact = np.array(pc.equal(self.text, query.strip()))
        exact |= np.array(pc.equal(self._searchable, wanted))
        matches = np.ones(len(self), bool)
        for word in wanted.split():
            matches &= np.array(pc.match_substring(self._searchable, word))
        codes = np.flatnonzero(exact | matches)
        rank = np.array(pc.utf8_length(self._labels)) if priority is None else -priority
        return codes[np.lexsort((rank[codes], ~exact[codes]))].astype(np.int32)

    def _label_with_id(self, code: int) -> str:
        label, one = self.label(code), self.id(code)
        return f'"{one}"' if label == one else f'"{one}" ({label})'

    @cached_property
    def _labels(self) -> pa.Array:
        if self.titles is None:
            return self.text
        ids = self.text.to_pandas()
        labels = self.titles.to_pandas().fillna(ids)
        shared = labels.duplicated(keep=False)
        if self.preferred is not None:
            shared[self.preferred] = labels[self.preferred].duplicated(keep=False)
        return as_text(labels.mask(shared, labels + " [" + ids + "]"))

    @cached_property
    def _searchable(self) -> pa.Array:
        return _plain(self._labels)


def _plain(text: pa.Array) -> pa.Array:
    decomposed = pc.utf8_normalize(pc.utf8_lower(text), "NFKD")
    return pc.replace_substring_regex(decomposed, r"\p{Mn}", "")
