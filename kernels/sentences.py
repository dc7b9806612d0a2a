"""Sentence ends, by rules over tokens. A rule looks no further than the words on each side of a stop.

`text` is padded UTF-8, and `starts`, `ends` and `ids` have an item for each token. Paragraph ends enclose them.
"""

import numpy as np

from .jit import Array, kernel, step
from .tokenize import DIGIT, LETTER, LOWER, UPPER, character

# A word's roles, as bits. EXCLAMATION is any mark but a full stop or an ellipsis that can end a sentence. PAUSE is a
# comma or its like. The next four are those of `SentenceWords`.
(
    FULL_STOP, ELLIPSIS, EXCLAMATION, PAUSE, QUOTE, OPENING, CLOSING, TITLE, ABBREVIATION, BEFORE_NUMBER, OPENER
) = (1 << bit for bit in range(11))  # fmt: skip
_STOP = FULL_STOP | ELLIPSIS | EXCLAMATION
# In tokens: "[citation needed]", "[4, 5]".
_LONGEST_NOTE = 5
# In bytes: the number of an item, a day or a note.
_SHORT_NUMBER = 2
_SQUARE_OPENING, _SQUARE_CLOSING, _AMPERSAND, _ZERO, _NINE = b"[]&09"


@step
def _roles(ids: Array, roles: Array, at: int) -> int:
    return np.int64(roles[ids[at]]) if ids[at] < len(roles) else 0


@step
def _initial(text: Array, starts: Array, classes: Array, at: int) -> int:
    return character(text, np.int64(starts[at]), classes)[0]


@step
def _is_letter(text: Array, starts: Array, ends: Array, ids: Array, classes: Array, at: int) -> bool:
    kind, end = character(text, np.int64(starts[at]), classes)
    return ids[at] != 0 and kind <= UPPER and end == ends[at]


@step
def _is_raised_digit(text: Array, at: int) -> bool:
    """By its bytes, as folding makes it a plain digit: ¹²³ are in Latin-1, and the others start at U+2070."""
    if text[at] == 0xC2:
        return text[at + 1] in (0xB9, 0xB2, 0xB3)
    return text[at] == 0xE2 and text[at + 1] == 0x81 and 0xB0 <= text[at + 2] <= 0xB9


@step
def _note_size(text: Array, starts: Array, ends: Array, ids: Array, at: int) -> int:
    """The tokens of a note such as "[4]" that starts here; else 0."""
    if text[starts[at]] == _SQUARE_OPENING:
        for last in range(at + 1, at + _LONGEST_NOTE + 2):
            if ids[last] == 0:
                break
            if text[starts[last]] == _SQUARE_CLOSING:
                is_note = starts[at] == ends[at - 1] or _ZERO <= text[starts[at + 1]] <= _NINE
                return last + 1 - at if is_note else 0
    return 0


@step
def _after_trail(
    text: Array, starts: Array, ends: Array, ids: Array, roles: Array, classes: Array, stop: int, in_quotes: bool
) -> int:
    """The token after all that trails a stop: more stops, closing marks and notes."""
    at = stop + 1
    while ids[at] != 0:
        role, joins_left = _roles(ids, roles, at), starts[at] == ends[at - 1]
        joins_right = ids[at + 1] != 0 and starts[at + 1] == ends[at]
        kind = _initial(text, starts, classes, at)
        # A raised number that was flattened: "rose.4 That".
        is_note = kind == DIGIT and joins_left and not joins_right and ends[at] - starts[at] <= _SHORT_NUMBER
        is_note &= _initial(text, starts, classes, at + 1) == UPPER
        is_note |= joins_left and _is_raised_digit(text, starts[at])
        # Spaces show which way a quotation mark faces, except in tokenised text.
        closes = role & QUOTE != 0 and (joins_left or (in_quotes and not joins_right))
        trails = closes or is_note or role & (_STOP | CLOSING) != 0
        size = 1 if trails else _note_size(text, starts, ends, ids, at)
        if size == 0:
            break
        at, in_quotes = at + size, in_quotes and not closes
    return at


