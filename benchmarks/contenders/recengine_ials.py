from itertools import cycle, islice
from typing import Any

import pandas as pd

import recengine as rec
from benchmarks.contenders import top_ten
from benchmarks.contenders.recengine import prepare as prepare
from benchmarks.contenders.top_ten import EVERYONE, FIT, SINGLE_LISTS, N


def set_up(task: str, data: rec.Ratings) -> Any:
    return data if task == FIT else rec.method("ials").fit(data)


def fit_and_predict(task: str, given: Any, test: pd.DataFrame) -> Any:
    if task == FIT:
        return rec.method("ials").fit(given)
    if task == EVERYONE:
        return given.recommend(given.ratings.users, N)
    for user in islice(cycle(given.ratings.users.tolist()), SINGLE_LISTS):
        given.recommend(user, N)
    return None


def judge(result: Any, train: pd.DataFrame, test: pd.DataFrame) -> dict[str, float]:
    return top_ten.judge(result, train, test) if isinstance(result, pd.DataFrame) else {}
