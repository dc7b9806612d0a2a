"""Rows of word ranks, and the bit codes for them. docs/formats.md describes the layout.

A row is the `order` words from one place in the text, filled with END after a paragraph's last word.
"""

import numpy as np

from .intrinsics import bit_length, choose, load_word, store_word, trailing_zeros
from .jit import Array, step

END = 0xFFFFFFFF
_ESCAPE_CLASS, _END_CLASS = 14, 15


def _short_codes() -> Array:
    """At rank + 1, where END wraps to 0: the class and the mantissa, aligned to the top, over the code's length."""
    values = np.arange(4, 1 << _ESCAPE_CLASS + 2)
    widths = np.frexp(values)[1] - 1
    codes = ((widths - 2) << widths | values ^ 1 << widths) << 28 - widths | widths + 4
    return np.append(_END_CLASS << 28 | 4, codes).astype(np.uint32)


_SHORT_CODES = _short_codes()


@step
def word_code(rank: int, escape_bits: int) -> tuple[np.uint64, int]:
    """A 4-bit class and a mantissa, aligned to the top, and their length. Codes sort as ranks do."""
    place = np.uint32(rank + 1)
    if place < len(_SHORT_CODES):
        return np.uint64(_SHORT_CODES[place] >> 8) << np.uint64(40), np.int64(_SHORT_CODES[place] & 0xFF)
    return np.uint64(_ESCAPE_CLASS << escape_bits | rank + 4) << np.uint64(60 - escape_bits), escape_bits + 4


@step
def append_to_key(key: np.uint64, used: int, rank: int, escape_bits: int) -> tuple[np.uint64, int]:
    """Put a word's code after the `used` high bits of a sort key, as far as it fits. The key's last bit is void."""
    code, length = word_code(rank, escape_bits)
    return key | code >> np.uint64(min(used, 63)), used + length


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
    code, length = word_code(rank, escape_bits)
    mantissa = (code << np.uint64(4)) >> np.uint64(1) >> np.uint64(67 - length)
    return put_bits(out, at, np.int64(mantissa << np.uint64(4) | code >> np.uint64(60)), length)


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
