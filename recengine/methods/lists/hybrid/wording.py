"""A score of `hybrid` as a table of terms, and its largest terms in words."""

from collections import defaultdict

import numpy as np
import pandas as pd

from recengine.dataset.arrays import UNKNOWN, Codes
from recengine.dataset.attributes import Tags
from recengine.dataset.columns import NEIGHBOUR, RATING
from recengine.dataset.query import Queries
from recengine.explaining import latex
from recengine.explaining.terms import CONTRIBUTION, TERM, WEIGHT, Reasoning, list_terms
from recengine.methods.lists import phrases
from recengine.methods.lists.hybrid import signals as kinds
from recengine.methods.lists.hybrid.attribution import Attribution
from recengine.methods.lists.hybrid.evidence import Evidence

FORMULA = r"\sum_k a_k\,f_k(i)+\sum_s\left(b_s\sqrt{x_s(u,i)}+c_s\,\frac{x_s(u,i)}{\max x_s}\right)"
_WORTH_NAMING = 0.3
"""A second reason is given if its term is at least this share of the first's."""


def reasoning(
    evidence: Evidence, query: Queries, liked: Codes, item: int, split: Attribution
) -> Reasoning:
    """`liked` is the part of the history that `split` goes by."""
    ids, tags, history = query.source.item_ids, evidence.traits.tags, query.history()
    parts, is_own = split.but_for_tags(liked), liked == item
    base = {kind.name: term for kind, term in split.own.items() if term or kind == kinds.POPULAR}
    if is_own.any() and (split.bonus or parts[is_own].any()):
        base[kinds.REPEAT.name] = split.bonus + parts[is_own].sum()
    for tag in np.argsort(-split.by_tag, kind="stable")[: np.count_nonzero(split.by_tag)]:
        name = phrases.tag_name(tags, tag)
        base[name] = base.get(name, 0.0) + split.by_tag[tag]
    order = np.argsort(-parts, kind="stable")
    order = order[~is_own[order] & (parts[order] != 0)]
    items, parts = liked[order], parts[order]
    values = history.values[np.searchsorted(history.items, items)]
    neighbours = {
        TERM: ids.labels(items),
        NEIGHBOUR: ids.ids(items),
        RATING: values,
        WEIGHT: parts / evidence.strength(values),
        CONTRIBUTION: parts,
    }
    own = list(base.values())
    sums = (latex.series(lambda n, of=of: latex.operand(of[n]), len(of)) for of in (own, parts))  # type: ignore[misc]
    steps = (
        FORMULA,
        "+".join(rf"\left({each}\right)" for each in sums),
        f"{latex.number(sum(own))}+{latex.operand(parts.sum())}",
    )
    return Reasoning(
        list_terms(base, pd.DataFrame(neighbours)),
        steps,
        None if len(liked) else phrases.NO_LIKING + ", so this goes by the item's popularity.",
        neighbour_side="item",
        common_terms=0,
        reason=_reason(evidence, query, liked, item, split),
    )


def _reason(
    evidence: Evidence, query: Queries, liked: Codes, item: int, split: Attribution
) -> str | None:
    """None leaves it to the facts about the item."""
    if evidence.traits.repeats and item in liked:
        return phrases.had_before(query, item, evidence.clock.now)
    links: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(liked)))
    for kind, parts in split.by_item.items():
        links[kind.link] += parts * (liked != item)
    # What follows an item also goes with it. Where both are worth naming, the order tells more.
    follows, goes_with = links[kinds.FOLLOWS.link], links[kinds.TOGETHER.link]
    moved = goes_with * (follows > _WORTH_NAMING * np.abs(goes_with))
    follows += moved
    goes_with -= moved
    ranked = sorted(links.items(), key=lambda each: -each[1].sum())
    said: dict[int, str] = {}
    for link, parts in ranked:
        if parts.sum() <= _WORTH_NAMING * max(0, ranked[0][1].sum()):
            break
        if (other := int(liked[parts.argmax()])) not in said:
            said[other] = _link(evidence.traits.tags, query, item, other, link, split)
    text = "; ".join(list(said.values())[:2])
    return text[0].upper() + text[1:] if text else None


def _link(tags: Tags, query: Queries, item: int, other: int, link: str, split: Attribution) -> str:
    title = query.source.item_ids.label(other)
    if link == kinds.ALIKE.link:
        shared = np.intersect1d(*(tags.matrix[[each]].indices for each in (item, other)))
        return phrases.shares_tag(tags, shared[split.by_tag[shared].argmax()], title)
    who = "you" if query.users[0] == UNKNOWN and not query.as_fitted else "they"
    return f"{link} {title}" + f", which {who} had last" * _came_last(query, other)


def _came_last(query: Queries, item: int) -> bool:
    """Alone or in a last basket; a history of a single moment has no last."""
    events = query.in_order()
    moments = events.moments()
    return bool(moments[0] < moments[-1] and item in events.items[moments == moments[-1]])


def describe(evidence: Evidence) -> list[tuple[str, str]]:
    """The name of each signal and own figure, and what it is about."""
    own = [(kind.name, kind.about) for kind in evidence.own_kinds]
    return [signal.in_words() for signal in evidence.signals] + own
