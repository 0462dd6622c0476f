"""Asking for memory before a kernel needs it."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from midrib.kernels.lanes import intrinsic

_INT32 = ir.IntType(32)


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start loading an element of a flat array into the cache."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, [values[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT32, _INT32, _INT32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT32(0), _INT32(3), _INT32(1)])  # to read, to keep, data

    return types.void(array, types.intp), emit
