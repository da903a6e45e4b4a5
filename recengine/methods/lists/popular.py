"""`popular`: the list that any personal one has to beat."""

import numpy as np
from pydantic import Field

from recengine.dataset.arrays import UNKNOWN, Codes, Floats, lookup
from recengine.dataset.moments import is_date
from recengine.dataset.query import Queries
from recengine.dataset.ratings import Ratings
from recengine.errors import OptionError
from recengine.explaining.terms import Reasoning, list_terms
from recengine.methods.base import Method, Scores
from recengine.methods.lists.phrases import DAY
from recengine.runtime.parameters import Parameters, usually


class PopularParameters(Parameters):
    half_life: float = Field(
        0.0,
        ge=0,
        le=100_000,
        description="The days after which a user's choice counts half. At 0, nothing fades.",
        json_schema_extra=usually(0, 365),
    )


class Popular(Method[PopularParameters]):
    name = "popular"
    summary = "Ranks items by how many users rated them, whoever asks; predicts no rating."
    colour = "#A39171"
    Parameters = PopularParameters
    predicts_ratings = False

    @property
    def formula(self) -> str:
        return r"\sum_u 2^{-a_{ui}/h}" if self.parameters.half_life else "n_i"

    def learn(self, ratings: Ratings) -> None:
        self._counts = ratings.counts("item").astype(np.float64)
        if not (half_life := self.parameters.half_life):
            return
        moments = ratings.pairs().moments()
        if ratings.timestamps is None or not is_date(moments.max()):
            raise OptionError("half_life is in days, and these ratings have no dates.")
        left = np.exp2((moments - moments.max()) / (half_life * DAY))
        self._counts = np.bincount(ratings.item_codes, left, len(self._counts)).astype(np.float64)

    def score_pairs(self, queries: Queries, items: Codes) -> Scores:
        unrated = self.ratings.if_rated("item", items) == UNKNOWN
        return Scores(lookup(self._counts, items, 0.0), unrated)

    def score_items(self, queries: Queries) -> Floats:
        return np.tile(self._counts, (len(queries), 1))

    def explain_score(self, query: Queries, item: int) -> Reasoning:
        is_rated = self.ratings.counts("item")[item]
        fallback = None if is_rated else "The item has no other rating, so this is 0."
        term = "Users who rated the item" + ", faded by age" * bool(self.parameters.half_life)
        return Reasoning(list_terms({term: self._counts[item]}), (self.formula,), fallback)
