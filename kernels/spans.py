"""Candidate idioms around a marker. A window holds SIDE tokens from each side, and a span is a bit mask over it."""

import numpy as np

from . import word_kinds as kinds_
from .chooser import Choice, Lesson, Network, add_feature, choose_best, learn
from .intrinsics import bit_length, trailing_zeros
from .jit import Array, kernel, step
from .word_kinds import ARTICLE, COMMA, CONJUNCTION, CONTENT, FILLER, QUOTE
from .word_table import mix

SIDE = 10
WINDOW = 2 * SIDE
REACH = 8
ADJECTIVE, ADVERB, COMMENT = range(3)
MOST_SPANS = 400
FEATURES_EACH = 20
# Columns of a token in a window. NAME tells function words apart, and is 0 for others.
KIND, NAME, TAG, CAPITAL = range(4)


@kernel
def select_words(rows: Array, masks: Array) -> tuple[Array, Array]:
    """For each mask of each row, the row's words under it that are not negative; and the edges between them."""
    size = 0
    for mask in masks.ravel():
        while mask:
            size, mask = size + 1, mask & (mask - 1)
    words, edges = np.empty(size + 1, np.uint32), np.zeros(masks.size + 1, np.int64)
    size = 0
    for i in range(len(masks)):
        for k in range(masks.shape[1]):
            mask = masks[i, k]
            while mask:
                word = rows[i, trailing_zeros(mask)]
                words[size] = word
                size, mask = size + (word >= 0), mask & (mask - 1)
            edges[i * masks.shape[1] + k + 1] = size
    return words[:size], edges


@kernel
def hash_paths(words: Array, edges: Array) -> Array:
    hashes = np.zeros(len(edges) - 1, np.uint64)
    for path in range(len(hashes)):
        for at in range(edges[path], edges[path + 1]):
            hashes[path] = mix(mix(hashes[path], words[at]), 1)
    return hashes


@step
def _bits(first: int, last: int) -> int:
    return (1 << last + 1) - (1 << first)


@step
def _is_edge(kind: int, is_first: bool) -> bool:
    loose = kind == ARTICLE or kind == FILLER or kind == kinds_.GENITIVE or kind == CONJUNCTION
    return kind >= CONTENT and not loose and not (is_first and (kind == kinds_.COPULA or kind == kinds_.PRONOUN))


@step
def _add_span(spans: Array, count: int, mask: int, usable: int) -> int:
    mask &= usable
    if count == len(spans) or mask & (mask - 1) == 0:
        return count
    spans[count] = mask
    return count + 1


@step
def list_spans(window: Array, marker: int, spans: Array) -> int:
    """Spans that hold or touch the marker, with at most one gap: after their first words, or beside the marker."""
    low, high = SIDE, SIDE - 1
    usable = free = hyphens = 0
    while low > SIDE - REACH and window[low - 1, KIND] >= COMMA:
        low -= 1
    while high < SIDE + REACH - 1 and window[high + 1, KIND] >= COMMA:
        high += 1
    for at in range(low, high + 1):
        usable |= np.int64(window[at, KIND] != QUOTE and window[at, KIND] != FILLER) << at
        free |= np.int64(window[at, KIND] >= CONTENT and not ARTICLE <= window[at, KIND] <= kinds_.GENITIVE) << at
        hyphens |= np.int64(window[at, KIND] == kinds_.HYPHEN) << at
    count = 0
    for first in range(min(SIDE + 2, high), low - 1, -1):
        if not _is_edge(window[first, KIND], True):
            continue
        for last in range(max(first + 1, SIDE - 2 if marker != ADJECTIVE else SIDE), high + 1):
            crosses = first < SIDE <= last
            if not _is_edge(window[last, KIND], False) or (crosses and marker == COMMENT and last > SIDE + 2):
                continue
            whole = _bits(first, last)
            # An object pronoun is free material.
            if window[first + 1, KIND] != kinds_.PRONOUN or first + 2 >= last or first >= SIDE:
                count = _add_span(spans, count, whole, usable)
            for start in range(first + 1, first + 3):
                for end in range(start, min(start + 4, SIDE if first < SIDE else last, last)):
                    gap = _bits(start, end)
                    orphan = window[start - 1, KIND] == ARTICLE and window[end + 1, KIND] != CONTENT
                    if (
                        not orphan
                        and usable >> start & usable >> end & 1
                        and gap & free
                        and not (3 << start - 1 | 3 << end) & hyphens
                    ):
                        count = _add_span(spans, count, whole ^ gap, usable)
            if crosses and last > SIDE and window[SIDE, KIND] == CONTENT:
                count = _add_span(spans, count, whole ^ 1 << SIDE, usable)
            if crosses and first < SIDE - 3 and window[SIDE - 1, KIND] == CONTENT:
                count = _add_span(spans, count, whole ^ 1 << SIDE - 1, usable)
    return count


