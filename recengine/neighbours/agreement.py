"""Whether there are tastes at all: does agreeing on one item foretell agreeing on another?

Take two users, and two items that both have rated. Where ratings are noise, the product of the
four deviations has a mean of 0. Otherwise its mean, in standard units, is the mean square of the
true correlations between users, and equally of those between items.
"""

import math
from typing import NamedTuple

import numpy as np

from recengine.dataset.arrays import Codes, frozen
from recengine.dataset.estimating import beyond_chance, short
from recengine.dataset.sparse import Sparse
from recengine.runtime.kernels import kernel

USUAL_DAMPING = 0.2
"""What suits ratings with as much taste in them as those of films and books have."""
LARGEST_DAMPING = 1_000.0

_USUAL_STRENGTH = 0.004
_ERROR_OF_THE_USUAL = 0.02
_STANDARD_ERRORS = 2.5

# The rows are sampled, so that this costs about as much as a pass or two over the ratings.
_LEAST_STEPS = 200_000
_LEAST_ROWS = 16
_SECOND_LOOK = 8
"""So many times as large, but never more than that part of all the steps."""


class Agreement(NamedTuple):
    strength: float
    """The mean square of the true correlations."""
    error: float
    """Its standard error under pure noise; infinite if no two users share two items."""

    @property
    def is_clear(self) -> bool:
        return self.error < _USUAL_STRENGTH / 8 or self.strength > 4 * self.error


def estimate_damping(rows: Sparse, columns: Sparse) -> float:
    """The usual damping, or more where neighbours agree little more than by chance."""
    strength, error = agreement(rows, columns)
    # A table too small to tell stays near the usual.
    believed = np.average(
        [beyond_chance(strength, _STANDARD_ERRORS * error), _USUAL_STRENGTH],
        weights=[error**-2, _ERROR_OF_THE_USUAL**-2],
    )
    damping = USUAL_DAMPING * _USUAL_STRENGTH / believed
    return short(np.clip(damping, USUAL_DAMPING, LARGEST_DAMPING), 2)


def agreement(rows: Sparse, columns: Sparse) -> Agreement:
    """Of deviations that are given both ways round."""
    steps, other_way = (int(each.counts() @ each.counts()) for each in (columns, rows))
    if other_way < steps:  # the same products, in fewer steps
        rows, columns, steps = columns, rows, other_way
    allowed = max(_LEAST_STEPS, len(rows.values) // 2)
    found = _of_sample(rows, columns, steps, allowed)
    more = min(allowed * _SECOND_LOOK, steps // _SECOND_LOOK)
    return found if found.is_clear or more < 2 * allowed else _of_sample(rows, columns, steps, more)


def _of_sample(rows: Sparse, columns: Sparse, steps: int, allowed: int) -> Agreement:
    rated = np.flatnonzero(rows.counts())
    stride = max(1, min(math.ceil(steps / allowed), len(rated) // _LEAST_ROWS))
    sample = frozen(rated[stride // 2 :: stride], np.int32)
    total, squares, count = _products_of_four(rows, columns, sample, 2 * allowed // _LEAST_ROWS)
    if not squares > 0:
        return Agreement(0.0, math.inf)
    # A product is met from both of its rows, if both are in the sample.
    return Agreement(total / math.sqrt(squares * count), math.sqrt((1 + 1 / stride) / count))


@kernel
def _products_of_four(
    rows: Sparse, columns: Sparse, sample: Codes, steps_a_row: int
) -> tuple[float, float, float]:
    """Their sum, the sum of their squares, and their number."""
    pairs, last_met = np.zeros((columns.width, 3)), np.full(columns.width, -1, np.int32)
    total = squares = count = 0.0
    for row in sample:
        steps = 0
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            x, column = rows.values[entry], rows.indices[entry]
            start, stop = columns.starts[column], columns.starts[column + 1]
            for at in range(np.uint64(start), np.uint64(stop)):
                other, xy = np.uint32(columns.indices[at]), x * columns.values[at]
                met = (last_met[other] == row) & (other != row)
                earlier = pairs[other, 0] * met, pairs[other, 1] * met, pairs[other, 2] * met
                total += xy * earlier[0]
                squares += xy * xy * earlier[1]
                count += earlier[2]
                pairs[other, 0], pairs[other, 1] = earlier[0] + xy, earlier[1] + xy * xy
                pairs[other, 2], last_met[other] = earlier[2] + 1, row
            steps += stop - start
            if steps > steps_a_row:
                break
    return total, squares, count
