"""The word classes that a language file lists."""

import numpy as np

from .jit import Array, kernel
from .tokenize import MARK, character

(
    BREAK, TERMINAL, PUNCTUATION, COMMA, HYPHEN, QUOTE, CONTENT, ABBREVIATION, ARTICLE, FILLER, POSSESSIVE, GENITIVE,
    PRONOUN, DETERMINER, COPULA, CONJUNCTION, PREPOSITION, PARTICLE, AUXILIARY,
) = range(19)  # fmt: skip


@kernel
def plain_kinds(text: Array, starts: Array, ends: Array, classes: Array) -> Array:
    kinds = np.empty(len(starts), np.uint8)
    for i in range(len(starts)):
        kinds[i] = CONTENT if character(text, starts[i], classes)[0] <= MARK else PUNCTUATION
        if ends[i] == starts[i]:
            kinds[i] = BREAK
    return kinds
