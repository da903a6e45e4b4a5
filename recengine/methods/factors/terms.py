"""A factor model's score as terms: one for each of the user's ratings, or one a factor."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from recengine.dataset.arrays import Codes, Flags, Floats
from recengine.dataset.columns import NEIGHBOUR, RATING
from recengine.dataset.history import History
from recengine.dataset.ids import Ids
from recengine.explaining import latex
from recengine.explaining.latex import operand
from recengine.explaining.terms import CONTRIBUTION, EXPECTED, TERM, WEIGHT, Reasoning, list_terms
from recengine.methods.factors.draws import Draw, Items, Numbers

_TAGS_NAMED = 2
_ROUNDING = 1e-3
"""The most, in standard deviations, by which single precision may move a score."""


class Wording(NamedTuple):
    items: Ids
    centre: float
    spread: float
    biased: bool
    predicts_ratings: bool
    prior: str = "A typical user's taste for it"
    """The name of what is expected of the user before any of their ratings is read."""
    item_bias: str = "Item's bias"

    @property
    def start(self) -> dict[str, float]:
        return {"Global mean" if self.biased else "Start": self.centre}


class Parts(NamedTuple):
    """In one draw, the score is `offset + prior + weights @ (targets - expected)`."""

    offset: float
    prior: float
    weights: Floats
    expected: Floats
    contributions: Floats


def split(
    draw: Draw, features: Numbers, rated: Codes, targets: Floats, trust: Floats, item: int
) -> Parts:
    design, offsets = draw.rated.take(rated, np.float64)
    (wanted,), (offset,) = draw.scored.take(np.array([item], np.int32), np.float64)
    prior, whitened = features @ draw.coefficients, design @ draw.cholesky
    precision = np.eye(len(prior)) + (whitened.T * trust) @ whitened
    weights = trust * (whitened @ np.linalg.solve(precision, wanted @ draw.cholesky))
    expected = offsets + design @ prior
    return Parts(offset, wanted @ prior, weights, expected, weights * (targets - expected))


def by_ratings(
    wording: Wording, parts: list[Parts], history: History, own: Flags, score: float
) -> Reasoning:
    """`parts` has one entry a draw. `score` is what the model gives, in single precision.

    `own` flags the item itself in the history.
    """
    ids, centre, spread, biased, predicts = wording[:5]
    offset, prior, weights, expected, contributions = (
        np.mean(part, axis=0) for part in zip(*parts, strict=True)
    )
    contributions = spread * contributions
    # Rounding goes to the largest of the user's terms, so that the sum is the score exactly.
    gap = score - centre - spread * (offset + prior) - contributions.sum()
    gap, prior = np.clip(gap, -_ROUNDING * spread, _ROUNDING * spread), spread * prior
    if len(contributions):
        contributions[np.abs(contributions).argmax()] += gap
    else:
        prior += gap

    base, symbols = wording.start, [r"\mu" if biased else "0"]
    if biased:
        base[wording.item_bias] = spread * offset
        symbols.append("b_i")
    if prior:
        base[wording.prior] = prior
        symbols.append(r"\bar p\cdot q_i")
    if own.any():
        base["Their own rating of it"] = contributions[own][0]
    order = np.argsort(-np.abs(contributions), kind="stable")
    order = order[~own[order]]
    codes, shares = history.items[order], contributions[order]
    rows = {
        TERM: ids.labels(codes),
        NEIGHBOUR: ids.ids(codes),
        RATING: history.values[order],
        EXPECTED: centre + spread * expected[order] if predicts else np.nan,
        WEIGHT: weights[order],
        CONTRIBUTION: shares,
    }
    symbols.append(r"\sum_j w_{ij}\,(r_{uj}-e_{uj})" if predicts else r"\sum_j w_{ij}\,t_{uj}")
    steps = "+".join(symbols), *_sums(base, shares)
    return Reasoning(list_terms(base, pd.DataFrame(rows)), steps, neighbour_side="item")


def by_factors(wording: Wording, formula: str, user: Numbers, item: Items) -> Reasoning:
    products = wording.spread * user.astype(np.float64) * item.design[0]
    base = wording.start
    if wording.biased:
        base["User's bias"], products = products[0], products[1:]
        base[wording.item_bias] = wording.spread * float(item.offsets[0])
    order = np.argsort(-np.abs(products), kind="stable")
    rows = pd.DataFrame({TERM: [f"Factor {n + 1}" for n in order], CONTRIBUTION: products[order]})
    steps = formula, *_sums(base, products[order])
    return Reasoning(list_terms(base, rows), steps, common_terms=1 + wording.biased)


def by_tags(wording: Wording, typical: float, effects: dict[str, float], score: float) -> Reasoning:
    """For an item without a rating. `effects` has what each of its tags adds for this user.

    What they and a `typical` item leave of the score is the pull of the user's own ratings.
    """
    named = pd.Series(effects).sort_values(key=np.abs, ascending=False, kind="stable")
    base = wording.start | {
        "A typical item, for this user": typical - wording.centre,
        "Their ratings of items with the same tags": score - typical - named.sum(),
    }
    rows = pd.DataFrame({TERM: named.index, CONTRIBUTION: named.to_numpy()})
    symbols = r"\mu+\bar q\cdot p_u+\text{same tags}+\sum_t q_t\cdot p_u"
    helping = " and ".join(named.index[named > 0][:_TAGS_NAMED])
    reason = f"Not rated yet; promising for {helping}" if helping else "Not rated yet"
    steps = symbols, *_sums(base, named.to_numpy())
    return Reasoning(list_terms(base, rows), steps, common_terms=2, reason=reason)


def _sums(base: dict[str, float], shares: Floats) -> tuple[str, str]:
    start = "+".join(map(operand, base.values()))
    listed = latex.series(lambda n: operand(shares[n]), len(shares))
    return rf"{start}+\left({listed}\right)", f"{start}+{operand(shares.sum())}"
