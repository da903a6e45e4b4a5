"""The words that the list methods' reasons share."""

import numpy as np

from recengine.dataset.attributes import Tags
from recengine.dataset.columns import TITLE
from recengine.dataset.moments import is_date
from recengine.dataset.query import Queries
from recengine.runtime.text import counted

NO_LIKING = "The user has no other item that they did not dislike"
DAY = 86_400


def tag_name(tags: Tags, tag: int) -> str:
    return f"{tags.attributes[tag]}: {tags.values[tag]}"


def shares_tag(tags: Tags, tag: int, title: str) -> str:
    attribute, value = tags.attributes[tag], tags.values[tag]
    if attribute == TITLE:
        return f'shares "{value}" with {title}'
    return f"same {attribute} as {title}: {value}"


def had_before(query: Queries, item: int, now: float) -> str:
    """For an item of the history. `now` is the end of the data that the method was fitted on."""
    events = query.in_order()
    moments = events.moments()
    own = moments[events.items == item]
    count = len(np.unique(own)) if np.isfinite(own).all() else len(own)
    verb = "Chosen" if query.source.implicit else "Rated"
    text = f"{verb} {'once' if count == 1 else f'{count:,} times'}"
    if not is_date(own[-1]):
        return text
    days = int((max(now, moments[-1]) - own[-1]) // DAY)
    ago = f"{counted(days, 'day')} ago" if days else "less than a day ago"
    return f"{text}, {'last ' * (count > 1)}{ago}"
