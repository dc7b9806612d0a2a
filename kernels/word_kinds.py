"""The word classes that a language file lists, and the sentence ends that follow from them."""

import numpy as np

from .jit import Array, kernel, step
from .tokenize import LOWER, MARK, character

(
    BREAK, TERMINAL, PUNCTUATION, COMMA, HYPHEN, QUOTE, CONTENT, ABBREVIATION, ARTICLE, FILLER, POSSESSIVE, GENITIVE,
    PRONOUN, DETERMINER, COPULA, CONJUNCTION, PREPOSITION, PARTICLE, AUXILIARY,
) = range(19)  # fmt: skip
_LONGEST_HALF_SENTENCE = 50


@kernel
def plain_kinds(text: Array, starts: Array, ends: Array, classes: Array) -> Array:
    kinds = np.empty(len(starts), np.uint8)
    for i in range(len(starts)):
        kinds[i] = CONTENT if character(text, starts[i], classes)[0] <= MARK else PUNCTUATION
        if ends[i] == starts[i]:
            kinds[i] = BREAK
    return kinds


@step
def _opens_sentence(text: Array, starts: Array, ends: Array, ids: Array, kinds: Array, classes: Array, at: int) -> bool:
    if ids[at] == 0 or ids[at - 1] == 0:
        return True
    stop = at - 1 - (kinds[ids[at - 1]] == QUOTE and starts[at - 1] == ends[at - 2])
    if kinds[ids[stop]] != TERMINAL or starts[at] == ends[at - 1] or kinds[ids[at]] == TERMINAL:
        return False
    shortened = kinds[ids[stop - 1]] == ABBREVIATION or ends[stop - 1] - starts[stop - 1] == 1
    return not (shortened and text[starts[stop]] == 46) and character(text, np.int64(starts[at]), classes)[0] != LOWER


@kernel
def sentence_bounds(
    text: Array, starts: Array, ends: Array, ids: Array, kinds: Array, classes: Array, firsts: Array, lasts: Array
) -> tuple[Array, Array]:
    """Widen each range of tokens to its sentence."""
    firsts, lasts = firsts.copy(), lasts.copy()
    for i in range(len(firsts)):
        for _ in range(_LONGEST_HALF_SENTENCE):
            if _opens_sentence(text, starts, ends, ids, kinds, classes, firsts[i]):
                break
            firsts[i] -= 1
        for _ in range(_LONGEST_HALF_SENTENCE):
            if _opens_sentence(text, starts, ends, ids, kinds, classes, lasts[i] + 1):
                break
            lasts[i] += 1
    return firsts, lasts
