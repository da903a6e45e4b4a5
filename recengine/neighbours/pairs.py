"""One pair's similarity, worked through with their numbers."""

from collections.abc import Sequence, Sized
from dataclasses import dataclass

import numpy as np
import pandas as pd

from recengine.dataset.arrays import Codes, Floats
from recengine.dataset.columns import OVERLAP, SIMILARITY
from recengine.dataset.ids import Id, Side, other_side
from recengine.dataset.ratings import Ratings, require_ratings
from recengine.errors import OptionError
from recengine.explaining import latex
from recengine.explaining.latex import number
from recengine.neighbours.measures import (
    CORRELATION,
    DEFAULT_MEASURE,
    MEASURES,
    SHARED_SHARE,
    SQUARED_DIFFERENCE,
    WHOLE_COSINE,
    Measure,
    Space,
    prepare,
)
from recengine.neighbours.similar import grid, one_side
from recengine.runtime.notebooks import as_html
from recengine.runtime.text import counted

LABEL, PRODUCT, SQUARED_GAP, BOTH = "label", "product", "squared difference", "shared"
_WRITTEN_OUT = 6


@dataclass(frozen=True)
class Pair:
    side: Side
    labels: tuple[str, str]
    measure: Measure
    similarity: float
    before_shrinkage: float
    shrinkage_factor: float
    """`similarity` is `before_shrinkage` times this."""
    terms: pd.DataFrame
    """Every term of the formula's sums: a row for each item, or user, that enters it.

    After label, x (the first's rating) and y, each column that the formula adds up is there.
    """
    worked: str
    """The formula with their numbers, in LaTeX."""

    @property
    def shared(self) -> pd.DataFrame:
        """What both rated, or who rated both: columns label, x and y."""
        return self.terms[[LABEL, "x", "y"]].dropna().reset_index(drop=True)

    @property
    def overlap(self) -> int:
        return len(self.shared)

    def _repr_html_(self) -> str:
        first, second = (f"{self.side} {label}" for label in self.labels)
        shared = counted(self.overlap, other_side(self.side))
        notes = [f"x is {first} and y is {second}. They have {shared} in common."]
        if self.shrinkage_factor != 1:
            notes.append(
                f"It is {self.before_shrinkage:.6f} before shrinkage, "
                f"which multiplies it by {self.shrinkage_factor:.6f}."
            )
        return as_html(f"{self.measure.name}: {self.similarity:.6f}", notes, self.terms)


def explain_similarity(
    ratings: Ratings,
    *,
    users: Sequence[Id] | None = None,
    items: Sequence[Id] | None = None,
    measure: str = DEFAULT_MEASURE,
    shrinkage: float | None = None,
) -> Pair:
    """Why two users, or two items, have the similarity that they have."""
    require_ratings(ratings, "explain_similarity")
    side, names = one_side(users, items, "users= or items=")
    if isinstance(names, str) or not isinstance(names, Sized) or len(names) != 2:
        raise OptionError(f"A pair is two {side}s.")
    ids, space = ratings.ids(side), prepare(ratings, side, measure, shrinkage)
    codes = np.array([ids.code(name) for name in names], np.int32)
    value, overlap = grid(space, codes[:1], codes[1:])[:, 0, 0]
    unshrunk, factor = before_shrinkage(space, codes[0], codes[1:])[:, 0]
    terms = _terms(ratings, side, MEASURES[measure], space, codes)
    return Pair(
        side,
        (ids.label(codes[0]), ids.label(codes[1])),
        MEASURES[measure],
        float(value),
        float(unshrunk),
        float(factor),
        terms,
        _work_through(MEASURES[measure], terms, int(overlap), space.shrinkage, unshrunk, value),
    )


def before_shrinkage(space: Space, row: int, others: Codes) -> Floats:
    """Two rows: the plain similarity to each of `others`, and what shrinkage multiplies it by."""
    plain, overlaps = grid(space._replace(shrinkage=0.0), np.array([row], np.int32), others)[:, 0]
    evidence = np.maximum(overlaps - 1, 0)
    factors = evidence / (evidence + space.shrinkage) if space.shrinkage else np.ones(len(others))
    return np.array([plain, factors])


