"""A real Dask cluster on loopback, and things that tell a test what its workers do."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from distributed import Client

from recengine import progress
from recengine.methods.baselines import Bias
from recengine.runtime.locations import PROJECT

_PRIVATE = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def until(condition):
    deadline = time.monotonic() + 90
    while not (met := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return met


class Cluster:
    def __init__(self, folder):
        self.folder, self.workers = folder, {}
        file = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", file)

    def __enter__(self):
        file = self.folder / "scheduler.json"
        try:
            until(lambda: file.exists() and file.read_text().endswith("}"))
            self.address = json.loads(file.read_text())["address"]
            self.client = Client(self.address, set_as_default=False)
        except BaseException:
            self._end()
            raise
        return self

    def __exit__(self, *_):
        self.client.close()
        self._end()

    def staff(self, count, cwd=PROJECT):
        """Start workers until there are so many."""
        while len(self.workers) < count:
            worker = self._start("worker", self.address, "--no-nanny", "--nthreads", "1", cwd=cwd)
            self.workers[worker.pid] = worker
        until(lambda: len(self.client.nthreads()) == count)
        return self

    def kill(self, pid):
        worker = self.workers.pop(pid)
        worker.kill()
        worker.wait()
        until(lambda: len(self.client.nthreads()) == len(self.workers))

    def holds_data(self):
        def on_workers(dask_worker):
            return list(dask_worker.plugins)

        kept = self.client.run_on_scheduler(lambda dask_scheduler: [*dask_scheduler.worker_plugins])
        return "recengine-data" in str((kept, self.client.run(on_workers)))

    def _start(self, *words, cwd=PROJECT):
        settings = {"DASK_TEMPORARY_DIRECTORY": str(self.folder), "NUMBA_NUM_THREADS": "1"}
        command = [sys.executable, "-m", "dask", *words, *_PRIVATE]
        return subprocess.Popen(command, cwd=cwd, env=os.environ | settings)

    def _end(self):
        for process in (*self.workers.values(), self.scheduler):
            process.kill()
            process.wait()


class Log:
    """The processes that passed some point, once for each time."""

    def __init__(self, path):
        self.path = Path(path)
        self.path.touch()

    def sign(self):
        with self.path.open("a") as file:
            print(os.getpid(), file=file)

    def pids(self):
        return [int(line) for line in self.path.read_text().split()]


class Beacon:
    """Signs the log wherever it is unpickled."""

    def __init__(self, log):
        self.log = log

    def __reduce__(self):
        return Log.sign, (self.log,)


class Gate:
    """`model` is `bias`, but its fits wait halfway until the gate is opened."""

    def __init__(self, folder):
        self.reached, self.left = reached, left = Log(folder / "reached"), Log(folder / "left")
        opened = folder / "open"
        self.open = opened.touch

        class Gated(Bias):
            name = "bias"

            def learn(self, ratings):
                reached.sign()
                try:
                    until(lambda: progress.report(0.5) or opened.exists())
                finally:
                    left.sign()
                super().learn(ratings)

            def __reduce__(self):  # pickle cannot find a local class by its name
                return _gated, (folder,), vars(self)

        self.model = Gated()

    def holding(self, count):
        """Wait until so many processes have come to it."""
        until(lambda: len(set(self.reached.pids())) >= count)
        return self.reached.pids()


def _gated(folder):
    return Gate(folder).model
