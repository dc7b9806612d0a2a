"""Puts the running text of a vertical file together again from its column of words.

Corpora name their structures as they like. Sentences and paragraphs are known by name, and so are the common tags
around a few words. Any other tag that stands between sentences starts or ends a record.
"""

import numpy as np

from .byte_scan import LF, TAB, append, field_end, is_blank, next_line
from .jit import Array, kernel, step
from .tokenize import PADDING

DOCUMENT_TAGS = ("doc", "text", "speech")
_UNIT_TAGS = ("s", "sent", "sentence", "p", "para", "paragraph")
_INLINE_TAGS = ("name", "ne", "entity", "hi", "emph", "span", "phr", "mwe", "mw", "a", "b", "i", "q", "term", "foreign")

# What one call hands to the next: whether a space is due, the lines of the open record, whether a sentence or a
# paragraph is open, and what the last line was.
SPACED, LINES, IN_UNIT, LATEST = range(4)
AFTER_TAG, AFTER_WORD, AFTER_CLOSING = range(3)
# Columns of an event: its offset in the text that is written, its line, the range of its tag, which may be empty,
# and whether a record starts there.
OFFSET, LINE, TAG_START, TAG_END, STARTS_RECORD = range(5)

_OPEN, _CLOSE, _SLASH, _BANG, _QUERY = b"<>/!?"
# A name is compared as a number made of five bits for each character, which is exact for up to twelve letters.
_NAME_BITS, _NAME_MASK = 5, (1 << 60) - 1


def _number_of(name: str) -> int:
    return sum((ord(letter) & 31) << _NAME_BITS * place for place, letter in enumerate(reversed(name)))


_DOCUMENTS, _UNITS, _INLINE = (tuple(map(_number_of, names)) for names in (DOCUMENT_TAGS, _UNIT_TAGS, _INLINE_TAGS))
_GLUE = _number_of("g")


@step
def _tag_end(text: Array, at: int, end: int) -> int:
    """The offset of the > that ends a line's first field, if that is a tag or a comment; else 0."""
    while end > at and text[end - 1] <= 32:
        end -= 1
    first = text[at + 1 + (text[at + 1] == _SLASH)]
    is_name = 97 <= first | 32 <= 122 or first == _BANG or first == _QUERY
    return end - 1 if is_name and text[end - 1] == _CLOSE else 0


@step
def _name_at(text: Array, at: int) -> int:
    name = 0
    while text[at] > 32 and text[at] != _CLOSE and text[at] != _SLASH:
        name, at = (name << _NAME_BITS | text[at] & 31) & _NAME_MASK, at + 1
    return name


@kernel
def read_column(text: Array, column: int, state: Array, most_lines: int, out: Array, events: Array) -> tuple[int, int]:
    """Write the words to `out` and the tags of records to `events`, and return how much of each is filled.

    text: padded, whole lines. column: of the words, from 0. state: SPACED to LATEST, zeros at a file's start.
    most_lines: after so many, a record starts at any tag; and after twice as many, anywhere.
    out: as long as the text. events: a row of OFFSET to STARTS_RECORD for each line.
    """
    size = len(text) - PADDING
    spaced, lines, in_unit, latest = state[SPACED], state[LINES], state[IN_UNIT], state[LATEST]
    written = count = at = line = 0
    while at < size:
        word, word_end = at, field_end(text, at, size, TAB)
        end = field_end(text, word_end, size, LF)
        tag_end = _tag_end(text, at, word_end) if text[at] == _OPEN else 0
        starts_record, is_event = lines > (most_lines if tag_end else 2 * most_lines), False
        ends_unit = False
        if tag_end:
            closes = text[at + 1] == _SLASH
            name = _name_at(text, at + 1 + closes)
            is_empty = text[tag_end - 1] == _SLASH or text[at + 1] == _BANG or text[at + 1] == _QUERY
            if name == _GLUE:
                spaced = 0
            elif name in _UNITS:
                starts_record |= latest == AFTER_CLOSING
                ends_unit, spaced = closes or latest == AFTER_WORD, 0
                in_unit, latest = np.int64(not (closes or is_empty)), AFTER_TAG
            elif not is_empty and (name in _DOCUMENTS or not (in_unit or name in _INLINE)):
                # An unknown tag that is next to words on its outer side is only around a phrase.
                starts_record |= not closes and (latest != AFTER_WORD or name in _DOCUMENTS)
                is_event, in_unit = True, 0
                latest = AFTER_CLOSING if closes else AFTER_TAG if starts_record else latest
        if ends_unit:
            out[written] = out[written + 1] = LF
            written += 2
        if starts_record or is_event:
            events[count, OFFSET], events[count, LINE], events[count, STARTS_RECORD] = written, line, starts_record
            events[count, TAG_START], events[count, TAG_END] = at, tag_end + 1 if is_event else at
            count += 1
        if starts_record:
            lines = spaced = 0
        if not tag_end:
            for _ in range(column):
                word = min(word_end + 1, end)
                word_end = field_end(text, word, size, TAB)
            if not is_blank(text, word, word_end):
                out[written] = 32
                written, spaced, latest = append(text, word, word_end, out, written + spaced), 1, AFTER_WORD
        at, line, lines = next_line(text, end), line + 1, lines + 1
    state[SPACED], state[LINES], state[IN_UNIT], state[LATEST] = spaced, lines, in_unit, latest
    return written, count
