"""All that the signals are read from: the tables, ease's weights, and the items' own figures."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from recengine import progress
from recengine.dataset.arrays import Codes, Floats
from recengine.dataset.attributes import Tags
from recengine.dataset.query import Queries
from recengine.dataset.ratings import Ratings
from recengine.methods.lists.confidence import Strength
from recengine.methods.lists.ease import Ease
from recengine.methods.lists.hybrid import signals as kinds
from recengine.methods.lists.hybrid.histories import Clock, Histories, View
from recengine.methods.lists.hybrid.scoring import NONE, Routes
from recengine.methods.lists.hybrid.sequences import Sequences, Window
from recengine.methods.lists.hybrid.signals import Signal, SignalKind
from recengine.methods.lists.hybrid.tables import LinkTable, Singles, product, strongest
from recengine.methods.lists.profiles import tag_vectors

_NEAR, _FAR = Window(0.4, 4, 1, 0), Window(0.9, 20, 1, 0)
_AROUND, _ANYWHERE = Window(0.75, 12, 1, 1, 0.5), Window(1.0, 40, 1, 1, 0.5)
_KEPT, _KEPT_FOR_HOPS = 150, 50
_TAGS_KEPT = 20
_MOST_ATTRIBUTES = 6
"""So many have signals of their own. All count in the signals of shared attributes."""
_DAMPING = 5
_RARITY = 0.3
_LAST_DECAY = 0.7


class Traits(NamedTuple):
    """What the data has, and so which signals there are. Both fits of a model share it."""

    order: bool
    repeats: bool
    occasions: bool
    """Whether an item counts by its number of events, and not by their quantities."""
    tags: Tags


class Evidence:
    def __init__(self, ratings: Ratings, traits: Traits, ease: Ease) -> None:
        if traits.occasions:
            ratings = replace(
                ratings, by_user=ratings.by_user.with_values(_events_of_pairs(ratings))
            )
        self.strength, self.clock = Strength.of(ratings), Clock.of(ratings.log().times)
        self.width, self.traits = len(ratings.catalogue), traits
        with progress.step(0, 2):
            self.ease = ease.unfitted().fit(ratings)
        with progress.step(1, 2):
            events, plan = Sequences.of(ratings), _Plan()
            own = self._own_figures(ratings, events)
            views = (View.LAST, View.RECENT, View.ALL) if traits.order else (View.ALL,)
            links = _link_items(plan, events, views, traits.order)
            del events
            _link_tags(plan, traits.tags, links, views)
        self.own_kinds, self.own = list(own), np.array(list(own.values()))
        self._rarity = np.maximum(ratings.counts("item"), 1).astype(np.float32) ** -_RARITY
        plan.add(Signal(kinds.FORETOLD, View.ALL), given=1 + traits.order)
        plan.add(Signal(kinds.FORETOLD_RARE, View.ALL), given=0)
        if traits.order:
            plan.add(Signal(kinds.FORETOLD, View.RECENT), given=1)
        if traits.repeats:
            fading = (View.HAD_LATELY, View.HAD_JUST_NOW, View.RECENT) * traits.order
            for view in (View.HAD_OFTEN, View.ALL, *fading):
                plan.add(Signal(kinds.REPEAT, view))
        self.signals, self.routes = plan.signals, plan.routes(len(traits.tags.values))

    def histories(self, queries: Queries) -> Histories:
        return Histories.of(queries, self.strength, self.clock, self.traits.occasions)

    def foretold(self, histories: Histories) -> Singles:
        """The signals that come from ease, by their place in `Routes.given`, asker and item."""
        views = [View.RECENT, View.ALL] if self.traits.order else [View.ALL]
        given = np.zeros((1 + len(views), len(histories.starts) - 1, self.width), np.float32)
        self.ease.fill((histories.starts, histories.items, histories.weights[views]), given[1:])
        np.multiply(given[-1], self._rarity, out=given[0])
        return np.maximum(given, 0, out=given)

    def _own_figures(self, ratings: Ratings, events: Sequences) -> dict[SignalKind, Floats]:
        """All are 0 for an item that nobody had."""
        figures = {kinds.POPULAR: np.log1p(ratings.counts("item"))}

        def add_trend(total: SignalKind, rise: SignalKind, items: Codes, weights: Floats) -> None:
            figures[total] = np.log1p(np.bincount(items, weights, self.width))
            figures[rise] = _above_average(items, weights, self.width)

        if self.traits.order:
            log, (lately, now) = ratings.log(), self.clock.half_lives(1 / 8, 1 / 50)
            ages = self.clock.now - log.moments()
            add_trend(kinds.POPULAR_LATELY, kinds.RISING_LATELY, log.items, np.exp2(-ages / lately))
            add_trend(kinds.POPULAR_NOW, kinds.RISING_NOW, log.items, np.exp2(-ages / now))
            last = np.asarray(_LAST_DECAY**events.moments)
            add_trend(kinds.POPULAR_LAST, kinds.RISING_LAST, events.items, last)
        if self.traits.repeats:
            again = _events_of_pairs(ratings) > 1
            figures[kinds.REPEATED] = _above_average(
                ratings.item_codes, again.astype(np.float64), self.width
            )
        if not ratings.implicit:
            strengths = self.strength(ratings.values)
            figures[kinds.LIKED] = _above_average(ratings.item_codes, strengths, self.width)
        return figures


def _events_of_pairs(ratings: Ratings) -> Floats:
    return (
        np.ones(len(ratings)) if ratings.repeats is None else 1.0 * np.diff(ratings.repeats.starts)
    )


def _above_average(items: Codes, weights: Floats, width: int) -> Floats:
    """The logarithm of each item's total weight over what average weights would come to."""
    totals, counts = np.bincount(items, weights, width), np.bincount(items, None, width)
    return np.asarray(np.log((totals + _DAMPING) / (counts * weights.mean() + _DAMPING)))


