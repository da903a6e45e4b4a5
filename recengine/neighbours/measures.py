"""The measures, and how each prepares the ratings for the kernels."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from recengine.dataset.arrays import Codes, Floats, Offsets, frozen
from recengine.dataset.biases import Biases, BiasParameters, fit_biases
from recengine.dataset.ids import Side, other_side
from recengine.dataset.query import Queries
from recengine.dataset.ratings import Ratings
from recengine.dataset.sparse import Sparse
from recengine.errors import OptionError
from recengine.runtime.kernels import kernel
from recengine.runtime.parameters import unknown_name

MeasureName = Literal[
    "pearson",
    "cosine",
    "adjusted-cosine",
    "pearson-baseline",
    "msd",
    "jaccard",
    "pearson-overall",
    "shared-cosine",
    "shared-adjusted-cosine",
]

DEFAULT_MEASURE: MeasureName = "pearson-baseline"
DEFAULT_SHRINKAGE = 100.0
ROUNDING = 1e-12
"""A difference this small, relative to the numbers that it came from, is rounding error: zero."""

# How a neighbour's sums become a similarity.
CORRELATION, WHOLE_COSINE, SHARED_COSINE, SQUARED_DIFFERENCE, SHARED_SHARE = range(5)


@dataclass(frozen=True)
class Measure:
    name: MeasureName
    summary: str
    formula: str
    """LaTeX, with x and y for the two sides' ratings and n for the number that they share."""
    rule: int
    shrinkage: float = 0.0
    least_shared: int = 1
    """With fewer shared ratings, the similarity is 0."""


MEASURES: dict[str, Measure] = {
    measure.name: measure
    for measure in (
        Measure(
            "pearson",
            "Do the shared ratings rise and fall together? 0 under two shared ratings, "
            "or where one side's are all equal.",
            r"\frac{\sum (x-\bar x)(y-\bar y)}{\sqrt{\sum (x-\bar x)^2}\,\sqrt{\sum (y-\bar y)^2}}",
            CORRELATION,
            least_shared=2,
        ),
        Measure(
            "pearson-overall",
            "Pearson's correlation of the shared ratings, around the mean m of all of each "
            "side's ratings.",
            r"\frac{\sum (x-m_x)(y-m_y)}{\sqrt{\sum (x-m_x)^2}\,\sqrt{\sum (y-m_y)^2}}",
            SHARED_COSINE,
        ),
        Measure(
            "cosine",
            "The angle between the two rating vectors, with every missing rating as 0.",
            r"\frac{\sum x\,y}{\sqrt{\sum_{all} x^2}\,\sqrt{\sum_{all} y^2}}",
            WHOLE_COSINE,
        ),
        Measure(
            "shared-cosine",
            "The angle between the two rating vectors, over the shared ratings only.",
            r"\frac{\sum x\,y}{\sqrt{\sum x^2}\,\sqrt{\sum y^2}}",
            SHARED_COSINE,
        ),
        Measure(
            "adjusted-cosine",
            "Cosine after each user's mean is taken from their ratings, "
            "with every missing rating as 0.",
            r"\frac{\sum (x-m)(y-m)}{\sqrt{\sum_{all} (x-m)^2}\,\sqrt{\sum_{all} (y-m)^2}}",
            WHOLE_COSINE,
        ),
        Measure(
            "shared-adjusted-cosine",
            "Cosine after each user's mean is taken from their ratings, "
            "over the shared ratings only.",
            r"\frac{\sum (x-m)(y-m)}{\sqrt{\sum (x-m)^2}\,\sqrt{\sum (y-m)^2}}",
            SHARED_COSINE,
        ),
        Measure(
            "pearson-baseline",
            "Do the shared ratings beat or miss their baseline b together? "
            "Shrunk toward 0 where few ratings are shared.",
            r"\frac{\sum (x-b)(y-b)}{\sqrt{\sum (x-b)^2}\,\sqrt{\sum (y-b)^2}}",
            SHARED_COSINE,
            DEFAULT_SHRINKAGE,
            least_shared=2,
        ),
        Measure(
            "msd",
            "How close are the shared ratings? 1 where they are all equal.",
            r"\frac{1}{1+\sum (x-y)^2 / n}",
            SQUARED_DIFFERENCE,
        ),
        Measure(
            "jaccard",
            "How much of what either has rated is shared? The ratings' values play no part.",
            r"\frac{n}{n_x+n_y-n}",
            SHARED_SHARE,
        ),
    )
}


def find_measure(name: str) -> Measure:
    if name not in MEASURES:
        raise unknown_name("similarity measure", name, MEASURES)
    return MEASURES[name]


