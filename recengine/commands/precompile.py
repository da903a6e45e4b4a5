"""`python -m recengine.commands.precompile` compiles every kernel ahead of its first use."""

import numpy as np
import pandas as pd

import recengine as rec
from recengine.dataset.columns import TIMESTAMP
from recengine.dataset.ratings import Ratings
from recengine.evaluation import slices
from recengine.methods.base import AnyMethod
from recengine.neighbours.measures import DEFAULT_MEASURE, prepare
from recengine.neighbours.search import NeighbourSelection
from recengine.neighbours.table import NeighbourTable


def precompile() -> None:
    """numba compiles for the types that it meets, so this uses everything once, on small data."""
    ratings = _made_up(40, 40)
    comparison = rec.compare(ratings, rec.method_names(), ranking=True)
    for model in slices.with_curves(comparison):
        slices.rmse_by_k(comparison.experiment, model)
    for name in rec.method_names():
        _use(rec.method(name).fit(ratings))
    # ease has other kernels for more items than users, and for weights in single precision.
    _use(rec.method("ease").fit(_made_up(20, 40)))
    _use(rec.method("ease", memory=1).fit(_made_up(400, 400)))
    # hybrid reads a log with repeats, and a table without times, in other ways.
    events = ratings.events()
    for rows in (pd.concat([events, events.head(50)]), events.drop(columns=TIMESTAMP)):
        _use(rec.method("hybrid").fit(Ratings.from_columns(*(rows[name] for name in rows))))
    for shape, memory in (((60, 20), 64), ((400, 400), 1)):
        rec.method("hybrid", memory=memory).fit(_made_up(*shape))
    rec.method("svd").fit(ratings).recommend(ratings.users, 1)  # short enough to be screened
    # Only much larger data gets this table.
    space, selection = prepare(ratings, "item", DEFAULT_MEASURE), NeighbourSelection()
    if table := NeighbourTable.of(space, selection):
        table.sums(ratings.by_user.take(np.zeros(1, np.int32)), selection)
    rec.more_like(ratings, "0")
    rec.similarity(ratings, users=["0", "1"])


def _use(model: AnyMethod) -> None:
    for user in ("0", {"0": 5.0, "1": 1.0}):
        rec.explain_list(model, user)
        model.explain(user, "0", hide_rating=True)
        if model.predicts_ratings:
            model.predict(user, "2")


def _made_up(height: int, width: int) -> Ratings:
    random = np.random.default_rng(0)
    users, items = np.nonzero(np.eye(height, width) + (random.random((height, width)) < 0.4))
    values, times = random.integers(1, 6, len(users)), random.uniform(1e9, 1.1e9, len(users))
    return Ratings.from_columns(users, items, values, times)


if __name__ == "__main__":
    precompile()
