"""Puts the running text of a vertical file together again from its first column."""

import numpy as np

from .byte_scan import LF, TAB, append, field_end, is_blank, next_line
from .jit import Array, kernel, step
from .tokenize import PADDING

_OPEN, _CLOSE, _SLASH, _BANG, _QUERY = b"<>/!?"
_DOCUMENT, _TEXT, _GLUE, _SENTENCE_END, _PARAGRAPH_END = map(int.from_bytes, (b"doc", b"text", b"g", b"/s", b"/p"))


@step
def _is_tag(text: Array, at: int, end: int) -> bool:
    while end > at and text[end - 1] <= 32:
        end -= 1
    first = text[at + 1 + (text[at + 1] == _SLASH)]
    is_name = 97 <= first | 32 <= 122 or first == _BANG or first == _QUERY
    return is_name and text[end - 1] == _CLOSE


@step
def _tag_name(text: Array, at: int) -> int:
    """The first five bytes of the name after a <, as a number."""
    name = np.int64(text[at + 1])
    for k in range(at + 2, at + 6):
        if text[k] <= 32 or text[k] == _CLOSE or text[k] == _SLASH:
            break
        name = name << 8 | text[k]
    return name


@kernel
def read_column(text: Array, spaced: bool, lines: int, most_lines: int, out: Array, records: Array) -> tuple:
    """Write the words to `out`. `spaced` (a space is due) and `lines` (of the open record) come from the last call.

    A record starts at each <doc> or <text>; after `most_lines`, at any tag; and after twice as many, anywhere.
    A row of `records` is: offset in `out`, line, and the range of its <doc> or <text>, which may be empty.
    Returns the size of `out`, the number of records, `spaced` and `lines`.
    """
    size = len(text) - PADDING
    written = count = at = line = 0
    while at < size:
        word_end = field_end(text, at, size, TAB)
        end = field_end(text, word_end, size, LF)
        name = _tag_name(text, at) if text[at] == _OPEN else 0
        is_tag, opens = name != 0 and _is_tag(text, at, word_end), name == _DOCUMENT or name == _TEXT
        if opens or lines > (most_lines if is_tag else 2 * most_lines):
            records[count, 0], records[count, 1] = written, line
            records[count, 2], records[count, 3] = at, end if opens else at
            count, lines, spaced = count + 1, 0, False
        if is_tag:
            if name == _SENTENCE_END or name == _PARAGRAPH_END:
                out[written] = out[written + 1] = LF
                written, spaced = written + 2, False
            elif name == _GLUE:
                spaced = False
        elif not opens and not is_blank(text, at, word_end):
            out[written] = 32
            written, spaced = append(text, at, word_end, out, written + spaced), True
        at, line, lines = next_line(text, end), line + 1, lines + 1
    return written, count, spaced, lines
