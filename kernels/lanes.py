"""Sixteen float32 values as one Numba value. LLVM maps them to whatever vector registers the CPU has."""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import models, overload, register_model

from .intrinsics import I8, I16, I32, Site, operation

LANES = 16
_FLOATS, _INTEGERS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(I32, LANES)
_FUSE = ("contract",)


class Lanes(types.Type):
    def __init__(self, is_whole: bool = False) -> None:
        self.is_whole = is_whole
        super().__init__("WholeLanes" if is_whole else "Lanes")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes_type: Any) -> None:
        super().__init__(manager, lanes_type, _INTEGERS if lanes_type.is_whole else _FLOATS)


_lanes = Lanes()
# Sixteen int32 values, for exact sums.
WHOLE_LANES = Lanes(is_whole=True)


def _vector(site: Site, argument: int) -> Any:
    if site.types[argument] == _lanes:
        return site.values[argument]
    first = site.builder.insert_element(_FLOATS(ir.Undefined), site.cast(argument, types.float32), I32(0))
    return site.builder.shuffle_vector(first, first, _INTEGERS([0] * LANES))


@operation(_lanes, 1)
def splat(site: Site) -> Any:
    return _vector(site, 0)


@operation(_lanes, 2)
def load(site: Site) -> Any:
    """load(float32s or int8s, at)"""
    if site.types[0].dtype == types.int8:
        return site.builder.sitofp(site.builder.load(site.address(ir.VectorType(I8, LANES), LANES), align=1), _FLOATS)
    return site.builder.load(site.address(_FLOATS, LANES), align=4)


@operation(types.void, 3)
def store(site: Site) -> Any:
    """store(float32s, at, lanes)"""
    site.builder.store(site.values[2], site.address(_FLOATS, LANES), align=4)


@operation(types.void, 3)
def add_to_doubles(site: Site) -> Any:
    """add_to_doubles(float64s, at, lanes)"""
    doubles = ir.VectorType(ir.DoubleType(), LANES)
    place = site.address(doubles, LANES)
    total = site.builder.fadd(site.builder.load(place, align=8), site.builder.fpext(site.values[2], doubles))
    site.builder.store(total, place, align=8)


@operation(_lanes, 2)
def where_positive(site: Site) -> Any:
    """where_positive(test, values): 0 in the other lanes."""
    zeros = _FLOATS([0.0] * LANES)
    return site.builder.select(site.builder.fcmp_ordered(">", site.values[0], zeros), site.values[1], zeros)


@operation(_lanes, 2)
def maximum(site: Site) -> Any:
    left, right = _vector(site, 0), _vector(site, 1)
    return site.builder.select(site.builder.fcmp_ordered(">", left, right), left, right)


@operation(_lanes, 2)
def minimum(site: Site) -> Any:
    left, right = _vector(site, 0), _vector(site, 1)
    return site.builder.select(site.builder.fcmp_ordered("<", left, right), left, right)


@operation(WHOLE_LANES, 0)
def whole_zeros(site: Site) -> Any:
    return _INTEGERS([0] * LANES)


@operation(_lanes, 1)
def as_floats(site: Site) -> Any:
    """as_floats(whole lanes)"""
    return site.builder.sitofp(site.values[0], _FLOATS)


def _fold(site: Site, combine: Any) -> Any:
    value, width = site.values[0], LANES
    while width := width // 2:
        halves = (ir.VectorType(I32, width)(list(range(start, start + width))) for start in (0, width))
        value = combine(*[site.builder.shuffle_vector(value, value, half) for half in halves])
    return site.builder.extract_element(value, I32(0))


@operation(types.float32, 1)
def total(site: Site) -> Any:
    return _fold(site, site.builder.fadd)


@operation(types.float32, 1)
def largest(site: Site) -> Any:
    return _fold(site, lambda a, b: site.builder.select(site.builder.fcmp_ordered(">", a, b), a, b))


@operation(types.int64, 2)
def equal_mask(site: Site) -> Any:
    """equal_mask(lanes, value): a bit for each lane."""
    same = site.builder.fcmp_ordered("==", site.values[0], _vector(site, 1))
    return site.builder.zext(site.builder.bitcast(same, I16), ir.IntType(64))


def _exponents(site: Site) -> tuple[Any, Any]:
    bits = site.builder.bitcast(site.values[0], _INTEGERS)
    return bits, site.builder.ashr(site.builder.sub(bits, _INTEGERS([0x3F3504F3] * LANES)), _INTEGERS([23] * LANES))


@operation(_lanes, 1)
def exponent(site: Site) -> Any:
    """The nearest whole base-2 logarithm of positive, normal numbers."""
    return site.builder.sitofp(_exponents(site)[1], _FLOATS)


@operation(_lanes, 1)
def mantissa(site: Site) -> Any:
    """x / 2**exponent(x), from √½ to √2."""
    bits, exponents = _exponents(site)
    return site.builder.bitcast(site.builder.sub(bits, site.builder.shl(exponents, _INTEGERS([23] * LANES))), _FLOATS)


def _define(python_operator: Any, instruction: str) -> None:
    @operation(_lanes, 2)
    def apply(site: Site) -> Any:
        return getattr(site.builder, instruction)(_vector(site, 0), _vector(site, 1), flags=_FUSE)

    overload(python_operator, jit_options={"forceinline": True})(
        lambda a, b: (lambda a, b: apply(a, b)) if _lanes in (a, b) else None
    )


for _operator, _instruction in ((operator.add, "fadd"), (operator.sub, "fsub"), (operator.mul, "fmul")):
    _define(_operator, _instruction)
