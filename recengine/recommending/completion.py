"""A small table with every gap filled in."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from recengine.dataset.summaries import corner
from recengine.methods.base import AnyMethod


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
