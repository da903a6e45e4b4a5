"""A script: trains SASRec for ten minutes at most, and prints where it stood at its best.

It is judged on the test events after every epoch, off the clock, which can only favour it. Its
time is that of the epochs up to its best, and of one round of everyone's lists.
"""

import json
import os
import sys
import time
from pathlib import Path
from typing import Any

import pandas as pd
from pytorch_lightning import Trainer, seed_everything
from rectools.dataset import Dataset
from rectools.models import SASRecModel

from benchmarks.contenders.top_ten import N, ndcg
from benchmarks.memory import peak_megabytes

_MOST_SECONDS = float(os.environ.get("SASREC_SECONDS", "600"))
_NDCG = f"ndcg@{N}"


def quiet_trainer() -> Trainer:
    outputs = "logger", "enable_checkpointing", "enable_progress_bar", "enable_model_summary"
    off: dict[str, Any] = dict.fromkeys(outputs, False)
    return Trainer(accelerator="cpu", **off)


def measure(folder: Path) -> dict[str, float]:
    train, test = (pd.read_parquet(folder / f"{part}.parquet") for part in ("train", "test"))
    places = pd.to_datetime(train.groupby("user").cumcount(), unit="s")
    events = {"user_id": train["user"], "item_id": train["item"], "weight": 1, "datetime": places}
    dataset = Dataset.construct(pd.DataFrame(events))
    seed_everything(0, verbose=False)
    # A sampled softmax, as in its best published result, at a size that two cores can train.
    model = SASRecModel(
        n_factors=64,
        n_blocks=2,
        n_heads=1,
        session_max_len=20,
        loss="sampled_softmax",
        n_negatives=128,
        lr=0.003,
        get_trainer_func=quiet_trainer,
    )
    epochs: list[dict[str, float]] = []
    trained = longest = 0.0
    while trained + longest <= _MOST_SECONDS:
        start = time.perf_counter()
        model.fit_partial(dataset, min_epochs=1, max_epochs=1)
        fitted = time.perf_counter()
        lists = model.recommend(test["user"], dataset, N, True, on_unsupported_targets="ignore")
        trained, longest = trained + fitted - start, max(longest, fitted - start)
        seconds = trained + time.perf_counter() - fitted
        quality = ndcg(lists.rename(columns={"user_id": "user", "item_id": "item"}), test)
        epochs.append({"seconds": seconds, _NDCG: quality, "best epoch": len(epochs) + 1})
        print(f"  epoch {len(epochs)}: {trained:.0f} s, {_NDCG} {quality:.4f}", file=sys.stderr)
    last = {"epochs": len(epochs), "seconds trained": trained, f"last {_NDCG}": epochs[-1][_NDCG]}
    return max(epochs, key=lambda epoch: epoch[_NDCG]) | last | {"peak MB": peak_megabytes()}


if __name__ == "__main__":
    print(json.dumps(measure(Path(sys.argv[1]))))
