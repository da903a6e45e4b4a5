"""Names for the array types that the engine passes around."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Offsets = NDArray[np.int64]
Codes = NDArray[np.int32]
"""Positions in an `Ids`; `UNKNOWN` stands for an id that is not there."""

UNKNOWN = -1


def frozen[Scalar: np.generic](values: NDArray[np.generic], dtype: type[Scalar]) -> NDArray[Scalar]:
    """A contiguous, read-only view: safe to share, and one type for the compiled kernels."""
    view = np.ascontiguousarray(values, dtype=dtype).view()
    view.flags.writeable = False
    return view


def lookup(table: Floats, codes: Codes, unknown: float | Floats) -> Floats:
    """`table[codes]`, with `unknown` for the unknown ids."""
    return np.where(codes == UNKNOWN, unknown, table[codes])


def distinct(codes: Codes) -> tuple[Codes, Codes]:
    """The codes that occur, and where each of `codes` is among them."""
    occurs = np.bincount(codes + 1) > 0
    places = np.cumsum(occurs, dtype=np.int32) - 1
    return np.flatnonzero(occurs).astype(np.int32) - 1, places[codes + 1]


def places_among(kept: Flags) -> Codes:
    """For each code, its place among the kept ones, or `UNKNOWN`. The code `UNKNOWN` stays so."""
    return np.append(np.where(kept, np.cumsum(kept) - 1, UNKNOWN), UNKNOWN).astype(np.int32)
