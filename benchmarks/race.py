"""One task in several libraries, on the same split, each in a process of its own."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.suite import COLUMNS, Case


def reference_split(rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A fifth of the rows held out, by their place in the file: the same for every library."""
    held_out = np.random.RandomState(0).random_sample(len(rows)) < 0.2
    return rows[~held_out], rows[held_out]


def new_item_split(rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A fifth of the items held out, by the place of their ids when sorted as text."""
    items = rows["item"].astype(str)
    ids = np.sort(np.array(items.unique(), str))
    held_out = items.isin(ids[np.random.RandomState(0).random_sample(len(ids)) < 0.2])
    return rows[~held_out], rows[held_out]


def race(
    case: Case, task: str, peers: Iterable[str], ours: str = "recengine"
) -> Iterator[dict[str, Any]]:
    """A row a library, ours first. Libraries are named by their modules in `contenders`."""
    with tempfile.TemporaryDirectory() as folder:
        for name, part in zip(("train", "test"), reference_split(case.rows), strict=True):
            part[COLUMNS].to_parquet(Path(folder, f"{name}.parquet"), index=False)
        results = {ours: _measure(sys.executable, ours, task, folder)}
        results |= {peer: _measure(case.peers_python, peer, task, folder) for peer in peers}
    for library, figures in results.items():
        ratio = figures["seconds"] / results[ours]["seconds"]
        yield {"task": task, "library": library, **figures, "times recengine's": ratio}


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
