"""Splits CoNLL-U into fields, and puts its text together again."""

import numpy as np

from .jit import Array, kernel, step

ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)
_NO_SPACE = tuple(b"SpaceAfter=No")
_NEW_PARAGRAPH = tuple(b"# newpar")
_NEW_DOCUMENT = tuple(b"# newdoc")


@step
def _number(text: Array, at: int) -> tuple[int, int]:
    value = 0
    while 48 <= text[at] <= 57 and value < 1 << 40:
        value, at = 10 * value + text[at] - 48, at + 1
    return value, at


@step
def _spells(text: Array, at: int, end: int, word: tuple[int, ...]) -> bool:
    same = at + len(word) <= end
    for k in range(len(word)):
        same = same and text[at + k] == word[k]
    return same


@step
def _append_form(text: Array, tabs: Array, out: Array, size: int) -> tuple[int, int]:
    """Copy a token and the space after it. Returns the token's end and the new size."""
    for at in range(tabs[FORM] + 1, tabs[FORM + 1]):
        out[size] = text[at]
        size += 1
    out[size] = 32
    for at in range(tabs[MISC] + 1, tabs[MISC + 1]):
        if _spells(text, at, tabs[MISC + 1], _NO_SPACE):
            return size, size
    return size, size + 1


@kernel
def read_words(
    text: Array, size: int, fields: Array, spans: Array, heads: Array, sentences: Array, out: Array
) -> tuple:
    """Fill, for each word, the tabs around its fields, its byte range in `out` and its head's index (-1 for none).

    A row of `sentences` is: first word, line, offset in `out`, whether a paragraph starts.
    Returns the numbers of words and sentences, the size of `out`, and the first bad line (-1 for none).
    """
    words = count = written = line = at = first = 0
    joined_until = joined_start = joined_end = joined_at = 0
    is_open = new_paragraph = False
    while at <= size:
        tabs, columns, end = fields[words], 1, at
        tabs[0] = at - 1
        while end < size and text[end] != 10:
            if text[end] == 9:
                tabs[min(columns, 10)] = end
                columns += 1
            end += 1
        tabs[10] = end
        blank = True
        for k in range(at, end):
            if text[k] > 32:
                blank = False
                break
        if blank:
            for word in range(first, words):
                if heads[word] >= words:
                    return words, count, written, sentences[count - 1, 1]
            is_open, first, joined_until = False, words, 0
        elif text[at] == 35:
            new_paragraph |= _spells(text, at, end, _NEW_PARAGRAPH) or _spells(text, at, end, _NEW_DOCUMENT)
        else:
            number, after = _number(text, at)
            if columns != 10 or after == at:
                return words, count, written, line
            if not is_open:
                if count:
                    written -= out[written - 1] == 32
                    out[written] = out[written + 1] = 10
                    written += 2
                sentences[count, 0], sentences[count, 1] = words, line
                sentences[count, 2], sentences[count, 3] = written, new_paragraph
                is_open, new_paragraph, count = True, False, count + 1
            if text[after] == 45:
                joined_until, joined_start, joined_at = _number(text, after + 1)[0], written, written
                joined_end, written = _append_form(text, tabs, out, written)
            elif text[after] != 46:
                if number != words - first + 1:
                    return words, count, written, line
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
        at, line = end + 1, line + 1
    return words, count, written, -1
