import cornac
import numpy as np
import pandas as pd

from benchmarks.contenders import K


def prepare(train: pd.DataFrame) -> cornac.data.Dataset:
    return cornac.data.Dataset.from_uir(list(train.itertuples(index=False, name=None)))


def fit_and_predict(task: str, data: cornac.data.Dataset, test: pd.DataFrame) -> np.ndarray:
    kind = cornac.models.UserKNN if task == "user-knn" else cornac.models.ItemKNN
    model = kind(k=K, similarity="cosine", mean_centered=True, verbose=False).fit(data)
    users, items = test["user"].map(data.uid_map), test["item"].map(data.iid_map)
    known = (users.notna() & items.notna()).to_numpy()
    predictions = np.full(len(test), data.global_mean)
    pairs = zip(users[known].astype(int), items[known].astype(int), strict=True)
    predictions[known] = [model.rate(user, item) for user, item in pairs]
    return predictions
