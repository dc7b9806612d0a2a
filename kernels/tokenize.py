"""Token boundaries in valid UTF-8. The text is followed by PADDING zero bytes."""

import numpy as np

from .intrinsics import ascii_letter_run
from .jit import Array, kernel, step

PADDING = 32

# Classes of code points. Those up to MARK continue a word; those up to IGNORABLE are skipped inside one.
LOWER, UPPER, LETTER, DIGIT, MARK, IGNORABLE, SPACE, NEWLINE, APOSTROPHE, CLOSER, SYMBOL = range(11)
# When a single line break ends a paragraph.
UNLESS_WRAPPED, ALWAYS, NEVER = range(3)

_CLITICS = tuple(int.from_bytes(clitic, "big") for clitic in (b"s", b"d", b"m", b"re", b"ve", b"ll"))
_ELIDED = tuple(b"cdjlmnst")
# French and Italian words that lose their last vowel before another: "qu'il", "dell'anno".
_ELIDED_WORDS = tuple(
    int.from_bytes(word, "big")
    for word in b"qu jusqu lorsqu puisqu quoiqu un dell dall nell sull all coll quell quest anch senz tutt dov".split()
)
_LONGEST_ELIDED, _VOWELS = 6, tuple(b"aeiouyh")
_DOT, _COMMA, _HYPHEN, _QUOTE, _BACKTICK, _N, _T = b".,-'`nt"


@step
def character(text: Array, at: int, classes: Array) -> tuple[int, int]:
    """The class of the character at a byte offset, and the next offset."""
    lead = np.int64(text[at])
    if lead < 0x80:
        return classes[lead], at + 1
    size = 2 + (lead >= 0xE0) + (lead >= 0xF0)
    point = lead & (0x7F >> size)
    for k in range(1, size):
        point = point << 6 | (text[at + k] & 0x3F)
    return classes[point], at + size


@step
def _short_word(text: Array, at: int, classes: Array) -> tuple[int, int]:
    """A whole word of one or two ASCII letters as a number (else 0), and its end."""
    size = ascii_letter_run(text, at)
    if size == 0 or size > 2 or character(text, at + size, classes)[0] <= MARK:
        return 0, at
    first = np.int64(text[at]) | 0x20
    return (first if size == 1 else first << 8 | text[at + 1] | 0x20), at + size


@step
def _is_elided_word(text: Array, start: int, end: int, following: int) -> bool:
    if end - start > _LONGEST_ELIDED or not (text[following] >= 0x80 or text[following] | 0x20 in _VOWELS):
        return False
    word = 0
    for at in range(start, end):
        word = word << 8 | np.int64(text[at]) | 0x20
    return word in _ELIDED_WORDS


@step
def _word_end(text: Array, start: int, classes: Array, elides: bool) -> int:
    end = at = start
    last = SPACE
    while True:
        kind, after = character(text, at, classes)
        if kind <= MARK:
            end, last = after, kind
        elif kind == APOSTROPHE and last != DIGIT:
            tail, tail_end = _short_word(text, after, classes)
            if tail == _T and text[at - 1] | 0x20 == _N:
                return tail_end if at - 1 == start else at - 1
            elided = at - 1 == start and text[start] | 0x20 in _ELIDED
            elided |= elides and _is_elided_word(text, start, at, after)
            if elided or tail in _CLITICS or character(text, after, classes)[0] > LETTER:
                return end
        elif kind != IGNORABLE:
            separator = text[at] == _DOT or text[at] == _COMMA
            if not (separator and last == DIGIT and character(text, after, classes)[0] == DIGIT):
                return end
        at = after


@step
def _symbol_end(text: Array, start: int, classes: Array) -> int:
    kind, end = character(text, start, classes)
    lead = text[start]
    if lead in (_DOT, _HYPHEN):
        while text[end] == lead:
            end += 1
    elif text[end] == lead and (
        lead in (_QUOTE, _BACKTICK) or (lead == _COMMA and character(text, end + 1, classes)[0] <= LETTER)
    ):
        return end + 1
    elif kind == APOSTROPHE:
        tail, tail_end = _short_word(text, end, classes)
        if tail in _CLITICS:
            return tail_end
    while text[end] >= 0x80:
        kind, after = character(text, end, classes)
        if kind != MARK:
            break
        end = after
    return end


