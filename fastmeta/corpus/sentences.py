"""The one sentence splitter."""

import numpy as np

from ..kernels import sentences as roles_
from ..kernels.jit import Array
from .blocks import Block
from .folding import character_classes
from .grammar import grammar_of
from .vocabulary import Vocabulary

_MARKS = {
    roles_.FULL_STOP: ".",
    roles_.ELLIPSIS: ".. ... .... .....",
    roles_.EXCLAMATION: "! ? 。 ؟ ۔ । ॥ ։ ።",
    roles_.PAUSE: ", ; :",
    roles_.QUOTE: "\" '",
    roles_.OPENING: "( [ { ¿ ¡ 「 『",
    roles_.CLOSING: ") ] } 」 』",
}
# Text without stops is quoted only this many tokens to each side, which a chunk's overlap always holds.
_LONGEST_HALF_SENTENCE = 60


class Sentences:
    """Splits the blocks of one vocabulary.

    language: simplemma's code; by default the vocabulary's. titles: more words after which a full stop ends nothing.
    """

    def __init__(self, vocabulary: Vocabulary, language: str | None = None, titles: str = "") -> None:
        listed = grammar_of(language or vocabulary.language).sentences
        known = f"{listed.abbreviations} {listed.before_numbers}".split()
        all_titles = [*listed.titles.split(), *(word for word in titles.lower().split() if word not in known)]
        words = {role: marks.split() for role, marks in _MARKS.items()} | {
            roles_.TITLE: [word for word in all_titles if "." not in word],
            roles_.ABBREVIATION: listed.abbreviations.split(),
            roles_.BEFORE_NUMBER: listed.before_numbers.split(),
            roles_.OPENER: listed.openers.split(),
        }
        ids = {role: vocabulary.ids(each) for role, each in words.items()}
        self._roles = np.zeros(max(each.max(initial=0) for each in ids.values()) + 1, np.uint16)
        for role, each in ids.items():
            self._roles[each] |= role
        pairs = [word.split(".") for word in all_titles if word.count(".") == 1]
        self._dotted = vocabulary.ids([half for pair in pairs for half in pair]).reshape(-1, 2)
        self._ordinals = listed.ordinals

    def __call__(self, block: Block) -> Array:
        """Each token's sentence, as a rising int32. Each paragraph's end has a number to itself."""
        tokens = block.chunk.text, block.starts, block.ends, block.ids
        return roles_.number_sentences(*tokens, self._roles, character_classes(), self._dotted, self._ordinals)

    def around(self, block: Block, firsts: Array, lasts: Array, numbers: Array | None = None) -> tuple[Array, Array]:
        """Widen ranges of tokens, each from a first to a last one, to their sentences.

        numbers: the block's sentences, if the caller has split it already.
        """
        if not len(firsts):
            return firsts, lasts
        numbers = self(block) if numbers is None else numbers
        opening, closing = numbers.searchsorted(numbers[firsts]), numbers.searchsorted(numbers[lasts], "right") - 1
        return np.maximum(opening, firsts - _LONGEST_HALF_SENTENCE), np.minimum(closing, lasts + _LONGEST_HALF_SENTENCE)

    def spans(self, block: Block, firsts: Array, lasts: Array, numbers: Array | None = None) -> Array:
        """Like `around`, as rows of byte offsets."""
        opening, closing = self.around(block, firsts, lasts, numbers)
        return np.stack([block.starts[opening], block.ends[closing]], 1)
