"""A plain function of two DataFrames as a method."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
import pandas as pd

from recengine.dataset.arrays import Codes, Flags, Floats
from recengine.dataset.columns import ITEM, TIMESTAMP, USER
from recengine.dataset.query import Queries
from recengine.dataset.ratings import Ratings
from recengine.methods.base import Method
from recengine.methods.labels import described
from recengine.runtime.parameters import Parameters

Function = Callable[[pd.DataFrame, pd.DataFrame], Any]
"""Takes the training ratings and the pairs to score, and returns one number a pair."""


class FunctionMethod(Method[Parameters]):
    """The function learns anew at each call, as it has no other moment to."""

    def __init__(self, function: Function) -> None:
        self.function = function
        named = getattr(function, "func", function)  # a partial has no name of its own
        name = getattr(named, "__name__", type(named).__name__).strip("<>")
        vars(self).update(described(name, named.__doc__))

    @property
    def scores_a_batch(self) -> int:
        return 4_000_000

    def unfitted(self, **changes: object) -> Self:
        Parameters.checked(self.name, changes)
        return type(self)(self.function)

    def learn(self, ratings: Ratings) -> None:
        pass

    def score_pairs(self, queries: Queries, items: Codes) -> Any:
        if not len(items):
            return []
        pairs = pd.DataFrame({USER: queries.ids(), ITEM: self.ratings.item_ids.ids(items)})
        if queries.moments is not None:
            pairs[TIMESTAMP] = queries.moments
        train = self.ratings.to_frame()
        if TIMESTAMP in train and TIMESTAMP not in pairs:  # a list is for the end of training
            pairs[TIMESTAMP] = train[TIMESTAMP].max()
        if not queries.as_fitted:
            given = queries.source.to_frame()
            own, others = given[USER].isin(pairs[USER]), ~train[USER].isin(pairs[USER])
            train = pd.concat([train[others], given[own]], ignore_index=True)
        return self.function(train, pairs)

    def listable_scores(self, queries: Queries, allowed: Flags) -> Floats:
        """It is asked about no more items than it has to be."""
        return self.score_block(queries, np.flatnonzero(allowed).astype(np.int32))
