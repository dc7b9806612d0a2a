"""Lemmas for tagged words: those seen in training, else a learned change of ending."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from os.path import commonprefix

from ..corpus.grammar import word_ranks
from ..corpus.lemmas import lemmas_of
from ..kernels import tagger

_LONGEST_ENDING = 5
_CLASSES = dict.fromkeys(range(tagger.NOUN, tagger.PROPN + 1), "noun")
_CLASSES |= dict.fromkeys(range(tagger.VERB_PRESENT, tagger.VERB_PARTICIPLE + 1), "verb")
_INFLECTED = (tagger.NOUN_PLURAL, tagger.VERB_PAST, tagger.VERB_ING, tagger.VERB_PARTICIPLE)


def _endings(word: str, tag: int) -> Iterator[str]:
    return (f"{tag} {word[start:]}" for start in range(max(len(word) - _LONGEST_ENDING, 1), len(word) + 1))


@dataclass
class Lemmatizer:
    """`rules` maps "tag ending" to the letters to cut and to add; `exceptions` maps "tag word" to its lemma.

    With a `language`, what they give is only a guess, which chooses among the lemmas that the word can have.
    """

    rules: dict[str, tuple[int, str]]
    exceptions: dict[str, str]
    language: str | None

    def _learned(self, word: str, tag: int) -> str:
        if lemma := self.exceptions.get(f"{tag} {word}"):
            return lemma
        cut, added = next(filter(None, map(self.rules.get, _endings(word, tag))), (0, ""))
        return word[: len(word) - cut] + added if word.isalpha() else word

    def __call__(self, word: str, tag: int) -> str:
        guess = self._learned(word, tag)
        if not self.language or not word.isalpha() or (guess == word and tag not in _INFLECTED):
            return guess
        # Only ranks by frequency can tell that a lemma which was seen is wrong.
        if f"{tag} {word}" in self.exceptions and not word_ranks(self.language):
            return guess
        return lemmas_of(self.language).choose(word, _CLASSES.get(tag, "other"), guess)

    @classmethod
    def learn(cls, seen: Counter[tuple[str, int, str]], language: str | None) -> "Lemmatizer":
        """`seen` counts (word, tag, lemma)."""
        likeliest = {(word, tag): lemma for (word, tag, lemma), _ in reversed(seen.most_common())}
        changes: defaultdict[str, Counter[tuple[int, str]]] = defaultdict(Counter)
        for (word, tag), lemma in likeliest.items():
            stem = len(commonprefix([word, lemma]))
            for ending in _endings(word, tag) if word.isalpha() else ():
                fits = len(word) - stem <= len(ending.partition(" ")[2])
                changes[ending][(len(word) - stem, lemma[stem:]) if fits else (0, "")] += 1
        rules = {ending: votes.most_common(1)[0][0] for ending, votes in changes.items() if votes.total() >= 4}
        plain = cls(rules, {}, language)
        exceptions = {f"{tag} {word}": lemma for (word, tag), lemma in likeliest.items() if plain(word, tag) != lemma}
        return cls(rules, exceptions, language)
