"""The cost of evaluating: the curve over k, five-fold validation beside Surprise, and intervals."""

import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

import recengine as rec
from benchmarks.contenders import K
from benchmarks.suite import COLUMNS, Case
from recengine.evaluation.experiment import Entry, Experiment
from recengine.evaluation.figures import tabulate
from recengine.evaluation.slices import LARGEST_K, rmse_by_k

FOLDS = 5
VALIDATED = ("bias", f"user-knn:k={K}", f"item-knn:k={K}")

# The peers' environment has no recengine, so this cannot be a function of this module.
_CROSS_VALIDATE = f"""
import sys, time, pandas, surprise
from surprise.model_selection import cross_validate

rows, task = pandas.read_parquet(sys.argv[1]), sys.argv[2]
reader = surprise.Reader(rating_scale=(rows["rating"].min(), rows["rating"].max()))
data = surprise.Dataset.load_from_df(rows, reader)
options = dict(name="pearson_baseline", user_based=task == "user-knn")
knn = surprise.KNNBaseline(k={K}, sim_options=options, verbose=False)
start = time.perf_counter()
cross_validate(surprise.BaselineOnly(verbose=False) if task == "bias" else knn, data, cv={FOLDS})
print(time.perf_counter() - start)
"""


def speed(case: Case) -> Iterator[dict[str, object]]:
    ratings = rec.Ratings.from_columns(case.rows["user"], case.rows["item"], case.rows["rating"])
    experiment = Experiment(ratings)
    for name in ("user-knn", "item-knn", "knn-mean", "knn-vote"):
        model = rec.method(name, k=LARGEST_K)
        curve = _seconds(partial(rmse_by_k, experiment, model))
        single = _seconds(partial(experiment.run_or_raise, Entry(model), ranked=False))
        yield _row(f"{name}, every k to {LARGEST_K}", curve, f"k={LARGEST_K} alone", single)

    for spec in VALIDATED:
        name = rec.method(spec).name
        ours = _seconds(partial(rec.compare, ratings, spec, split="k-fold", folds=FOLDS))
        yield _row(f"{name}, {FOLDS} folds", ours, "Surprise", _surprise(case, name))

    # Every rating is a test rating, and the whole table is counted, not the intervals alone.
    baselines = ["global-mean", "user-mean", "item-mean", "bias"]
    result = rec.compare(ratings, baselines, split="k-fold", folds=FOLDS)
    table = partial(tabulate, result.experiment, result.outcomes, ranked=False)
    yield _row(f"intervals of {len(baselines)} methods", _seconds(table), "", np.nan)


def _row(task: str, seconds: float, beside: str, theirs: float) -> dict[str, object]:
    return {
        "task": task,
        "seconds": seconds,
        "beside": beside,
        "its seconds": theirs,
        "its seconds / ours": theirs / seconds,
    }


def _seconds(work: Callable[[], object]) -> float:
    """The best of a few runs, which leaves out the first one's compiling."""
    return min(timeit.repeat(work, number=1, repeat=3))


def _surprise(case: Case, task: str) -> float:
    print(f"  {task}, {FOLDS} folds: surprise", file=sys.stderr)
    with tempfile.TemporaryDirectory() as folder:
        case.rows[COLUMNS].to_parquet(file := Path(folder, "ratings.parquet"), index=False)
        command = [case.peers_python, "-c", _CROSS_VALIDATE, str(file), task]
        run = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    return np.nan if run.returncode else float(run.stdout.split()[-1])  # it may run out of memory
