"""Runs a parser in a child process, so that no file can take more than its share, or end ours."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module

import psutil

from recengine import progress
from recengine.errors import DataError
from recengine.runtime.units import MEGABYTE

Parser = Callable[[bytes, int, str], bytes]
"""Takes a file, the bytes of memory that it may use and a word of its own. Its module is light."""

_REFUSED, _DAMAGED = 10, 11
_LEAST_SECONDS, _SECONDS_A_BYTE = 10, 1e-5
_POLL_SECONDS = 0.05
_START_BYTES = 120 * MEGABYTE
"""Python itself, and the parser's library."""


def confined(parser: Parser, data: bytes, memory: int, word: str = "") -> bytes:
    arguments = [parser.__module__, parser.__name__, str(memory), str(len(data)), word]
    # The child finds this package where we did, and a library's crash leaves nothing in our log.
    settings = {"PYTHONPATH": os.pathsep.join(sys.path), "ARROW_DEFAULT_MEMORY_POOL": "system"}
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | settings | {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1"},
    ) as child:
        try:
            output = _watched(child, data, memory)
        finally:
            child.kill()
    if child.returncode == _REFUSED:
        raise DataError(output.decode())
    if child.returncode == _DAMAGED:
        raise ValueError(output.decode())
    if child.returncode:
        raise too_large(memory)
    return output


def too_large(memory: int) -> DataError:
    return DataError(
        f"This is too large to read: unpacking it takes more than the {memory / MEGABYTE:,.0f} MB "
        "or the time that a file of its size may take; a cell far from the table can cause that. "
        "Save the table alone as CSV."
    )


def _watched(child: "subprocess.Popen[bytes]", data: bytes, memory: int) -> bytes:
    """Not every system enforces the cap that the child sets itself."""
    assert child.stdin is not None
    seconds = _LEAST_SECONDS + _SECONDS_A_BYTE * len(data)
    with suppress(OSError):
        child.stdin.write(data)
        child.stdin.flush()
    deadline = time.monotonic() + 10 * seconds
    while True:
        with suppress(subprocess.TimeoutExpired):
            return child.communicate(timeout=_POLL_SECONDS)[0]
        progress.report(0)
        with suppress(psutil.Error):
            used = psutil.Process(child.pid)
            slow = sum(used.cpu_times()[:2]) > seconds or time.monotonic() > deadline
            if slow or used.memory_info().rss > memory + len(data) + _START_BYTES:
                raise too_large(memory)


def _as_the_child(module: str, name: str, memory: str, size: str, word: str) -> int:
    parser, data = getattr(import_module(module), name), sys.stdin.buffer.read(int(size))
    with suppress(ImportError, ValueError, OSError):
        import resource

        most = psutil.Process().memory_info().vms + int(memory)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (most, most))
    try:
        output, status = parser(data, int(memory), word), 0
    except MemoryError:
        raise
    except BaseException as error:  # a panic in Rust is no Exception
        output = str(error).encode(errors="replace")
        status = _REFUSED if isinstance(error, DataError) else _DAMAGED
    sys.stdout.buffer.write(output)
    return status


if __name__ == "__main__":
    sys.exit(_as_the_child(*sys.argv[1:]))
