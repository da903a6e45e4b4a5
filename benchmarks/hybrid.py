"""The time and memory of `hybrid`, alone and beside RecTools' SASRec, each in its own process."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.next_items import in_order, split_last
from benchmarks.suite import Case


def speed(case: Case) -> Iterator[dict[str, Any]]:
    """On all the rows: the fit, everyone's top ten, one list, and opening the saved model."""
    yield _run(sys.executable, "recengine_hybrid", {"train": case.rows}, case.items)


def beside_sasrec(case: Case) -> Iterator[dict[str, Any]]:
    """On each user's last event, by ids alone. The peers' Python needs peers-sasrec.txt."""
    if "timestamp" not in case.rows:
        return
    parts = dict(zip(("train", "test"), split_last(in_order(case.rows)), strict=True))
    ours = _run(sys.executable, "recengine_hybrid", parts)
    theirs = _run(case.peers_python, "rectools_sasrec", parts)
    for library, figures in (("recengine hybrid", ours), ("RecTools SASRec", theirs)):
        shared = {name: figures.get(name) for name in theirs}
        ratio = figures["seconds"] / ours["seconds"]
        yield {"library": library, **shared, "times recengine's": ratio}


def _run(
    python: str, contender: str, parts: dict[str, pd.DataFrame], items: Path | None = None
) -> dict[str, Any]:
    """The contender reports its progress, and any failure, on standard error."""
    with tempfile.TemporaryDirectory() as folder:
        for name, rows in parts.items():
            rows.to_parquet(Path(folder, f"{name}.parquet"), index=False)
        command = [python, "-m", f"benchmarks.contenders.{contender}", folder]
        command += [str(items.absolute())] if items else []
        run = subprocess.run(command, stdout=subprocess.PIPE, cwd=Path(__file__).parents[1])
    return {"seconds": float("nan")} if run.returncode else json.loads(run.stdout.splitlines()[-1])
