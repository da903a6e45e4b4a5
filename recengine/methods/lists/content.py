"""`content`: the textbook's content-based method. It needs no other user's ratings."""

import numpy as np
import scipy.sparse

from recengine.dataset.arrays import Floats
from recengine.dataset.attributes import item_tags
from recengine.dataset.query import Queries
from recengine.dataset.ratings import Ratings
from recengine.explaining import latex
from recengine.explaining.terms import WEIGHT, Reasoning, list_terms
from recengine.methods.lists import phrases
from recengine.methods.lists.confidence import Strength
from recengine.methods.lists.profiles import tag_vectors
from recengine.methods.lists.ranker import Ranker
from recengine.runtime.parameters import Parameters

_NO_TAGS = "No item has an attribute or a title to go by: load an items file."


class Content(Ranker[Parameters]):
    name = "content"
    summary = "Ranks items by how like the user's own their attributes are; predicts no rating."
    formula = r"\sum_t p_{ut}\,x_{it}"
    colour = "#0891B2"
    scores_new_items = True

    def learn(self, ratings: Ratings) -> None:
        self._strength, self._tags = Strength.of(ratings), item_tags(ratings)
        self._vectors = tag_vectors(self._tags.matrix)
        self._having = self._vectors.T.tocsr()

    @property
    def limitation(self) -> str | None:
        return None if self._tags.values else f"{_NO_TAGS} Until then, every score is 0."

    def _likings(self, queries: Queries) -> scipy.sparse.csr_array:
        histories = queries.histories()
        return histories.with_values(self._strength.liking(histories.values)).to_scipy()

    def _profiles(self, queries: Queries) -> scipy.sparse.csr_array:
        """The weighted sum of each history's vectors, at length 1."""
        profiles = self._likings(queries) @ self._vectors
        profiles.eliminate_zeros()
        profiles.data /= np.repeat(np.sqrt(profiles.power(2).sum(axis=1)), np.diff(profiles.indptr))
        return profiles

    def score_items(self, queries: Queries) -> Floats:
        return np.asarray((self._profiles(queries) @ self._having).toarray())

    def explain_score(self, query: Queries, item: int) -> Reasoning:
        profile, own = self._profiles(query).toarray()[0], self._vectors[[item]]
        parts = profile[own.indices] * own.data
        order = np.argsort(-parts, kind="stable")[: np.count_nonzero(parts)]
        tags, weights, parts = own.indices[order], own.data[order], parts[order]
        if not len(tags):
            lacking = "The item shares no attribute with those that the user liked, so this is 0."
            terms = list_terms({"Shared attributes": 0.0})
            return Reasoning(terms, (self.formula,), self.limitation or lacking)
        names = [phrases.tag_name(self._tags, tag) for tag in tags]
        terms = list_terms(dict(zip(names, parts, strict=True))).assign(**{WEIGHT: weights})
        products = latex.series(
            lambda n: rf"{latex.number(profile[tags[n]])}\cdot {latex.number(weights[n])}",
            len(tags),
            most=6,
        )
        reason = self._reason(query, item, tags[0])
        return Reasoning(terms, (self.formula, products), common_terms=0, reason=reason)

    def _reason(self, query: Queries, item: int, tag: int) -> str | None:
        """Names the liked item with this tag that is nearest to the one asked about."""
        likings = self._likings(query)
        others = self._vectors[likings.indices]
        nearness = likings.data * (others @ self._vectors[[item]].toarray()[0])
        nearness *= (others[:, [tag]].toarray()[:, 0] > 0) & (likings.indices != item)
        if not nearness.any():
            return None
        title = self.ratings.item_ids.label(likings.indices[nearness.argmax()])
        text = phrases.shares_tag(self._tags, tag, title)
        return text[0].upper() + text[1:]
