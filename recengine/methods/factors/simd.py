"""Sixteen single-precision numbers as one value, for the kernels to compute with at once.

numba does not keep a loop's running vectors in registers by itself. Tables that are read this
way come from `padded`. Nothing is checked against their bounds.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, register_model
from numpy.typing import NDArray

LANES = 16
Table = NDArray[np.float32]

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_CACHE_LINE = 16


def padded(rows: int, width: int) -> Table:
    """Zeros, at least this wide, with every row starting on a cache line."""
    width = -(-width // LANES) * LANES
    memory = np.zeros(rows * width + _CACHE_LINE, np.float32)
    skipped = -(memory.ctypes.data // memory.itemsize) % _CACHE_LINE
    return memory[skipped : skipped + rows * width].reshape(rows, width)


def as_padded(values: NDArray[np.floating]) -> Table:
    table = padded(*values.shape)
    table[:, : values.shape[1]] = values
    return table


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_lanes = _Lanes()


def intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    """numba's own is typed as if callers passed the typing context too."""
    return extending.intrinsic(definition)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    table = context.make_array(signature.args[0])(context, builder, args[0])
    offset = builder.add(builder.mul(args[1], builder.extract_value(table.shape, 1)), args[2])
    return builder.bitcast(builder.gep(table.data, [offset]), _VECTOR.as_pointer())


def _shuffled(builder: Any, vector: Any, order: list[int]) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(order)), order)
    return builder.shuffle_vector(vector, vector, mask)


@intrinsic
def load(_: Any, table: Any, row: Any, column: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=4)

    return _lanes(table, types.int64, types.int64), generate


@intrinsic
def store(_: Any, table: Any, row: Any, column: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[3], _address(context, builder, signature, args), align=4)

    return types.void(table, types.int64, types.int64, _lanes), generate


@intrinsic
def cell(_: Any, table: Any, row: Any, column: Any) -> Any:
    """`table[row, column]`, without the test for negative positions."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature, args)
        return builder.load(builder.bitcast(address, ir.FloatType().as_pointer()))

    return types.float32(table, types.int64, types.int64), generate


@intrinsic
def repeat(_: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(_VECTOR(ir.Undefined), args[0], ir.IntType(32)(0))
        return _shuffled(builder, first, [0] * LANES)

    return _lanes(types.float32), generate


@intrinsic
def times(_: Any, left: Any, right: Any) -> Any:
    return _lanes(_lanes, _lanes), lambda context, builder, signature, args: builder.fmul(*args)


@intrinsic
def times_plus(_: Any, left: Any, right: Any, added: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
        name = f"llvm.fmuladd.v{LANES}f32"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)

    return _lanes(_lanes, _lanes, _lanes), generate


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector, half = args[0], LANES
        while half := half // 2:
            halves = (_shuffled(builder, vector, [*range(n, n + half)]) for n in (0, half))
            vector = builder.fadd(*halves)
        return builder.extract_element(vector, ir.IntType(32)(0))

    return types.float32(_lanes), generate
