import myfm
import numpy as np
import pandas as pd
import scipy.sparse

SWEEPS = 200

Prepared = tuple[list[pd.Index], scipy.sparse.csr_matrix, np.ndarray]


def prepare(train: pd.DataFrame) -> Prepared:
    ids = [pd.Index(train[side].unique()) for side in ("user", "item")]
    return ids, _one_hot(ids, train), train["rating"].to_numpy(float)


def fit_and_predict(task: str, data: Prepared, test: pd.DataFrame) -> np.ndarray:
    ids, rows, values = data
    model = myfm.MyFMRegressor(rank=int(task.rpartition("factors=")[2]), random_seed=0)
    model.fit(rows, values, n_iter=SWEEPS, group_shapes=[len(each) for each in ids])
    return model.predict(_one_hot(ids, test), n_workers=2)


def _one_hot(ids: list[pd.Index], rows: pd.DataFrame) -> scipy.sparse.csr_matrix:
    blocks = []
    for known, side in zip(ids, ("user", "item"), strict=True):
        codes = known.get_indexer(rows[side])
        (found,) = np.nonzero(codes >= 0)
        entries = np.ones(len(found)), (found, codes[found])
        blocks.append(scipy.sparse.csr_matrix(entries, (len(rows), len(known))))
    return scipy.sparse.hstack(blocks, "csr")
