"""A neighbourhood method's choices, and its formula in symbols and in numbers."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from recengine.dataset.biases import BiasParameters
from recengine.dataset.columns import OVERLAP, RATING, SIMILARITY
from recengine.dataset.ids import Side
from recengine.explaining import latex
from recengine.explaining.latex import number, operand
from recengine.explaining.terms import EXPECTED, UNSHRUNK, WEIGHT
from recengine.methods.knn.centering import CenteringName, Fallback
from recengine.neighbours.measures import MeasureName
from recengine.neighbours.search import NeighbourSelection


@dataclass(frozen=True)
class KnnConfig:
    side: Side
    measure: MeasureName
    selection: NeighbourSelection
    combine: Literal["weighted", "mean", "vote", "sum"] = "weighted"
    centering: CenteringName = "none"
    shrinkage: float = 0.0
    damping: float | None = 0.0
    """None to estimate it."""
    from_everyone: bool = False
    """Choose the k among all rows, and only then keep those that have the rating."""
    biases: BiasParameters | None = None
    fallback: Fallback = "auto"

    @property
    def sweeps(self) -> bool:
        """Whether one order of a row's neighbours, weighted by similarity, serves every column."""
        weighted = self.combine in ("weighted", "sum")
        return weighted and not (self.from_everyone or self.selection.drop_target)


def in_symbols(config: KnnConfig) -> str:
    own, other, theirs = ("u", "v", "vi") if config.side == "user" else ("i", "j", "uj")
    total, s, rating = rf"\sum_{other}", f"s_{{{own}{other}}}", f"r_{{{theirs}}}"
    match config.combine:
        case "mean":
            return rf"\frac{{{total} {rating}}}{{k}}"
        case "vote":
            return rf"\operatorname{{mode}}_{other}({rating})"
        case "sum":
            return rf"{total} {s}\,{rating}"
    base, deviation = {
        "none": ("", rating),
        "mean": (f"m_{own}+", f"({rating}-m_{other})"),
        "zscore": (rf"m_{own}+\sigma_{own}", rf"({rating}-m_{other})/\sigma_{other}"),
        "baseline": ("b_{ui}+", f"({rating}-b_{{{theirs}}})"),
    }[config.centering]
    top, bottom = rf"{total} {s}\,{deviation}", rf"{total} \lvert {s}\rvert"
    if config.damping != 0:
        guess = {"global-mean": r"\mu", "user-mean": "m_u"}.get(config.fallback, "m_i")
        top += rf"+\text{{damping}}\cdot {guess}" if config.centering == "none" else ""
        bottom += r"+\text{damping}"
    return rf"{base}\frac{{{top}}}{{{bottom}}}"


def in_numbers(
    config: KnnConfig, neighbours: pd.DataFrame, guess: float, spread: float, spreads: list[float]
) -> tuple[str, ...]:
    """The steps after `in_symbols`. `guess` is the prediction without any neighbour."""
    s, ratings, centres = (neighbours[name].to_numpy() for name in (SIMILARITY, RATING, EXPECTED))
    count = len(neighbours)
    match config.combine:
        case "mean":
            tops = latex.series(lambda n: operand(ratings[n]), count), number(ratings.sum())
            return tuple(rf"\frac{{{top}}}{{{count}}}" for top in tops)
        case "vote":
            votes = latex.series(lambda n: number(ratings[n]), count, r",\,")
            winners = int((neighbours[WEIGHT] > 0).sum())
            return (rf"\operatorname{{mode}}({votes}) \quad \text{{({winners} of {count} votes)}}",)

    def product(n: int) -> str:
        if config.centering == "none":
            return rf"{operand(s[n])}\cdot {operand(ratings[n])}"
        scaled = f"/{number(spreads[n], 4)}" if config.centering == "zscore" else ""
        return rf"{operand(s[n])}\,{latex.difference(ratings[n], centres[n])}{scaled}"

    if config.combine == "sum":
        return (latex.series(product, count),)
    deviations = ratings if config.centering == "none" else (ratings - centres) / spreads
    base = "" if config.centering == "none" else f"{number(guess)}+"
    base += rf"{number(spread)}\cdot" if config.centering == "zscore" else ""
    top_extra = bottom_extra = ""
    if config.damping:
        bottom_extra = f"+{number(config.damping)}"
        top_extra = rf"{bottom_extra}\cdot {operand(guess)}" if config.centering == "none" else ""
    fractions = (
        (latex.series(product, count), latex.series(lambda n: number(abs(s[n])), count)),
        (number(round(s @ deviations, 12)), number(abs(s).sum())),
    )
    return tuple(
        rf"{base}\frac{{{top}{top_extra}}}{{{bottom}{bottom_extra}}}" for top, bottom in fractions
    )


def shrinking(neighbours: pd.DataFrame, shrinkage: float) -> dict[str, str]:
    """How the similarities that the steps write out come from those before shrinkage."""
    shown = neighbours.head(latex.written_out(len(neighbours)))
    return {
        f"s_{place}": rf"{number(plain)}\cdot\frac{{{n:.0f}-1}}{{{n:.0f}-1+{number(shrinkage)}}}"
        rf"={number(shrunk)}"
        for place, (plain, n, shrunk) in enumerate(shown[[UNSHRUNK, OVERLAP, SIMILARITY]].values, 1)
    }


def why_none_count(config: KnnConfig) -> str:
    """For a user and an item that both have ratings."""
    selection = config.selection
    if config.from_everyone:
        return f"None of the {selection.k} nearest users has rated the item"
    which = "who rated the item" if config.side == "user" else "that the user rated"
    cause = f"No other {config.side} {which} has"
    if selection.min_k > 1:
        cause = f"Fewer than {selection.min_k} other {config.side}s {which} have"
    cause += f" a similarity {'above 0' if selection.positive_only else 'other than 0'}"
    if selection.min_overlap > 1:
        cause += f" on at least {selection.min_overlap} shared ratings"
    return cause
