"""Filling in gaps: one, or all those of a small table."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from recengine.dataset.ratings import Ratings
from recengine.dataset.summaries import corner
from recengine.methods.base import AnyMethod, Remember


class Completed(NamedTuple):
    values: pd.DataFrame
    predicted: pd.DataFrame
    """True where the value fills a gap."""


def completed(model: AnyMethod, clip: bool = True) -> Completed:
    """A small table with the model's prediction in every gap."""
    ratings = model.ratings
    table = corner(ratings)
    values, gaps = table.to_numpy(copy=True), table.isna()
    users, items = np.nonzero(gaps.to_numpy())
    values[users, items] = model.predict(ratings.users[users], ratings.items[items], clip=clip)
    return Completed(pd.DataFrame(values, table.index, table.columns), gaps)


def unseen_score(
    model: AnyMethod, ratings: Ratings, user: str, item: str, clip: bool, remember: Remember
) -> float:
    """From a fit that lacks the pair's own rating, for a method that cannot explain itself."""
    place = ratings.position(user, item)

    def fit() -> AnyMethod:
        others = np.arange(len(ratings)) != place
        return model.unfitted().fit(ratings if place is None else ratings.subset(others))

    score = remember(("without", place), fit).score(user, item)[0]
    return float(np.clip(score, *ratings.scale) if clip and model.predicts_ratings else score)
