"""Rows of word ranks, and the bit codes for them. docs/formats.md describes the layout.

A row is the `order` words from one place in the text, filled with END after a paragraph's last word.
"""

import numpy as np

from .intrinsics import bit_length, choose, load_word, store_word, trailing_zeros
from .jit import Array, step

END = 0xFFFFFFFF
_ESCAPE_CLASS, _END_CLASS = 14, 15


@step
def word_code(rank: int, escape_bits: int) -> tuple[int, int, int]:
    """A 4-bit class, then a mantissa and its width. Frequent words are short, and codes sort as ranks do."""
    value = np.int64(rank) + 4
    width = bit_length(value) - 1
    escaped, is_end = width >= _ESCAPE_CLASS + 2, rank == END
    kind = min(width - 2, _ESCAPE_CLASS) + is_end
    mantissa = choose(is_end, 0, choose(escaped, value, value ^ (1 << width)))
    return kind, mantissa, choose(is_end, 0, choose(escaped, escape_bits, width))


@step
def append_to_key(key: np.uint64, free: int, rank: int, escape_bits: int) -> tuple[np.uint64, int]:
    """Put a word's code into the `free` low bits of a sort key, as far as it fits."""
    kind, mantissa, width = word_code(rank, escape_bits)
    aligned = np.uint64(kind << width | mantissa) << np.uint64(60 - width)
    return key | np.uint64(choose(free > 0, aligned >> np.uint64((64 - free) & 63), 0)), free - width - 4


@step
def put_bits(out: Array, at: int, value: int, width: int) -> int:
    """Write up to 56 bits at a bit offset, and clear what follows them."""
    byte, shift = np.uint64(at >> 3), at & 7
    store_word(out, byte, (np.int64(out[byte]) & ((1 << shift) - 1)) | value << shift)
    return at + width


@step
def peek_bits(data: Array, at: int) -> int:
    return np.int64((load_word(data, at >> 3) >> np.uint64(at & 7)) & np.uint64((1 << 56) - 1))


@step
def put_word(out: Array, at: int, rank: int, escape_bits: int) -> int:
    kind, mantissa, width = word_code(rank, escape_bits)
    return put_bits(out, at, mantissa << 4 | kind, width + 4)


@step
def get_word(data: Array, at: int, escape_bits: int) -> tuple[int, int]:
    bits = peek_bits(data, at)
    kind = bits & 15
    width = choose(kind < _ESCAPE_CLASS, kind + 2, choose(kind == _END_CLASS, 0, escape_bits))
    value = (bits >> 4 & ((1 << width) - 1)) | np.int64(kind < _ESCAPE_CLASS) << width
    return choose(kind == _END_CLASS, END, value - 4), at + width + 4


@step
def put_count(out: Array, at: int, count: int) -> int:
    """Elias gamma, for counts from 1 to 2**56."""
    width = bit_length(count) - 1
    if width > 27:
        return put_bits(out, put_bits(out, at, 1 << width, width + 1), count ^ (1 << width), width)
    return put_bits(out, at, ((count ^ (1 << width)) << 1 | 1) << width, 2 * width + 1)


@step
def get_count(data: Array, at: int) -> tuple[int, int]:
    width = trailing_zeros(peek_bits(data, at))
    return 1 << width | (peek_bits(data, at + width + 1) & ((1 << width) - 1)), at + 2 * width + 1


@step
def shared_words(left: Array, i: int, right: Array, j: int) -> int:
    """How many leading words row i of `left` and row j of `right` have in common."""
    order = left.shape[1]
    differing = 1 << order
    for k in range(order):
        differing |= np.int64(left[np.uint64(i), np.uint64(k)] != right[np.uint64(j), np.uint64(k)]) << k
    return trailing_zeros(differing)


@step
def row_before(left: Array, i: int, right: Array, j: int) -> bool:
    shared = shared_words(left, i, right, j)
    return shared < left.shape[1] and left[i, shared] < right[j, shared]
