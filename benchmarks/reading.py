"""The cost of reading a file: beside Surprise, with "::" between the cells, and as it grows."""

import subprocess
import sys
import tempfile
import timeit
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import recengine as rec
from benchmarks.suite import COLUMNS, Case

_RUNS = 3

# The peers' environment has no recengine, so this cannot be a function of this module.
_SURPRISE = f"""
import sys, timeit, pandas, surprise

def read():
    rows = pandas.read_csv(sys.argv[1])
    reader = surprise.Reader(rating_scale=(rows["rating"].min(), rows["rating"].max()))
    return surprise.Dataset.load_from_df(rows, reader).build_full_trainset()

print(min(timeit.repeat(read, number=1, repeat={_RUNS})))
"""

_READ_AND_PREDICT = """
import sys
import recengine as rec
from benchmarks.memory import peak_megabytes

ratings = rec.load(sys.argv[1], unrated="none")
pairs = ratings.user_ids.ids(ratings.user_codes[::5]), ratings.item_ids.ids(ratings.item_codes[::5])
rec.method("item-knn").fit(ratings).predict(*pairs)
print(peak_megabytes())
"""


def speed(case: Case) -> Iterator[dict[str, object]]:
    """A row for each demand, with the largest ratio that meets it."""
    rows = case.rows[COLUMNS]
    with tempfile.TemporaryDirectory() as folder:
        whole, tenth, colons = (Path(folder, name) for name in ("all.csv", "tenth.csv", "all.dat"))
        rows.to_csv(whole, index=False)
        rows.head(len(rows) // 10).to_csv(tenth, index=False)
        tabbed = rows.to_csv(index=False, header=False, sep="\t")
        colons.write_text(tabbed.replace("\t", "::"), "utf-8")
        seconds = _seconds(whole)
        surprise = _printed(case.peers_python, _SURPRISE, whole)
        yield _row("CSV, seconds", seconds, "pandas and Surprise", surprise, 0.5)
        yield _row('"::", seconds', _seconds(colons), "CSV", seconds, 3)
        yield _row("CSV, seconds", seconds, "a tenth of the rows", _seconds(tenth), 12)
        peak = _printed(sys.executable, _READ_AND_PREDICT, whole)
        yield _row("CSV and item-knn, peak MB", peak, "the budget for a million", 500, 1)


def _row(task: str, ours: float, beside: str, theirs: float, most: float) -> dict[str, object]:
    return {
        "task": task,
        "figure": ours,
        "beside": beside,
        "its figure": theirs,
        "ratio": ours / theirs,
        "at most": most,
    }


def _seconds(file: Path) -> float:
    # The rows are clean already, so a 0 among them is a rating.
    return min(timeit.repeat(lambda: rec.load(file, unrated="none"), number=1, repeat=_RUNS))


def _printed(python: str, program: str, file: Path) -> float:
    command, project = [python, "-c", program, str(file)], Path(__file__).parents[1]
    run = subprocess.run(command, stdout=subprocess.PIPE, text=True, cwd=project)
    return np.nan if run.returncode else float(run.stdout.split()[-1])
