"""Passes over sorted rows that treat those with a common prefix as one n-gram."""

import numpy as np

from .byte_scan import append
from .jit import Array, kernel
from .row_codes import END, shared_words

_POWERS = 10 ** np.arange(19, dtype=np.int64)


@kernel
def prune_rows(rows: Array, counts: Array, minimum: int, state: Array, path: Array) -> tuple[Array, Array]:
    """Cut each row back to its longest prefix that occurs `minimum` times, so that what stays is still exact.

    `path` is the row before, and `state` each depth's total and the part of it not yet written; both carry over
    between calls. A row of END closes the last path.
    """
    order = rows.shape[1]
    out, out_counts = np.empty(((len(rows) + 1) * order, order), np.uint32), np.empty((len(rows) + 1) * order, np.int64)
    totals, unwritten = state[0], state[1]
    size = 0
    for i in range(len(rows)):
        for depth in range(order, shared_words(rows, i, path, 0), -1):
            if totals[depth] < minimum or path[0, depth - 1] == END:
                unwritten[depth - 1] += unwritten[depth]
            elif unwritten[depth]:
                for k in range(order):
                    out[size, k] = path[0, k] if k < depth else END
                out_counts[size] = unwritten[depth]
                size += 1
            totals[depth - 1] += totals[depth]
            totals[depth] = unwritten[depth] = 0
        for k in range(order):
            path[0, k] = rows[i, k]
        totals[order] = unwritten[order] = counts[i]
    return out[:size], out_counts[:size]


@kernel
def sum_prefixes(rows: Array, counts: Array, length: int, least: int) -> tuple[Array, Array]:
    """The distinct n-grams of this length that the rows begin with, and their counts.

    Those below `least` are left out, but for the first and the last, which may have more rows elsewhere.
    """
    out, totals = np.empty((len(rows), length), np.uint32), np.empty(len(rows), np.int64)
    size = 0
    for i in range(len(rows)):
        if rows[i, length - 1] != END:
            if size == 0 or shared_words(out, size - 1, rows, i) < length:
                size += size < 2 or totals[size - 1] >= least
                for k in range(length):
                    out[size - 1, k] = rows[i, k]
                totals[size - 1] = 0
            totals[size - 1] += counts[i]
    return out[:size], totals[:size]


@kernel
def spell_rows(rows: Array, counts: Array, text: Array, starts: Array, ends: Array, separator: int) -> Array:
    """Lines of words, which are ranges of a padded text, joined by the separator; then a tab and the count."""
    size = 21 * len(rows) + 8
    for word in rows.ravel():
        size += ends[word] - starts[word] + 1
    out = np.empty(size, np.uint8)
    size = 0
    for i in range(len(rows)):
        for k in range(rows.shape[1]):
            size = append(text, starts[rows[i, k]], ends[rows[i, k]], out, size)
            out[size] = separator
            size += 1
        out[size - 1] = 9
        count, digits = counts[i], 1
        while digits < 19 and count >= _POWERS[digits]:
            digits += 1
        for at in range(size + digits - 1, size - 1, -1):
            out[at], count = 48 + count % 10, count // 10
        size += digits
        out[size] = 10
        size += 1
    return out[:size]
