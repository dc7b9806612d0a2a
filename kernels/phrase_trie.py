"""A hashed trie of wanted phrases, which a corpus streams past.

A row of `table` is a key, `parent << 32 | word`, and the child's node. Word w is itself node w; 0 is no word.
"""

import numpy as np

from .intrinsics import prefetch
from .jit import Array, kernel, step
from .word_table import mix, slot_of

_STRIP = 2048


@step
def _home(table: Array, key: int) -> int:
    return slot_of(mix(np.uint64(0), key), len(table))


@step
def _settle(table: Array, slot: int, key: int) -> int:
    while table[np.uint64(slot), 0] != key and table[np.uint64(slot), 0] != 0:
        slot = slot + 1 if slot + 1 < len(table) else 0
    return slot


@step
def child_of(table: Array, node: int, word: int) -> int:
    """The child's node, or 0."""
    key = node << 32 | word
    return table[_settle(table, _home(table, key), key), 1]


@kernel
def add_paths(table: Array, size: int, words: Array, edges: Array, nodes: Array) -> int:
    """Enter the paths between `edges`, and write the node that each word reaches.

    Returns the number of nodes, or -1 if the table is too small.
    """
    most = size + len(table) * 3 // 4
    for first in range(0, len(edges) - 1, 64):
        paths = range(first, min(first + 64, len(edges) - 1))
        depth, busy = 0, True
        while busy:
            busy = False
            for path in paths:
                at = edges[path] + depth
                if at >= edges[path + 1]:
                    continue
                if depth == 0 or words[at] == 0 or nodes[at - 1] == 0:
                    nodes[at] = 0 if depth else words[at]
                else:
                    key = np.int64(nodes[at - 1]) << 32 | words[at]
                    slot = _settle(table, _home(table, key), key)
                    if table[slot, 0] == 0:
                        if size == most:
                            return -1
                        table[slot, 0], table[slot, 1] = key, size
                        size += 1
                    nodes[at] = table[slot, 1]
                if at + 1 < edges[path + 1]:
                    prefetch(table, 2 * _home(table, np.int64(nodes[at]) << 32 | words[at + 1]))
                    busy = True
            depth += 1
    return size


@kernel
def count_paths(table: Array, words: int, ids: Array, first: int, last: int, counts: Array) -> None:
    """Count every path that starts from token `first` to `last`. `ids` ends with 0; those from `words` up are unwanted.

    All walks of a strip advance together, so that their cache misses overlap.
    """
    places, nodes = np.empty(_STRIP, np.uint64), np.empty(_STRIP, np.int64)
    slots, one = np.empty(_STRIP, np.int64), np.uint64(1)
    for start in range(first, last, _STRIP):
        alive = np.uint64(0)
        for at in range(np.uint64(start), np.uint64(min(start + _STRIP, last))):
            places[alive], nodes[alive] = at + one, ids[at]
            alive += np.uint64((ids[at] != 0) & (ids[at] < words))
        while alive:
            asked = np.uint64(0)
            for i in range(alive):
                counts[np.uint64(nodes[i])] += 1
                word = ids[places[i]]
                places[asked], nodes[asked] = places[i] + one, nodes[i] << 32 | word
                slots[asked] = _home(table, nodes[asked])
                prefetch(table, 2 * slots[asked])
                asked += np.uint64((word != 0) & (word < words))
            alive = np.uint64(0)
            for i in range(asked):
                child = table[np.uint64(_settle(table, slots[i], nodes[i])), 1]
                places[alive], nodes[alive] = places[i], child
                prefetch(counts, child)
                alive += np.uint64(child != 0)


@kernel
def translate(ids: Array, table: Array, first: int, last: int, out: Array) -> tuple[int, int, int]:
    """Map ids through a table, dropping those that map below 0. Returns the new first, last and size."""
    size = new_first = new_last = 0
    for part, (start, stop) in enumerate(((0, first), (first, last), (last, len(ids)))):
        for at in range(np.uint64(start), np.uint64(stop)):
            word = table[ids[at]]
            out[np.uint64(size)] = word
            size += word >= 0
        new_first, new_last = size if part == 0 else new_first, size if part == 1 else new_last
    return new_first, new_last, size


@kernel
def places_of(ids: Array, wanted: Array) -> Array:
    return np.array([at for at in range(len(ids)) if wanted[ids[at]]], np.int64)
