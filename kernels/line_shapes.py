"""Judges from the shape of the lines around it whether a line break ends a paragraph.

The tokeniser's own rule is that a line goes on if it is not closed and the next starts in lower case. Two kinds of
text defeat it. Wrapped text also goes on before a capital; it shows in lines that are all filled to one margin, and
cut inside sentences. In text without capitals, lower case says nothing, and a line that is not wrapped is a unit.

Only near lines of the same record are looked at, so a file may mix shapes, and chunks agree in what they overlap.
"""

import numpy as np

from .byte_scan import CR, LF, next_line
from .intrinsics import MASK_BYTES, bit_count, byte_mask, continuation_mask, trailing_zeros
from .jit import Array, kernel, step
from .text_places import count_line_ends
from .tokenize import ALWAYS, CLOSER, LETTER, LOWER, NEVER, PADDING, UPPER, character

# Lines on each side. At the widest margin, they still fit in a chunk's context.
NEIGHBOURS = 8
# Margins, in characters. Short lines of a list agree by chance, above all where no capital tells them from wrapping.
NARROWEST, NARROWEST_CASELESS, WIDEST = 20, 38, 160
# Lines of a proportional font, as from a PDF, differ in length by about this share of it.
SLACK = 0.1
# The filled lines that it takes to show wrapping where capitals cannot, and how many outweigh one that does not fit.
CASELESS_LINES, CASELESS_ODDS = 3, 4
# Votes by the first letters of sentences. Text has capitals if over two fifths of those start with one.
FOR_CAPITAL, AGAINST_CAPITAL = 3, 2

# Columns of a line. END is the offset of its line break, and REACH its WIDTH with the next line's first word.
# OPENING is the class of its first character. STOPS counts the sentences that start inside it.
# CAPITALS is the sum of the votes up to its end.
END, RECORD, WIDTH, REACH, INDENT, OPENING, ENDING, STOPS, CAPITALS = range(9)
# How a line ends: before a blank line or the record's end, with a sure full stop, with other closing
# punctuation, or without any.
LAST, STOPPED, CLOSED, OPEN = range(4)
_DOT, _SPACE, _SMALL_A = b". a"


@step
def _is_full_stop(text: Array, at: int) -> bool:
    """Three small letters before it rule out "Mr." and "U.S."."""
    return at >= 3 and text[at] == _DOT and min(text[at - 1], text[at - 2], text[at - 3]) >= _SMALL_A


@step
def _capitals(kind: int) -> int:
    return FOR_CAPITAL * (kind == UPPER) - AGAINST_CAPITAL * (kind == LOWER)


@step
def _scan_line(text: Array, at: int, size: int, classes: Array) -> tuple[int, int, int, int]:
    """A line's end, its bytes that continue a character, its STOPS, and what those add to CAPITALS."""
    continuations = stops = capitals = 0
    while at < size:
        ends = byte_mask(text, at, LF) | byte_mask(text, at, CR)
        inside = (ends & -ends) - 1
        continuations += bit_count(continuation_mask(text, at) & inside)
        dots = byte_mask(text, at, _DOT) & byte_mask(text, at + 1, _SPACE) & inside
        while dots:
            dot, dots = at + trailing_zeros(dots), dots & (dots - 1)
            if _is_full_stop(text, dot):
                kind = character(text, dot + 2 + (text[dot + 2] == _SPACE), classes)[0]
                stops, capitals = stops + (kind <= LETTER), capitals + _capitals(kind)
        if ends:
            return at + trailing_zeros(ends), continuations, stops, capitals
        at += MASK_BYTES
    return size, continuations, stops, capitals


@step
def _word_width(text: Array, at: int) -> int:
    """In characters, up to MASK_BYTES bytes."""
    ends = byte_mask(text, at, _SPACE) | byte_mask(text, at, LF) | byte_mask(text, at, CR) | byte_mask(text, at, 0)
    ends |= 1 << MASK_BYTES
    return bit_count(~continuation_mask(text, at) & ((ends & -ends) - 1))


@step
def _ending(text: Array, last: int, classes: Array) -> int:
    """Of a line that another follows, from its last byte that is not blank."""
    while text[last] & 0xC0 == 0x80:
        last -= 1
    if character(text, last, classes)[0] != CLOSER:
        return OPEN
    return STOPPED if _is_full_stop(text, last) else CLOSED


