"""The innermost step: adding one co-rated pair (x, y) to a neighbour's four running sums.

Each sum grows by a polynomial in y whose coefficients depend only on x, so all four take one
vector operation. numba does not find that by itself; this spells it out, for any processor.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

SUMS = 4

_VECTOR = ir.VectorType(ir.DoubleType(), SUMS)
_FOUR = types.UniTuple(types.float64, SUMS)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    table = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(builder.bitcast(table.data, _VECTOR.as_pointer()), [arguments[1]])


def _packed(builder: Any, numbers: list[Any]) -> Any:
    packed = ir.Constant(_VECTOR, ir.Undefined)
    for lane, number in enumerate(numbers):
        packed = builder.insert_element(packed, number, ir.IntType(32)(lane))
    return packed


def _polynomial(builder: Any, y: Any, coefficients: Any, flags: tuple[str, ...]) -> Any:
    ys = _packed(builder, [y] * SUMS)
    total, *lower = (
        _packed(builder, [builder.extract_value(each, lane) for lane in range(SUMS)])
        for each in coefficients
    )
    for each in lower:
        total = builder.fadd(builder.fmul(total, ys, flags=flags), each, flags=flags)
    return total


def _add_to_record(
    _typing: Any, records: Any, index: Any, y: Any, squared: Any, linear: Any, constant: Any
) -> Any:
    """`records[index] += (squared * y + linear) * y + constant`, each of them four floats."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        record = _address(context, builder, signature, arguments)
        added = _polynomial(builder, arguments[2], arguments[3:], ("contract",))
        builder.store(builder.fadd(builder.load(record, align=8), added), record, align=8)

    return types.void(records, types.int64, types.float64, _FOUR, _FOUR, _FOUR), generate


def _add_below(
    _typing: Any, records: Any, index: Any, y: Any, linear: Any, constant: Any, most: Any
) -> Any:
    """`records[index] += linear * y + constant`. Past `most`, only the last sum, a count, grows."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        record = _address(context, builder, signature, arguments)
        sums = builder.load(record, align=8)
        last = builder.extract_element(sums, ir.IntType(32)(SUMS - 1))
        # A factor of 0 or 1, as a choice between two sums would compile to a branch.
        share, zero, one = builder.fsub(arguments[5], last), last.type(0), last.type(1)
        share = builder.select(builder.fcmp_ordered("<", share, one), share, one)
        share = builder.select(builder.fcmp_ordered(">", share, zero), share, zero)
        added = _polynomial(builder, arguments[2], arguments[3:5], ())
        added = builder.fmul(added, _packed(builder, [share] * (SUMS - 1) + [one]))
        builder.store(builder.fadd(sums, added), record, align=8)

    return types.void(records, types.int64, types.float64, _FOUR, _FOUR, types.float64), generate


add_to_record: Callable[..., None] = intrinsic(_add_to_record)
add_below: Callable[..., None] = intrinsic(_add_below)
