"""The one id space: ids are text, kept in sorted order, and known inside by position."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import accumulate
from typing import Any, Literal
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from rapidfuzz import fuzz, process

from recengine.dataset.arrays import UNKNOWN, Codes, Flags
from recengine.dataset.titles import Matcher, Title, words
from recengine.errors import DataError, UnknownIdError

Side = Literal["user", "item"]
Id = str | int
OneOrMany = Id | Iterable[Id]

_TEXT = pd.StringDtype("pyarrow", np.nan)
_TEXT_IN_ARROW = pa.large_string()
_NEAR_MATCHES = 3
_CLOSE = 70
"""Out of 100, for a near match by its spelling."""
_FEW = 8


def other_side(side: Side) -> Side:
    return "item" if side == "user" else "user"


def as_text(ids: Any) -> pa.Array:
    """One id or many as text, so that 31, 31.0 and "31" are the same id."""
    if isinstance(ids, Ids):
        return ids.text
    if isinstance(ids, pa.LargeStringArray):
        return ids
    if type(ids) in (str, int):
        return _of_few([str(ids)])
    if pd.api.types.is_scalar(ids) or isinstance(ids, pa.Scalar | UUID):
        ids = [ids]
    if isinstance(ids, Mapping) or not isinstance(ids, Iterable) or getattr(ids, "ndim", 1) != 1:
        raise DataError(f"Ids are needed here, one or a list of them, not {type(ids).__name__}.")
    if not isinstance(ids, np.ndarray | pd.Series | pd.Index | pa.Array | pa.ChunkedArray):
        ids = list(ids)
    try:
        array = ids if isinstance(ids, pa.Array | pa.ChunkedArray) else pa.array(ids)
    except (pa.ArrowException, OverflowError):  # numbers and text in one list, or huge numbers
        array = pa.array([None if pd.isna(one) else _one_as_text(one) for one in ids])
    if pa.types.is_floating(array.type):  # Arrow would write large ones with an exponent
        array = pa.array([None if pd.isna(one) else _one_as_text(one) for one in array.to_pylist()])
    if pa.types.is_nested(array.type):
        raise DataError("Ids are needed here, one or a list of them, not a list of lists or pairs.")
    text = array.cast(pa.large_string())
    return text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text


def as_column(text: pa.Array, places: NDArray[np.integer]) -> pd.api.extensions.ExtensionArray:
    """The texts at these places, for a DataFrame; missing at `UNKNOWN`."""
    if len(places) <= 2 * _FEW and UNKNOWN not in (listed := places.tolist()):
        texts = {place: text[place].as_py() for place in set(listed)}
        taken = _of_few([texts[place] for place in listed])
    else:
        taken = text.take(pa.array(places, mask=places == UNKNOWN))
    return pd.arrays.ArrowStringArray(taken, dtype=_TEXT)


def _of_few(texts: list[str]) -> pa.Array:
    """Arrow's own `array` and `take` would be most of the time of a single list."""
    encoded = list(map(str.encode, texts))
    ends = np.array([0, *accumulate(map(len, encoded))], np.int64)
    buffers = [None, pa.py_buffer(ends), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(_TEXT_IN_ARROW, len(texts), buffers, 0)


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
        if len(text := as_text(ids)) <= _FEW:  # a hash table of all ids would take far longer
            return np.array([self._find(one) for one in text.to_pylist()], np.int32)
        return np.array(pc.index_in(text, value_set=self.text).fill_null(UNKNOWN), dtype=np.int32)

    def _find(self, one: str | None) -> int:
        code = bisect_left(self.text, one or "", key=pa.LargeStringScalar.as_py)
        return code if code < len(self) and self.text[code].as_py() == one else UNKNOWN

    def resolve(self, names: OneOrMany) -> Codes:
        """Like `codes`, for what a person asks for: an item may go by its title too."""
        text = as_text(names)
        codes = self.codes(text)
        if self.side == "item" and (missing := np.flatnonzero(codes == UNKNOWN)).size:
            others = text.take(missing).fill_null("").dictionary_encode()
            found = np.array(pc.index_in(others.dictionary, self._labels).fill_null(UNKNOWN))
            # A number is an id. So is one word, unless it can be a title.
            worded = r"\pL" if self.titles is not None else r"\pL.* "
            for place in np.flatnonzero(
                np.array(pc.match_substring_regex(others.dictionary, worded)) & (found < 0)
            ):
                found[place] = self._titled(others.dictionary[place].as_py())
            codes[missing] = found[others.indices]
        return codes

    def code(self, name: Id) -> int:
        """The code of the id or title that a person asked for, or an error with near matches."""
        if len(text := as_text(name)) != 1:
            raise DataError(f"One {self.side} is needed here, not {len(text):,}.")
        if (code := int(self.resolve(text)[0])) == UNKNOWN:
            raise self.unknown(text[0].as_py() or "")
        return code

    def _titled(self, name: str) -> int:
        title = Title.of(name)
        codes = self.matcher.named(title) if self.titles is not None or title.year else []
        if len(codes) > 1:
            listed = ", ".join(map(self._label_with_id, codes[:_NEAR_MATCHES]))
            raise UnknownIdError(f'Several items are called "{name}". Near matches: {listed}.')
        return codes[0] if codes else UNKNOWN

    @cached_property
    def matcher(self) -> Matcher:
        """Without titles, the ids may well be titles."""
        return Matcher((self.text if self.titles is None else self.titles).to_pylist())

    def unknown(self, name: str) -> UnknownIdError:
        """The error for a name that is not here, with near matches."""
        near = list(self.search(name)[:_NEAR_MATCHES])
        if not near:
            names = self._searchable.to_pylist()
            wanted = f" {' '.join(words(name))} "
            close = process.extract(
                wanted, names, scorer=fuzz.ratio, limit=_NEAR_MATCHES, score_cutoff=_CLOSE
            )
            near = [code for _, _, code in close]
        listed = ", ".join(self._label_with_id(code) for code in near)
        hint = f" Near matches: {listed}." if listed else ""
        return UnknownIdError(f'There is no {self.side} "{name}" in these ratings.{hint}')

    def ids(self, codes: NDArray[np.integer]) -> pd.Series:
        """Missing for an `UNKNOWN` code."""
        return pd.Series(as_column(self.text, codes), copy=False)

    def id(self, code: int) -> str:
        return str(self.text[code].as_py())

    def labels(self, codes: NDArray[np.integer]) -> list[str]:
        """What people know them by: the title where there is one, else the id. No two are alike."""
        return list(self._labels.take(codes).to_pylist())

    def label(self, code: int) -> str:
        return str(self._labels[code].as_py())

    def search(self, query: str, priority: NDArray[np.integer] | None = None) -> Codes:
        """Those whose title or id is the query, or whose label has all its words.

        Case, accents and punctuation do not count. The very title leads, then the id, then whole
        words, words that start so, and the rest; among equals, the highest `priority`.
        """
        wanted, everywhere = words(query), np.ones(len(self), bool)
        tiers = []
        for pattern in (" {} ", " {}", "{}"):
            found = (pc.match_substring(self._searchable, pattern.format(word)) for word in wanted)
            tiers.append(np.all([everywhere, *map(np.asarray, found)], axis=0))
        fit = np.sum(tiers, axis=0) * bool(wanted or not query.strip())
        fit[np.asarray(pc.equal(self._searchable, f" {' '.join(wanted)} "))] = 4
        fit[np.asarray(pc.equal(self.text, query.strip()))] = 5
        if self.side == "item" and wanted:
            fit[self.matcher.named(Title.of(query))] += 6
        codes = np.flatnonzero(fit)
        rank = np.array(pc.utf8_length(self._labels)) if priority is None else -priority
        return codes[np.lexsort((rank[codes], -fit[codes]))].astype(np.int32)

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
        """Each label's words, with a space before and after each."""
        return as_text([f" {' '.join(words(label))} " for label in self._labels.to_pylist()])
