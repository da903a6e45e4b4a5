"""Its ALS with the factors, epochs, confidences and ridge that `ials` has on stars."""

from itertools import cycle, islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse
from implicit.als import AlternatingLeastSquares
from threadpoolctl import threadpool_limits

from benchmarks.contenders import top_ten
from benchmarks.contenders.top_ten import EVERYONE, FIT, SINGLE_LISTS, N

_ALPHA = 2.0
threadpool_limits(1, "blas")  # as its manual asks


class Data(NamedTuple):
    users: pd.Index
    items: pd.Index
    confidences: scipy.sparse.csr_matrix
    model: Any = None


def prepare(train: pd.DataFrame) -> Data:
    (rows, users), (columns, items) = (pd.factorize(train[side]) for side in ("user", "item"))
    low, high = train["rating"].min(), train["rating"].max()
    stars = 1 + 4 * (train["rating"].to_numpy() - low) / ((high - low) or 1)
    confidences = (1 + _ALPHA * (stars / 4) ** 2).astype(np.float32)
    return Data(users, items, scipy.sparse.csr_matrix((confidences, (rows, columns))))


def set_up(task: str, data: Data) -> Data:
    return data if task == FIT else data._replace(model=_fitted(data.confidences))


def fit_and_predict(task: str, data: Data, test: pd.DataFrame) -> Any:
    users = np.arange(len(data.users))
    if task == FIT:
        return _fitted(data.confidences)
    if task == EVERYONE:
        return data, data.model.recommend(users, data.confidences, N)[0]
    for user in islice(cycle(users.tolist()), SINGLE_LISTS):
        data.model.recommend(user, data.confidences[user], N)
    return None


def judge(result: Any, train: pd.DataFrame, test: pd.DataFrame) -> dict[str, float]:
    if not isinstance(result, tuple):
        return {}
    data, best = result
    ranks = np.tile(np.arange(N) + 1, len(best))
    lists = {"user": data.users.repeat(N), "rank": ranks, "item": data.items[best.ravel()]}
    return top_ten.judge(pd.DataFrame(lists), train, test)


def _fitted(confidences: scipy.sparse.csr_matrix) -> Any:
    ridge = _ALPHA * sum(np.sqrt(confidences.nnz / count) for count in confidences.shape)
    model = AlternatingLeastSquares(128, float(ridge), iterations=10, random_state=0)
    model.fit(confidences, show_progress=False)
    return model
