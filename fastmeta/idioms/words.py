"""What a language says of each word in a vocabulary."""

from functools import cached_property

import numpy as np

from ..corpus.contexts import Contractions
from ..corpus.folding import character_classes, fold_word
from ..corpus.sentences import Sentences
from ..corpus.vocabulary import PerWord, Vocabulary
from ..kernels import word_kinds
from ..kernels.jit import Array
from ..support.recipes import Recipe
from .language import WORD_CLASSES, Language

_SYMBOLS = {word_kinds.TERMINAL: ". ! ? ... ..", word_kinds.COMMA: ",", word_kinds.HYPHEN: "-"}
_NOT_IN_SKELETONS = [word_kinds.HYPHEN, *range(word_kinds.ARTICLE, word_kinds.PRONOUN + 1)]


class Words(Recipe):
    """One job's vocabulary, seen through a language."""

    def __init__(self, language: Language) -> None:
        self.language, self.vocabulary = language, Vocabulary(language=language.lemmas or "en")
        classes = {getattr(word_kinds, name.upper()): language.words.get(name, "") for name in WORD_CLASSES}
        classes |= _SYMBOLS | {word_kinds.QUOTE: " ".join(language.quotation_marks)}
        listed = {fold_word(word): kind for kind, words in classes.items() for word in words.split()}
        self._listed_ids, self._listed_kinds = self.vocabulary.ids(list(listed)), np.array(list(listed.values()))
        self.quote, self.stop = self.vocabulary.ids(['"', "."]).tolist()
        self.kinds = PerWord(self.vocabulary, self._describe_kinds, np.uint8)
        self.sentences = Sentences(self.vocabulary, titles=language.words.get("abbreviation", ""))

    def _describe_kinds(self, new: slice) -> Array:
        kinds = word_kinds.plain_kinds(*self.vocabulary.spellings(new), character_classes())
        inside = (new.start <= self._listed_ids) & (self._listed_ids < new.stop)
        kinds[self._listed_ids[inside] - new.start] = self._listed_kinds[inside]
        return kinds

    def names(self, ids: Array) -> Array:
        """A number for each listed word that is the same in every run; 0 for other words."""
        names = np.zeros(int(self._listed_ids.max()) + 2, np.int32)
        named = self._listed_ids[self._listed_kinds != word_kinds.ABBREVIATION]
        names[named] = self.vocabulary.hashes(named) >> np.uint64(40) | np.uint64(1)
        return names.take(ids, mode="clip")

    @cached_property
    def lemmas(self) -> PerWord:
        def describe(new: slice) -> Array:
            return self.vocabulary.ids(self.language.lemmatize(self.vocabulary.words(new)))

        return PerWord(self.vocabulary, describe, np.int32)

    @cached_property
    def skeleton(self) -> PerWord:
        """Lemmas without articles, pronouns and markers: "pulling my proverbial leg" is "pull leg"."""
        single = [tokens[0] for marker in self.language.markers if len(tokens := marker.tokens()) == 1]
        exact, stems = self.vocabulary.ids(single), tuple(word[:-1] for word in single if word.endswith("*"))

        def describe(new: slice) -> Array:
            kinds, lemmas = self.kinds.current()[new], self.lemmas.current()[new].copy()
            lemmas[(kinds > word_kinds.BREAK) & (kinds < word_kinds.CONTENT)] = self.stop
            lemmas[kinds == word_kinds.QUOTE] = self.quote
            lemmas[np.isin(kinds, _NOT_IN_SKELETONS) | np.isin(np.arange(new.start, new.stop), exact)] = -1
            if stems:
                lemmas[[word.startswith(stems) for word in self.vocabulary.words(new)]] = -1
            return lemmas

        return PerWord(self.vocabulary, describe, np.int32)

    @cached_property
    def content(self) -> PerWord:
        """Skeletons without any function word, which bridge small changes: "bull into a china shop"."""

        def describe(new: slice) -> Array:
            kinds = self.kinds.current()[new]
            return np.where(
                (kinds > word_kinds.ABBREVIATION) | (kinds == word_kinds.QUOTE), -1, self.skeleton.current()[new]
            )

        return PerWord(self.vocabulary, describe, np.int32)

    @cached_property
    def contractions(self) -> Contractions:
        return Contractions(self.vocabulary, self.language.lemmas)
