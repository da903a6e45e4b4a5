import numpy as np
import pandas as pd
from lenskit.als import BiasedMFScorer
from lenskit.data import Dataset, ItemList, RecQuery, from_interactions_df
from lenskit.knn import ItemKNNScorer, UserKNNScorer

from benchmarks.contenders import K


def prepare(train: pd.DataFrame) -> tuple[Dataset, float]:
    named = train.rename(columns={"user": "user_id", "item": "item_id"})
    return from_interactions_df(named), train["rating"].mean()


def fit_and_predict(task: str, data: tuple[Dataset, float], test: pd.DataFrame) -> np.ndarray:
    """Calls the scorer itself, which is faster than LensKit's pipeline and batch runner."""
    (dataset, mean), task = data, task.partition(":")[0]
    if task == "als":
        scorer = BiasedMFScorer(embedding_size=50, epochs=10)
    else:
        scorer = (UserKNNScorer if task == "user-knn" else ItemKNNScorer)(max_nbrs=K)
    scorer.train(dataset)
    predictions, items = np.full(len(test), np.nan), test["item"].to_numpy()
    for user, rows in test.groupby("user").indices.items():
        if user in dataset.users:
            history = dataset.user_row(user) if task == "item-knn" else None
            query = RecQuery(user_id=user, history_items=history)
            predictions[rows] = scorer(query, ItemList(items[rows])).scores()
    return np.where(np.isnan(predictions), mean, predictions)
