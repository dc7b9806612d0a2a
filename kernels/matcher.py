"""Finds patterns of words, slots and gaps in a stream of tokens. The patterns share a phrase trie."""

import numpy as np

from .jit import Array, kernel, step
from .phrase_trie import child_of
from .word_kinds import ARTICLE, COMMA, CONTENT, COPULA, GENITIVE, HYPHEN, POSSESSIVE, QUOTE, TERMINAL

# Slots, as bits of a node's options: a possessor, a phrase of one to four words, exactly one word, zero to three words.
POSSESSOR, PHRASE, ONE_WORD, ANY_WORDS = range(4)
# Free material that a pattern need not spell out, once in a match: an object, or one modifier.
MAY_TAKE_OBJECT, MAY_TAKE_MODIFIER = 1 << 4, 1 << 5
HAS_CHILDREN = 1 << 6
_LONGEST_SLOT = (4, 4, 1, 3)
_LONGEST_MATCH = 64


@step
def _has_child(table: Array, node: int, keys: Array, row: int) -> bool:
    column = 0
    while keys[row, column] and not child_of(table, node, keys[row, column]):
        column += 1
    return keys[row, column] != 0


@kernel
def find_matches(
    table: Array, options: Array, patterns: Array, slots: Array, set_of: Array, keys: Array, kinds: Array,
    passed: Array, ids: Array, first: int, last: int,
) -> Array:  # fmt: skip
    """Rows of pattern, first token and last token, for the shortest match of each pattern from each token.

    Patterns are made of keys. Those of word w are the row `keys[set_of[w]]`, up to its first 0, and `slots` are those
    of the slots. `table` is the trie; `options` has each node's bits, and `patterns` its pattern, or -1. `kinds` has
    an item for each word, and `passed` and `ids` for each token. Matches start from token `first` to before `last`.
    Hyphens, quotation marks and the `passed` tokens may stand anywhere inside a match.
    """
    found = [(0, 0, 0) for _ in range(0)]
    # The states that wait at each distance from the start, so that matches come shortest first and none is tried twice.
    waiting, sizes = np.empty((_LONGEST_MATCH + 5, 64), np.int64), np.zeros(_LONGEST_MATCH + 5, np.int64)

    def wait(distance: int, state: int) -> int:
        for k in range(sizes[distance]):
            if waiting[distance, k] == state:
                return distance
        if sizes[distance] < waiting.shape[1]:
            waiting[distance, sizes[distance]] = state
            sizes[distance] += 1
        return distance

    for start in range(first, last):
        own = set_of[ids[start]]
        if own == 0:
            continue
        earlier, farthest, distance = len(found), 0, 1
        is_plain = kinds[ids[start + 1]] >= CONTENT and not passed[start + 1]
        for column in range(keys.shape[1]):
            root = np.int64(keys[own, column])
            if root == 0:
                break
            if patterns[root] >= 0:
                found.append((patterns[root], start, start))
            is_rigid = options[root] == HAS_CHILDREN and is_plain
            if options[root] and (not is_rigid or _has_child(table, root, keys, set_of[ids[start + 1]])):
                farthest = wait(1, 2 * root)
        while distance <= farthest:
            at, k = start + distance, 0
            while k < sizes[distance] and distance < _LONGEST_MATCH and ids[at] != 0:
                state, row = waiting[distance, k], set_of[ids[at]]
                node, gapped, k = state >> 1, state & 1, k + 1
                for column in range(keys.shape[1]):
                    if keys[row, column] == 0:
                        break
                    child = child_of(table, node, keys[row, column])
                    if child:
                        farthest = max(farthest, wait(distance + 1, 2 * child + gapped))
                        is_new = patterns[child] >= 0
                        for match in range(earlier, len(found)):
                            is_new &= found[match][0] != patterns[child]
                        if is_new:
                            found.append((patterns[child], start, at))
                if passed[at] or kinds[ids[at]] == QUOTE or kinds[ids[at]] == HYPHEN:
                    farthest = max(farthest, wait(distance + 1, state))
                for slot in range(4 if options[node] & 15 else 0):
                    if options[node] >> slot & 1:
                        after = 2 * child_of(table, node, slots[slot]) + gapped
                        if slot == ANY_WORDS:
                            wait(distance, after)
                        for taken in range(_LONGEST_SLOT[slot]):
                            kind = kinds[ids[at + taken]]
                            owns = kind == GENITIVE or (kind == POSSESSIVE if taken == 0 else kind == QUOTE)
                            if owns if slot == POSSESSOR else kind >= CONTENT:
                                farthest = max(farthest, wait(distance + taken + 1, after))
                            if kind < CONTENT:
                                break
                if not gapped and options[node] & MAY_TAKE_OBJECT:
                    for taken in range(3):
                        if not CONTENT <= kinds[ids[at + taken]] < COPULA:
                            break
                        farthest = max(farthest, wait(distance + taken + 1, state + 1))
                elif not gapped and options[node] & MAY_TAKE_MODIFIER and kinds[ids[at]] == CONTENT:
                    farthest = max(farthest, wait(distance + 1, state + 1))
            sizes[distance] = 0
            distance += 1
    matches = np.empty((len(found), 3), np.int64)
    for i in range(len(found)):
        matches[i, 0], matches[i, 1], matches[i, 2] = found[i]
    return matches


@kernel
def describe_matches(
    firsts: Array, lasts: Array, marker_at: Array, kinds: Array, ids: Array, distance: int
) -> tuple[Array, Array]:
    """The marker in or near each match (-1 for none; `marker_at` counts from 1), and whether quotes enclose it."""
    markers, quoted = np.full(len(firsts), -1), np.zeros(len(firsts), np.bool_)
    for i in range(len(firsts)):
        low, high = firsts[i] - 1, lasts[i] + 1
        opening, closing = low - (kinds[ids[low]] == ARTICLE), high + (TERMINAL <= kinds[ids[high]] <= COMMA)
        quoted[i] = kinds[ids[opening]] == QUOTE and kinds[ids[closing]] == QUOTE
        while low > firsts[i] - distance and (COMMA <= kinds[ids[low]] <= QUOTE or kinds[ids[low]] == ARTICLE):
            low -= 1
        # A marker that follows an idiom is a comment, set off by a comma.
        for at in range(low, high + 2 if kinds[ids[high]] == COMMA else high):
            if marker_at[at] and markers[i] < 0:
                markers[i] = marker_at[at] - 1
    return markers, quoted
