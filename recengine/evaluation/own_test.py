"""Test or validation ratings of one's own: whether they go with the training ratings, and how."""

import numpy as np

from recengine.dataset.arrays import Flags
from recengine.dataset.ratings import Ratings, require_ratings
from recengine.errors import DataError
from recengine.runtime.text import quoted

_FAR = 0.25
"""As a share of the training range: a new half star is not another scale."""
_NO_ACCIDENT = 1e-3
_STRAYS, _MOST_OUTSIDE = 2, 0.1


def aligned(ratings: Ratings, test: Ratings) -> tuple[Ratings, Ratings]:
    """Both under the same codes, with the catalogue of the first."""
    users, rated = ratings.user_ids.union(test.user_ids), test.compact().item_ids
    catalogue = ratings.with_catalogue(
        ratings.catalogue.on(ratings.item_ids.union(rated))
    ).catalogue
    return ratings.recoded(users, catalogue), test.recoded(users, catalogue)


def apart_from(ratings: Ratings, test: Ratings) -> Flags:
    """The events that give nothing away: of a tested pair, those dated before its test events."""
    ratings, test = aligned(ratings, test)
    events, tested = ratings.log(), test.log()
    found = ratings.by_user.find(tested.users, tested.items)
    first_tested = np.full(len(ratings) + 1, np.inf)  # the last is for the pairs not found
    np.minimum.at(first_tested, found, tested.moments())
    first_tested = ratings.by_event(first_tested[:-1])
    earlier: Flags = np.isposinf(first_tested)
    if events.times is not None and tested.times is not None:
        earlier |= events.times < first_tested
    return earlier


def require_comparable(ratings: Ratings, own: Ratings, role: str) -> None:
    """Refuse ratings on which any figure would be nonsense. `role` is "test" or "validation"."""
    require_ratings(own, role)
    if not (own.users.isin(ratings.users).any() or own.items.isin(ratings.items).any()):
        theirs, ours = (quoted(each.users[0], each.items[0]) for each in (own, ratings))
        raise DataError(
            f"The {role} ratings share no user and no item with the training ratings, so nothing "
            f"learnt can be judged. Their ids look like {theirs}, and the others like {ours}."
        )
    if ratings.implicit:
        return
    if own.implicit:
        raise DataError(
            f"The {role} values were read as counts, but the training values are ratings. If they "
            'are ratings too, load them with feedback="explicit".'
        )
    changes = own.report.changes if own.report else []
    outside = sum(each.size for each in changes if each.reason.startswith("outside the scale"))
    if outside > max(_STRAYS, _MOST_OUTSIDE * len(own)):  # what is left of them would pass
        raise DataError(
            f"{outside:,} of the {role} ratings lie outside the scale of {own.scale}, so they seem "
            "to be on another scale. Bring them to the same one."
        )
    if _on_another_scale(ratings, own):
        raise DataError(
            f"The {role} ratings run from {own.values.min():g} to {own.values.max():g} and the "
            f"training ratings from {ratings.scale}, so they seem to be on another scale. Bring "
            "them to one; or, if it is the same, set that scale for both."
        )


def _on_another_scale(ratings: Ratings, own: Ratings) -> bool:
    """By the chance that ratings on one scale would fall so, as a few need not show its ends."""
    (low, high), values = ratings.scale, own.values
    if ratings.scale.declared and own.scale.declared:
        return own.scale != ratings.scale
    if ratings.scale.declared and not low <= values.min() <= values.max() <= high:
        return True
    far = _FAR * (high - low)
    beyond = int(np.count_nonzero((values < low - far) | (values > high + far)))
    if (len(own) / (len(own) + len(ratings))) ** beyond < _NO_ACCIDENT:
        return True
    within = float(np.mean(ratings.values <= values.max()))
    stops_short = np.ptp(values) > 0 and values.max() < high - far and within < 0.5
    return bool(stops_short and within ** len(own) < _NO_ACCIDENT)