@step
def _measure_lines(text: Array, classes: Array, record_starts: Array, lines: Array) -> int:
    """Fill a row for each line that is not blank, from row 1, and return the row after the last."""
    size = len(text) - PADDING
    row, ending = np.uint64(0), LAST
    at = record = capitals = lines[0, CAPITALS] = 0
    while at < size:
        if text[at] == LF:
            at, ending = at + 1, LAST
            continue
        end, continuations, stops, inner_capitals = _scan_line(text, at, size, classes)
        first, last = at, end - 1
        while first < end and text[first] <= _SPACE:
            first += 1
        if first == end:
            at, ending = next_line(text, end), LAST
            continue
        while text[last] <= _SPACE:
            last -= 1
        while record < len(record_starts) and record_starts[record] <= first:
            record += 1
        opening = character(text, first, classes)[0]
        capitals += inner_capitals + _capitals(opening) * (ending != OPEN)
        if ending != LAST:
            lines[row, ENDING], lines[row, REACH] = ending, lines[row, WIDTH] + 1 + _word_width(text, first)
        row += np.uint64(1)
        lines[row, END], lines[row, RECORD], lines[row, INDENT], lines[row, OPENING] = end, record, first - at, opening
        lines[row, WIDTH] = lines[row, REACH] = last + 1 - at - continuations
        lines[row, ENDING], lines[row, STOPS], lines[row, CAPITALS] = LAST, stops, capitals
        at, ending = next_line(text, end), _ending(text, last, classes)
    return np.int64(row) + 1


@step
def _is_wrapped(lines: Array, at: int, first: int, last: int, is_cased: bool) -> bool:
    """Whether a line was cut at a margin that it shares with the rows from `first` to `last`, inclusive."""
    # If it was, the margin lies between its width and its reach.
    least, most = int(lines[at, WIDTH] * (1 - SLACK)), int(lines[at, REACH] * (1 + SLACK))
    filled = before_small = before_capital = after_stop = misfits = widest = 0
    least_reach = 2 * WIDEST
    for near in range(np.uint64(first), np.uint64(last + 1)):
        width, reach, is_open = lines[near, WIDTH], lines[near, REACH], lines[near, ENDING] == OPEN
        is_misfit = (width > most) | (is_open & (reach < least))
        is_filled, follower = is_open & ~is_misfit, lines[near + np.uint64(1), OPENING]
        misfits, filled = misfits + is_misfit, filled + is_filled
        widest, least_reach = max(widest, width * is_filled), min(least_reach, reach + 2 * WIDEST * ~is_filled)
        before_small += is_filled & (follower == LOWER)
        before_capital += is_filled & (follower == UPPER)
        after_stop += is_filled & (lines[near, STOPS] > 0)
    # A paragraph's last line may be nearly full. If the margin is exact, the next word would still have fitted.
    if lines[at, ENDING] == STOPPED and lines[at, REACH] <= widest < least_reach:
        return False
    # Without a cut inside a sentence, these could be headlines or verse.
    if min(after_stop + before_small * is_cased, filled) > misfits:
        return True
    is_even = filled - before_capital >= CASELESS_LINES + CASELESS_ODDS * misfits
    return is_even and not is_cased and lines[at, REACH] >= NARROWEST_CASELESS


@kernel
def judge_line_breaks(text: Array, classes: Array, record_starts: Array) -> tuple[Array, Array]:
    """The rising offsets of the single line breaks that the tokeniser's own rule must not decide, and their rules.

    text: padded UTF-8. classes: of each code point. record_starts: rising offsets, each after a blank line.
    """
    lines = np.empty((count_line_ends(text) + 3, CAPITALS + 1), np.int32)
    count = _measure_lines(text, classes, record_starts, lines)
    offsets, rules, found = np.empty(count, np.int64), np.empty(count, np.uint8), 0
    first, last, latest_open = 1, 0, 0
    for at in range(1, count):
        while first < at - NEIGHBOURS or lines[first, RECORD] != lines[at, RECORD]:
            first += 1
        while last < min(at + NEIGHBOURS, count - 1) and lines[last + 1, RECORD] == lines[at, RECORD]:
            last += 1
            latest_open = last if lines[last, ENDING] == OPEN else latest_open
        ending = lines[at, ENDING]
        if ending == LAST or latest_open < first:
            continue
        is_cased = lines[last, CAPITALS] > lines[first - 1, CAPITALS]
        goes_on = ending == OPEN and lines[at + 1, OPENING] == LOWER
        if goes_on and is_cased:
            continue
        is_indented = ending != OPEN and lines[at + 1, INDENT] > lines[at, INDENT]
        may_be_wrapped = lines[at, REACH] >= NARROWEST and lines[at, WIDTH] <= WIDEST and not is_indented
        is_wrapped = may_be_wrapped and _is_wrapped(lines, at, first, last, is_cased)
        if is_wrapped or (ending == OPEN and not is_cased):
            offsets[found], rules[found], found = lines[at, END], NEVER if is_wrapped else ALWAYS, found + 1
    return offsets[:found], rules[:found]
