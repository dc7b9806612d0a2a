"""Which words occur near which, and lookups of many pairs at once."""

import numpy as np

from .jit import Array, kernel


@kernel
def count_nearby(stream: Array, reach: int, first: int, last: int, counts: Array) -> None:
    """For the words from `first` to `last`, count each column's word within `reach`. -1 is a word to pass over."""
    for at in range(len(stream)):
        word = stream[at]
        if first <= word < last:
            row = counts[word]
            for near in range(np.uint64(max(at - reach, 0)), np.uint64(min(at + reach + 1, len(stream)))):
                other = np.uint32(stream[near])
                if other < len(row) and other != word:
                    row[other] += 1


@kernel
def row_products(left: Array, lefts: Array, right: Array, rights: Array) -> Array:
    """The dot product of each pair of rows, without copying them."""
    products = np.empty(len(lefts), np.float32)
    for i in range(len(lefts)):
        a, b, product = left[lefts[i]], right[rights[i]], np.float32(0)
        for k in range(len(a)):
            product += a[k] * b[k]
        products[i] = product
    return products


@kernel
def sparse_entries(indptr: Array, indices: Array, values: Array, rows: Array, columns: Array) -> Array:
    found = np.zeros(len(rows), np.float32)
    for i in range(len(rows)):
        start, stop = indptr[rows[i]], indptr[rows[i] + 1]
        at = start + np.searchsorted(indices[start:stop], columns[i])
        if at < stop and indices[at] == columns[i]:
            found[i] = values[at]
    return found
