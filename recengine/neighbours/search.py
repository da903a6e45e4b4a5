"""The nearest neighbours for many queries at once. A query is a row and a list of candidates."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recengine.dataset.arrays import Codes, Floats, Offsets, frozen
from recengine.dataset.sparse import Sparse, sparse
from recengine.neighbours.kernels import accumulate, clear, finish, finish_without, new_records
from recengine.neighbours.measures import Space
from recengine.neighbours.top_k import INELIGIBLE, break_ties, cut_off, key_of, places_reaching
from recengine.runtime.kernels import kernel
from recengine.runtime.threads import THREADS, run_all

ALL = 2**31 - 1
"""A `k` that takes every eligible candidate."""

# A batch is small enough to cancel promptly and to keep its result in the processor's cache,
# and large enough to be worth a thread.
_MOST_STEPS_A_BATCH = 30_000_000
_LEAST_STEPS_A_BATCH = 300_000
_MOST_NEIGHBOURS_A_BATCH = 200_000
_STEPS_A_CANDIDATE = 5
_RANDOM_WRITE_COST = 2  # in sequential writes


class NeighbourSelection(NamedTuple):
    """Who may be a neighbour. Nobody is their own; ties go by overlap, then by id."""

    k: int = ALL
    min_overlap: int = 1
    positive_only: bool = False
    drop_target: bool = False
    """Measure the similarity without the query's own column."""
    min_k: int = 1
    """Where fewer are eligible, there are no neighbours at all."""


class Neighbours(NamedTuple):
    """Query q's neighbours are at `starts[q]:starts[q + 1]` of the other arrays, by id."""

    starts: Offsets
    entries: Offsets
    """Where each neighbour stands in the candidates' matrix."""
    similarities: Floats
    overlaps: Codes

    def counts(self) -> Offsets:
        return np.diff(self.starts)

    def best_first(self) -> NDArray[np.intp]:
        """The order in which the neighbours of a single query were chosen."""
        return np.lexsort((-self.overlaps, -self.similarities.astype(np.float32)))


def everyone(space: Space) -> Sparse:
    """Candidates with a single list, number 0, of all rows that can be neighbours."""
    rows = np.flatnonzero(space.sizes[: space.columns.width])
    return sparse(np.array([0, len(rows)]), rows, np.empty(0), space.rows.height)


def nearest_of_all(space: Space, row: int, selection: NeighbourSelection) -> Neighbours:
    """One row's neighbours among all rows, with their codes as the `entries`."""
    candidates = everyone(space)
    found = nearest(space, candidates, np.array([row], np.int32), np.zeros(1, np.int32), selection)
    return found._replace(entries=candidates.indices[found.entries].astype(np.int64))


def nearest(
    space: Space, candidates: Sparse, rows: Codes, lists: Codes, selection: NeighbourSelection
) -> Neighbours:
    """For each row, its neighbours in that list of `candidates`. Keep equal rows together."""
    sizes = candidates.starts[lists + 1] - candidates.starts[lists]
    room = int(np.minimum(sizes, selection.k).sum())
    height = space.rows.height + 1  # with the spare place that `places_reaching` needs
    found = Neighbours(
        np.zeros(len(rows) + 1, np.int64),
        np.empty(room, np.int64),
        np.empty(room),
        np.empty(room, np.int32),
    )
    _search(
        space,
        candidates,
        frozen(rows, np.int32),
        frozen(lists, np.int32),
        selection,
        frozen(np.arange(space.rows.height), np.int32),
        new_records(space),
        np.empty((3, height)),
        np.empty((3, height), np.int32),
        found,
    )
    starts, used = found.starts, found.starts[-1]
    return Neighbours(
        starts, found.entries[:used], found.similarities[:used], found.overlaps[:used]
    )


def search_in_batches(
    space: Space,
    candidates: Sparse,
    rows: Codes,
    lists: Codes,
    selection: NeighbourSelection,
    use: Callable[[NDArray[np.intp], Neighbours], None],
) -> None:
    """`nearest` on all threads, in bounded memory: calls `use(queries, neighbours)` a batch."""
    if not len(rows):
        return
    # numpy sorts 16-bit keys by radix, many times faster.
    order = np.argsort(rows.astype(np.uint16) if space.rows.height < 2**16 else rows, kind="stable")
    rows, lists = rows[order], lists[order]

    def search(batch: slice) -> None:
        use(order[batch], nearest(space, candidates, rows[batch], lists[batch], selection))

    run_all(search, _batches(space, rows, candidates.counts()[lists], selection.k))


