"""How kernels are compiled, and kept on disk."""

import hashlib
import pickle
import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, cast

import numba
from numba.core import caching, serialize

from recengine.runtime.locations import PACKAGE

_COMPILES = re.compile(rb"@kernel|@helper|intrinsic")


class _Checked(caching.CompileResultCacheImpl):
    """With a checksum, as damaged machine code would end the process."""

    def reduce(self, compiled: Any) -> tuple[int, bytes]:
        payload = serialize.dumps(super().reduce(compiled))
        return zlib.crc32(payload), payload

    def rebuild(self, context: Any, kept: tuple[int, bytes]) -> Any:
        checksum, payload = kept
        is_whole = zlib.crc32(payload) == checksum
        return super().rebuild(context, pickle.loads(payload)) if is_whole else None


class _Cache(caching.FunctionCache):
    """Whatever is wrong with the files on disk, the kernel is only compiled again."""

    _impl_class = _Checked

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # unpickling what is damaged can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, compiled)


def kernel[Function: Callable[..., object]](function: Function) -> Function:
    """Compile on first use, keep the result on disk, and run off the GIL."""
    # numba names the file on disk after this. By itself it notices no change to what a kernel
    # calls in another module, and would run the old code after an upgrade.
    function.__qualname__ = f"{function.__name__}_{_sources_digest()}"
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # no folder is writable, so each process compiles for itself
        compiled._cache = _Cache(function)  # type: ignore[attr-defined]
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


def helper[Function: Callable[..., object]](function: Function) -> Function:
    """For kernels alone to call, and to inline. It must not make an array."""
    options: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    compiled = numba.njit(forceinline=True, error_model="numpy", **options)(function)
    return cast(Function, compiled)
