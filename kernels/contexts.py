"""Finds and rewrites the tokens whose lemma depends on their context."""

import numpy as np

from .jit import Array, kernel
from .tokenize import LOWER, MARK, UPPER, character


@kernel
def capitalised(text: Array, starts: Array, ends: Array, ids: Array, classes: Array, anywhere: bool) -> Array:
    """The tokens that start with a capital, go on in lower case and, unless `anywhere`, follow a word."""
    found, count = np.empty(len(ids), np.int64), 0
    for at in range(1, len(ids)):
        kind, second = character(text, np.int64(starts[at]), classes)
        if kind == UPPER and second < ends[at] and character(text, second, classes)[0] == LOWER:
            found[count] = at
            count += anywhere or (ids[at - 1] != 0 and character(text, np.int64(starts[at - 1]), classes)[0] <= MARK)
    return found[:count]


@kernel
def with_inserted(values: Array, gaps: Array, added: Array) -> Array:
    """`np.insert(values, gaps, added)` for rising gaps, at the speed of a copy."""
    out, done = np.empty(len(values) + len(gaps), values.dtype), 0
    for k in range(len(gaps) + 1):
        end = gaps[k] if k < len(gaps) else len(values)
        for at in range(np.uint64(done), np.uint64(end)):
            out[at + np.uint64(k)] = values[at]
        if k < len(gaps):
            out[end + k] = added[k]
        done = end
    return out
