"""Explicit vectors for kernels, where a loop must keep its state in registers.

A vector is a fixed number of lanes of one scalar type. Python's arithmetic, bitwise and comparison
operators work lane by lane, and a scalar operand is converted to the lanes' type. Everything
lowers to portable LLVM vector code, which is split to fit the processor at hand. Nothing is
reassociated or fused unless `fma` asks for it, so results do not depend on the vector width.

Lane counts must be compile-time constants, and offsets are not bounds-checked.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model

Vector: TypeAlias = Any
_Emitter: TypeAlias = Callable[..., Any]
_INDEX = ir.IntType(32)


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = types.unliteral(dtype), lanes
        super().__init__(f"vector({self.dtype}, {lanes})")

    def pick(self, floating: str, signed: str, unsigned: str) -> str:
        """Choose the name of an instruction by the type of the lanes."""
        if isinstance(self.dtype, types.Float):
            return floating
        return signed if getattr(self.dtype, "signed", False) else unsigned


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: _VectorType) -> None:
        lane = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, vector.lanes))


def _broadcast(context: Any, builder: Any, value: Any, kind: Any, vector: _VectorType) -> Any:
    if isinstance(kind, _VectorType):
        return value
    empty = ir.Constant(context.get_value_type(vector), ir.Undefined)
    lane = context.cast(builder, value, kind, vector.dtype)
    first = builder.insert_element(empty, lane, _INDEX(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(_INDEX, vector.lanes)(None))


def _common(*kinds: Any) -> Any:
    """The one vector type among `kinds`, or None if there is none or there are several."""
    vectors = {kind for kind in kinds if isinstance(kind, _VectorType)}
    return vectors.pop() if len(vectors) == 1 else None


def _lanewise(emit: _Emitter) -> _Emitter:
    """Lower `emit(builder, vector_type, *operands)`, with scalar operands broadcast."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = _common(*signature.args)
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, vector, *(_broadcast(context, builder, *p, vector) for p in pairs))

    return lower


def _llvm(builder: Any, name: str, result: Any, *operands: Any) -> Any:
    """Call the LLVM intrinsic `name`, specialized to the type of its first operand."""
    kind = operands[0].type
    if isinstance(kind, ir.VectorType):
        suffix = f"v{kind.count}{kind.element.intrinsic_name}"
    else:
        suffix = kind.intrinsic_name
    signature = ir.FunctionType(result, [operand.type for operand in operands])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.{suffix}")
    return builder.call(function, operands)


def _instruction(*names: str) -> _Emitter:
    return lambda builder, vector, a, b: getattr(builder, vector.pick(*names))(a, b)


def _comparison(symbol: str) -> _Emitter:
    names = ("fcmp_ordered", "icmp_signed", "icmp_unsigned")
    return lambda builder, vector, a, b: getattr(builder, vector.pick(*names))(symbol, a, b)


def _define(function: Any, emit: _Emitter, *, gives_mask: bool = False) -> None:
    class Template(AbstractTemplate):  # type: ignore[misc]
        def generic(self, kinds: Any, _: Any) -> Any:
            vector = _common(*kinds)
            if vector is None:
                return None
            result = _VectorType(types.boolean, vector.lanes) if gives_mask else vector
            return result(*kinds)

    infer_global(function)(Template)
    for pair in (_VectorType,) * 2, (_VectorType, types.Number), (types.Number, _VectorType):
        lower_builtin(function, *pair)(_lanewise(emit))


for _name, _instructions in {
    "add": ("fadd", "add", "add"),
    "sub": ("fsub", "sub", "sub"),
    "mul": ("fmul", "mul", "mul"),
    "truediv": ("fdiv", "", ""),
    "and": ("", "and_", "and_"),
    "or": ("", "or_", "or_"),
    "xor": ("", "xor", "xor"),
    "lshift": ("", "shl", "shl"),
    "rshift": ("", "ashr", "lshr"),
}.items():
    _define(getattr(operator, f"__{_name}__"), _instruction(*_instructions))
    _define(getattr(operator, f"__i{_name}__"), _instruction(*_instructions))
for _name, _symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=="}.items():
    _define(getattr(operator, _name), _comparison(_symbol), gives_mask=True)


def _primitive(typer: Callable[..., Any]) -> Callable[..., Any]:
    """Make an intrinsic from a function of argument types that gives (signature, lowering)."""
    primitive: Callable[..., Any] = intrinsic(prefer_literal=True)(typer)
    return primitive


def _address(context: Any, builder: Any, signature: Any, values: Any, vector: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    offset = context.cast(builder, values[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(data, [offset]), context.get_value_type(vector).as_pointer())


@_primitive
def load(_: Any, array: Any, offset: Any, lanes: Any) -> Any:
    """Read `lanes` consecutive elements of a C-contiguous array, from a flat offset."""
    vector = _VectorType(array.dtype, lanes.literal_value)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values, vector), align=1)

    return vector(array, offset, lanes), lower


