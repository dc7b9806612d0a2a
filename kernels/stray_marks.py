"""Finds what may be markup or a broken word in running text, and rewrites a text so that offsets can be taken back.

What a mark stands for is for the caller to say, once for each distinct key.
"""

import numpy as np

from .byte_scan import CR, LF, append, next_line
from .intrinsics import MASK_BYTES, byte_mask, trailing_zeros
from .jit import Array, kernel, step
from .tokenize import DIGIT, LETTER, MARK, NEWLINE, PADDING, SPACE, character

# Columns of a mark: its byte range, and the end of its key, which starts where the mark does.
START, END, KEY_END = range(3)
# Of a tag, an emphasis or a word. That is less than a chunk's context, so neighbouring chunks find the same marks.
LONGEST_MARK = 500
# The longest name of an entity in HTML, and the longest run of emphasis: ***both***.
_LONGEST_NAME, _LONGEST_RUN = 32, 3
_AMPERSAND, _OPEN, _CLOSE, _UNDERSCORE, _STAR, _HYPHEN, _SLASH, _HASH, _SEMICOLON, _EQUALS, _SPACE = b"&<>_*-/#;= "
# The last bytes of a soft hyphen and of U+2010 in UTF-8.
_SOFT_HYPHEN_END, _TRUE_HYPHEN_END = 0xAD, 0x90


@step
def _next_candidate(text: Array, at: int, size: int) -> int:
    """The offset of the next byte that may open a mark, or end a line's last hyphen."""
    while at < size:
        found = byte_mask(text, at, _AMPERSAND) | byte_mask(text, at, _OPEN)
        found |= byte_mask(text, at, _UNDERSCORE) | byte_mask(text, at, _STAR)
        hyphens = byte_mask(text, at, _HYPHEN) | byte_mask(text, at, _SOFT_HYPHEN_END)
        if hyphens := hyphens | byte_mask(text, at, _TRUE_HYPHEN_END):
            blanks = byte_mask(text, at + 1, LF) | byte_mask(text, at + 1, CR) | byte_mask(text, at + 1, _SPACE)
            found |= hyphens & blanks
        if found:
            return at + trailing_zeros(found)
        at += MASK_BYTES
    return size


@step
def _before(text: Array, at: int, classes: Array) -> tuple[int, int]:
    """The class and the offset of the character that ends at an offset."""
    if at <= 0:
        return SPACE, 0
    at -= 1
    while text[at] & 0xC0 == 0x80:
        at -= 1
    return character(text, at, classes)[0], at


@step
def _name_end(text: Array, at: int, classes: Array) -> int:
    end = at
    while end < at + _LONGEST_NAME and text[end] < 0x80 and classes[text[end]] <= DIGIT:
        end += 1
    return end


@step
def _entity_end(text: Array, at: int, classes: Array) -> int:
    """After its semicolon, if it has one; or 0."""
    name = at + 1 + (text[at + 1] == _HASH)
    end = _name_end(text, name, classes)
    return end + (text[end] == _SEMICOLON) if end > name else 0


@step
def _has_blank_line(text: Array, start: int, end: int) -> bool:
    breaks = 0
    for at in range(start, end):
        breaks = 0 if text[at] > _SPACE else breaks + (text[at] == LF or (text[at] == CR and text[at + 1] != LF))
        if breaks > 1:
            return True
    return False


@step
def _tag(text: Array, at: int, size: int, classes: Array) -> tuple[int, int]:
    """The ends of a tag and of its key, which is up to the byte after its name; or zeros. "a <b and c> d" is no tag."""
    name = at + 1 + (text[at + 1] == _SLASH)
    end = name_end = _name_end(text, name, classes)
    if name_end == name or classes[text[name]] > LETTER or text[name_end] >= 0x80:
        return 0, 0
    is_bare, has_value = True, False
    while end < min(at + LONGEST_MARK, size) and text[end] != _CLOSE and text[end] != _OPEN:
        is_bare &= text[end] == _SPACE or text[end] == _SLASH
        has_value |= text[end] == _EQUALS
        end += 1
    has_attributes = has_value and text[name_end] <= _SPACE
    if text[end] != _CLOSE or not (is_bare or has_attributes) or _has_blank_line(text, at, end):
        return 0, 0
    return end + 1, name_end + 1


@step
def _broken_word(text: Array, last: int, classes: Array) -> tuple[int, int]:
    """The range of the letters on both sides of a hyphen and a line break, from the hyphen's last byte; or zeros."""
    start = _before(text, last + 1, classes)[1]
    is_soft = start == last - 1 and text[start] == 0xC2 and text[last] == _SOFT_HYPHEN_END
    is_true = start == last - 2 and text[start] == 0xE2 and text[start + 1] == 0x80 and text[last] == _TRUE_HYPHEN_END
    end = last + 1
    while text[end] == _SPACE:
        end += 1
    if not (text[last] == _HYPHEN or is_soft or is_true) or (text[end] != LF and text[end] != CR):
        return 0, 0
    end = next_line(text, end)
    while text[end] == _SPACE or text[end] == 9:
        end += 1
    if _before(text, start, classes)[0] > MARK or character(text, end, classes)[0] > LETTER:
        return 0, 0
    while _before(text, start, classes)[0] <= MARK:
        start = _before(text, start, classes)[1]
    while character(text, end, classes)[0] <= MARK:
        end = character(text, end, classes)[1]
    return (start, end) if end - start <= LONGEST_MARK else (0, 0)


