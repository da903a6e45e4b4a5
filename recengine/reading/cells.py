"""A column as its distinct texts and a code for each cell, so that each text is read once."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from recengine.dataset.arrays import Codes, Flags
from recengine.dataset.ids import as_text

_INVISIBLE_ENDS = r"^[\s\pZ\x00\x{200B}\x{FEFF}]+|[\s\pZ\x00\x{200B}\x{FEFF}]+$"


class Cells(NamedTuple):
    text: pa.Array
    """Tidy, with "" for a blank."""
    codes: Codes

    @classmethod
    def of(cls, *columns: pa.ChunkedArray) -> "Cells":
        """The cells of the columns, one column after another."""
        if len({column.type for column in columns}) > 1:
            columns = tuple(column.cast(pa.large_string()) for column in columns)
        stacked = pa.chunked_array(
            [c for column in columns for c in column.chunks], columns[0].type
        )
        if not len(stacked):
            return cls(as_text([]), np.empty(0, np.int32))
        chunks = pc.dictionary_encode(stacked, null_encoding="encode").chunks
        codes = np.concatenate([chunk.indices.to_numpy() for chunk in chunks])
        return cls(tidy(as_text(chunks[-1].dictionary)), codes)

    def filled(self) -> Flags:
        return matches(self.text, r"(?s).")[self.codes]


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
