import numpy as np
import pandas as pd

import recengine as rec


def prepare(train: pd.DataFrame) -> rec.Ratings:
    return rec.Ratings.from_columns(train["user"], train["item"], train["rating"])


def fit_and_predict(task: str, data: rec.Ratings, test: pd.DataFrame) -> np.ndarray:
    return rec.method(task).fit(data).predict(test["user"], test["item"])