def every_measure(
    ratings: Ratings, *, users: Sequence[Id] | None = None, items: Sequence[Id] | None = None
) -> pd.DataFrame:
    """What each measure says of one pair: columns measure, similarity and overlap."""
    require_ratings(ratings, "every_measure")
    pairs = [
        explain_similarity(ratings, users=users, items=items, measure=name) for name in MEASURES
    ]
    return pd.DataFrame(
        [(pair.measure.name, pair.similarity, pair.overlap) for pair in pairs],
        columns=["measure", SIMILARITY, OVERLAP],
    )


def _terms(
    ratings: Ratings, side: Side, measure: Measure, space: Space, codes: Codes
) -> pd.DataFrame:
    first, second = (ratings.by(side).row(code)[0] for code in codes)
    columns = np.intersect1d(first, second)
    if measure.rule in (WHOLE_COSINE, SHARED_SHARE):
        columns = np.append(columns, np.setxor1d(first, second))
    x, y = given = ratings.by(side).block(codes, columns)
    terms = pd.DataFrame({LABEL: ratings.ids(other_side(side)).labels(columns), "x": x, "y": y})
    if measure.rule == SHARED_SHARE:
        return terms.assign(**{BOTH: np.isfinite(x + y).astype(np.int64)})
    if measure.rule == SQUARED_DIFFERENCE:
        return terms.assign(**{SQUARED_GAP: (x - y) ** 2})
    centred = space.rows.block(codes, columns)
    if measure.rule == CORRELATION:
        centred -= centred.sum(axis=1, keepdims=True) / max(1, len(columns))
    if measure.name not in ("cosine", "shared-cosine"):
        terms[["x centre", "y centre"]] = (given - centred).T.round(12)
    terms[PRODUCT] = centred.prod(axis=0) + 0.0
    terms[["x square", "y square"]] = centred.T**2
    return terms


def _work_through(
    measure: Measure, terms: pd.DataFrame, n: int, shrinkage: float, unshrunk: float, value: float
) -> str:
    """The first `n` of the terms are the shared ones."""
    formula = measure.formula
    if shrinkage:
        formula += r"\cdot\frac{n-1}{n-1+\text{shrinkage}}"
    if n < measure.least_shared:
        cause = "only one rating" if n else "nothing"
        return latex.working("s", formula, rf"0 \quad \text{{({cause} is shared)}}")
    x, y = terms["x"], terms["y"]
    if measure.rule == SHARED_SHARE:
        steps = [rf"\frac{{{n}}}{{{x.count()}+{y.count()}-{n}}}"]
    elif measure.rule == SQUARED_DIFFERENCE:
        squares = latex.series(
            lambda at: latex.difference(x[at], y[at]) + "^2", n, most=_WRITTEN_OUT
        )
        steps = [
            rf"\frac{{1}}{{1+\left({squares}\right)/{n}}}",
            rf"\frac{{1}}{{1+{number(terms[SQUARED_GAP].sum())}/{n}}}",
        ]
    else:
        steps = _cosine_steps(terms, n)
    if shrinkage:
        factor = rf"\cdot\frac{{{n - 1}}}{{{n - 1}+{number(shrinkage)}}}"
        steps = [step + factor for step in (*steps, number(unshrunk))]
    return latex.working("s", formula, *steps, number(value))


def _cosine_steps(terms: pd.DataFrame, n: int) -> list[str]:
    def product(at: int) -> str:
        if "x centre" not in terms:
            return r"\cdot ".join(latex.operand(terms[side][at]) for side in "xy")
        return "".join(
            latex.difference(terms[side][at], terms[f"{side} centre"][at]) for side in "xy"
        )

    def total(column: str) -> str:
        return number(round(terms[column].sum(), 12))

    bottom = r"\,".join(rf"\sqrt{{{total(f'{side} square')}}}" for side in "xy")
    tops = latex.series(product, n, most=_WRITTEN_OUT), total(PRODUCT)
    return [rf"\frac{{{top}}}{{{bottom}}}" for top in tops]
