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


def _add_to_record(
    _typing: Any, records: Any, index: Any, y: Any, squared: Any, linear: Any, constant: Any
) -> Any:
    """`records[index] += (squared * y + linear) * y + constant`, each of them four floats."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.DoubleType(), SUMS)

        def pack(numbers: list[Any]) -> Any:
            packed = ir.Constant(vector, ir.Undefined)
            for lane, number in enumerate(numbers):
                packed = builder.insert_element(packed, number, ir.IntType(32)(lane))
            return packed

        table = context.make_array(signature.args[0])(context, builder, arguments[0])
        record = builder.gep(builder.bitcast(table.data, vector.as_pointer()), [arguments[1]])
        ys = pack([arguments[2]] * SUMS)
        total, *lower = (
            pack([builder.extract_value(coefficients, lane) for lane in range(SUMS)])
            for coefficients in arguments[3:]
        )
        fused = ("contract",)
        for coefficients in lower:
            total = builder.fadd(builder.fmul(total, ys, flags=fused), coefficients, flags=fused)
        builder.store(builder.fadd(builder.load(record, align=8), total), record, align=8)
        return context.get_dummy_value()

    four = types.UniTuple(types.float64, SUMS)
    return types.void(records, types.int64, types.float64, four, four, four), generate


add_to_record: Callable[..., None] = intrinsic(_add_to_record)