@step
def _run_edges(text: Array, start: int, end: int, size: int, classes: Array) -> tuple[bool, bool]:
    """Whether a run of _ or * can open an emphasis, and whether it can close one. Inside a word it does neither."""
    left, right = _before(text, start, classes)[0], character(text, end, classes)[0] if end < size else SPACE
    if end - start > _LONGEST_RUN:
        return False, False
    return left > MARK and right != SPACE and right != NEWLINE, right > MARK and left != SPACE and left != NEWLINE


@kernel
def find_marks(text: Array, classes: Array, joins_words: bool) -> Array:
    """Rows of START, END and KEY_END, rising and apart, for padded UTF-8.

    A mark is an entity, a tag, a run of _ or * that has its partner, or with `joins_words`, a word that a hyphen and
    a line break cut in two.
    """
    size = len(text) - PADDING
    marks, count, done = np.empty((64, 3), np.int32), 0, 0
    # For _ and for *: the row of a run that waits for its partner. Until that comes, the row's key is empty.
    waiting = np.full(2, -1)
    at = _next_candidate(text, 0, size)
    while at < size:
        start, end, key_end, after = at, 0, 0, at + 1
        if text[at] == _AMPERSAND:
            end = key_end = _entity_end(text, at, classes)
        elif text[at] == _OPEN:
            end, key_end = _tag(text, at, size, classes)
        elif text[at] == _UNDERSCORE or text[at] == _STAR:
            while text[after] == text[at]:
                after += 1
            opens, closes = _run_edges(text, at, after, size, classes)
            kind = np.int64(text[at] == _STAR)
            partner = waiting[kind]
            is_near = partner >= 0 and at - marks[partner, START] <= LONGEST_MARK
            if closes and is_near and not _has_blank_line(text, marks[partner, END], at):
                marks[partner, KEY_END], waiting[kind] = marks[partner, START] + 1, -1
                end, key_end = after, at + 1
            elif opens:
                end, key_end, waiting[kind] = after, at, count
            elif closes:
                waiting[kind] = -1
        elif joins_words:
            start, end = _broken_word(text, at, classes)
            key_end = end
        if end and start >= done:
            if count == len(marks):
                marks = np.concatenate((marks, marks))
            marks[count, START], marks[count, END], marks[count, KEY_END] = start, end, key_end
            count, after, done = count + 1, end, end
        at = _next_candidate(text, after, size)
    return marks[:count][marks[:count, KEY_END] > marks[:count, START]]


@kernel
def rewrite(text: Array, old: Array, source: Array, replacements: Array, out: Array) -> tuple[Array, Array]:
    """The padded text with each `old` range replaced by a range of the padded `source`, and where those ranges now are.

    old, replacements: (edits, 2), each a start and an end. The old ones are rising and apart.
    out: has room for the text and all replacements.
    """
    new, size, done = np.empty((len(old), 2), np.int32), 0, 0
    for i in range(len(old)):
        new[i, 0] = size = append(text, done, np.int64(old[i, 0]), out, size)
        new[i, 1] = size = append(source, np.int64(replacements[i, 0]), np.int64(replacements[i, 1]), out, size)
        done = np.int64(old[i, 1])
    size = append(text, done, len(text) - PADDING, out, size)
    out[size : size + PADDING] = 0
    return out[: size + PADDING], new


@kernel
def restore_tokens(starts: Array, ends: Array, old: Array, new: Array) -> None:
    """Move tokens' rising ranges from a rewritten text back to the first. What was deleted beside one stays outside."""
    passed = shift = token = 0
    while token < len(starts):
        # Most tokens lie between two edits, and only move.
        limit = new[passed, 0] if passed < len(new) else ends[-1]
        clear = token + np.searchsorted(ends[token:], limit, side="right")
        for each in range(np.uint64(token), np.uint64(clear)):
            starts[each] += shift
            ends[each] += shift
        token = clear
        if token == len(starts):
            break
        if new[passed, 1] <= starts[token]:
            shift, passed = old[passed, 1] - new[passed, 1], passed + 1
            continue
        start, end, last = starts[token], ends[token], passed
        while last + 1 < len(new) and new[last + 1, 0] < end:
            last += 1
        starts[token] = start + shift if start < limit else old[passed, 0]
        ends[token] = old[last, 1] + max(end - new[last, 1], 0)
        token += 1
        if token < len(starts) and starts[token] == ends[token]:
            starts[token] = ends[token] = ends[token - 1]
            token += 1
