"""A neighbourhood method's choices, and its formula in symbols and in numbers."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from recengine.dataset.biases import BiasParameters
from recengine.dataset.columns import RATING, SIMILARITY
from recengine.dataset.ids import Side
from recengine.explaining import latex
from recengine.explaining.latex import number, operand
from recengine.explaining.terms import EXPECTED, WEIGHT
from recengine.methods.knn.centering import CenteringName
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
        top += r"+\text{damping}\cdot m_i" if config.centering == "none" else ""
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
