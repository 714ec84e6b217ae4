"""Teach Numba a vector type and its operators, and help to lower operations on it to LLVM."""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model

# The processor being compiled for, which Numba's cache key includes.
_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2].split(",")
AVX2: bool = "+avx2" in _FEATURES
AVX512: bool = "+avx512bw" in _FEATURES

Emitter: TypeAlias = Callable[..., Any]
INDEX = ir.IntType(32)


class VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = types.unliteral(dtype), lanes
        super().__init__(f"vector({self.dtype}, {lanes})")

    def pick(self, floating: str, signed: str, unsigned: str) -> str:
        """Choose the name of an instruction by the type of the lanes."""
        if isinstance(self.dtype, types.Float):
            return floating
        return signed if getattr(self.dtype, "signed", False) else unsigned


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: VectorType) -> None:
        lane = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, vector.lanes))


def broadcast(context: Any, builder: Any, value: Any, kind: Any, vector: VectorType) -> Any:
    if isinstance(kind, VectorType):
        return value
    empty = ir.Constant(context.get_value_type(vector), ir.Undefined)
    lane = context.cast(builder, value, kind, vector.dtype)
    first = builder.insert_element(empty, lane, INDEX(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(INDEX, vector.lanes)(None))


def common_type(*kinds: Any) -> Any:
    """The one vector type among `kinds`, or None if there is none or there are several."""
    vectors = {kind for kind in kinds if isinstance(kind, VectorType)}
    return vectors.pop() if len(vectors) == 1 else None


def lanewise(emit: Emitter) -> Emitter:
    """Lower `emit(builder, vector_type, *operands)`, with scalar operands broadcast."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = common_type(*signature.args)
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, vector, *(broadcast(context, builder, *p, vector) for p in pairs))

    return lower


def call_llvm(builder: Any, name: str, result: Any, *operands: Any) -> Any:
    """Call the LLVM intrinsic `name`, specialized to the type of its first operand."""
    kind = operands[0].type
    if isinstance(kind, ir.VectorType):
        suffix = f"v{kind.count}{kind.element.intrinsic_name}"
    else:
        suffix = kind.intrinsic_name
    signature = ir.FunctionType(result, [operand.type for operand in operands])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.{suffix}")
    return builder.call(function, operands)


def instruction(*names: str) -> Emitter:
    return lambda builder, vector, a, b: getattr(builder, vector.pick(*names))(a, b)


def comparison(symbol: str) -> Emitter:
    names = ("fcmp_ordered", "icmp_signed", "icmp_unsigned")
    return lambda builder, vector, a, b: getattr(builder, vector.pick(*names))(symbol, a, b)


def _define(function: Any, emit: Emitter, *, gives_mask: bool = False) -> None:
    class Template(AbstractTemplate):  # type: ignore[misc]
        def generic(self, kinds: Any, _: Any) -> Any:
            vector = common_type(*kinds)
            if vector is None:
                return None
            result = VectorType(types.boolean, vector.lanes) if gives_mask else vector
            return result(*kinds)

    infer_global(function)(Template)
    for pair in (VectorType,) * 2, (VectorType, types.Number), (types.Number, VectorType):
        lower_builtin(function, *pair)(lanewise(emit))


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
    _define(getattr(operator, f"__{_name}__"), instruction(*_instructions))
    _define(getattr(operator, f"__i{_name}__"), instruction(*_instructions))
for _name, _symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=="}.items():
    _define(getattr(operator, _name), comparison(_symbol), gives_mask=True)


def primitive(typer: Callable[..., Any]) -> Callable[..., Any]:
    """Make an intrinsic from a function of argument types that gives (signature, lowering)."""
    primitive: Callable[..., Any] = intrinsic(prefer_literal=True)(typer)
    return primitive
