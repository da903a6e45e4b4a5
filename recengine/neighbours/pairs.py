"""One pair's similarity, worked through with their numbers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from recengine.dataset.arrays import Floats
from recengine.dataset.columns import OVERLAP, SIMILARITY
from recengine.dataset.ids import Id, Side, other_side
from recengine.dataset.ratings import Ratings
from recengine.errors import OptionError
from recengine.explaining import latex
from recengine.explaining.latex import number
from recengine.neighbours.measures import (
    DEFAULT_MEASURE,
    MEASURES,
    WHOLE_COSINE,
    Measure,
    Space,
    prepare,
)
from recengine.neighbours.similar import grid, one_side


@dataclass(frozen=True)
class Pair:
    side: Side
    labels: tuple[str, str]
    measure: Measure
    similarity: float
    shared: pd.DataFrame
    """What both rated, or who rated both: columns label, x (the first's rating) and y."""
    worked: str
    """The formula with their numbers, in LaTeX."""

    @property
    def overlap(self) -> int:
        return len(self.shared)


def explain_similarity(
    ratings: Ratings,
    *,
    users: Sequence[Id] | None = None,
    items: Sequence[Id] | None = None,
    measure: str = DEFAULT_MEASURE,
    shrinkage: float | None = None,
) -> Pair:
    """Why two users, or two items, have the similarity that they have."""
    side, names = one_side(users, items, "users= or items=")
    if isinstance(names, str) or len(names) != 2:
        raise OptionError(f"A pair is two {side}s.")
    ids, matrix = ratings.ids(side), ratings.by(side)
    codes = np.array([ids.code(name) for name in names], np.int32)
    (first_columns, x), (second_columns, y) = matrix.row(codes[0]), matrix.row(codes[1])
    columns, in_first, in_second = np.intersect1d(
        first_columns, second_columns, assume_unique=True, return_indices=True
    )
    x, y = x[in_first], y[in_second]
    space = prepare(ratings, side, measure, shrinkage)
    value = float(grid(space, codes[:1], codes[1:])[0, 0, 0])
    centred = space.rows.row(codes[0])[1][in_first], space.rows.row(codes[1])[1][in_second]
    return Pair(
        side,
        (ids.label(codes[0]), ids.label(codes[1])),
        MEASURES[measure],
        value,
        pd.DataFrame({"label": ratings.ids(other_side(side)).labels(columns), "x": x, "y": y}),
        _work_through(MEASURES[measure], space, list(codes), (x, y), centred, value),
    )


def every_measure(
    ratings: Ratings, *, users: Sequence[Id] | None = None, items: Sequence[Id] | None = None
) -> pd.DataFrame:
    """What each measure says of one pair: columns measure, similarity and overlap."""
    pairs = [
        explain_similarity(ratings, users=users, items=items, measure=name) for name in MEASURES
    ]
    return pd.DataFrame(
        [(pair.measure.name, pair.similarity, pair.overlap) for pair in pairs],
        columns=["measure", SIMILARITY, OVERLAP],
    )


def _work_through(
    measure: Measure,
    space: Space,
    codes: list[int],
    shared: tuple[Floats, Floats],
    centred: tuple[Floats, Floats],
    value: float,
) -> str:
    x, y = shared
    n, formula = len(x), measure.formula
    if space.shrinkage:
        formula += r"\cdot\frac{n-1}{n-1+\text{shrinkage}}"
    if n == 0:
        return latex.working("s", formula, r"0 \quad \text{(nothing is shared)}")
    if measure.name == "jaccard":
        sizes = space.rows.counts()[codes]
        steps = [rf"\frac{{{n}}}{{{sizes[0]}+{sizes[1]}-{n}}}"]
    elif measure.name == "msd":
        squares = latex.series(lambda at: latex.difference(x[at], y[at]) + "^2", n)
        steps = [
            rf"\frac{{1}}{{1+\left({squares}\right)/{n}}}",
            rf"\frac{{1}}{{1+{number(((x - y) ** 2).sum())}/{n}}}",
        ]
    else:
        if measure.name == "pearson":
            centred = x - x.mean(), y - y.mean()
        squares_of = [(side**2).sum() for side in centred]
        norms = space.squared_norms[codes] if measure.rule == WHOLE_COSINE else squares_of
        steps = _cosine_steps(measure, shared, centred, list(norms))
    if space.shrinkage:
        factor = rf"\cdot\frac{{{n - 1}}}{{{n - 1}+{number(space.shrinkage)}}}"
        steps = [step + factor for step in steps]
    return latex.working("s", formula, *steps, number(value))


def _cosine_steps(
    measure: Measure,
    shared: tuple[Floats, Floats],
    centred: tuple[Floats, Floats],
    squared_norms: list[float],
) -> list[str]:
    def product(at: int) -> str:
        if measure.name == "cosine":
            return r"\cdot ".join(latex.operand(side[at]) for side in shared)
        return "".join(
            latex.difference(raw[at], round(raw[at] - side[at], 9))
            for raw, side in zip(shared, centred, strict=True)
        )

    bottom = r"\,".join(rf"\sqrt{{{number(round(norm, 12))}}}" for norm in squared_norms)
    tops = latex.series(product, len(shared[0])), number(round(np.dot(*centred), 12))
    return [rf"\frac{{{top}}}{{{bottom}}}" for top in tops]