class Space(NamedTuple):
    """Ratings ready for one measure. Rows are compared; columns are what they have in common."""

    rows: Sparse
    columns: Sparse
    sizes: Offsets
    """The number of ratings in each row."""
    squared_norms: Floats
    selves: Codes
    """For each row, the one that cannot be its neighbour: itself, or a user's earlier history."""
    rule: int
    shrinkage: float
    least_shared: int


def prepare(
    ratings: Ratings,
    side: Side,
    measure: str,
    shrinkage: float | None = None,
    biases: Biases | None = None,
) -> Space:
    """The space in which users, or items, are compared. `shrinkage` defaults to the measure's."""
    chosen = find_measure(measure)
    if shrinkage is not None and not 0 <= shrinkage < np.inf:
        raise OptionError(f"shrinkage must be 0 or more, not {shrinkage}.")
    matrices = {"user": ratings.by_user, "item": ratings.by_item}
    if (offsets := _offsets(ratings, side, chosen, biases)) is not None:
        user, item = offsets
        matrices = {
            "user": centred(ratings.by_user, user, item),
            "item": centred(ratings.by_item, item, user),
        }
    rows = matrices[side]
    norms = rows.row_sums(rows.values**2) if chosen.rule == WHOLE_COSINE else np.empty(0)
    return Space(
        rows,
        matrices[other_side(side)],
        ratings.counts(side),
        frozen(norms, np.float64),
        frozen(np.arange(rows.height), np.int32),
        chosen.rule,
        float(chosen.shrinkage if shrinkage is None else shrinkage),
        chosen.least_shared,
    )


def with_newcomers(
    space: Space, ratings: Ratings, measure: str, people: Queries, biases: Biases | None
) -> Space:
    """The users' space with a row more for each, as nobody's neighbour. `biases` end with them.

    Only the new rows can be asked about: the others are not copied.
    """
    histories = people.histories()
    own, items = np.zeros(len(people)), np.zeros(histories.width)
    match measure:
        case "pearson-baseline":
            assert biases is not None
            own, items = biases.mean + biases.user[space.rows.height :], biases.item
        case "adjusted-cosine" | "shared-adjusted-cosine" | "pearson-overall":
            own = histories.row_means()
        case "pearson":
            own = np.round(histories.row_means())
        case "msd":
            own += np.round(ratings.mean)
    rows = centred(histories, own, items)
    norms = np.append(space.squared_norms, rows.row_sums(rows.values**2))
    return space._replace(
        rows=after_empty_rows(space.rows.height, rows),
        sizes=frozen(np.append(space.sizes, rows.counts()), np.int64),
        squared_norms=frozen(norms, np.float64),
        selves=frozen(np.append(space.selves, people.users), np.int32),
    )


def after_empty_rows(count: int, rows: Sparse) -> Sparse:
    return rows._replace(starts=frozen(np.pad(rows.starts, (count, 0)), np.int64))


def _offsets(
    ratings: Ratings, side: Side, measure: Measure, biases: Biases | None
) -> tuple[Floats, Floats] | None:
    """What the measure takes from each rating: one part for its user and one for its item."""
    users, items = np.zeros(len(ratings.user_ids)), np.zeros(len(ratings.catalogue))
    match measure.name:
        case "pearson-baseline":
            biases = biases or fit_biases(ratings, BiasParameters())
            return biases.mean + biases.user, biases.item
        case "adjusted-cosine" | "shared-adjusted-cosine":
            return ratings.by_user.row_means(), items
        case "pearson-overall":
            means = ratings.by(side).row_means()
            return (means, items) if side == "user" else (users, means)
        case "pearson":
            # A shift changes no correlation. One by a whole number keeps sums of stars exact.
            shifts = np.round(ratings.by(side).row_means())
            return (shifts, items) if side == "user" else (users, shifts)
        case "msd":
            return users + np.round(ratings.mean), items
    return None


def centred(matrix: Sparse, by_row: Floats, by_column: Floats) -> Sparse:
    """Each entry less its row's and its column's offset."""
    return matrix.with_values(_subtract(matrix, by_row, by_column))


@kernel
def _subtract(matrix: Sparse, by_row: Floats, by_column: Floats) -> Floats:
    result = np.empty(len(matrix.values))
    for row in range(len(by_row)):
        for entry in range(matrix.starts[row], matrix.starts[row + 1]):
            offset = by_row[row] + by_column[matrix.indices[entry]]
            difference = matrix.values[entry] - offset
            result[entry] = difference if abs(difference) > ROUNDING * abs(offset) else 0.0
    return result
