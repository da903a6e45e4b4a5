import numpy as np
import pandas as pd
from lenskit.data import Dataset, ItemList, RecQuery
from lenskit.knn import EASEScorer, ItemKNNScorer

from benchmarks.contenders import K
from benchmarks.contenders.lenskit import prepare as prepare
from benchmarks.contenders.top_ten import N
from benchmarks.contenders.top_ten import judge as judge

_EASE_REGULARIZATION = 250.0  # its default of 1 takes as long, and ranks far worse


def fit_and_predict(task: str, data: tuple[Dataset, float], test: pd.DataFrame) -> pd.DataFrame:
    """Calls the scorer itself, which is faster than LensKit's pipeline and batch runner."""
    dataset, _ = data
    scorer = (
        EASEScorer(regularization=_EASE_REGULARIZATION)
        if task == "ease"
        else ItemKNNScorer(max_nbrs=K)
    )
    scorer.train(dataset)
    items = ItemList.from_vocabulary(dataset.items)
    users, best = dataset.users.ids(), []
    for user in users:
        history = dataset.user_row(user)
        scored = scorer(RecQuery(user_id=user, history_items=history), items)
        scores = np.nan_to_num(scored.scores(), nan=-np.inf)
        scores[history.numbers(vocabulary=dataset.items)] = -np.inf
        top = np.argpartition(-scores, N)[:N]
        best.append(top[np.argsort(-scores[top])])
    return pd.DataFrame(
        {
            "user": np.repeat(users, N),
            "rank": np.tile(np.arange(N) + 1, len(users)),
            "item": dataset.items.ids(np.concatenate(best)),
        }
    )