@step
def _skip_blanks(text: Array, at: int, size: int, classes: Array) -> tuple[int, int]:
    """The next token's offset, and the number of line breaks before it."""
    breaks = 0
    while at < size:
        kind, after = character(text, at, classes)
        if kind == NEWLINE:
            breaks += not (text[at] == 13 and text[after] == 10)
        elif kind != SPACE and kind != IGNORABLE:
            break
        at = after
    return at, breaks


@kernel
def find_tokens(
    text: Array, classes: Array, line_breaks: int, exceptions: Array, rules: Array, elides: bool, starts: Array,
    ends: Array,
) -> int:  # fmt: skip
    """Write each token's byte range and return their number. A paragraph's end is an empty token.

    `line_breaks` is the rule for a single line break, except for those at the rising offsets in `exceptions`, which
    each have their own in `rules`. With `elides`, an apostrophe also ends elided words of more than one letter.
    """
    size = len(text) - PADDING
    count = at = passed = 0
    while at < size:
        run = ascii_letter_run(text, at)
        starts[np.uint64(count)] = at
        if run and text[np.uint64(at + run)] == 32:
            ends[np.uint64(count)] = at + run
            count += 1
            at += run + 1
            continue
        kind, end = character(text, at, classes)
        if kind <= MARK:
            follower = text[at + run]
            plain = run and follower < 0x80 and classes[follower] > IGNORABLE and classes[follower] != APOSTROPHE
            end = at + run if plain else _word_end(text, at, classes, elides)
        elif kind >= APOSTROPHE:
            end = _symbol_end(text, at, classes)
        else:
            at, breaks = _skip_blanks(text, at, size, classes)
            if breaks == 0 or count == 0:
                continue
            rule = line_breaks
            while passed < len(exceptions) and exceptions[passed] < at:
                rule = rules[passed] if exceptions[passed] >= ends[count - 1] else rule
                passed += 1
            if breaks == 1 and at < size and rule != ALWAYS:
                closed = character(text, np.int64(starts[count - 1]), classes)[0] == CLOSER
                if rule == NEVER or (not closed and character(text, at, classes)[0] == LOWER):
                    continue
            starts[count] = ends[count] = ends[count - 1]
            count += 1
            continue
        ends[count] = end
        count += 1
        at = end + (text[end] == 32)
    return count


@kernel
def split_on_spaces(text: Array, starts: Array, ends: Array) -> int:
    """Like `find_tokens` for text that is already tokenised, a sentence a line."""
    size = len(text) - PADDING
    count = at = 0
    while at < size:
        end = at + ascii_letter_run(text, at)
        while end < size and (text[end] > 32 or text[end] not in (32, 10, 13, 9)):
            end += 1
        starts[count], ends[count] = at, end
        count += end > at
        if text[end] in (10, 13) and count and ends[count - 1] > starts[count - 1]:
            starts[count] = ends[count] = ends[count - 1]
            count += 1
        at = end + 1
    return count


@kernel
def join_ranges(text: Array, starts: Array, ends: Array) -> Array:
    """The byte ranges, each followed by 0xFF, which UTF-8 never uses."""
    joined = np.empty(np.sum(ends) - np.sum(starts) + len(starts), np.uint8)
    size = 0
    for i in range(len(starts)):
        for at in range(np.int64(starts[i]), np.int64(ends[i])):
            joined[size] = text[at]
            size += 1
        joined[size] = 0xFF
        size += 1
    return joined


@kernel
def count_words(text: Array, starts: Array, ids: Array, classes: Array, edges: Array) -> Array:
    """Between each pair of edges, the tokens that start with a letter or a digit."""
    counts = np.zeros(len(edges) - 1, np.int64)
    for part in range(len(counts)):
        for i in range(edges[part], edges[part + 1]):
            counts[part] += (ids[i] != 0) & (character(text, np.int64(starts[i]), classes)[0] <= MARK)
    return counts
