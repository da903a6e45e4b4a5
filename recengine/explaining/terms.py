"""Why a method gave the number that it gave."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from recengine.dataset.columns import NEIGHBOUR, OVERLAP, SIMILARITY
from recengine.dataset.ids import Side
from recengine.dataset.scale import Scale
from recengine.explaining import latex
from recengine.runtime.notebooks import as_html, bar_chart

TERM, EXPECTED, WEIGHT, CONTRIBUTION = "term", "expected", "weight", "contribution"
UNSHRUNK, SHRINKAGE_FACTOR = "before shrinkage", "shrinkage factor"
DAMPING = "Damping"
"""Starts the name of the term that holds the weight which no neighbour has."""

_CHARTED = 10

TERM_COLUMNS = {
    TERM: "str",
    NEIGHBOUR: "str",
    SIMILARITY: "float64",
    OVERLAP: "float64",
    UNSHRUNK: "float64",
    SHRINKAGE_FACTOR: "float64",
    "rating": "float64",
    EXPECTED: "float64",
    WEIGHT: "float64",
    CONTRIBUTION: "float64",
}


def list_terms(base: dict[str, float], neighbours: pd.DataFrame | None = None) -> pd.DataFrame:
    """The table of terms: the named base terms, then a row a neighbour."""
    terms = pd.DataFrame({TERM: list(base), CONTRIBUTION: np.array(list(base.values()), float)})
    if neighbours is not None:
        terms = pd.concat([terms, neighbours], ignore_index=True)
    return terms.reindex(columns=list(TERM_COLUMNS)).astype(TERM_COLUMNS)


class Interval(NamedTuple):
    """The rating is expected to lie from `low` to `high` with this `chance`.

    Its working goes beside it, in `interval_worked`, so that it stays three numbers.
    """

    low: float
    high: float
    chance: float


class Reasoning(NamedTuple):
    """A method's own part of an `Explanation`, which describes these fields."""

    terms: pd.DataFrame
    steps: tuple[str, ...] = ()
    """LaTeX, from the formula to the last step before the result."""
    fallback: str | None = None
    warning: str | None = None
    neighbour_side: Side | None = None
    interval: Interval | None = None
    common_terms: int = 1
    reason: str | None = None
    interval_worked: str = ""
    where: dict[str, str] | None = None
    """LaTeX for some of the values in the steps: a symbol, and how it is worked out."""

    def summed_up(self, scale: Scale | None) -> dict[str, Any]:
        """Its part of an `Explanation`. There is no `scale` for a score that only ranks."""
        fields = self._asdict()
        unclipped = float(self.terms[CONTRIBUTION].sum())
        prediction = float(np.clip(unclipped, *scale)) if scale else unclipped
        clipping = (
            f"Clipped to {prediction:g}: the formula gives {unclipped:.4f}, "
            f"outside the scale of {scale}."
        )
        steps = *fields.pop("steps"), latex.number(round(unclipped, 12))
        where = fields.pop("where")
        return fields | {
            "predicts_rating": scale is not None,
            "prediction": prediction,
            "unclipped": unclipped,
            "worked": latex.working(r"\hat r" if scale else r"\text{score}", *steps, where=where),
            "clipping": None if np.isclose(prediction, unclipped, 1e-12, 1e-12) else clipping,
        }


@dataclass(frozen=True)
class Explanation:
    method: str
    colour: str
    predicts_rating: bool
    """False where the number is a score that only ranks."""
    user: str
    item: str
    prediction: float
    """Clipped to the scale; for a method that only ranks, its score."""
    unclipped: float
    terms: pd.DataFrame
    """A row a term, with the `TERM_COLUMNS`. The contributions add up to `unclipped`."""
    worked: str
    """The formula with the real numbers in it, in LaTeX."""
    clipping: str | None
    """Why `prediction` is not `unclipped`, if it is not."""
    fallback: str | None
    """Why the method could not use its formula, if it could not."""
    warning: str | None
    """A flaw of the formula that shows in this prediction."""
    neighbour_side: Side | None
    interval: Interval | None
    """How sure the method is, if it can tell."""
    interval_worked: str
    """How the interval comes about, in LaTeX; empty if the method does not say."""
    reason: str | None
    """The method's own wording of why the item is listed, in place of one made from the terms."""
    common_terms: int
    """So many of the first terms are the same for every item, and so are no reason for this one."""
    actual: float | None
    """The user's own rating of the item, if there is one."""
    hidden: str | None
    """How that rating was kept from the method, if it was."""

    @property
    def neighbours(self) -> pd.DataFrame:
        """The terms that come from a neighbour, the most similar first."""
        return self.terms[self.terms[NEIGHBOUR].notna()]

    def notes(self, clip: bool = True) -> list[str]:
        """All that a person should be told beside the number."""
        notes = self.fallback, self.warning, self.clipping if clip else None
        return [note for note in notes if note]

    def _repr_html_(self) -> str:
        what = "predicts" if self.predicts_rating else "scores"
        heading = (
            f"{self.method} {what} {self.prediction:.4f} for user {self.user} and item {self.item}"
        )
        notes = self.notes()
        if self.interval:
            low, high, chance = self.interval
            notes.append(
                f"With a chance of {chance:.0%}, the rating is from {low:.2f} to {high:.2f}."
            )
        if self.actual is not None:
            notes.append(f"The user's own rating is {self.actual:g}. {self.hidden or ''}".strip())
        terms = self.terms.drop(columns=NEIGHBOUR).dropna(axis="columns", how="all")
        moving = terms[self.common_terms :]
        moving = moving.loc[moving[CONTRIBUTION].abs().nlargest(_CHARTED).index]
        return as_html(heading, notes, terms, bar_chart(moving[TERM], moving[CONTRIBUTION]))
