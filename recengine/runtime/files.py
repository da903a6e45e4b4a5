"""The one writer of files: a file is replaced only by a whole one, and never is an input."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from recengine.errors import OptionError

Place = str | os.PathLike[str]


def check_outputs(outputs: Iterable[Place | None], inputs: Iterable[Place | None] = ()) -> None:
    """Before the work, so that none is wasted."""
    taken = [Path(path).expanduser() for path in inputs if path]
    for path in (Path(path).expanduser() for path in outputs if path):
        if path.is_dir() or not path.parent.is_dir():
            raise OptionError(f'The output needs a file in a folder that exists, not "{path}".')
        if any(_is_same(path, other) for other in taken):
            raise OptionError(f'That would write over "{path}", which this command uses too.')
        taken.append(path)


@contextmanager
def replacing(place: Place) -> Iterator[IO[bytes]]:
    """A file that takes this place if the block ends well, and leaves nothing behind if not."""
    check_outputs([place])
    path = Path(place).expanduser()
    try:
        if path.exists() and not path.is_file():  # a pipe or a device, which cannot be replaced
            with path.open("wb") as file:
                yield file
        else:
            with _beside(path.resolve()) as file:
                yield file
    except OSError as error:
        raise OptionError(f'Cannot write "{place}": {error.strerror or error}.') from None


def write_file(place: Place, contents: bytes) -> None:
    with replacing(place) as file:
        file.write(contents)


@contextmanager
def _beside(path: Path) -> Iterator[IO[bytes]]:
    partial = path.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        with partial.open("xb") as file:
            if path.exists():  # a private file stays private
                shutil.copymode(path, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _is_same(path: Path, other: Path) -> bool:
    if path.exists() and other.exists():
        return path.is_file() and path.samefile(other)
    return path.resolve() == other.resolve()