class _Plan:
    """Collects the signals, and stacks their tables."""

    def __init__(self) -> None:
        self.signals: list[Signal] = []
        self._routes: list[tuple[int, int, int, int]] = []
        self._tables: list[LinkTable] = []

    def keep(self, table: LinkTable) -> int:
        self._tables.append(table)
        return sum(earlier.height for earlier in self._tables[:-1])

    def add(self, signal: Signal, through: int = NONE, into: int = NONE, given: int = NONE) -> None:
        self.signals.append(signal._replace(view=int(signal.view)))
        self._routes.append((signal.view, through, into, given))

    def add_each(
        self, kind: SignalKind, views: tuple[View, ...], into: int, through: int = NONE
    ) -> None:
        for view in views:
            self.add(Signal(kind, view), through, into)

    def routes(self, tags: int) -> Routes:
        views, through, into, given = np.array(self._routes, np.int64).T.copy()
        return Routes(views, through, into, given, LinkTable.stacked(self._tables), tags)


def _link_items(plan: _Plan, events: Sequences, views: tuple[View, ...], order: bool) -> LinkTable:
    """Gives the table of each item's closest companions."""
    windows = {
        kinds.FOLLOWS: _NEAR,
        kinds.PRECEDES: _NEAR.reversed(),
        kinds.FOLLOWS_LATER: _FAR,
        kinds.PRECEDES_EARLIER: _FAR.reversed(),
    }
    if order:
        for kind, window in windows.items():
            plan.add_each(kind, views, plan.keep(events.table(window, _KEPT)))
        links = events.table(_AROUND, _KEPT_FOR_HOPS)
    else:
        together = events.table(_ANYWHERE, _KEPT)
        plan.add_each(kinds.TOGETHER, views, plan.keep(together))
        links = strongest(together, _KEPT_FOR_HOPS)
    hops = links
    for kind in (kinds.TWO_HOPS, kinds.THREE_HOPS):
        hops = product(hops, links, links.height, _KEPT, diagonal=False)
        plan.add_each(kind, views, plan.keep(hops))
    return links


def _link_tags(plan: _Plan, tags: Tags, links: LinkTable, views: tuple[View, ...]) -> None:
    if not tags.values:
        return
    vectors, items = tag_vectors(tags.matrix), links.height
    tags_of, having = LinkTable.from_scipy(vectors), LinkTable.from_scipy(vectors.T)
    to_tags, to_items = plan.keep(tags_of), plan.keep(having)
    plan.add_each(kinds.ALIKE, views, to_items, to_tags)
    after = plan.keep(product(having, links, items, _KEPT))
    plan.add_each(kinds.AFTER_ALIKE, views, after, to_tags)
    before = plan.keep(product(links, tags_of, len(tags.values), _TAGS_KEPT))
    plan.add_each(kinds.ALIKE_AFTER, views[:2], to_items, before)
    sources = np.array(tags.attributes)
    attributes = list(dict.fromkeys(tags.attributes))
    for attribute in attributes[:_MOST_ATTRIBUTES] if len(attributes) > 1 else ():
        own = tags.matrix.multiply(sources == attribute).tocsr()
        own.eliminate_zeros()
        own = tag_vectors(own)
        through, into = (plan.keep(LinkTable.from_scipy(each)) for each in (own, own.T))
        for view in views[-2:]:
            plan.add(Signal(kinds.ALIKE, view, attribute), through, into)
