"""95% intervals, by resampling users: one user's errors are not independent of each other."""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtrit

from recengine.dataset.arrays import Codes, Floats
from recengine.runtime.kernels import kernel
from recengine.runtime.text import counted

_RESAMPLES = 1_000
_MOST_GROUPS = 2_000
"""More users than this are dealt at random into this many groups, which are resampled whole."""
_CHANCE_OF_A_MISS = 0.05


class Metric(NamedTuple):
    name: str
    """Its column, as in "ndcg" or "ndcg@10"."""
    title: str
    is_error: bool
    """Whether it judges predicted ratings, and not lists."""
    help: str
    lowest_wins: bool = False
    most: float | None = 1.0
    pattern: str = "{:.4f}"
    is_root: bool = False
    """The root of a mean, and not the mean."""

    @property
    def users(self) -> str:
        """The column that says how many users it rests on."""
        return "users" if self.is_error else "list_users"

    def among(self, part: str) -> "Metric":
        """The same for a part of the users or of the held-out items."""
        return self._replace(name=f"{self.name}_{part}")


def with_intervals(metric: Metric, users: Codes, values: list[Floats], seed: int) -> pd.DataFrame:
    """A row for each array of `values`: its metric and its gap to the best, each with an interval.

    `values` are errors or scores, and `users` says whose. All share the same resamples.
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
    figures = np.column_stack([[each.mean() for each in values], resampled])
    # Percentiles run too narrow where a few heavy users hold most of the ratings. Student's t,
    # for as many equal users as these amount to, allows for that.
    effective = max(2.0, counts.sum() ** 2 / (counts**2).sum())
    widening = np.sqrt(effective / (effective - 1)) if size > 1 else np.nan
    return _intervals(metric, np.sqrt(figures) if metric.is_root else figures, widening, effective)


def with_jackknife(metric: Metric, figures: Floats) -> pd.DataFrame:
    """The same from a row a method: its figure, then that without each group of users in turn.

    For figures of all lists together, whose spread a bootstrap understates: a user who is drawn
    twice adds no item.
    """
    groups = figures.shape[1] - 1
    if groups < 2:
        return _intervals(metric, figures[:, [0, 0]], np.nan, 2)
    return _intervals(metric, figures, np.sqrt(groups - 1), groups)


def _intervals(metric: Metric, figures: Floats, widening: float, size: float) -> pd.DataFrame:
    """The first column of `figures` is the sample itself."""
    losses = figures if metric.lowest_wins else -figures
    gaps = losses - losses[losses[:, 0].argmin()]
    # Bonferroni's rule over all pairs of methods, as any of them might have come out best.
    pairs = max(1, math.comb(len(np.unique(figures, axis=0)), 2))
    columns: dict[str, Floats] = {}
    for name, table, claims in ((metric.name, figures, 1), (f"{metric.name}_gap", gaps, pairs)):
        reach = widening * stdtrit(size - 1, 1 - _CHANCE_OF_A_MISS / 2 / claims)
        value, margin = table[:, 0], reach * table[:, 1:].std(axis=1)
        low, high = value - margin, value + margin
        if name == metric.name:
            low, high = np.clip([low, high], 0, metric.most)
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


def level_with_best(metric: Metric, table: pd.DataFrame) -> pd.Series:
    """For each row of a comparison's table, whether it is the best or not clearly behind it."""
    # Sums in another order differ in their last digits, which is no lead.
    least = table[f"{metric.name}_gap_low"].fillna(-np.inf)
    return table[metric.name].notna() & (least <= 1e-9 * table[metric.name].clip(lower=1))


def verdict(metric: Metric, table: pd.DataFrame) -> str:
    """Which row of a comparison's table is best, how sure that is, and whom it rests on."""
    users = int(table[metric.users].max())
    said = [_lead(metric, table), f"This rests on {counted(users, 'user')}."]
    if metric.among("new").name in table:
        new = int(table[f"new_{metric.users}"].max())
        known, unknown = (_leader(metric.among(part), table) for part in ("known", "new"))
        if not metric.is_error:
            said.append(f"For {counted(new, 'new user')}, judged apart, {unknown}.")
        elif known:
            said.append(f"For the {new:,} with no training rating, {unknown}.")
            said.append(f"For the other {users - new:,}, {known}.")
        else:
            said.append("None has a training rating, so nothing personal is judged.")
    for part, what in (("repeats", "repeats"), ("finds", "new finds")):
        if leader := _leader(metric.among(part), table):
            said.append(f"On {what} alone, {leader}.")
    return " ".join(said)


def _ranked(metric: Metric, table: pd.DataFrame) -> pd.DataFrame:
    rows = table.dropna(subset=metric.name).drop_duplicates("method")
    return rows.sort_values(f"{metric.name}_gap", kind="stable")


def _leader(metric: Metric, table: pd.DataFrame) -> str | None:
    if metric.name not in table:
        return None
    ranked = _ranked(metric, table)
    clear = level_with_best(metric, ranked).sum() == 1
    leads = "has" if len(ranked) == 1 else "leads with" if clear else "is level with others at"
    return f"{ranked['method'].iloc[0]} {leads} {ranked[metric.name].iloc[0]:.4f}"


def _lead(metric: Metric, table: pd.DataFrame) -> str:
    name, gap, ranked = metric.name, f"{metric.name}_gap", _ranked(metric, table)
    best, others = ranked.iloc[0], ranked.iloc[1:]
    figure = f"{metric.title} {best[name]:.4f}"
    if np.isnan(best[f"{name}_low"]):
        leads = "leads with" if others[gap].min() > 0 else "has"
        return f"{best['method']} {leads} {figure}, but one user cannot show how sure that is."
    if others.empty:
        interval = f"{best[f'{name}_low']:.4f} to {best[f'{name}_high']:.4f}"
        return f"{best['method']} has {figure} (95% interval {interval}), with nothing to compare."
    if close := list(others["method"][level_with_best(metric, others)]):
        more = f"{len(close) - 1} other methods"
        rivals = " or ".join(close if len(close) <= 2 else [close[0], more])
        return f"Too close to call: {best['method']} ({figure}) is not clearly ahead of {rivals}."
    second = others.iloc[0]
    return (
        f"{best['method']} is best, with {figure}: {second[gap]:.4f} ahead of {second['method']} "
        f"(95% interval {second[f'{gap}_low']:.4f} to {second[f'{gap}_high']:.4f})."
    )
