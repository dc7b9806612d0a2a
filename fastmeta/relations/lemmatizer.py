"""Lemmas for tagged words: those seen in training, else a learned change of ending."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from os.path import commonprefix

from ..corpus.lemmas import lemmatize

_LONGEST_ENDING = 5


def _endings(word: str, tag: int) -> Iterator[str]:
    return (f"{tag} {word[start:]}" for start in range(max(len(word) - _LONGEST_ENDING, 1), len(word) + 1))


@dataclass
class Lemmatizer:
    """`rules` maps "tag ending" to the letters to cut and to add; `exceptions` maps "tag word" to its lemma.

    With a `language`, its dictionary is asked before a rule changes a word.
    """

    rules: dict[str, tuple[int, str]]
    exceptions: dict[str, str]
    language: str | None

    def __call__(self, word: str, tag: int) -> str:
        if lemma := self.exceptions.get(f"{tag} {word}"):
            return lemma
        cut, added = next(filter(None, map(self.rules.get, _endings(word, tag))), (0, ""))
        if not (cut or added) or not word.isalpha():
            return word
        if self.language and (listed := lemmatize([word], self.language)[0]) != word:
            return listed
        return word[: len(word) - cut] + added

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
