"""Ways to judge that papers often use, each under one name."""

from typing import Any, NamedTuple

from recengine.dataset.ratings import Ratings
from recengine.evaluation.metrics import METRICS
from recengine.evaluation.ranking import repeat_share, usually_liked
from recengine.evaluation.splits import KINDS
from recengine.runtime.parameters import unknown_name


class Protocol(NamedTuple):
    title: str
    about: str
    fixed: dict[str, Any]
    """Options of `compare`."""
    any_rating: bool = False
    """Every held-out item is a hit, whatever its rating."""
    likes_only: bool = False
    """Ratings become likes, and the low ones go."""

    def options(self, ratings: Ratings) -> dict[str, Any]:
        """All its options of `compare`, on the scale of these ratings."""
        options = dict(self.fixed)
        if self.any_rating and not ratings.implicit:
            options["liked"] = ratings.scale.low
        if self.likes_only and not ratings.implicit:
            options["likes_from"] = usually_liked(ratings)
        return options

    def suits(self, ratings: Ratings) -> bool:
        if KINDS[self.fixed["split"]].needs_time and ratings.timestamps is None:
            return False
        if ratings.implicit and "rmse" in self.fixed.get("metrics", ()):
            return False
        return self.fixed.get("exclude_seen", True) or repeat_share(ratings) > 0


_NEXT = {"split": "latest", "metrics": ["ndcg", "hit_rate", "mrr"]}
_OF_LISTS = [name for name, metric in METRICS.items() if not metric.is_error]

PROTOCOLS = {
    "cross-validation": Protocol(
        "Five-fold cross-validation",
        "Every rating is predicted once, and judged by RMSE and MAE.",
        {"split": "k-fold", "metrics": ["rmse", "mae"]},
    ),
    "top-n": Protocol(
        "Top-n lists, by every metric",
        "A random fifth is held out, and lists of 10 and 20 are judged.",
        {"split": "random", "n": [10, 20], "metrics": _OF_LISTS},
    ),
    "next-item": Protocol(
        "The next item",
        "Each user's last event is to be found among all items. The one before is history only.",
        _NEXT | {"history_only": 1, "n": [10, 20]},
        any_rating=True,
    ),
    "next-item-sampled": Protocol(
        "The next item, among 100 sampled",
        "As in older papers. Its figures are not comparable with those of full ranking.",
        _NEXT | {"history_only": 1, "negatives": 100},
        any_rating=True,
    ),
    "new-users": Protocol(
        "Users who were not in training",
        "Ratings become likes. A fifth of the users come after the fit, with 80% of theirs.",
        {"split": "users", "n": [100, 20, 50], "metrics": ["ndcg", "recall"]},
        likes_only=True,
    ),
    "new-items": Protocol(
        "Items that nobody has rated",
        "A fifth of the items lose all their ratings, and are ranked among themselves.",
        {"split": "items", "metrics": ["ndcg", "recall", "coverage"]},
    ),
    "repeats": Protocol(
        "What comes next, repeats included",
        "The latest fifth is held out, and an item that the user has had can be a hit.",
        {"split": "time", "exclude_seen": False},
    ),
}


def protocols_for(ratings: Ratings) -> dict[str, Protocol]:
    return {name: each for name, each in PROTOCOLS.items() if each.suits(ratings)}


def with_protocol(ratings: Ratings, name: str | None, options: dict[str, Any]) -> dict[str, Any]:
    """The protocol's options, but for those that are given."""
    given = {option: value for option, value in options.items() if value is not None}
    if name is None:
        return given
    if name not in PROTOCOLS:
        raise unknown_name("protocol", str(name), PROTOCOLS)
    own = PROTOCOLS[name].options(ratings)
    if "test" in given or given.get("split", own["split"]) != own["split"]:
        for option in ("split", *KINDS[own["split"]].others):
            own.pop(option, None)
    if "likes_from" in given:
        own.pop("liked", None)
    return own | given
