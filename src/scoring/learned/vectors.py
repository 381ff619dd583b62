"""Adds short rows of numbers in a few instructions. LLVM leaves such loops unvectorised."""

from typing import Any

import numba
from llvmlite import ir

from plystorm.scoring.jit import typed_intrinsic


@typed_intrinsic
def add_row(_: Any, to: Any, source: Any, length: Any) -> Any:
    """`to[:length] += source[:length]`, where `length` is a constant."""
    if not isinstance(length, numba.types.IntegerLiteral):
        return None

    def build(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        row = ir.VectorType(context.get_data_type(to.dtype), length.literal_value).as_pointer()
        first, second = (
            builder.bitcast(context.make_array(kind)(context, builder, value).data, row)
            for kind, value in zip((to, source), values, strict=False)
        )
        add = builder.fadd if to.dtype == numba.float32 else builder.add
        builder.store(add(builder.load(first, align=2), builder.load(second, align=2)), first, 2)

    return numba.void(to, source, length), build
