"""95% intervals, by a bootstrap over users: one user's errors are not independent of each other."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtrit

from recengine.dataset.arrays import Codes, Floats
from recengine.runtime.kernels import kernel

_RESAMPLES = 1_000
_MOST_GROUPS = 2_000
"""More users than this are dealt at random into this many groups, which are resampled whole."""


class Metric(NamedTuple):
    name: str
    title: str
    is_error: bool
    """The root of a mean of squares, best when low; else a mean from 0 to 1, best when high."""


RMSE, NDCG = Metric("rmse", "RMSE", True), Metric("ndcg", "nDCG", False)


def with_intervals(metric: Metric, users: Codes, values: list[Floats], seed: int) -> pd.DataFrame:
    """A row for each array of `values`: its metric and its gap to the best, each with an interval.

    `values` are squared errors, or scores, and `users` says whose. All share the same resamples.
    """
    random = np.random.default_rng(seed)
    present = np.flatnonzero(np.bincount(users))
    size = min(len(present), _MOST_GROUPS)
    group_of = np.zeros(present[-1] + 1, np.intp)
    group_of[present] = random.permutation(len(present)) % size
    groups = group_of[users]
    counts = np.bincount(groups).astype(np.float64)
    draws = random.integers(size, size=(size, _RESAMPLES), dtype=np.uint16)
    drawn = _drawn_sums(draws, counts)
    resampled = [_drawn_sums(draws, np.bincount(groups, each)) / drawn for each in values]
    # The first column is the sample itself.
    figures = np.column_stack([[each.mean() for each in values], resampled])
    if metric.is_error:
        figures = np.sqrt(figures)
        gaps = figures - figures[figures[:, 0].argmin()]
    else:
        gaps = figures[figures[:, 0].argmax()] - figures

    # Percentiles run too narrow where a few heavy users hold most of the ratings. Student's t,
    # for as many equal users as these amount to, allows for that.
    effective = max(2.0, counts.sum() ** 2 / (counts**2).sum())
    reach = stdtrit(effective - 1, 0.975) * np.sqrt(effective / (effective - 1))
    columns: dict[str, Floats] = {}
    for name, table in ((metric.name, figures), (f"{metric.name}_gap", gaps)):
        value, margin = table[:, 0], reach * table[:, 1:].std(axis=1) if size > 1 else np.nan
        low, high = value - margin, value + margin
        if name == metric.name:
            low, high = np.clip([low, high], 0, None if metric.is_error else 1)
        columns |= {name: value, f"{name}_low": low, f"{name}_high": high}
    return pd.DataFrame(columns)


@kernel
def _drawn_sums(draws: NDArray[np.uint16], totals: NDArray[Any]) -> Floats:
    """`totals[draws].sum(axis=0)`, without the copy."""
    sums = np.zeros(draws.shape[1])
    for row in draws:
        for resample in range(len(row)):
            sums[resample] += totals[row[resample]]
    return sums


def verdict(metric: Metric, table: pd.DataFrame) -> str:
    """One sentence on which row of a comparison's table is best, and how sure that is."""
    name, gap = metric.name, f"{metric.name}_gap"
    ranked = table.dropna(subset=name).drop_duplicates("method").sort_values(gap, kind="stable")
    best, others = ranked.iloc[0], ranked.iloc[1:]
    figure = f"{metric.title} {best[name]:.4f}"
    if np.isnan(best[f"{name}_low"]):
        leads = "leads with" if others[gap].min() > 0 else "has"
        return f"{best['method']} {leads} {figure}, but one user cannot show how sure that is."
    if others.empty:
        interval = f"{best[f'{name}_low']:.4f} to {best[f'{name}_high']:.4f}"
        return f"{best['method']} has {figure} (95% interval {interval}), with nothing to compare."
    # Sums in another order differ in their last digits, which is no lead.
    close = list(others["method"][others[f"{gap}_low"] <= 1e-9 * max(1.0, best[name])])
    if close:
        more = f"{len(close) - 1} other methods"
        rivals = " or ".join(close if len(close) <= 2 else [close[0], more])
        return f"Too close to call: {best['method']} ({figure}) is not clearly ahead of {rivals}."
    second = others.iloc[0]
    return (
        f"{best['method']} is best, with {figure}: {second[gap]:.4f} ahead of {second['method']} "
        f"(95% interval {second[f'{gap}_low']:.4f} to {second[f'{gap}_high']:.4f})."
    )
