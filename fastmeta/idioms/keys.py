"""Which words of a text match which words of the patterns: those that share a key, of which the trie is made."""

from collections import defaultdict
from collections.abc import Callable, Container, Sequence

import numpy as np

from ..corpus.contexts import EITHER
from ..corpus.grammar import grammar_of
from ..corpus.lemmas import AS_NOUN, lemmas_of
from ..corpus.vocabulary import PerWord
from ..kernels.jit import Array
from .words import Words


class Keys:
    """`view` is "spellings", "lemmas", or "lemmas_but_articles", which takes all articles as one.

    A pattern's word that can be a lemma is its own key, so that "rose" matches "roses"; it also matches the forms of
    its likeliest lemma, "rise". Any other has that lemma as its key. A text's word has the keys of all its lemmas.
    """

    def __init__(self, words: Words, wanted: Sequence[str], view: str) -> None:
        self._words, self._is_exact = words, view == "spellings"
        articles = words.language.words.get("article", "").split() if view == "lemmas_but_articles" else []
        self._articles = dict.fromkeys(articles, articles[:1])
        self._has_nouns_by_case = grammar_of(words.language.lemmas).capitalises_nouns
        distinct = list(dict.fromkeys(wanted))
        meanings = list(map(self._stands_for, distinct))
        self.of_word = dict(zip(distinct, words.vocabulary.ids([each[0] for each in meanings]).tolist(), strict=True))
        self.likeliest = {word: each[-1] for word, each in zip(distinct, meanings, strict=True)}
        self._of_lemma = defaultdict[str, set[int]](set)
        for word, lemmas in zip(distinct, meanings, strict=True):
            for lemma in lemmas:
                self._of_lemma[lemma].add(self.of_word[word])
        self._own_key = {each[0]: self.of_word[word] for word, each in zip(distinct, meanings, strict=True)}
        self._may_match = self._sieve()
        self._numbers: dict[tuple[int, ...], int] = {(): 0}
        self._sets = np.zeros((1, 1), np.int32)
        self._set_of = PerWord(words.vocabulary, self._describe, np.int32)

    def _lemmas(self, word: str, among: Container[str] | None = None) -> list[str]:
        """A contraction that its context has not spelled out is none: the 's of an owner, the "ca" of a date."""
        if self._is_exact or word in self._words.contractions.words:
            return [word]
        if EITHER in word[1:]:
            return [lemma for each in word.split(EITHER) for lemma in (*self._lemmas(each), each)]
        return self._articles.get(word) or self._words.language.lemmas_of(word, among)

    def _stands_for(self, word: str) -> list[str]:
        """The name of its key, and then any other lemmas that it matches, the likeliest last."""
        if EITHER in word[1:] and not self._is_exact:
            # Only its likeliest reading inflects, or "I'd say" would match "I have said".
            likeliest, *others = word.split(EITHER)
            return [word, *others, self._lemmas(likeliest)[0]]
        likeliest, language = self._lemmas(word)[0], self._words.language
        is_settled = likeliest == word or word in self._articles or word in language.lemma_overrides
        if is_settled or not language.lemmas or not lemmas_of(language.lemmas).is_lemma(word):
            return [likeliest]
        # The dictionary's likelier lemma is then just that of the spelling in lower case: "hausen" for "Haus".
        return [word] if self._has_nouns_by_case and word in self._lemmas(word + AS_NOUN) else [word, likeliest]

    def _sieve(self) -> Callable[[str], bool]:
        """Most words of a corpus match nothing, and need not be lemmatised to know it."""
        language = self._words.language
        if self._is_exact:
            return self._of_lemma.__contains__
        if language.lemma_endings or not language.lemmas:
            return bool
        passes, odd = (
            lemmas_of(language.lemmas).sieve(self._of_lemma.keys()),
            {*language.lemma_overrides, *self._articles},
        )
        return lambda word: passes(word) or word in odd or AS_NOUN in word or EITHER in word

    def _number(self, word: str) -> int:
        lemmas = [*self._lemmas(word, self._of_lemma), word.removesuffix(AS_NOUN)]
        if self._of_lemma.keys().isdisjoint(lemmas):
            return 0
        # The likeliest lemma's own key comes first, so that of two entries that match, that one is found first.
        own = [self._own_key[lemma] for lemma in lemmas if lemma in self._own_key]
        others = sorted({key for lemma in lemmas for key in self._of_lemma.get(lemma, ())})
        return self._numbers.setdefault(tuple(dict.fromkeys(own + others)), len(self._numbers))

    def _describe(self, new: slice) -> list[int]:
        numbers = [self._number(word) if self._may_match(word) else 0 for word in self._words.vocabulary.words(new)]
        if len(self._numbers) > len(self._sets):
            width = max(map(len, self._numbers)) + 1
            self._sets = np.array([keys + (0,) * (width - len(keys)) for keys in self._numbers], np.int32)
        return numbers

    def current(self) -> tuple[Array, Array]:
        """For each word id, a row of the second array. That row is the word's keys, and then zeros."""
        set_of = self._set_of.current()
        return set_of, self._sets
