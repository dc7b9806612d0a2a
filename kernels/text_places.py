"""Byte offsets in UTF-8 text as the lines and characters that people count."""

import numpy as np

from .intrinsics import MASK_BYTES, bit_count, byte_mask, continuation_mask, load_word, store_word
from .jit import Array, kernel, step


@step
def _is_blank(byte: int) -> bool:
    return byte == 32 or byte == 10 or byte == 13 or byte == 9


@kernel
def back_words(text: Array, at: int, words: int) -> int:
    """Step back over this many space-separated words, to the end of the one before them."""
    for _ in range(words):
        while at > 0 and not _is_blank(text[at - 1]):
            at -= 1
        while at > 0 and _is_blank(text[at - 1]):
            at -= 1
    return at


@step
def count_characters(text: Array, start: int, end: int) -> int:
    count = 0
    while start + MASK_BYTES <= end:
        count, start = count + MASK_BYTES - bit_count(continuation_mask(text, start)), start + MASK_BYTES
    for at in range(np.uint64(start), np.uint64(end)):
        count += (text[at] & 0xC0) != 0x80
    return count


@kernel
def character_counts(text: Array, starts: Array, ends: Array) -> Array:
    counts = np.empty(len(starts), np.int64)
    for i in range(len(starts)):
        counts[i] = count_characters(text, starts[i], ends[i])
    return counts


@step
def _line_ends(text: Array, start: int, end: int) -> int:
    count = 0
    while start + MASK_BYTES <= end:
        lone_returns = byte_mask(text, start, 13) & ~byte_mask(text, start + 1, 10)
        count, start = count + bit_count(byte_mask(text, start, 10) | lone_returns), start + MASK_BYTES
    for at in range(np.uint64(start), np.uint64(end)):
        count += (text[at] == 10) | ((text[at] == 13) & (text[at + np.uint64(1)] != 10))
    return count


@kernel
def count_line_ends(text: Array) -> int:
    """In text without padding."""
    return _line_ends(text, 0, len(text) - 1) + (text[-1] == 10 or text[-1] == 13) if len(text) else 0


@kernel
def lines_and_columns(text: Array, offsets: Array, line: int, column: int) -> tuple[Array, Array]:
    """Where each of the rising offsets is, given where the text begins. LF, CRLF and CR all end a line."""
    lines, columns = np.empty(len(offsets), np.int64), np.empty(len(offsets), np.int64)
    done = 0
    for i in range(len(offsets)):
        breaks = _line_ends(text, done, offsets[i])
        if breaks:
            done, column = offsets[i], 0
            while text[done - 1] != 10 and text[done - 1] != 13:
                done -= 1
        line += breaks
        column += count_characters(text, done, offsets[i])
        lines[i], columns[i], done = line, column, offsets[i]
    return lines, columns


@kernel
def beyond_ascii(text: Array) -> Array:
    """The padded text without its stretches of plain ASCII. It is valid UTF-8 if the whole is, and quicker to check."""
    out, size, wanted = np.empty(len(text) + 8, np.uint8), 0, np.uint64(0)
    for at in range(0, len(text) - 7, 8):
        word = load_word(text, at)
        store_word(out, size, word)
        size += 8 * ((word | wanted) & np.uint64(0x8080808080808080) != 0)
        wanted = word >> np.uint64(56)
    return out[:size]
