"""Splits padded lines of CSV, TSV and numbered sentences into cells."""

import numpy as np

from .byte_scan import CR, LF, TAB, append, ends_field, field_end, is_blank, next_line, next_stop
from .jit import Array, kernel, step
from .tokenize import PADDING

MISPLACED_QUOTE = -1
_QUOTE = ord('"')


@step
def _unwrap(text: Array, at: int, size: int, quoted: bool, width: int, out: Array, written: int) -> tuple:
    """Copy the inside of a cell in quotation marks. Returns where it stops, the size of `out` and its line breaks.

    Without `quoted` the marks may be plain text, so it stops where the next row could be.
    """
    breaks = 0
    while True:
        stop = next_stop(text, at, _QUOTE)
        written, byte = append(text, at, stop, out, written), text[stop]
        if stop >= size or (byte == _QUOTE and text[stop + 1] != _QUOTE):
            return stop, written, breaks
        if not quoted and (byte == TAB or (width == 1 and (byte == LF or byte == CR))):
            return stop, written, breaks
        breaks += byte == LF or (byte == CR and text[stop + 1] != LF)
        out[written] = byte
        at, written = stop + 1 + (byte == _QUOTE), written + 1


@kernel
def split_rows(
    text: Array, is_last: bool, delimiter: int, quoted: bool, skips_spaces: bool, kept: int, width: int
) -> tuple:
    """Read rows of `width` cells, or of any number if those after the first `kept` are empty. Blank rows are left out.

    Returns the kept cells end to end, their edges, each row's line, the faults (first line, last line, and the number
    of cells or MISPLACED_QUOTE), and the offset and line of a row that is still open. Lines count from 0.
    """
    size = len(text) - PADDING
    out, edges = np.empty(len(text), np.uint8), np.empty(size + kept + 2, np.int32)
    lines, faults = np.empty(size // 2 + 1, np.int64), np.empty((size // 2 + 1, 3), np.int32)
    rows = bad = at = line = edges[0] = 0
    while at < size:
        row_start, first_line, count, written = at, line, 0, np.int64(edges[rows * kept])
        filled = spills = broken = is_open = False
        while True:
            while skips_spaces and text[at] == 32:
                at += 1
            start, wrapped = written, False
            if text[at] == _QUOTE:
                stop, written, breaks = _unwrap(text, at + 1, size, quoted, width, out, start)
                is_open = stop >= size and not is_last
                closes = text[stop] == _QUOTE and ends_field(text, stop + 1, size, delimiter)
                # TSV has no quoting, but spreadsheets still wrap a cell that holds a quotation mark or a line break.
                wrapped = quoted or (closes and (breaks > 0 or written - start < stop - at - 1))
                if wrapped:
                    broken, line = not closes, line + breaks
                    at = stop + 1 if closes else field_end(text, stop, size, LF)
            if not wrapped:
                end = field_end(text, at, size, delimiter)
                at, written = end, append(text, at, end, out, start)
            filled = filled or not is_blank(out, start, written)
            if count < kept:
                edges[rows * kept + count + 1] = written
            else:
                spills |= written > start
            count += 1
            if is_open or text[at] != delimiter:
                break
            at += 1
        if is_open:
            at, line = row_start, first_line
            break
        if filled and not broken and (count == width or (count >= kept and not spills)):
            lines[rows] = first_line
            rows += 1
        elif filled or broken:
            faults[bad, 0], faults[bad, 1] = (
                first_line,
                line - (at >= size and (text[size - 1] == LF or text[size - 1] == CR)),
            )
            faults[bad, 2] = MISPLACED_QUOTE if broken else count
            bad += 1
        at, line = next_line(text, at), line + 1
    written = edges[rows * kept]
    for k in range(PADDING):
        out[written + k] = 0
    return out[: written + PADDING], edges[: rows * kept + 1], lines[:rows], faults[:bad], at, line


@kernel
def split_labels(text: Array, rows: Array) -> int:
    """For each line that is not blank: its number, start, first tab (else its end), and end without spaces."""
    size = len(text) - PADDING
    count = at = line = 0
    while at < size:
        tab = field_end(text, at, size, TAB)
        last = end = field_end(text, tab, size, LF)
        while last > tab + 1 and text[last - 1] <= 32:
            last -= 1
        rows[count, 0], rows[count, 1], rows[count, 2], rows[count, 3] = line, at, tab, last
        count += not is_blank(text, at, end)
        at, line = next_line(text, end), line + 1
    return count


@kernel
def join_paragraphs(text: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
    """The byte ranges as padded text with blank lines between them, and where each one starts."""
    places, size = np.empty(len(starts), np.int64), 0
    for i in range(len(starts)):
        places[i] = size
        size += ends[i] - starts[i] + 2
    out = np.empty(size + PADDING, np.uint8)
    for i in range(len(starts)):
        end = append(text, starts[i], ends[i], out, places[i])
        out[end] = out[end + 1] = LF
    for at in range(max(size - 2, 0), len(out)):
        out[at] = 0
    return out[:-2], places