@step
def _shortening(
    text: Array, starts: Array, ends: Array, ids: Array, roles: Array, classes: Array, dotted: Array, ordinals: bool,
    word: int,
) -> int:  # fmt: skip
    """TITLE, ABBREVIATION, BEFORE_NUMBER or 0, for the word before a full stop."""
    if word >= 2 and _roles(ids, roles, word - 1) & FULL_STOP:
        for pair in range(len(dotted)):
            if ids[word - 2] == dotted[pair, 0] and ids[word] == dotted[pair, 1]:
                return TITLE
    # The last letter of "AT&T" is no initial.
    stands_alone = word == 0 or text[starts[word - 1]] != _AMPERSAND or starts[word] > ends[word - 1]
    role = _roles(ids, roles, word) & (TITLE | ABBREVIATION | BEFORE_NUMBER)
    if role:
        return role
    is_ordinal = ordinals and _initial(text, starts, classes, word) == DIGIT
    is_ordinal &= ends[word] - starts[word] <= _SHORT_NUMBER
    return ABBREVIATION if is_ordinal or (stands_alone and _is_letter(text, starts, ends, ids, classes, word)) else 0


@step
def _ends_sentence(
    text: Array, starts: Array, ends: Array, ids: Array, roles: Array, classes: Array, shortening: int, first: int,
    stop: int, following: int,
) -> bool:  # fmt: skip
    """Whether the sentence that opens at token `first` ends before `following`, which is after a stop's trail."""
    word, opening = following, first
    while _roles(ids, roles, word) & (QUOTE | OPENING):
        word += 1
    while _roles(ids, roles, opening) & (QUOTE | OPENING):
        opening += 1
    kind, role = _initial(text, starts, classes, word), _roles(ids, roles, word)
    is_item_number = stop == first + 1 and _initial(text, starts, classes, first) == DIGIT
    is_item_number &= ends[first] - starts[first] <= _SHORT_NUMBER
    if ids[word] == 0 or role & PAUSE or stop == opening or is_item_number or shortening & TITLE:
        return False
    # The A of "J. A. Smith" is no article.
    is_initial = _is_letter(text, starts, ends, ids, classes, word) and _roles(ids, roles, word + 1) & FULL_STOP != 0
    opens = role & OPENER != 0 and not is_initial
    if shortening & ABBREVIATION:
        return opens and kind == UPPER and starts[following] > ends[following - 1]
    if shortening & BEFORE_NUMBER and kind == DIGIT:
        return False
    if starts[following] == ends[following - 1]:
        # A forgotten space, or a script that needs none; but not "example.com".
        is_unspaced_script = kind == LETTER and text[starts[stop]] >= 0x80
        return is_unspaced_script or (opens and kind == UPPER and ends[word] - starts[word] > 1)
    if kind != LOWER:
        return True
    mark, is_bare = _roles(ids, roles, stop), _roles(ids, roles, following - 1) & _STOP != 0
    has_capitals = _initial(text, starts, classes, opening) == UPPER
    if mark & FULL_STOP:
        return not has_capitals or (is_bare and (opens or starts[stop] > ends[stop - 1]))
    # Neither '"why?" he asked' nor 'well ... maybe'.
    return not has_capitals and is_bare and mark & EXCLAMATION != 0


@kernel
def number_sentences(
    text: Array, starts: Array, ends: Array, ids: Array, roles: Array, classes: Array, dotted: Array, ordinals: bool
) -> Array:
    """A rising number for each token. Each paragraph's end has one of its own.

    `roles` has the bits of each word id, and may stop short of words without any. `classes` are those of code points.
    A row of `dotted` is the two word ids of a title such as "e.g.". `ordinals` is as in `SentenceWords`.
    """
    numbers = np.empty(len(ids), np.int32)
    number = first = following = 0
    opening, in_quotes = -1, False
    for at in range(len(ids)):
        if ids[at] == 0:
            number, opening, in_quotes = number + 1, at + 1, False
        elif at == opening:
            number, first = number + 1, at
        numbers[at] = number
        role = _roles(ids, roles, at)
        in_quotes ^= role & QUOTE != 0
        if role & _STOP and at >= following:
            following = _after_trail(text, starts, ends, ids, roles, classes, at, in_quotes)
            shortening = 0
            # The stop in "etc.?" ends nothing, but what follows it does.
            if role & FULL_STOP and not _roles(ids, roles, at + 1) & _STOP:
                shortening = _shortening(text, starts, ends, ids, roles, classes, dotted, ordinals, at - 1)
            if _ends_sentence(text, starts, ends, ids, roles, classes, shortening, first, at, following):
                opening = following
    return numbers
