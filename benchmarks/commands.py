"""Every command as a person runs it: from the start of the process to its end."""

import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.suite import Case

_WITH_PEAK = """
import atexit, sys
from recengine.cli import main

def print_peak():
    from benchmarks.memory import peak_megabytes
    print(peak_megabytes(), file=sys.stderr)

atexit.register(print_peak)
main()
"""
_SECONDS_FOR_REPEATS = 15


def every_command(case: Case) -> Iterator[dict[str, object]]:
    (user, item), file = case.pair, [str(case.file), "--unrated", "none"]
    for command, *options in (
        ["--help"],
        ["inspect"],
        ["similar", "--user", user],
        ["predict", user, item],
        ["recommend", "--user", user],
        ["evaluate", "--methods", "bias", "item-knn", "als"],
        ["evaluate", "--methods", "user-knn"],
    ):
        words = [command] if command == "--help" else [command, *file, *options]
        runs = [_run(words)]
        if runs[0][0] < _SECONDS_FOR_REPEATS:  # the first run may have compiled
            runs.append(_run(words))
        seconds, peak = min(runs)
        yield {"command": " ".join([command, *options]), "seconds": seconds, "peak MB": peak}


def _run(words: list[str]) -> tuple[float, float]:
    start, command = time.perf_counter(), [sys.executable, "-c", _WITH_PEAK, *words]
    run = subprocess.run(command, capture_output=True, check=True, cwd=Path(__file__).parents[1])
    return time.perf_counter() - start, float(run.stderr.split()[-1])
