from functools import partial

import numpy as np
import pandas as pd
import surprise

from benchmarks.contenders import K

# recengine's defaults for these are the same.
_AT_DEFAULTS = {
    "slope-one": surprise.SlopeOne,
    "svd": partial(surprise.SVD, random_state=0),
    "svdpp": partial(surprise.SVDpp, random_state=0, cache_ratings=True),
    "nmf": partial(surprise.NMF, random_state=0),
}


def prepare(train: pd.DataFrame) -> surprise.Trainset:
    reader = surprise.Reader(rating_scale=(train["rating"].min(), train["rating"].max()))
    return surprise.Dataset.load_from_df(train, reader).build_full_trainset()


def fit_and_predict(task: str, data: surprise.Trainset, test: pd.DataFrame) -> np.ndarray:
    task = task.partition(":")[0]
    if task.endswith("-knn"):
        options = {"name": "pearson_baseline", "user_based": task == "user-knn"}
        model = surprise.KNNBaseline(k=K, sim_options=options, verbose=False).fit(data)
    else:
        model = _AT_DEFAULTS[task]().fit(data)
    pairs = zip(test["user"], test["item"], strict=True)
    return np.array([model.predict(user, item).est for user, item in pairs])
