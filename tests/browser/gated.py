"""The dashboard, where a test can see which methods run, and hold one back for as long as it likes.

The first argument is a folder. `runs` in it logs every start and stop, and a method waits while
a file there has its name.
"""

import sys
import time
from pathlib import Path

from streamlit.web.cli import main

from recengine import progress
from recengine.evaluation.experiment import Experiment

folder, run = Path(sys.argv.pop(1)), Experiment.run


def log(line):
    with (folder / "runs").open("a") as file:
        print(line, file=file)


def gated_run(experiment, entry, *more):
    log(entry.label)
    try:
        while (folder / entry.model.name).exists():
            progress.report(0.5)
            time.sleep(0.05)
    except progress.Cancelled:
        log("stopped")
        raise
    return run(experiment, entry, *more)


Experiment.run = gated_run
main()
