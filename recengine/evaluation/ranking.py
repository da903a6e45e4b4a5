"""What makes a good list: its length, what may be on it, what counts as a hit, and the metrics."""

import math
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from recengine.dataset.ratings import Ratings
from recengine.errors import OptionError
from recengine.evaluation.bootstrap import Metric
from recengine.evaluation.metrics import (
    MAE,
    METRICS,
    OF_HITS,
    RMSE,
    USUAL_FOR_LISTS,
    cut_at,
    length_of,
    metric_named,
    plain_name,
)

DEFAULT_LENGTH, LONGEST_LIST = 10, 1_000
MOST_NEGATIVES = 10_000
_MOST_LENGTHS = 10
MANY = 0.1
"""From this share on, new users or repeats are too many to pass over."""


class Ranking(NamedTuple):
    lengths: tuple[int, ...]
    liked: float
    """A held-out rating of at least this makes its item relevant."""
    liked_is_set: bool
    named: tuple[str, ...] = ()
    """The metrics that were asked for, if any were. The first decides."""
    exclude_seen: bool = True
    negatives: int | None = None
    """If set, a user's liked items are ranked among only this many others."""

    @classmethod
    def checked(
        cls,
        ratings: Ratings,
        n: object = None,
        liked: object = None,
        metrics: object = None,
        exclude_seen: object = True,
        negatives: object = None,
    ) -> "Ranking":
        asked = [metric_named(each) for each in _several(metrics)]
        lengths = [*_several(n), *(at for at in map(length_of, asked) if at is not None)]
        lengths = [*dict.fromkeys(_whole("n", each, LONGEST_LIST) for each in lengths)]
        if len(lengths) > _MOST_LENGTHS:
            raise OptionError(f"n takes at most {_MOST_LENGTHS} lengths, not {len(lengths)}.")
        if ratings.implicit and (errors := [each.title for each in asked if each.is_error]):
            raise OptionError(f"These values are counts or likes, so they have no {errors[0]}.")
        if not isinstance(exclude_seen, bool | np.bool_):
            raise OptionError(f'exclude_seen must be True or False, not "{exclude_seen}".')
        return cls(
            tuple(lengths) or (DEFAULT_LENGTH,),
            usually_liked(ratings) if liked is None else _on_scale(ratings, liked),
            liked is not None,
            tuple(dict.fromkeys(map(plain_name, asked))),
            bool(exclude_seen),
            None if negatives is None else _whole("negatives", negatives, MOST_NEGATIVES),
        )

    @property
    def n(self) -> int:
        """The length that decides."""
        return self.lengths[0]

    @property
    def heading(self) -> str:
        return f"Top-{self.n} lists" if len(self.lengths) == 1 else "Top-n lists"

    @property
    def error_metrics(self) -> list[Metric]:
        return (
            [METRICS[n] for n in self.named if METRICS[n].is_error] if self.named else [RMSE, MAE]
        )

    @property
    def list_metrics(self) -> list[Metric]:
        """Each at each length."""
        names = [name for name in self.named if not METRICS[name].is_error] or USUAL_FOR_LISTS
        return [self.at(name, n) for name in names for n in self.lengths]

    @property
    def shown_apart(self) -> Metric:
        """The metric that is also given for new users, for repeats and for new finds."""
        return self.at(next((name for name in self.named if name in OF_HITS), "ndcg"), self.n)

    @property
    def asks_for_lists(self) -> bool:
        of_lists = any(not METRICS[name].is_error for name in self.named)
        return of_lists or not self.exclude_seen or self.negatives is not None

    def at(self, name: str, n: int) -> Metric:
        return METRICS[name] if len(self.lengths) == 1 else cut_at(METRICS[name], n)

    def only(self, metric: Metric) -> "Ranking":
        return self._replace(lengths=(length_of(metric) or self.n,), named=(plain_name(metric),))

    def led_by(self, metric: Metric, others: Iterable[str]) -> "Ranking":
        (n,), (name,) = self.only(metric).lengths, self.only(metric).named
        lengths, named = dict.fromkeys([n, *self.lengths]), dict.fromkeys([name, *others])
        return self._replace(lengths=tuple(lengths), named=tuple(named))

    def within(self, train: Ratings) -> "Ranking":
        """For tuning, which must not learn of the test ratings through their scale."""
        return self if self.liked_is_set else self._replace(liked=usually_liked(train))

    def options(self) -> dict[str, Any]:
        """Those of `compare` that give this, where they are not the default."""
        lengths = list(self.lengths) if len(self.lengths) > 1 else self.n
        options = {
            "n": None if lengths == DEFAULT_LENGTH else lengths,
            "liked": self.liked if self.liked_is_set else None,
            "metrics": list(self.named) or None,
            "exclude_seen": None if self.exclude_seen else False,
            "negatives": self.negatives,
        }
        return {name: value for name, value in options.items() if value is not None}

    def describe(self, ratings: Ratings, of_new_items: bool = False) -> str:
        top = f"Lists are the top {' and '.join(map(str, self.lengths))} of"
        items = "the held-out items" if of_new_items else "all items"
        lists = f"{top} {items}, seen or not, so a repeat can be a hit."
        if self.negatives:
            lists = (
                f"{top} each user's liked items and {self.negatives:,} sampled others, so these "
                "figures are not comparable with those of full ranking."
            )
        elif self.exclude_seen:
            lists = f"{top} {items}{'' if of_new_items else ' that the user has not had before'}."
        value = "count" if ratings.implicit else "rating"
        relevant = f"A held-out {value} of {self.liked:g} or more counts as liked."
        if self.liked <= ratings.scale.low:
            relevant = "Every held-out item counts as liked."
        return f"{lists} {relevant} Means are over the known users with at least one liked item."


def usually_liked(ratings: Ratings) -> float:
    """A round number three quarters up the scale: 4 of 5 stars. Any play or purchase is liked."""
    low, high = ratings.scale
    if ratings.implicit or low == high:
        return low
    quarter = (high - low) / 4
    return round(2 * (high - quarter), -math.floor(math.log10(quarter))) / 2


def repeat_share(ratings: Ratings) -> float:
    """The share of the events in which a user comes back to an item at a later time."""
    if ratings.repeats is None or (times := ratings.repeats.times) is None:
        return 0.0
    later = np.append(False, times[1:] > times[:-1])
    later[ratings.repeats.starts[:-1]] = False
    return float(later.mean())


def has_many_repeats(ratings: Ratings) -> bool:
    """Whether it is worth offering to count them."""
    return repeat_share(ratings) >= MANY


def _several(given: object) -> list[Any]:
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(given)
    return [] if given is None else [given]


def _whole(name: str, value: object, most: int) -> int:
    if not isinstance(value, Integral) or not 1 <= int(value) <= most:
        raise OptionError(f'{name} must be a whole number from 1 to {most:,}, not "{value}".')
    return int(value)


def _on_scale(ratings: Ratings, liked: object) -> float:
    if not isinstance(liked, Real) or not -math.inf < float(liked) <= ratings.scale.high:
        top = ratings.scale.high
        raise OptionError(f'liked must be a number up to the top of {top:g}, not "{liked}".')
    return float(liked)
