"""Steps for parsers of lines and fields, which look at eight bytes at a time. Text and output are padded."""

import numpy as np

from .intrinsics import load_word, store_word, trailing_zeros
from .jit import Array, step

TAB, LF, CR = b"\t\n\r"
_ONES, _HIGH_BITS = np.uint64(0x0101010101010101), np.uint64(0x8080808080808080)


@step
def next_stop(text: Array, at: int, mark: int) -> int:
    """The offset of the next byte that is `mark`, or a control character up to CR, as the padding is."""
    while True:
        word = load_word(text, at)
        others = word ^ (_ONES * np.uint64(mark))
        found = (((word - _ONES * np.uint64(CR + 1)) & ~word) | ((others - _ONES) & ~others)) & _HIGH_BITS
        if found:
            return at + (trailing_zeros(found) >> 3)
        at += 8


@step
def ends_field(text: Array, at: int, size: int, delimiter: int) -> bool:
    return text[at] == delimiter or text[at] == LF or text[at] == CR or at >= size


@step
def field_end(text: Array, at: int, size: int, delimiter: int) -> int:
    """The offset of the next delimiter, or of the line's end."""
    at = next_stop(text, at, delimiter)
    while not ends_field(text, at, size, delimiter):
        at = next_stop(text, at + 1, delimiter)
    return at


@step
def next_line(text: Array, end: int) -> int:
    return end + 1 + (text[end] == CR and text[end + 1] == LF)


@step
def is_blank(text: Array, start: int, end: int) -> bool:
    """Only spaces, no-break spaces and control characters."""
    while start < end and (text[start] <= 32 or text[start] == 0xC2 or text[start] == 0xA0):
        start += 1
    return start >= end


@step
def append(text: Array, start: int, end: int, out: Array, size: int) -> int:
    """Copy a range to `out` at `size`, and return the new size. Up to seven more bytes are overwritten."""
    for at in range(start, end, 8):
        store_word(out, size + at - start, load_word(text, at))
    return size + end - start
