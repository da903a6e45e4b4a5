"""A column as its distinct texts and a code for each cell, so that each text is read once."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from recengine.dataset.arrays import Codes, Flags
from recengine.dataset.ids import as_text

_INVISIBLE_ENDS = r"^[\s\pZ\x00\x{200B}\x{FEFF}]+|[\s\pZ\x00\x{200B}\x{FEFF}]+$"


class Cells(NamedTuple):
    text: pa.Array
    """Tidy and distinct, with "" for a blank."""
    codes: Codes

    @classmethod
    def of(cls, *columns: pa.ChunkedArray | pa.Array) -> "Cells":
        """The cells of the columns, one column after another."""
        chunks = [c for column in columns for c in getattr(column, "chunks", [column]) if len(c)]
        parts = []
        for kind, alike in groupby(chunks, lambda chunk: chunk.type):
            if pa.types.is_dictionary(kind):  # only the texts that occur, and each just once
                for chunk in alike:
                    places, codes = _encoded([chunk.indices])
                    parts.append(cls(tidy(as_text(chunk.dictionary.take(places))), codes))
            else:
                values, codes = _encoded(list(alike))
                parts.append(cls(tidy(as_text(values)), codes))
        return cls.stacked(parts)

    @classmethod
    def stacked(cls, parts: Sequence["Cells"]) -> "Cells":
        if not parts:
            return cls(as_text([]), np.empty(0, np.int32))
        text, merged = _encoded([as_text(part.text) for part in parts])
        if len(parts) == 1 and len(text) == len(merged):
            return parts[0]
        starts = np.cumsum([0, *(len(part.text) for part in parts)])
        codes = [merged[start:][part.codes] for start, part in zip(starts, parts, strict=False)]
        return cls(text, np.concatenate(codes))

    def beside(self, other: "Cells") -> "Cells":
        """Each cell with the other's after a space, as a first name and a last."""
        codes, pairs = pd.factorize(self.codes.astype(np.int64) * len(other.text) + other.codes)
        firsts, seconds = np.divmod(pairs, len(other.text))
        texts = self.text.take(firsts), other.text.take(seconds)
        joined = pc.binary_join_element_wise(*texts, pa.scalar(" ", pa.large_string()))
        return Cells.stacked([Cells(tidy(joined), codes.astype(np.int32))])

    def take(self, rows: NDArray[np.integer] | Flags) -> "Cells":
        return Cells(self.text, self.codes[rows])

    def filled(self) -> Flags:
        return matches(self.text, r"(?s).")[self.codes]


def _encoded(arrays: list[pa.Array]) -> tuple[pa.Array, Codes]:
    chunks = pc.dictionary_encode(pa.chunked_array(arrays), null_encoding="encode").chunks
    if not chunks:
        return arrays[0], np.empty(0, np.int32)
    return chunks[-1].dictionary, np.concatenate([chunk.indices.to_numpy() for chunk in chunks])


def tidy(text: pa.Array) -> pa.Array:
    """Without the differences that nobody can see: outer spaces, and how accents are composed."""
    text = pc.replace_substring_regex(text.fill_null(""), _INVISIBLE_ENDS, "")
    text = pc.replace_substring_regex(text, r"[\x{A0}\x{202F}]", " ")
    return pc.utf8_normalize(pc.replace_substring_regex(text, r"\r\n?", "\n"), "NFC")


def matches(text: pa.Array, pattern: str) -> Flags:
    return np.array(pc.match_substring_regex(text, pattern).fill_null(False), bool)


def rewritten(text: pa.Array, *rules: tuple[str, str]) -> pa.Array:
    for pattern, replacement in rules:
        text = pc.replace_substring_regex(text, pattern, replacement)
    return text
