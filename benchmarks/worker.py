"""Times one library on one task, alone in this process, and prints the figures as JSON."""

import json
import sys
import time
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.memory import peak_megabytes

_WARM_UP_ROWS = 2_000
_MOST_RUNS = 5
_SECONDS_FOR_REPEATS = 4.0


def measure(library: str, task: str, folder: Path) -> dict[str, float]:
    contender = import_module(f"benchmarks.contenders.{library}")
    train, test = (pd.read_parquet(folder / f"{part}.parquet") for part in ("train", "test"))
    few = train.head(_WARM_UP_ROWS)
    set_up = getattr(contender, "set_up", lambda task, data: data)
    contender.fit_and_predict(task, set_up(task, contender.prepare(few)), few.head(50))
    seconds: list[float] = []
    while len(seconds) < _MOST_RUNS and sum(seconds) < _SECONDS_FOR_REPEATS:
        data = set_up(task, contender.prepare(train))  # anew, so that nothing is cached
        start = time.perf_counter()
        result = contender.fit_and_predict(task, data, test)
        seconds.append(time.perf_counter() - start)
    peak = peak_megabytes()  # before the judging, which is not the library's work
    judge = getattr(contender, "judge", _rmse)
    return {"seconds": min(seconds), **judge(result, train, test), "peak MB": peak}


def _rmse(predictions: np.ndarray, train: pd.DataFrame, test: pd.DataFrame) -> dict[str, float]:
    errors = np.clip(predictions, train["rating"].min(), train["rating"].max()) - test["rating"]
    return {"rmse": float(np.sqrt(np.mean(errors.to_numpy() ** 2)))}


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1], sys.argv[2], Path(sys.argv[3]))))
