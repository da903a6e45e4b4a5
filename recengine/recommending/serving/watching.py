"""The model that is being served, which follows its file."""

import logging
import threading
from contextlib import suppress
from pathlib import Path

from recengine.errors import InputError
from recengine.methods.model_file import load_model
from recengine.recommending.serving.answers import Answers
from recengine.runtime.archive import as_damage

_log = logging.getLogger("recengine")


class Watched:
    """A request takes `answers` once, so it is never between two models."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._seen = self._stamp()
        self.answers = self._open()
        self.problem: str | None = None

    def follow(self, stop: threading.Event, seconds: float = 0.5) -> None:
        while not stop.wait(seconds):
            self.refresh()

    def refresh(self) -> None:
        """A file that is still being copied fails now, and is tried again once it has changed."""
        if (stamp := self._stamp()) == self._seen:
            return
        self._seen = stamp
        try:
            self.answers, self.problem = self._open(), None
            _log.warning("Now serving %s from the new file.", self.answers.model.label)
        except InputError as error:
            self.problem = str(error) if stamp else "The model file is gone."
            _log.warning("The earlier model is still served. %s", error)

    def _open(self) -> Answers:
        model = load_model(self._path)
        with as_damage():
            answers = Answers(model)
            answers.warm_up()
        return answers

    def _stamp(self) -> tuple[int, ...] | None:
        with suppress(OSError):
            file = self._path.stat()
            return file.st_ino, file.st_size, file.st_mtime_ns, file.st_ctime_ns
        return None
