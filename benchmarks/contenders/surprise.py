import numpy as np
import pandas as pd
import surprise

from benchmarks.contenders import K


def prepare(train: pd.DataFrame) -> surprise.Trainset:
    reader = surprise.Reader(rating_scale=(train["rating"].min(), train["rating"].max()))
    return surprise.Dataset.load_from_df(train, reader).build_full_trainset()


def fit_and_predict(task: str, data: surprise.Trainset, test: pd.DataFrame) -> np.ndarray:
    options = {"name": "pearson_baseline", "user_based": task == "user-knn"}
    model = surprise.KNNBaseline(k=K, sim_options=options, verbose=False).fit(data)
    pairs = zip(test["user"], test["item"], strict=True)
    return np.array([model.predict(user, item).est for user, item in pairs])
