"""Eight numbers at once, for use inside kernels.

Numba vectorises long loops but not the short, branching steps of a tree search. This module gives it a
vector type with ordinary arithmetic, which LLVM maps to whatever instructions the processor has. A
comparison gives an integer with one bit per lane. Arrays must be contiguous.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

WIDTH = 8
TAGS = 16
_INT32, _INT64 = ir.IntType(32), ir.IntType(64)
# Keeps a pair whose value is zero from being a subnormal float, which some processors flush to zero.
_PAIR_BIAS = 1 << 52

Lanes = Any  # how annotations name a vector
intrinsic: Callable[..., Callable[..., Any]] = extending.intrinsic  # its own hints keep the hidden argument


class _LanesType(types.Type):
    def __init__(self, dtype: types.Float) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _LanesType) -> None:
        super().__init__(manager, lanes, _vector(manager.lookup(lanes.dtype).get_value_type()))


_FLOATS, _PAIRS = _LanesType(types.float32), _LanesType(types.float64)


def _vector(element: ir.Type) -> ir.VectorType:
    return ir.VectorType(element, WIDTH)


def _shuffle(builder: ir.IRBuilder, vector: ir.Value, order: list[int]) -> ir.Value:
    return builder.shuffle_vector(vector, vector, ir.Constant(_vector(_INT32), order))


def _broadcast(builder: ir.IRBuilder, scalar: ir.Value) -> ir.Value:
    first = builder.insert_element(ir.Constant(_vector(scalar.type), None), scalar, _INT32(0))
    return _shuffle(builder, first, [0] * WIDTH)


def _extreme(name: str) -> Callable[..., ir.Value]:
    # Not a compare and select: LLVM would fuse that with a store into a masked store, which is slow.
    def emit(builder: ir.IRBuilder, a: ir.Value, b: ir.Value) -> ir.Value:
        symbol = f"llvm.{name}.v{WIDTH}{a.type.element.intrinsic_name}"
        function = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(a.type, [a.type] * 2), symbol
        )
        return builder.call(function, [a, b], fastmath=("nnan", "nsz"))

    return emit


_lesser, _greater = _extreme("minnum"), _extreme("maxnum")


def _comparison(symbol: str) -> Callable[..., ir.Value]:
    return lambda builder, a, b: builder.zext(
        builder.bitcast(builder.fcmp_ordered(symbol, a, b), ir.IntType(WIDTH)), _INT64
    )


def _define(function: Callable[..., Any], emit: Callable[..., ir.Value], result: Any = None) -> None:
    """Teach a binary function to take two vectors, or a vector and a number in either order."""

    def vector_among(*kinds: Any) -> Any:
        return next((kind for kind in kinds if isinstance(kind, _LanesType)), None)

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        lanes = vector_among(*signature.args)
        operands = [
            value if kind == lanes else _broadcast(builder, context.cast(builder, value, kind, lanes.dtype))
            for kind, value in zip(signature.args, values, strict=True)
        ]
        return emit(builder, *operands)

    type_callable(function)(lambda _: lambda a, b: (lanes := vector_among(a, b)) and (result or lanes))
    for kinds in (_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType):
        lower_builtin(function, *kinds)(lower)


def minimum(a: Lanes, b: Lanes) -> Lanes:
    """Return the lesser in each lane."""


def maximum(a: Lanes, b: Lanes) -> Lanes:
    """Return the greater in each lane."""


_define(minimum, _lesser)
_define(maximum, _greater)
_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.lt, _comparison("<"), types.int64)
_define(operator.le, _comparison("<="), types.int64)
_define(operator.eq, _comparison("=="), types.int64)


def _address(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    row = context.cast(builder, values[1], signature.args[1], types.intp)
    return builder.gep(builder.bitcast(array.data, _vector(array.data.type.pointee).as_pointer()), [row])


@intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    """Return a row of an array whose rows hold eight numbers."""
    return _LanesType(array.dtype)(array, row), lambda context, builder, signature, values: builder.load(
        _address(context, builder, signature, values), align=4
    )


@intrinsic
def store(_: Any, array: Any, row: Any, lanes: Any) -> Any:
    """Overwrite a row of an array whose rows hold eight numbers."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=4)

    return types.void(array, row, lanes), emit


