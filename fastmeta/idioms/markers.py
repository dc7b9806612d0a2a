"""Finds a language's markers in a block."""

from typing import NamedTuple

import numpy as np

from ..corpus.blocks import Block
from ..corpus.vocabulary import PerWord
from ..kernels import phrase_trie
from ..kernels.jit import Array
from ..kernels.word_kinds import COMMA, PUNCTUATION
from .words import Words


class Marks(NamedTuple):
    """Each occurrence's marker, first token and last token. `befores` and `afters` are the tokens next to it."""

    markers: Array
    firsts: Array
    lasts: Array
    befores: Array
    afters: Array

    def where(self, wanted: Array) -> "Marks":
        return Marks(*(column[wanted] for column in self))


class MarkerFinder:
    def __init__(self, words: Words) -> None:
        self._words = words
        patterns = [marker.tokens() for marker in words.language.markers]
        self._tokens = sorted({token for pattern in patterns for token in pattern})
        self._patterns = [[self._tokens.index(token) for token in pattern] for pattern in patterns]
        # A marker is sought by its longest word, which is likely its rarest.
        self._anchors = [pattern.index(max(pattern, key=len)) for pattern in patterns]
        self._ids = words.vocabulary.ids(self._tokens)
        self._bits = PerWord(words.vocabulary, self._describe, np.uint8)
        anchors = sorted({pattern[anchor] for pattern, anchor in zip(self._patterns, self._anchors, strict=True)})
        self._is_anchor = PerWord(words.vocabulary, lambda new: self._matching(new)[:, anchors].any(1), np.bool_)

    def _describe(self, new: slice) -> Array:
        matching = np.arange(new.start, new.stop)[:, None] == self._ids
        for column, token in enumerate(self._tokens):
            if token.endswith("*"):
                matching[:, column] = [word.startswith(token[:-1]) for word in self._words.vocabulary.words(new)]
        return np.packbits(matching, 1)

    def _matching(self, ids: Array | slice) -> Array:
        return np.unpackbits(self._bits.current()[ids], -1).view(bool)

    def find(self, block: Block) -> Marks:
        """All markers, context included. Of two that overlap, the one that starts first or is listed first stands."""
        ids, found = block.ids, [np.zeros((3, 0), np.int64)]
        places = phrase_trie.places_of(ids, self._is_anchor.current())
        at_places = self._matching(ids[places])
        for number, (pattern, anchor) in enumerate(zip(self._patterns, self._anchors, strict=True)):
            firsts = places[at_places[:, pattern[anchor]]] - anchor
            if len(firsts):
                tokens = ids.take(firsts[:, None] + np.arange(len(pattern)), mode="clip")
                firsts = firsts[self._matching(tokens)[:, np.arange(len(pattern)), pattern].all(1)]
                found.append(np.stack([np.full_like(firsts, number), firsts, firsts + len(pattern) - 1]))
        joined = np.hstack(found)
        markers, firsts, lasts = joined[:, np.argsort(joined[1], kind="stable")]
        is_comment = np.array([marker.kind == "comment" for marker in self._words.language.markers], bool)[markers]
        before, after = (self._words.kinds.current()[ids[at]] for at in (firsts - 1, lasts + 1))
        # The commas around a comment, and brackets or dashes around any marker, are part of it.
        enclosed = (before == PUNCTUATION) & (after == PUNCTUATION)
        befores, afters = (enclosed | (is_comment & (kind == COMMA)) for kind in (before, after))
        marks = Marks(markers, firsts, lasts, firsts - 1 - befores, lasts + 1 + afters)
        return marks.where(firsts > np.maximum.accumulate(np.append(-1, lasts))[:-1])

    def find_own(self, block: Block) -> Marks:
        marks = self.find(block)
        return marks.where((marks.firsts >= block.first) & (marks.firsts < block.last))
