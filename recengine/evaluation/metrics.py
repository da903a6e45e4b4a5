"""Every metric, by name."""

from collections.abc import Callable
from functools import partial

from recengine.dataset.arrays import Floats
from recengine.evaluation.bootstrap import Metric
from recengine.runtime.parameters import unknown_name

_error = partial(Metric, is_error=True, lowest_wins=True, most=None)
_of_lists = partial(Metric, is_error=False)

RMSE = _error(
    "rmse",
    "RMSE",
    help="Root mean squared error: the size of a typical miss, where large ones count most.",
    is_root=True,
)
MAE = _error("mae", "MAE", help="Mean absolute error: the size of the average miss.")
NDCG = _of_lists("ndcg", "nDCG", help="1 if the liked items lead the list; 0 if none is on it.")
_IN_ORDER = (
    RMSE,
    MAE,
    NDCG,
    _of_lists("precision", "Precision", help="The share of the list's places with a liked item."),
    _of_lists("recall", "Recall", help="The share of the liked items that is on the list."),
    _of_lists(
        "hit_rate",
        "Hit rate",
        help="Users with at least one liked item on their list.",
        pattern="{:.1%}",
    ),
    _of_lists("mrr", "MRR", help="Mean reciprocal rank: 1 over the place of the first liked item."),
    _of_lists(
        "map",
        "MAP",
        help="Mean average precision: the precision down to each liked item, or 0 if it is missed.",
    ),
    _of_lists(
        "coverage",
        "Coverage",
        help="The share of all items that is on some list.",
        pattern="{:.1%}",
    ),
    _of_lists(
        "novelty",
        "Novelty",
        help="Higher for rarer items: -log2 of the share of users who had the item.",
        most=None,
        pattern="{:.1f} bits",
    ),
    _of_lists(
        "diversity",
        "Diversity",
        help="0 if a list's items have the same users; 1 if they share none.",
    ),
    _of_lists(
        "gini",
        "Gini",
        help="0 if all items are listed equally often; near 1 if a few fill all lists.",
        lowest_wins=True,
    ),
)
METRICS = {each.name: each for each in _IN_ORDER}

LOSSES: dict[Metric, Callable[[Floats], Floats]] = {RMSE: lambda errors: errors**2, MAE: abs}
"""What each error metric takes the mean of."""
USUAL_FOR_LISTS = ("ndcg", "precision", "recall", "hit_rate", "coverage", "novelty")
OF_HITS = ("ndcg", "precision", "recall", "hit_rate", "mrr", "map")
"""Those that go by where the liked items are on a list."""


def metric_named(name: object) -> Metric:
    """As in "mrr", "Hit rate" or "ndcg@20"."""
    plain, at, length = str(name).strip().lower().replace("-", "_").replace(" ", "_").partition("@")
    found = METRICS.get(plain)
    if found is None or (at and (found.is_error or not length.isdecimal() or len(length) > 9)):
        raise unknown_name("metric", str(name), METRICS)
    return cut_at(found, int(length)) if at else found


def cut_at(metric: Metric, n: int) -> Metric:
    return metric._replace(name=f"{metric.name}@{n}", title=f"{metric.title}@{n}")


def plain_name(metric: Metric) -> str:
    return metric.name.partition("@")[0]


def length_of(metric: Metric) -> int | None:
    """The length of the lists, if its name has one."""
    return int(length) if (length := metric.name.partition("@")[2]) else None


def mean_error(metric: Metric, errors: Floats) -> float:
    return float(LOSSES[metric](errors).mean() ** (0.5 if metric.is_root else 1))
