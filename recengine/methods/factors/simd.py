"""Sixteen single-precision numbers as one value, for the kernels to compute with at once.

numba does not keep a loop's running vectors in registers by itself. Tables that are read this
way come from `padded`. Nothing is checked against their bounds. numba has no half precision, so
such a table comes as its bits, from `readable`.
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

TILE = 8
"""The side of the squares in which `gather_transposed` works."""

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


def readable(table: NDArray[np.floating]) -> NDArray[Any]:
    """A table in single or half precision, as `load` and `cell` take it."""
    table = np.ascontiguousarray(table)
    return table.view(np.int16) if table.dtype == np.float16 else table


class _Lanes(types.Type):
    def __init__(self, number: Any) -> None:
        super().__init__(f"Lanes({number})")
        self.number = number


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        number = manager.lookup(kind.number).get_value_type()
        super().__init__(manager, kind, ir.VectorType(number, LANES))


_lanes, _doubles = _Lanes(types.float32), _Lanes(types.float64)


def intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    """numba's own is typed as if callers passed the typing context too."""
    return extending.intrinsic(definition)


def _address(context: Any, builder: Any, kind: Any, place: Any, lanes: int) -> Any:
    """`place` is a table of that kind, a row and a column."""
    table = context.make_array(kind)(context, builder, place[0])
    offset = builder.add(builder.mul(place[1], builder.extract_value(table.shape, 1)), place[2])
    vector = ir.VectorType(context.get_value_type(kind.dtype), lanes)
    return builder.bitcast(builder.gep(table.data, [offset]), vector.as_pointer())


def _read(context: Any, builder: Any, kind: Any, place: Any, lanes: int) -> Any:
    read = builder.load(_address(context, builder, kind, place, lanes), align=2)
    if kind.dtype != types.int16:
        return read
    # Not every processor converts halves, so their bits are moved and the exponent is made up for.
    bits, singles = (ir.VectorType(each, lanes) for each in (ir.IntType(32), ir.FloatType()))
    moved = builder.shl(builder.sext(read, bits), bits([13] * lanes))
    moved = builder.and_(moved, bits([0x8FFF_FFFF] * lanes))
    return builder.fmul(builder.bitcast(moved, singles), singles([2.0**112] * lanes))


def _shuffled(builder: Any, vector: Any, order: list[int], other: Any = None) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(order)), order)
    return builder.shuffle_vector(vector, vector if other is None else other, mask)


@intrinsic
def load(_: Any, table: Any, row: Any, column: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _read(context, builder, table, args, LANES)

    lanes = _doubles if table.dtype == types.float64 else _lanes
    return lanes(table, types.int64, types.int64), generate


@intrinsic
def store(_: Any, table: Any, row: Any, column: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[3], _address(context, builder, table, args, LANES), align=4)

    return types.void(table, types.int64, types.int64, _lanes), generate


@intrinsic
def cell(_: Any, table: Any, row: Any, column: Any) -> Any:
    """`table[row, column]`, without the test for negative positions."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.extract_element(_read(context, builder, table, args, 1), ir.IntType(32)(0))

    return types.float32(table, types.int64, types.int64), generate


@intrinsic
def gather_transposed(_: Any, table: Any, rows: Any, first: Any, column: Any, target: Any) -> Any:
    """`target[column + j, first + i] = table[rows[first + i], column + j]`, for one tile."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        codes, (_, _, at, across, _) = context.make_array(rows)(context, builder, args[1]), args
        vectors = []
        for n in range(TILE):
            row = builder.load(builder.gep(codes.data, [builder.add(at, at.type(n))]))
            place = args[0], builder.sext(row, at.type), across
            vectors.append(_read(context, builder, table, place, TILE))
        for span in (1, 2, 4):  # swap the blocks off the diagonal, ever larger ones
            order = [n + (TILE - span) * bool(n & span) for n in range(TILE)]
            for n in (n for n in range(TILE) if not n & span):
                upper, lower = vectors[n], vectors[n + span]
                vectors[n] = _shuffled(builder, upper, order, lower)
                vectors[n + span] = _shuffled(builder, upper, [k + span for k in order], lower)
        for n, vector in enumerate(vectors):
            place = args[4], builder.add(across, at.type(n)), at
            builder.store(vector, _address(context, builder, target, place, TILE), align=4)

    return types.void(table, rows, types.int64, types.int64, target), generate


@intrinsic
def repeat(_: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(_VECTOR(ir.Undefined), args[0], ir.IntType(32)(0))
        return _shuffled(builder, first, [0] * LANES)

    return _lanes(types.float32), generate


@intrinsic
def doubled(_: Any, lanes: Any) -> Any:
    """In double precision, which `times`, `times_plus` and `total` take too."""
    wide = ir.VectorType(ir.DoubleType(), LANES)
    return _doubles(_lanes), lambda context, builder, signature, args: builder.fpext(*args, wide)


@intrinsic
def times(_: Any, left: Any, right: Any) -> Any:
    return left(left, left), lambda context, builder, signature, args: builder.fmul(*args)


@intrinsic
def times_plus(_: Any, left: Any, right: Any, added: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(args[0].type, [args[0].type] * 3)
        name = f"llvm.fmuladd.v{LANES}f{left.number.bitwidth}"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)

    return left(left, left, left), generate


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector, half = args[0], LANES
        while half := half // 2:
            halves = (_shuffled(builder, vector, [*range(n, n + half)]) for n in (0, half))
            vector = builder.fadd(*halves)
        return builder.extract_element(vector, ir.IntType(32)(0))

    return lanes.number(lanes), generate
