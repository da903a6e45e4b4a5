"""Fitting the server's process to many threads and little memory."""

import ctypes
import gc
import logging
import platform
from functools import cache

import pyarrow as pa
import streamlit as st

from recengine.runtime.app_settings import Settings

_ROOMY_MEGABYTES = 2_000
_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8


@cache
def set_up() -> None:
    """Before there is any visitor's data."""
    if Settings.from_environment().memory_mb < _ROOMY_MEGABYTES:
        _return_freed_memory()
    # The engine's warnings quote the rows of a file. The pages show them to whoever brought it.
    engine = logging.getLogger("recengine")
    engine.addHandler(logging.NullHandler())
    engine.propagate = False
    # Community Cloud overrides config.toml with "false", which shows the traceback.
    if str(st.get_option("client.showErrorDetails")).lower() == "false":
        st.set_option("client.showErrorDetails", "none")
    # Streamlit collects garbage after every click. This keeps the libraries out of that search.
    gc.freeze()


def _return_freed_memory() -> None:
    """Threads would keep hundreds of MB that no budget sees. Large fits are slower for this."""
    pa.set_memory_pool(pa.system_memory_pool())
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_ARENA_MAX, 2)
        mallopt(_M_MMAP_THRESHOLD, 2**20)
