"""Fit plus prediction of `user-knn` and `item-knn`, beside Surprise, LensKit and Cornac."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import recengine as rec
from benchmarks.suite import Case

PEERS = ("surprise", "lenskit", "cornac")
TASKS = ("user-knn", "item-knn")


def reference_split(rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A fifth of the rows held out, by their place in the file: the same for every library."""
    held_out = np.random.RandomState(0).random_sample(len(rows)) < 0.2
    return rows[~held_out], rows[held_out]


def speed(case: Case) -> Iterator[dict[str, object]]:
    with tempfile.TemporaryDirectory() as folder:
        for name, part in zip(("train", "test"), reference_split(case.rows), strict=True):
            part.to_parquet(Path(folder, f"{name}.parquet"), index=False)
        for task in TASKS:
            ours = _measure(sys.executable, "recengine", task, folder)
            results = {"recengine": ours}
            results |= {peer: _measure(case.peers_python, peer, task, folder) for peer in PEERS}
            for library, figures in results.items():
                ratio = figures["seconds"] / ours["seconds"]
                yield {"task": task, "library": library, **figures, "times recengine's": ratio}


def accuracy(case: Case) -> Iterator[dict[str, object]]:
    """RMSE of every method at its defaults."""
    train, test = reference_split(case.rows)
    ratings = rec.Ratings.from_columns(train["user"], train["item"], train["rating"])
    for model in map(rec.method, rec.method_names()):
        if model.predicts_ratings:
            errors = model.fit(ratings).predict(test["user"], test["item"]) - test["rating"]
            yield {"method": model.name, "rmse": np.sqrt(np.mean(errors**2))}


def _measure(python: str, library: str, task: str, folder: str) -> dict[str, float]:
    print(f"  {task}: {library}", file=sys.stderr)
    command = [python, "-m", "benchmarks.worker", library, task, folder]
    run = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[1])
    if run.returncode:  # a peer may run out of memory; the others still count
        reason = run.stderr.strip().rpartition("\n")[2] or f"exit status {run.returncode}"
        print(f"  {library} failed: {reason}", file=sys.stderr)
        return {"seconds": np.nan}
    figures: dict[str, float] = json.loads(run.stdout.splitlines()[-1])
    return figures
