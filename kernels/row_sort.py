"""Sorts the rows of a text: a partition into buckets that fit a cache, then a sort of 64-bit keys in each."""

import numpy as np

from .intrinsics import bit_length, choose, prefetch
from .jit import Array, kernel, step
from .row_codes import END, append_to_key, row_before, shared_words

CELL_BITS = 18
_AHEAD = 24


@kernel
def replace_ids(ids: Array, ranks: Array) -> None:
    for i in range(len(ids)):
        ids[i] = ranks[ids[i]]


@step
def _cell(tokens: Array, at: np.uint64, order: int, escape_bits: int) -> np.uint64:
    key, used = append_to_key(np.uint64(0), 0, tokens[at], escape_bits)
    key = append_to_key(key, used, tokens[at + np.uint64(order > 1)], escape_bits)[0]
    return key >> np.uint64(64 - CELL_BITS)


@kernel
def count_cells(tokens: Array, start: int, stop: int, stride: int, order: int, escape_bits: int) -> Array:
    """A histogram of the rows at every `stride` tokens, by the first bits of their keys."""
    counts = np.zeros(1 << CELL_BITS, np.int64)
    for at in range(start, stop, stride):
        counts[_cell(tokens, np.uint64(at), order, escape_bits)] += tokens[at] != END
    return counts


@kernel
def partition(
    tokens: Array, start: int, stop: int, stride: int, order: int, escape_bits: int, bucket_of: Array, buckets: Array,
    places: Array,
) -> Array:  # fmt: skip
    """Write the places of the rows from `start` to `stop` bucket by bucket, and return where each bucket begins.

    The last bucket collects the paragraph ends. `buckets` is scratch.
    """
    edges = np.zeros(np.int64(bucket_of[-1]) + 3, np.int64)
    for i in range(np.uint64(stop - start)):
        bucket = bucket_of[_cell(tokens, (np.uint64(start) + i) * np.uint64(stride), order, escape_bits)]
        buckets[i] = bucket
        edges[bucket + np.uint64(2)] += 1
    edges[0] = start
    edges = np.cumsum(edges)
    for i in range(np.uint64(stop - start)):
        bucket = buckets[i] + np.uint64(1)
        places[np.uint64(edges[bucket])] = np.uint64(start) + i
        edges[bucket] += 1
    return edges[:-1]


@kernel
def collect_places(places: Array, starts: Array, ends: Array, out: Array) -> None:
    size = 0
    for piece in range(len(starts)):
        for at in range(np.uint64(starts[piece]), np.uint64(ends[piece])):
            out[np.uint64(size)] = places[at]
            size += 1


@kernel
def gather_rows(tokens: Array, places: Array, stride: int, rows: Array) -> None:
    order, last = rows.shape[1], len(places) - 1
    for i in range(len(places)):
        ahead = np.int64(places[np.uint64(min(i + _AHEAD, last))]) * stride
        prefetch(tokens, ahead)
        prefetch(tokens, ahead + order - 1)
        at, word = np.uint64(places[i]) * np.uint64(stride), 0
        for k in range(np.uint64(order)):
            word = choose(word == END, END, tokens[at + k])
            rows[i, k] = word


@kernel
def make_keys(rows: Array, escape_bits: int, keys: Array) -> int:
    """Keys that sort nearly as the rows do, with each row's index in the low bits. Returns their number."""
    size, order = rows.shape
    common = order
    for i in range(size):
        common = min(common, shared_words(rows, i, rows, 0))
        if common == 0:
            break
    lowest, highest = ~np.uint64(0), np.uint64(0)
    for i in range(size):
        key, used = np.uint64(0), 0
        for k in range(np.uint64(common), np.uint64(order)):
            key, used = append_to_key(key, used, rows[i, k], escape_bits)
        key &= ~np.uint64(1)
        keys[i] = key
    for i in range(size):
        lowest, highest = min(lowest, keys[i]), max(highest, keys[i])
    index_bits = np.uint64(bit_length(size))
    unused = np.uint64(64 - bit_length((highest - lowest) | np.uint64(1)))
    for i in range(size):
        keys[i] = ((keys[i] - lowest) << unused) >> index_bits << index_bits | np.uint64(i)
    return np.int64(index_bits)


@step
def _order_ties(rows: Array, keys: Array, start: int, stop: int, mask: np.uint64) -> None:
    """Shell sort of keys that differ only in their index."""
    gap = stop - start
    while gap > 1:
        gap = max(gap * 4 // 11, 1)
        for i in range(start + gap, stop):
            key, at = keys[i], i
            while at - gap >= start and row_before(rows, key & mask, rows, keys[at - gap] & mask):
                keys[at] = keys[at - gap]
                at -= gap
            keys[at] = key


@kernel
def distinct_rows(rows: Array, weights: Array, keys: Array, index_bits: int, out: Array, counts: Array) -> int:
    """From sorted keys, write each distinct row once, in order, with its total weight (1 each if there are none)."""
    mask = np.uint64((1 << index_bits) - 1)
    order, weighted = np.uint64(rows.shape[1]), len(weights) > 0
    size = i = 0
    while i < len(keys):
        first, stop = keys[np.uint64(i)], i + 1
        prefetch(rows, (keys[np.uint64(min(i + 8, len(keys) - 1))] & mask) * order)
        uniform = True
        while stop < len(keys) and (keys[np.uint64(stop)] ^ first) <= mask:
            uniform &= shared_words(rows, keys[np.uint64(stop)] & mask, rows, first & mask) == order
            stop += 1
        if not uniform:
            _order_ties(rows, keys, i, stop, mask)
        if uniform and not weighted:
            for k in range(order):
                out[np.uint64(size), k] = rows[first & mask, k]
            counts[np.uint64(size)] = stop - i
            size += 1
        else:
            for at in range(i, stop):
                row = keys[at] & mask
                if at == i or shared_words(rows, row, out, size - 1) < order:
                    for k in range(order):
                        out[size, k] = rows[row, k]
                    counts[size] = 0
                    size += 1
                counts[size - 1] += weights[row] if weighted else 1
        i = stop
    return size


@kernel
def rows_before(rows: Array, bounds: Array) -> Array:
    """For each bound, how many of the sorted rows are before it."""
    found = np.empty(len(bounds), np.int64)
    for i in range(len(bounds)):
        low, high = 0, len(rows)
        while low < high:
            middle = (low + high) >> 1
            before = row_before(rows, middle, bounds, i)
            low, high = choose(before, middle + 1, low), choose(before, high, middle)
        found[i] = low
    return found