def search_among_all(
    space: Space,
    candidates: Sparse,
    rows: Codes,
    lists: Codes,
    selection: NeighbourSelection,
    use: Callable[[NDArray[np.intp], Neighbours], None],
) -> None:
    """Like `search_in_batches`, but the k are chosen among all rows; those in the list are kept."""
    order, anyone = np.argsort(rows, kind="stable"), everyone(space)
    distinct, firsts, sizes = np.unique(rows[order], return_index=True, return_counts=True)

    def keep_listed(batch: NDArray[np.intp], found: Neighbours) -> None:
        for place, row in enumerate(batch):
            own = slice(found.starts[place], found.starts[place + 1])
            nearest_rows = anyone.indices[found.entries[own]]
            all_queries = order[firsts[row] : firsts[row] + sizes[row]]
            parts = 1 + len(all_queries) * len(nearest_rows) // _MOST_NEIGHBOURS_A_BATCH
            for queries in np.array_split(all_queries, parts):
                entries = candidates.find_all(lists[queries], nearest_rows)
                query, kept = np.nonzero(entries >= 0)
                starts = np.searchsorted(query, np.arange(len(queries) + 1))
                similarities, overlaps = found.similarities[own][kept], found.overlaps[own][kept]
                use(queries, Neighbours(starts, entries[query, kept], similarities, overlaps))

    search_in_batches(space, anyone, distinct, np.zeros_like(distinct), selection, keep_listed)


def _batches(space: Space, rows: Codes, sizes: Offsets, k: int) -> list[slice]:
    steps_a_rating = float((space.columns.counts() ** 2).sum()) / len(space.columns.values)
    first_of_row = np.diff(rows, prepend=-1) != 0
    steps = sizes * _STEPS_A_CANDIDATE + first_of_row * space.sizes[rows] * steps_a_rating
    most = np.clip(steps.sum() / (8 * THREADS), _LEAST_STEPS_A_BATCH, _MOST_STEPS_A_BATCH)
    load = np.cumsum(np.maximum(steps / most, np.minimum(sizes, k) / _MOST_NEIGHBOURS_A_BATCH))
    cuts = np.unique([0, *np.searchsorted(load, np.arange(1, load[-1])), len(rows)])
    return [slice(start, stop) for start, stop in pairwise(cuts)]


@kernel
def _search(
    space: Space,
    candidates: Sparse,
    rows: Codes,
    lists: Codes,
    selection: NeighbourSelection,
    all_rows: Codes,
    records: Floats,
    scratch: Floats,
    integers: Codes,
    found: Neighbours,
) -> None:
    similarities, overlaps = scratch[0], scratch[2]
    row_keys, keys, places = integers[0], integers[1], integers[2]
    used, first = 0, 0
    while first < len(rows):
        row, stop, wanted = rows[first], first, 0
        while stop < len(rows) and rows[stop] == row:
            wanted += candidates.starts[lists[stop] + 1] - candidates.starts[lists[stop]]
            stop += 1
        # Only the records that will be read have to start from 0.
        if wanted * _RANDOM_WRITE_COST > len(all_rows):
            records.reshape(-1)[:] = 0.0
        else:
            for own in lists[first:stop]:
                start, end = candidates.starts[own], candidates.starts[own + 1]
                clear(candidates.indices[start:end], records)
        accumulate(space, row, records)
        whole_row = wanted > len(all_rows) and not selection.drop_target
        if whole_row:
            finish(space, row, records, all_rows, scratch)
            rank(space.selves[row], all_rows, scratch, selection, row_keys)
        for query in range(first, stop):
            start = candidates.starts[lists[query]]
            others = candidates.indices[start : candidates.starts[lists[query] + 1]]
            if whole_row:
                for place in range(len(others)):
                    keys[place] = row_keys[np.uint32(others[place])]
            else:
                if selection.drop_target:
                    finish_without(space, row, lists[query], records, scratch)
                else:
                    finish(space, row, records, others, scratch)
                rank(space.selves[row], others, scratch, selection, keys)
            cut, count = cut_off(keys[: len(others)], selection.k)
            if selection.min_k > 1 and cut_off(keys[: len(others)], ALL)[1] < selection.min_k:
                count = 0
            places_reaching(keys[: len(others)], cut, places)
            if count > selection.k:
                tied_overlaps = np.empty(count, np.int32)
                for n in range(count):
                    tied_overlaps[n] = overlaps[others[places[n]] if whole_row else places[n]]
                break_ties(keys, cut, tied_overlaps, places[:count], selection.k)
                count = selection.k
            for n in range(count):
                chosen = np.uint32(places[n])
                source = np.uint32(others[chosen]) if whole_row else chosen
                at = np.uint64(used + n)
                found.entries[at] = start + chosen
                found.similarities[at] = similarities[source]
                found.overlaps[at] = overlaps[source]
            used += count
            found.starts[query + 1] = used
        first = stop


@kernel
def rank(
    itself: int, others: Codes, scratch: Floats, selection: NeighbourSelection, keys: Codes
) -> None:
    """Write each similarity's key into `keys`, or `INELIGIBLE`."""
    similarities, overlaps = scratch[0], scratch[2]
    floor = 0.0 if selection.positive_only else -2.0
    for place in range(len(others)):
        similarity = similarities[place]
        eligible = (similarity > floor) & (overlaps[place] >= selection.min_overlap)
        keys[place] = key_of(similarity) if eligible & (others[place] != itself) else INELIGIBLE
