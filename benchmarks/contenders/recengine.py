import numpy as np
import pandas as pd

import recengine as rec
from benchmarks.contenders import K


def prepare(train: pd.DataFrame) -> rec.Ratings:
    return rec.Ratings.from_columns(train["user"], train["item"], train["rating"])


def fit_and_predict(task: str, data: rec.Ratings, test: pd.DataFrame) -> np.ndarray:
    model = rec.method(task, k=K) if task.endswith("-knn") else rec.method(task)
    return model.fit(data).predict(test["user"], test["item"])