@intrinsic
def filled(_: Any, number: Any) -> Any:
    """Return the same float32 in every lane."""
    return _FLOATS(types.float32), lambda _, builder, __, values: _broadcast(builder, values[0])


@intrinsic
def with_lane(_: Any, lanes: Any, lane: Any, number: Any) -> Any:
    """Return the vector with one lane replaced."""

    def emit(_: Any, builder: ir.IRBuilder, __: Any, values: Any) -> ir.Value:
        numbering = ir.Constant(_vector(_INT32), list(range(WIDTH)))
        chosen = builder.icmp_signed("==", numbering, _broadcast(builder, values[1]))
        return builder.select(chosen, _broadcast(builder, values[2]), values[0])

    return lanes(lanes, types.int32, lanes.dtype), emit


@intrinsic
def multiply_add(_: Any, lanes: Any, factor: Any, term: Any) -> Any:
    """Return `lanes * factor + term` for float32s, in one instruction where there is one."""

    def emit(_: Any, builder: ir.IRBuilder, __: Any, values: Any) -> ir.Value:
        kind = ir.FunctionType(values[0].type, [values[0].type] * 3)
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fmuladd.v{WIDTH}f32")
        return builder.call(function, [values[0], _broadcast(builder, values[1]), values[2]])

    return _FLOATS(_FLOATS, types.float32, _FLOATS), emit


@intrinsic
def tagged(_: Any, lanes: Any, tag: Any) -> Any:
    """Return float32s whose last bits are replaced by a number under `TAGS`."""

    def emit(_: Any, builder: ir.IRBuilder, __: Any, values: Any) -> ir.Value:
        bits = builder.and_(builder.bitcast(values[0], _vector(_INT32)), _broadcast(builder, _INT32(-TAGS)))
        return builder.bitcast(builder.or_(bits, _broadcast(builder, values[1])), values[0].type)

    return _FLOATS(_FLOATS, types.int32), emit


def _reduction(choose: Callable[..., ir.Value]) -> Callable[[Lanes], Any]:
    def emit(_: Any, builder: ir.IRBuilder, __: Any, values: Any) -> ir.Value:
        vector = values[0]
        for step in 4, 2, 1:
            vector = choose(builder, vector, _shuffle(builder, vector, [i ^ step for i in range(WIDTH)]))
        return builder.extract_element(vector, _INT32(0))

    return intrinsic(lambda _, lanes: (lanes.dtype(lanes), emit))


smallest = _reduction(_lesser)
largest = _reduction(_greater)
total = _reduction(ir.IRBuilder.fadd)


@intrinsic
def first_lane(_: Any, bits: Any) -> Any:
    """Return the first lane in which a comparison held."""
    return types.int64(types.int64), lambda _, builder, __, values: builder.cttz(values[0], cgutils.true_bit)


@intrinsic
def pair(_: Any, lanes: Any, index: Any) -> Any:
    """Pack non-negative float32s with an index into float64s that sort by value, then by index."""

    def emit(_: Any, builder: ir.IRBuilder, __: Any, values: Any) -> ir.Value:
        bits = builder.zext(builder.bitcast(values[0], _vector(_INT32)), _vector(_INT64))
        high = builder.shl(bits, _broadcast(builder, _INT64(32)))
        low = _broadcast(builder, builder.add(values[1], _INT64(_PAIR_BIAS)))
        return builder.bitcast(builder.add(high, low), _vector(ir.DoubleType()))

    return _PAIRS(_FLOATS, types.int64), emit


@intrinsic
def pair_values(_: Any, pairs: Any) -> Any:
    """Return the float32s that were packed."""

    def emit(_: Any, builder: ir.IRBuilder, __: Any, values: Any) -> ir.Value:
        bits = builder.sub(
            builder.bitcast(values[0], _vector(_INT64)), _broadcast(builder, _INT64(_PAIR_BIAS))
        )
        high = builder.trunc(builder.lshr(bits, _broadcast(builder, _INT64(32))), _vector(_INT32))
        return builder.bitcast(high, _vector(ir.FloatType()))

    return _FLOATS(_PAIRS), emit


@intrinsic
def pair_index(_: Any, packed: Any) -> Any:
    """Return the index in one packed float64."""
    return types.uint32(types.float64), lambda _, builder, __, values: builder.trunc(
        builder.bitcast(values[0], _INT64), _INT32
    )
