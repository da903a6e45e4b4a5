"""Tables that describe some ratings, each small enough to draw whatever the size of the data."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recengine.dataset.arrays import Codes
from recengine.dataset.biases import USUAL_REG, BiasParameters, damped_means, fit_biases
from recengine.dataset.columns import RATING
from recengine.dataset.ids import Side
from recengine.dataset.ratings import Ratings
from recengine.dataset.scale import frequencies

SMALL = 30
"""Up to this many users and items, the whole table can be shown with its numbers."""

_MOST_POINTS = 300
_PERIODS = {"s": "second", "m": "minute", "h": "hour", "D": "day", "M": "month", "Y": "year"}
_MOST_PERIODS = 400


def is_small(ratings: Ratings) -> bool:
    return max(len(ratings.users), len(ratings.items)) <= SMALL


def busiest(ratings: Ratings, side: Side, n: int | None = None) -> Codes:
    """The users or items with the most ratings, most first."""
    rated = ratings.with_ratings(side)
    return rated[np.argsort(-ratings.counts(side)[rated], kind="stable")[:n]]


def suggested_pair(ratings: Ratings) -> tuple[str, str]:
    """A fairly active user, and the most rated item that they have not rated, if there is one."""
    users, items = busiest(ratings, "user"), busiest(ratings, "item")
    with_gaps = users[ratings.by_user.counts()[users] < len(items)]
    user = with_gaps[len(with_gaps) // 4] if len(with_gaps) else users[0]
    unseen = items[~np.isin(items, ratings.by_user.row(user)[0])]
    return ratings.user_ids.id(user), ratings.item_ids.id(unseen[0] if len(unseen) else items[0])


def distribution(ratings: Ratings) -> pd.DataFrame:
    """How often each rating occurs, or each range of them: columns rating, width and count."""
    values, counts = frequencies(ratings.values)
    width = np.diff(values).min() if len(values) > 1 else 1.0
    return pd.DataFrame({RATING: values, "width": width, "count": counts})


def long_tail(ratings: Ratings, side: Side) -> pd.DataFrame:
    """Points on the curve of ratings against rank: columns rank, label, count and share so far."""
    order = busiest(ratings, side)
    counts = ratings.counts(side)[order]
    ranks = np.arange(1, len(order) + 1)
    if len(order) > _MOST_POINTS:
        spreads = (space(1, len(order), _MOST_POINTS // 2) for space in (np.geomspace, np.linspace))
        ranks = np.unique(np.concatenate(list(spreads)).round().astype(int))
    return pd.DataFrame(
        {
            "rank": ranks,
            "label": ratings.ids(side).labels(order[ranks - 1]),
            "count": counts[ranks - 1],
            "share": np.cumsum(counts)[ranks - 1] / len(ratings),
        }
    )


def tail_sentence(ratings: Ratings, side: Side) -> str:
    counts = ratings.counts(side)[busiest(ratings, side)]
    half = int(np.searchsorted(np.cumsum(counts), len(ratings) / 2)) + 1
    return (
        f"Half of all ratings belong to {half:,} of the {len(counts):,} {side}s. "
        f"The typical {side} has {np.median(counts):,.0f}."
    )


def over_time(ratings: Ratings) -> pd.Series | None:
    """Ratings a period, named for the period; None without timestamps."""
    if ratings.timestamps is None or np.isnan(ratings.timestamps).all():
        return None
    times = ratings.timestamps[~np.isnan(ratings.timestamps)].astype("int64").view("M8[s]")
    ends = np.array([times.min(), times.max()])
    fitting = (u for u in _PERIODS if np.ptp(ends.astype(f"M8[{u}]").view("int64")) < _MOST_PERIODS)
    unit = next(fitting, "Y")
    periods, counts = np.unique(times.astype(f"M8[{unit}]").view("int64"), return_counts=True)
    return pd.Series(counts, periods.view(f"M8[{unit}]").astype("M8[s]"), name=_PERIODS[unit])


def corner(ratings: Ratings, size: int = SMALL) -> pd.DataFrame:
    """The busiest users' ratings of the most rated items; a small table whole, in order of id."""
    users, items = busiest(ratings, "user", size), busiest(ratings, "item", size)
    if is_small(ratings):
        users, items = np.sort(users), np.sort(items)
    block = ratings.by_user.block(users, items)
    return pd.DataFrame(block, ratings.user_ids.labels(users), ratings.item_ids.labels(items))


def items_by_mean(
    ratings: Ratings, damping: float, *, best: bool = True, n: int = 10
) -> pd.DataFrame:
    """The best or worst items: columns label, damped, mean and count. More ratings win a tie."""
    damped, counts = damped_means(ratings.by_item, ratings.mean, damping), ratings.counts("item")
    codes = np.lexsort((-counts, -damped if best else damped, counts == 0))
    codes = codes[: min(n, len(ratings.items))]
    return _described(ratings, "item", codes).assign(damped=damped[codes])


def most_rated(ratings: Ratings, n: int = 10) -> pd.DataFrame:
    """The items with the most ratings: columns label, mean, count and total."""
    codes = busiest(ratings, "item", n).astype(np.intp)
    return _described(ratings, "item", codes).assign(total=ratings.by_item.row_sums()[codes])


def raters_by_bias(ratings: Ratings, *, generous: bool = True, n: int = 8) -> pd.DataFrame:
    """Who rates furthest above, or below, what the same items get: label, bias, mean and count."""
    # It describes these ratings, so a leaning shows even where it would foretell nothing.
    biases = fit_biases(ratings, BiasParameters(user_reg=USUAL_REG, item_reg=USUAL_REG)).user
    leaning = biases if generous else -biases
    codes = np.argsort(-leaning, kind="stable")[:n]
    codes = codes[leaning[codes] > 1e-9]
    return _described(ratings, "user", codes).assign(bias=biases[codes])


def _described(ratings: Ratings, side: Side, codes: NDArray[np.intp]) -> pd.DataFrame:
    matrix = ratings.by(side)
    return pd.DataFrame(
        {
            "label": ratings.ids(side).labels(codes),
            "mean": matrix.row_means()[codes],
            "count": matrix.counts()[codes],
        }
    )
