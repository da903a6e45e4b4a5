"""A script: given a folder with train.parquet and maybe test.parquet, prints its figures."""

import json
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

import recengine as rec
from benchmarks.contenders.top_ten import N, ndcg
from benchmarks.generated import generate, with_times
from benchmarks.memory import peak_megabytes
from recengine.dataset.query import Queries
from recengine.methods.base import AnyMethod

_ASKED = 500


def measure(folder: Path, items: str | None = None) -> dict[str, float]:
    for users in (40, 600):  # compiles for more items than users, and for fewer
        few = rec.load(with_times(generate(1_000, users, 100)))
        rec.method("hybrid").fit(few).recommend(few.users, N)
    ratings = rec.load(folder / "train.parquet", items=items)
    start = time.perf_counter()
    model = rec.method("hybrid").fit(ratings)
    fitted = time.perf_counter()
    lists = model.recommend(ratings.users, N)
    figures = {"seconds": time.perf_counter() - start, "of which fit": fitted - start}
    figures["peak MB"] = peak_megabytes()
    if (test := folder / "test.parquet").exists():
        return figures | {f"ndcg@{N}": ndcg(lists, pd.read_parquet(test))}
    model.save(file := folder / "hybrid.model")
    start = time.perf_counter()
    rec.load_model(file)
    figures |= {
        "seconds to open": time.perf_counter() - start,
        "file MB": file.stat().st_size / 1e6,
    }
    return figures | {"ms for one user's scores": 1000 * _one_list(model)}


def _one_list(model: AnyMethod) -> float:
    users = np.random.default_rng(0).choice(model.ratings.with_ratings("user"), (_ASKED, 1))
    queries = [Queries.of_users(model.ratings, user) for user in users]
    start = time.perf_counter()
    for query in queries:
        model.score_items(query)
    return (time.perf_counter() - start) / _ASKED


if __name__ == "__main__":
    print(json.dumps(measure(Path(sys.argv[1]), *sys.argv[2:])))