@_primitive
def store(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    """Write a vector into a C-contiguous array of its type, at a flat offset."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values, vector), align=1)

    return (types.void(array, offset, vector), lower) if array.dtype == vector.dtype else None


@_primitive
def splat(_: Any, scalar: Any, lanes: Any) -> Any:
    """A vector with `scalar` in every lane."""
    vector = _VectorType(scalar, lanes.literal_value)
    return vector(scalar, lanes), lambda c, b, _, v: _broadcast(c, b, v[0], scalar, vector)


@_primitive
def lane(_: Any, vector: Any, index: Any) -> Any:
    """One element of a vector."""
    return vector.dtype(vector, types.intp), lambda _, b, __, v: b.extract_element(*v)


@_primitive
def convert(_: Any, vector: Any, dtype: Any) -> Any:
    """Convert each lane's value to a NumPy scalar type; floats truncate toward zero."""
    result = _VectorType(dtype.dtype, vector.lanes)
    widens = dtype.dtype.bitwidth > getattr(vector.dtype, "bitwidth", 1)
    name = vector.pick(
        result.pick("fpext" if widens else "fptrunc", "fptosi", "fptoui"),
        result.pick("sitofp", *["sext" if widens else "trunc"] * 2),
        result.pick("uitofp", *["zext" if widens else "trunc"] * 2),
    )
    return result(vector, dtype), lambda c, b, _, v: getattr(b, name)(
        v[0], c.get_value_type(result)
    )


@_primitive
def reinterpret(_: Any, vector: Any, dtype: Any) -> Any:
    """The same bits as lanes of another NumPy scalar type, as `ndarray.view` gives."""
    result = _VectorType(dtype.dtype, vector.lanes * vector.dtype.bitwidth // dtype.dtype.bitwidth)
    return result(vector, dtype), lambda c, b, _, v: b.bitcast(v[0], c.get_value_type(result))


@_primitive
def where(_: Any, mask: Any, yes: Any, no: Any) -> Any:
    """`yes` in the lanes where `mask` holds and `no` elsewhere; one of them may be a scalar."""
    vector = _common(yes, no)

    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        first = _broadcast(context, builder, values[1], yes, vector)
        return builder.select(values[0], first, _broadcast(context, builder, values[2], no, vector))

    return vector(mask, yes, no), lower


def _select(symbol: str) -> _Emitter:
    compare = _comparison(symbol)
    return _lanewise(lambda b, vector, x, y: b.select(compare(b, vector, x, y), x, y))


@_primitive
def minimum(_: Any, a: Any, b: Any) -> Any:
    """The smaller value in each lane; `b` where either is NaN."""
    return _common(a, b)(a, b), _select("<")


@_primitive
def maximum(_: Any, a: Any, b: Any) -> Any:
    """The larger value in each lane; `b` where either is NaN."""
    return _common(a, b)(a, b), _select(">")


def _mathematical(name: str) -> _Emitter:
    return _lanewise(lambda builder, _, *values: _llvm(builder, name, values[0].type, *values))


@_primitive
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c, with one rounding where the processor can."""
    return _common(a, b, c)(a, b, c), _mathematical("fmuladd")


@_primitive
def absolute(_: Any, vector: Any) -> Any:
    """The magnitude of each float lane."""
    return vector(vector), _mathematical("fabs")


@_primitive
def sqrt(_: Any, vector: Any) -> Any:
    """The square root of each float lane."""
    return vector(vector), _mathematical("sqrt")


def _folded(combine: _Emitter) -> _Emitter:
    """Reduce a vector by combining its halves, an order that is the same on every processor."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector, value = signature.args[0], values[0]
        while vector.lanes > 1:
            vector = _VectorType(vector.dtype, vector.lanes // 2)
            indices = ir.VectorType(_INDEX, vector.lanes)
            halves = [
                builder.shuffle_vector(value, value, indices([*range(start, start + vector.lanes)]))
                for start in (0, vector.lanes)
            ]
            value = combine(context, builder, vector(vector, vector), halves)
        return builder.extract_element(value, _INDEX(0))

    return lower


@_primitive
def total(_: Any, vector: Any) -> Any:
    """The sum of the lanes, whose number must be a power of two."""
    return vector.dtype(vector), _folded(_lanewise(_instruction("fadd", "add", "add")))


@_primitive
def smallest(_: Any, vector: Any) -> Any:
    """The smallest of the lanes, whose number must be a power of two."""
    return vector.dtype(vector), _folded(_select("<"))


@_primitive
def largest(_: Any, vector: Any) -> Any:
    """The largest of the lanes, whose number must be a power of two."""
    return vector.dtype(vector), _folded(_select(">"))


@_primitive
def bits(_: Any, mask: Any) -> Any:
    """A mask of at most 64 lanes as an int64, with lane i in bit i."""

    def lower(_: Any, builder: Any, __: Any, values: Any) -> Any:
        return builder.zext(builder.bitcast(values[0], ir.IntType(mask.lanes)), ir.IntType(64))

    return types.int64(mask), lower


@_primitive
def lowest_bit(_: Any, word: Any) -> Any:
    """The position of the lowest set bit of a 64-bit integer; 64 if there is none."""
    zero_is_poison = cgutils.false_bit
    return types.int64(word), lambda _, b, __, v: _llvm(b, "cttz", v[0].type, v[0], zero_is_poison)


@_primitive
def count_bits(_: Any, word: Any) -> Any:
    """The number of set bits in a 64-bit integer."""
    return types.int64(word), lambda _, b, __, v: _llvm(b, "ctpop", v[0].type, v[0])
