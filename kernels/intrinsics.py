"""Single machine operations that Numba does not spell. They obey NUMBA_BOUNDSCHECK like any indexing."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

I8, I16, I32, I64 = (ir.IntType(bits) for bits in (8, 16, 32, 64))


class Site:
    """One call of an operation: the IR builder, with the arguments and their Numba types."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder, self.types, self.values = context, builder, signature.args, values

    def cast(self, argument: int, to: Any) -> Any:
        return self.context.cast(self.builder, self.values[argument], self.types[argument], to)

    def address(self, as_type: Any, items: int) -> Any:
        """Pointer to `items` elements of argument 0, a contiguous array, from the flat index in argument 1."""
        array = self.context.make_array(self.types[0])(self.context, self.builder, self.values[0])
        index = self.cast(1, types.int64)
        if self.context.enable_boundscheck and items:
            for edge in (index, self.builder.add(index, I64(items - 1))):
                cgutils.do_boundscheck(self.context, self.builder, edge, array.nitems)
        return self.builder.bitcast(self.builder.gep(array.data, [index]), as_type.as_pointer())

    def call(self, name: str, returns: Any, *values: Any) -> Any:
        function_type = ir.FunctionType(returns, [value.type for value in values])
        return self.builder.call(cgutils.get_or_insert_function(self.builder.module, function_type, name), values)


def operation(returns: Any, arity: int) -> Callable[[Callable[[Site], Any]], Any]:
    """Make a function that emits IR callable from kernels."""

    def decorate(emit: Callable[[Site], Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            result = emit(Site(context, builder, signature, values))
            return context.get_dummy_value() if returns is types.void else result

        # Numba reads the arity from the typer's own signature.
        typers: dict[int, Any] = {
            0: lambda _: (returns(), generate),
            1: lambda _, a: (returns(a), generate),
            2: lambda _, a, b: (returns(a, b), generate),
            3: lambda _, a, b, c: (returns(a, b, c), generate),
        }
        return intrinsic(typers[arity])

    return decorate


@operation(types.uint64, 2)
def load_word(site: Site) -> Any:
    """load_word(bytes, at): eight bytes, little-endian, at any alignment."""
    return site.builder.load(site.address(I64, 8), align=1)


@operation(types.void, 3)
def store_word(site: Site) -> Any:
    """store_word(bytes, at, word)"""
    site.builder.store(site.cast(2, types.uint64), site.address(I64, 8), align=1)


@operation(types.uint32, 2)
def load_acquire(site: Site) -> Any:
    """load_acquire(uint32s, at): also sees all that was written before the matching store_release."""
    return site.builder.load_atomic(site.address(I32, 1), "acquire", 4)


@operation(types.void, 3)
def store_release(site: Site) -> Any:
    """store_release(uint32s, at, value)"""
    site.builder.store_atomic(site.cast(2, types.uint32), site.address(I32, 1), "release", 4)


@operation(types.void, 2)
def prefetch(site: Site) -> Any:
    """prefetch(array, at): a hint, so any index is safe."""
    site.call("llvm.prefetch.p0", ir.VoidType(), site.address(I8, 0), I32(0), I32(3), I32(1))


@operation(types.int64, 1)
def trailing_zeros(site: Site) -> Any:
    return site.builder.cttz(site.cast(0, types.uint64), cgutils.false_bit)


@operation(types.int64, 1)
def bit_length(site: Site) -> Any:
    return site.builder.sub(I64(64), site.builder.ctlz(site.cast(0, types.uint64), cgutils.false_bit))


@operation(types.int64, 3)
def choose(site: Site) -> Any:
    """choose(condition, a, b) without a branch, for conditions that cannot be predicted."""
    chosen = site.builder.select(site.cast(0, types.boolean), site.cast(1, types.int64), site.cast(2, types.int64))
    chosen.set_metadata("unpredictable", site.builder.module.add_metadata([]))
    return chosen


@operation(types.int64, 2)
def ascii_letter_run(site: Site) -> Any:
    """ascii_letter_run(bytes, at): how many of the next 16 bytes are letters, up to the first that is not."""
    builder, vector = site.builder, ir.VectorType(I8, 16)
    lowered = builder.or_(builder.load(site.address(vector, 16), align=1), vector([0x20] * 16))
    others = builder.icmp_unsigned(">", builder.sub(lowered, vector([ord("a")] * 16)), vector([25] * 16))
    return builder.zext(builder.cttz(builder.bitcast(others, I16), cgutils.false_bit), I64)


MASK_BYTES = 32


def _compare_bytes(site: Site, comparison: str, byte: Any) -> Any:
    """A bit for each of the next MASK_BYTES bytes, the first lowest, from a signed comparison."""
    builder, vector = site.builder, ir.VectorType(I8, MASK_BYTES)
    first = builder.insert_element(vector(None), byte, I32(0))
    wanted = builder.shuffle_vector(first, first, ir.VectorType(I32, MASK_BYTES)(None))
    found = builder.icmp_signed(comparison, builder.load(site.address(vector, MASK_BYTES), align=1), wanted)
    return builder.zext(builder.bitcast(found, ir.IntType(MASK_BYTES)), I64)


@operation(types.int64, 3)
def byte_mask(site: Site) -> Any:
    """byte_mask(bytes, at, byte): the bits of those that are `byte`."""
    return _compare_bytes(site, "==", site.cast(2, types.uint8))


@operation(types.int64, 2)
def continuation_mask(site: Site) -> Any:
    """continuation_mask(bytes, at): the bits of those that are not the first of a character, 0x80 to 0xBF."""
    return _compare_bytes(site, "<", I8(0xC0 - 0x100))


@operation(types.int64, 1)
def bit_count(site: Site) -> Any:
    return site.builder.ctpop(site.cast(0, types.uint64))
