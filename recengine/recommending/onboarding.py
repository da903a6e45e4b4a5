"""What to offer a newcomer: which items to rate, and which ratings to choose from."""

import numpy as np

from recengine.dataset.arrays import Codes, Floats
from recengine.dataset.ratings import Ratings
from recengine.dataset.summaries import busiest
from recengine.neighbours.measures import prepare
from recengine.neighbours.similar import grid

_WELL_KNOWN = 120
_VARIETY = 4
"""The higher, the more an item's likeness to those before it counts against its fame."""
_MEMORY = 0.8
"""How much of that likeness is left after each further item."""
_MOST_STEPS, _FEW_STEPS = 11, 5


def starters(ratings: Ratings) -> list[str]:
    """The ids of the most rated items, in an order in which each is unlike those just before."""
    items = busiest(ratings, "item", _WELL_KNOWN)
    likeness = grid(prepare(ratings, "item", "jaccard"), items, items)[0]
    if ratings.catalogue.genres_name in ratings.catalogue.attributes:
        likeness = (likeness + _shared_genres(ratings, items)) / 2
    fame, crowding = ratings.counts("item")[items] * 1.0, np.zeros(len(items))
    order = []
    for _ in items:
        order.append(best := int(np.argmax(fame / (1 + crowding) ** _VARIETY)))
        fame[best], crowding = -1.0, _MEMORY * crowding + likeness[best]
    return list(ratings.item_ids.ids(items[order]))


def _shared_genres(ratings: Ratings, items: Codes) -> Floats:
    """For each pair of items, the share of their genres that both have."""
    genres = ratings.catalogue.genres(items)
    kinds, names = genres.factorize()
    flags = np.zeros((len(items), len(names)))
    flags[genres.index, kinds] = 1
    shared, sizes = flags @ flags.T, flags.sum(axis=1)
    return np.asarray(shared / np.maximum(sizes[:, None] + sizes - shared, 1))


def rating_steps(ratings: Ratings) -> list[float]:
    """A few ratings that span the scale. For counts: a low, a typical and a high one."""
    low, high = ratings.scale
    if ratings.implicit:
        steps = np.quantile(ratings.values, [0.1, 0.5, 0.9], method="lower")
    elif 2 * (high - low) < _MOST_STEPS and _has_halves(ratings):
        steps = np.arange(np.ceil(2 * low), np.floor(2 * high) + 1) / 2
    elif 1 <= np.floor(high) - np.ceil(low) < _MOST_STEPS and high % 1 == 0:
        steps = np.arange(np.ceil(low), high + 1)
    else:
        steps = np.linspace(low, high, _FEW_STEPS)
    return [float(step) + 0.0 for step in np.unique(steps)]


def _has_halves(ratings: Ratings) -> bool:
    """Half stars, and nothing finer."""
    parts = np.unique(ratings.values) % 1
    return bool(parts.any() and np.isin(parts, (0, 0.5)).all())
