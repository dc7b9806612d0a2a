"""Splits CoNLL-U into fields, and puts its text together again."""

import numpy as np

from .byte_scan import LF, TAB, append, field_end, is_blank, next_line
from .jit import Array, kernel, step
from .tokenize import PADDING

ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)
_NO_SPACE = tuple(b"SpaceAfter=No")
_NEW_PARAGRAPH = tuple(b"# newpar")
_NEW_DOCUMENT = tuple(b"# newdoc")
_BAR, _HASH, _UNDERSCORE, _ZERO = b"|#_0"


@step
def _number(text: Array, at: int) -> tuple[int, int]:
    value = 0
    while 48 <= text[at] <= 57 and value < 1 << 40:
        value, at = 10 * value + text[at] - 48, at + 1
    return value, at


@step
def _spells(text: Array, at: int, end: int, word: tuple[int, ...]) -> bool:
    same = 0
    while same < len(word) and at + same < end and text[at + same] == word[same]:
        same += 1
    return same == len(word)


@step
def _append_form(text: Array, tabs: Array, out: Array, size: int) -> tuple[int, int]:
    """Copy a token and the space after it. Returns the token's end and the new size."""
    size = append(text, np.int64(tabs[FORM] + 1), np.int64(tabs[FORM + 1]), out, size)
    out[size] = 32
    for at in range(tabs[MISC] + 1, tabs[MISC + 1] - len(_NO_SPACE) + 1):
        if (text[at - 1] == TAB or text[at - 1] == _BAR) and _spells(text, at, tabs[MISC + 1], _NO_SPACE):
            return size, size
    return size, size + 1


@step
def _split_line(text: Array, at: int, size: int, tabs: Array) -> tuple[int, int]:
    """Fill in the tabs around the first ten fields. Returns the line's end and its number of fields."""
    tabs[0], columns, end = at - 1, 1, field_end(text, at, size, TAB)
    while text[end] == TAB:
        if columns <= 10:
            tabs[columns] = end
        columns, end = columns + 1, field_end(text, end + 1, size, TAB)
    if columns <= 10:
        tabs[10] = end
    return end, columns


@kernel
def read_words(
    text: Array, width: int, fields: Array, spans: Array, heads: Array, sentences: Array, out: Array, bad: Array
) -> tuple:
    """Fill, for each word, the tabs around its fields, its byte range in `out` and its head's index (-1 for none).

    A word has `width` fields, the ten standard ones first. A row of `sentences` is: first word, line, offset in `out`,
    whether a paragraph starts, and the offset of its "# newdoc" or -1. A faulty sentence is left out, and its line goes
    to `bad`. Returns the numbers of words and sentences and the sizes of `out` and `bad`.
    """
    size = len(text) - PADDING
    words = count = written = faults = line = at = first = kept = 0
    joined_until = joined_start = joined_end = joined_at = 0
    is_open = new_paragraph = False
    fault = new_document = -1
    while at <= size or is_open:
        at, tabs = min(at, size), fields[words]
        end, columns = _split_line(text, at, size, tabs)
        if is_blank(text, at, end):
            for word in range(first, words):
                if heads[word] >= words and fault < 0:
                    fault = sentences[count, 1]
            if fault >= 0:
                bad[faults] = fault
                faults, words, written = faults + 1, first, kept
            elif is_open:
                count, kept = count + 1, written - (written > kept and out[written - 1] == 32)
                new_document = -1
            is_open, first, joined_until, fault = False, words, 0, -1
        elif text[at] == _HASH:
            new_document = at if _spells(text, at, end, _NEW_DOCUMENT) else new_document
            new_paragraph |= _spells(text, at, end, _NEW_PARAGRAPH) or new_document == at
        elif fault < 0:
            if not is_open:
                out[kept] = out[kept + 1] = 10
                written = kept + 2 * (count > 0)
                sentences[count, 0], sentences[count, 1] = words, line
                sentences[count, 2], sentences[count, 3], sentences[count, 4] = written, new_paragraph, new_document
                is_open, new_paragraph = True, False
            number, after = _number(text, at)
            is_word = text[after] != 45 and text[after] != 46
            if columns != width or after == at or (is_word and number != words - first + 1):
                fault = line
            elif text[after] == 45:
                joined_until, joined_start, joined_at = _number(text, after + 1)[0], written, written
                joined_end, written = _append_form(text, tabs, out, written)
            elif is_word:
                if number > joined_until:
                    spans[words, 0] = written
                    spans[words, 1], written = _append_form(text, tabs, out, written)
                else:
                    # A part of a multiword token has its own range only if the token spells it out.
                    length = tabs[FORM + 1] - tabs[FORM] - 1
                    spelled = joined_at + length <= joined_end
                    for k in range(length):
                        spelled = spelled and out[joined_at + k] == text[tabs[FORM] + 1 + k]
                    spans[words, 0] = joined_at if spelled else joined_start
                    joined_at = spans[words, 1] = joined_at + length if spelled else joined_end
                head = _number(text, np.int64(tabs[HEAD] + 1))[0]
                heads[words] = first + head - 1 if head else -1
                words += 1
        at, line = next_line(text, end), line + 1
    return words, count, kept, faults


@step
def _append_number(number: int, out: Array, size: int) -> int:
    power = 1
    while 10 * power <= number:
        power *= 10
    while power:
        out[size], size, power = _ZERO + number // power % 10, size + 1, power // 10
    return size


@kernel
def reorder_columns(text: Array, width: int, order: Array, out: Array) -> int:
    """Copy padded lines to `out`, with the fields of those that have `width` of them in a new order. Returns the size.

    order: for each new column, the old one, or -1 to fill it with _, or for ID, with the word's number.
    """
    size, edges = len(text) - PADDING, np.empty(width + 1, np.int64)
    written = at = number = 0
    while at < size:
        edges[0], columns, end = at - 1, 0, at - 1
        while not columns or text[end] == TAB:
            columns, end = columns + 1, field_end(text, end + 1, size, TAB)
            edges[min(columns, width)] = end
        # A word may be spelled #, if its column is the first.
        is_comment = text[at] == _HASH and text[at + 1] != TAB
        if columns != width or is_comment or is_blank(text, at, end):
            written, number = append(text, at, end, out, written), 0
        else:
            number += 1
            for new, old in enumerate(order):
                if old >= 0:
                    written = append(text, edges[old] + 1, edges[old + 1], out, written)
                elif new == ID:
                    written = _append_number(number, out, written)
                else:
                    out[written], written = _UNDERSCORE, written + 1
                out[written], written = TAB, written + 1
            written -= 1
        out[written], written, at = LF, written + 1, next_line(text, end)
    return written