@step
def _describe(network: Network, choice: Choice, at: int, window: Array, symbols: Array, marker: int, mask: int) -> int:
    first, last = trailing_zeros(mask), bit_length(mask) - 1
    left = right = gap = contents = commas = 0
    for k in range(first, last + 1):
        plain = window[k, TAG] or window[k, KIND]
        if not mask >> k & 1:
            gap = gap if window[k, KIND] == QUOTE or window[k, KIND] == FILLER else gap * 64 + plain
        elif k < SIDE:
            left = left * 64 + plain
        else:
            right = right * 64 + plain
        contents += mask >> k & 1 and window[k, KIND] == CONTENT
        commas += window[k, KIND] == COMMA
    second, gap_at = trailing_zeros(mask & mask - 1), trailing_zeros(~mask & _bits(first, last) | 1 << WINDOW - 2)
    start, end = first - SIDE, last - SIDE
    at = add_feature(network, choice, at, 1, marker, start, 0)
    at = add_feature(network, choice, at, 2, marker, end, start >= 0)
    at = add_feature(network, choice, at, 3, symbols[first], start >= 0, marker)
    at = add_feature(network, choice, at, 4, symbols[first - 1], start >= 0, window[first, TAG] or window[first, KIND])
    at = add_feature(network, choice, at, 5, window[first - 2, TAG], window[first - 1, KIND], start >= 0)
    at = add_feature(network, choice, at, 6, symbols[second], window[first, TAG], window[first, KIND])
    at = add_feature(network, choice, at, 7, symbols[last], end < 0, 0)
    at = add_feature(network, choice, at, 8, symbols[last + 1], end == 0, end < 0)
    at = add_feature(network, choice, at, 9, window[last + 1, TAG], window[last + 2, TAG], window[last + 2, KIND])
    at = add_feature(network, choice, at, 10, symbols[last - 1], window[last, TAG], window[last, KIND])
    at = add_feature(network, choice, at, 11, left, marker, 0)
    at = add_feature(network, choice, at, 12, right, marker, start >= 0)
    at = add_feature(network, choice, at, 13, gap, gap_at == SIDE, 0)
    at = add_feature(network, choice, at, 14, contents, commas, marker)
    at = add_feature(network, choice, at, 15, window[first, CAPITAL], window[last, CAPITAL], window[last + 1, CAPITAL])
    at = add_feature(
        network,
        choice,
        at,
        16,
        window[first - 1, KIND] == QUOTE,
        window[last + 1, KIND] == QUOTE,
        window[SIDE, KIND] == QUOTE,
    )
    at = add_feature(network, choice, at, 17, symbols[SIDE - 1], symbols[SIDE - 2], min(max(start, -3), 0))
    at = add_feature(network, choice, at, 18, symbols[SIDE + 1], min(end, 3), marker)
    if gap:
        at = add_feature(network, choice, at, 19, symbols[gap_at], symbols[gap_at - 1], 0)
        at = add_feature(network, choice, at, 20, symbols[trailing_zeros(mask >> gap_at) + gap_at], gap < 64, 0)
    return at


@step
def _skeleton_hash(skeleton: Array, mask: int) -> np.uint64:
    hashed = np.uint64(0)
    while mask:
        word, mask = skeleton[trailing_zeros(mask)], mask & (mask - 1)
        hashed = mix(mix(hashed, word), 1) if word >= 0 else hashed
    return hashed


@kernel
def shortlist(
    network: Network, choice: Choice, windows: Array, markers: Array, skeletons: Array, listed: Array, style: int,
    best: Array, scores: Array, lesson: Lesson | None,
) -> None:  # fmt: skip
    """Fill each row of `best` with the likeliest spans by form alone, and `scores` with their log probabilities.

    Spans whose skeleton's hash is among the sorted `listed` are favoured for a place. A lesson's answers are masks.
    """
    spans, symbols, merit = np.empty(MOST_SPANS, np.int64), np.empty(WINDOW, np.int64), np.empty(MOST_SPANS)
    for i in range(len(windows)):
        window = windows[i]
        count = list_spans(window, markers[i], spans)
        for k in range(WINDOW):
            symbols[k] = (window[k, NAME] or window[k, TAG]) if window[k, TAG] else 32 + window[k, KIND]
        choice.edges[0] = add_feature(network, choice, 0, 0, style, markers[i], 0)
        for k in range(count):
            choice.edges[k + 1] = _describe(network, choice, choice.edges[k], window, symbols, markers[i], spans[k])
        choose_best(network, choice, count)
        if lesson is not None:
            for k in range(count):
                if spans[k] == lesson.answers[i]:
                    learn(network, choice, lesson, count, k, 0)
                    break
            continue
        mass = 1e-30
        for k in range(count):
            mass += np.exp(np.float64(choice.scores[k, 0]))
            hashed = _skeleton_hash(skeletons[i], spans[k]) if len(listed) else np.uint64(0)
            place = np.searchsorted(listed, hashed)
            merit[k] = choice.scores[k, 0] + (4.0 if place < len(listed) and listed[place] == hashed else 0.0)
        for rank in range(min(count, best.shape[1])):
            k = merit[:count].argmax()
            best[i, rank], scores[i, rank], merit[k] = spans[k], choice.scores[k, 0] - np.log(mass), -np.inf


@kernel
def partners_in_lexicon(skeletons: Array, contents: Array, pairs: Array) -> Array:
    """For each cell in a row's mask of `contents`, the mask of those whose words are among its sorted `pairs`."""
    partners = np.zeros(skeletons.shape, np.int64)
    for i in range(len(skeletons)):
        for a in range(WINDOW):
            for b in range(a, WINDOW if contents[i] >> a & 1 else a):
                if contents[i] >> b & 1 and (a == b or skeletons[i, a] != skeletons[i, b]):
                    key = np.int64(skeletons[i, a]) << 32 | skeletons[i, b]
                    at = np.searchsorted(pairs, key)
                    if at < len(pairs) and pairs[at] == key:
                        partners[i, a] |= 1 << b
                        partners[i, b] |= 1 << a
    return partners
