"""`random` and `buy-again`: lists that learn nothing, to hold the others against."""

import zlib

import numpy as np
from pydantic import Field

from recengine.dataset.arrays import Floats
from recengine.dataset.ids import Ids
from recengine.dataset.query import Queries
from recengine.dataset.ratings import Ratings
from recengine.explaining.terms import Reasoning, list_terms
from recengine.methods.lists import phrases
from recengine.methods.lists.confidence import Strength
from recengine.methods.lists.ranker import Ranker
from recengine.runtime.parameters import Parameters


class RandomParameters(Parameters):
    seed: int = Field(0, ge=0, le=2**32 - 1, description="The same seed gives the same lists.")


class Random(Ranker[RandomParameters]):
    name = "random"
    summary = "Ranks items by lot, anew for each known user; predicts no rating."
    formula = r"z_{ui}"
    colour = "#94A3B8"
    Parameters = RandomParameters

    def learn(self, ratings: Ratings) -> None:
        self._users = np.append(_checksums(ratings.user_ids), np.uint64(0))
        self._items = _checksums(ratings.item_ids)
        self._is_rated = ratings.counts("item") > 0

    def score_items(self, queries: Queries) -> Floats:
        """A hash of the two ids, so that a lot does not depend on who else is asked."""
        seeded = _scrambled(
            self._users[queries.users] << np.uint64(32) | np.uint64(self.parameters.seed)
        )
        lots = _scrambled(seeded[:, None] + self._items) >> np.uint64(11)
        return np.asarray(lots / 2**53 * self._is_rated)

    def explain_score(self, query: Queries, item: int) -> Reasoning:
        terms = list_terms({"A lot from 0 to 1": self.score_items(query)[0, item]})
        return Reasoning(terms, (self.formula,), reason="Drawn at random")


def _checksums(ids: Ids) -> np.ndarray:
    return np.array([zlib.crc32(text.encode()) for text in ids.text.to_pylist()], np.uint64)


def _scrambled(bits: np.ndarray) -> np.ndarray:
    """The last step of the generator SplitMix64."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return np.asarray(bits ^ (bits >> np.uint64(31)))


class BuyAgain(Ranker[Parameters]):
    name = "buy-again"
    summary = "Ranks what the user had most often first, then the most popular; predicts no rating."
    formula = r"m_{ui}+\frac{n_i}{n+1}"
    colour = "#CA8A04"

    def learn(self, ratings: Ratings) -> None:
        self._strength, times = Strength.of(ratings), ratings.log().moments()
        self._shares = ratings.counts("item") / (len(ratings.users) + 1)
        self._now = float(times.max(initial=-np.inf))

    def score_items(self, queries: Queries) -> Floats:
        scores = np.tile(self._shares, (len(queries), 1))
        events, histories = queries.in_order(), queries.histories()
        is_new = np.ones(len(events.items), bool)
        if events.times is not None:  # two lines of one order count once
            repeated = [np.diff(each) == 0 for each in (events.users, events.items, events.times)]
            is_new[1:] = ~np.all(repeated, axis=0)
        np.add.at(scores, (events.users[is_new], events.items[is_new]), 1)
        disliked = histories.where(self._strength.liking(histories.values) == 0)
        scores[disliked.row_codes(), disliked.indices] = self._shares[disliked.indices]
        return scores

    def explain_score(self, query: Queries, item: int) -> Reasoning:
        share = self._shares[item]
        times = round(self.score_items(query)[0, item] - share)
        terms = list_terms({"Times the user had it": times, "Share of users who had it": share})
        people = self.ratings.counts("item")[item], len(self.ratings.users)
        worked = rf"{times}+\frac{{{people[0]}}}{{{people[1]}+1}}"
        reason = phrases.had_before(query, item, self._now) if times else None
        return Reasoning(terms, (self.formula, worked), common_terms=2, reason=reason)
