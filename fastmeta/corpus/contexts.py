"""Tokens whose lemma depends on where they stand: contractions, and nouns that only a capital tells from verbs."""

from typing import NamedTuple

import numpy as np

from ..kernels.contexts import capitalised, with_inserted
from ..kernels.jit import Array
from ..kernels.phrase_trie import places_of
from .blocks import Block
from .folding import character_classes
from .grammar import grammar_of
from .lemmas import AS_NOUN, lemmas_of
from .vocabulary import PerWord, Vocabulary

# Joins the words that a contraction may stand for, in "is|has". No token holds both letters and this.
EITHER = "|"


class _WordList:
    """Words with spaces between them, where "*ed" is any with that ending. An empty list holds every word."""

    def __init__(self, vocabulary: Vocabulary, words: str) -> None:
        self._vocabulary, self._ids = vocabulary, vocabulary.ids(words.split())
        self._endings = [np.frombuffer(word[1:].encode(), np.uint8) for word in words.split() if word.startswith("*")]

    def holds(self, ids: Array) -> Array:
        is_held = (ids[:, None] == self._ids).any(1) | (not len(self._ids))
        for ending in self._endings:
            text, starts, ends = self._vocabulary.spellings(ids)
            last_bytes = text[ends[:, None] + np.arange(-len(ending), 0)]
            is_held |= (last_bytes == ending).all(1) & (ends - starts > len(ending))
        return is_held


class _Rule(NamedTuple):
    """A `Contraction` in word ids."""

    short: int
    full: Array
    after: _WordList
    before: _WordList


class Contractions:
    """Spells out a language's contractions, which are its `words`.

    One that stands for a single word keeps its spelling too, as "is|'s", for a pattern that has less context.
    """

    def __init__(self, vocabulary: Vocabulary, language: str | None) -> None:
        contractions = grammar_of(language).contractions
        self.words = {each.short for each in contractions}
        self._rules = [
            _Rule(
                vocabulary.id(short),
                vocabulary.ids(full.split() if " " in full else [full + EITHER + short]),
                _WordList(vocabulary, after),
                _WordList(vocabulary, before),
            )
            for short, full, after, before in contractions
        ]
        shorts = [rule.short for rule in self._rules]
        self._is_short = PerWord(vocabulary, lambda new: np.isin(np.arange(new.start, new.stop), shorts), np.bool_)

    def spelled_out(self, ids: Array) -> tuple[Array, Array]:
        """The new ids, and the rising places before which words were added. `ids` starts and ends with 0."""
        places = places_of(ids, self._is_short.current()) if self._rules else np.zeros(0, np.int64)
        if not len(places):
            return ids, places
        full_ids, gaps, added = ids.copy(), [places[:0]], [ids[:0]]
        for short, full, after, before in self._rules:
            if len(fits := places[full_ids[places] == short]):
                fits = fits[after.holds(ids[fits - 1])]
                fits = fits[before.holds(ids[fits + 1])]
                full_ids[fits] = full[0]
                gaps.append(np.repeat(fits + 1, len(full) - 1))
                added.append(np.tile(full[1:], len(fits)))
        order = np.argsort(where := np.concatenate(gaps), kind="stable")
        return with_inserted(full_ids, where[order], np.concatenate(added)[order]), where[order]


class Nouns:
    """Where a language writes its nouns with a capital, marks those that could otherwise be taken for other words."""

    def __init__(self, vocabulary: Vocabulary, language: str | None) -> None:
        def describe(new: slice) -> Array:
            differs = lemmas_of(language or "").differs_as_noun
            words = vocabulary.words(new)
            return vocabulary.ids([word + AS_NOUN * (word not in openers and differs(word)) for word in words])

        # The dictionary has a noun for many a function word: "das Aber".
        openers = set(grammar_of(language).sentences.openers.split())
        is_needed = grammar_of(language).capitalises_nouns and vocabulary.fold
        self._as_noun = PerWord(vocabulary, describe, np.uint32) if is_needed else None

    def marked(self, block: Block, even_first: bool = False) -> Array:
        """The block's ids, with those of such nouns replaced.

        even_first: also take a sentence's first word for a noun, where only its likeliest lemma counts.
        """
        if not self._as_noun:
            return block.ids
        ids = block.ids.copy()
        nouns = capitalised(block.chunk.text, block.starts, block.ends, ids, character_classes(), even_first)
        ids[nouns] = self._as_noun.current()[ids[nouns]]
        return ids
