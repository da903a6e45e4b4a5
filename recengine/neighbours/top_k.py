"""Choosing the k best of a few hundred candidates.

A heap mispredicts a branch at nearly every step. Bisecting for the cut-off only counts, which
compiles to vector code and is several times faster at these sizes.
"""

import numpy as np
from numpy.typing import NDArray

from recengine.runtime.kernels import kernel

Keys = NDArray[np.int32]

INELIGIBLE = -(2**31)


@kernel
def key_of(similarity: float) -> int:
    """An integer in the same order. In single precision, what differs by rounding is a tie."""
    bits = np.float32(similarity).view(np.int32)
    return bits if bits >= 0 else -(bits & 0x7FFFFFFF)  # type: ignore[return-value]


@kernel
def cut_off(keys: Keys, k: int) -> tuple[int, int]:
    """The key that the best k eligible ones reach, and how many reach it: over k only by ties."""
    lowest, highest, reaching = np.int32(2**31 - 1), np.int32(INELIGIBLE), np.int32(0)
    for place in range(len(keys)):
        key = keys[place]
        eligible = key != INELIGIBLE
        lowest = min(lowest, key if eligible else np.int32(2**31 - 1))
        highest = max(highest, key)
        reaching = np.int32(reaching + eligible)
    low, above, count = np.int64(lowest), np.int64(highest) + 1, np.int64(reaching)
    while count > k and above - low > 1:
        middle = np.int32((low + above) >> 1)
        reaching = np.int32(0)
        for place in range(len(keys)):
            reaching = np.int32(reaching + (keys[place] >= middle))
        enough = reaching >= k
        low = np.int64(middle) if enough else low
        count = np.int64(reaching) if enough else count
        above = above if enough else np.int64(middle)
    return low, count  # type: ignore[return-value]


@kernel
def places_reaching(keys: Keys, cut: int, places: Keys) -> None:
    """List the places whose key is at least `cut`, without a branch. `places` needs one spare."""
    found = np.uint64(0)
    for place in range(len(keys)):
        places[found] = place
        found += np.uint64(keys[place] >= cut)


@kernel
def break_ties(keys: Keys, cut: int, overlaps: Keys, places: Keys, k: int) -> None:
    """Move k of `places` to its front: all above the cut, then by overlap, then the earliest.

    `overlaps` follows `places`, and is overwritten.
    """
    for n in range(len(places)):
        if keys[places[n]] > cut:
            overlaps[n] = 2**31 - 2
    least, _ = cut_off(overlaps, k)
    room = k
    for overlap in overlaps:
        room -= overlap > least
    kept = 0
    for n in range(len(places)):
        if overlaps[n] > least or (overlaps[n] == least and room > 0):
            room -= overlaps[n] == least
            places[kept] = places[n]
            kept += 1
