import pandas as pd

import recengine as rec
from benchmarks.contenders import K
from benchmarks.contenders.recengine import prepare as prepare
from benchmarks.contenders.top_ten import N
from benchmarks.contenders.top_ten import judge as judge


def fit_and_predict(task: str, data: rec.Ratings, test: pd.DataFrame) -> pd.DataFrame:
    model = rec.method(task, k=K) if task == "item-knn" else rec.method(task)
    return model.fit(data).recommend(data.users, N)
