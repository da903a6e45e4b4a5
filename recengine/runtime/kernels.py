"""How kernels are compiled, and kept on disk."""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar, cast

import numba

from recengine.runtime.locations import PACKAGE

Function = TypeVar("Function", bound=Callable[..., object])

_COMPILES = re.compile(rb"@kernel|@helper|intrinsic")


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and run off the GIL."""
    # numba names the file on disk after this. By itself it notices no change to what a kernel
    # calls in another module, and would run the old code after an upgrade.
    function.__qualname__ = f"{function.__name__}_{_sources_digest()}"
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # no folder is writable, so each process compiles for itself
        compiled.enable_caching()
    return cast(Function, compiled)


@cache
def _sources_digest() -> str:
    """Of the modules whose functions or constants can be compiled into a kernel."""
    sources = [
        source
        for path in sorted(PACKAGE.rglob("*.py"))
        if _COMPILES.search(source := path.read_bytes()) or path.name == "arrays.py"
    ]
    return hashlib.sha256(b"".join(sources)).hexdigest()[:8]


def helper(function: Function) -> Function:
    """For kernels alone to call, and to inline. It must not make an array."""
    options: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    compiled = numba.njit(forceinline=True, error_model="numpy", **options)(function)
    return cast(Function, compiled)
