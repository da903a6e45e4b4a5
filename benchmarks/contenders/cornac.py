import cornac
import numpy as np
import pandas as pd

from benchmarks.contenders import K


def prepare(train: pd.DataFrame) -> cornac.data.Dataset:
    return cornac.data.Dataset.from_uir(list(train.itertuples(index=False, name=None)))


def fit_and_predict(task: str, data: cornac.data.Dataset, test: pd.DataFrame) -> np.ndarray:
    if task == "svd":
        return _factorise(data, test)
    kind = cornac.models.UserKNN if task.startswith("user-knn") else cornac.models.ItemKNN
    model = kind(k=K, similarity="cosine", mean_centered=True, verbose=False).fit(data)
    users, items = test["user"].map(data.uid_map), test["item"].map(data.iid_map)
    known = (users.notna() & items.notna()).to_numpy()
    predictions = np.full(len(test), data.global_mean)
    pairs = zip(users[known].astype(int), items[known].astype(int), strict=True)
    predictions[known] = [model.rate(user, item) for user, item in pairs]
    return predictions


def _factorise(data: cornac.data.Dataset, test: pd.DataFrame) -> np.ndarray:
    """Unseeded, it uses every core. Reading its arrays directly is faster than `rate`."""
    model = cornac.models.MF(k=100, max_iter=20, learning_rate=0.005, lambda_reg=0.02).fit(data)
    users, items = (
        test[side].map(codes).fillna(-1).to_numpy(int)
        for side, codes in (("user", data.uid_map), ("item", data.iid_map))
    )
    products = np.einsum("ij,ij->i", model.u_factors[users], model.i_factors[items])
    biases = model.u_biases[users] * (users >= 0) + model.i_biases[items] * (items >= 0)
    return model.global_mean + biases + products * ((users >= 0) & (items >= 0))
