"""The lemmas that a word can have, whatever its context.

simplemma's dictionary gives each form one lemma, which may be another word's ("lives": live) or archaic ("growing":
growe). So it is taken as evidence. Further lemmas come from a language's irregular forms, and from its paradigms:
a form belongs to a lemma if the dictionary gives that lemma to another form of the same paradigm.
"""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Set
from functools import cache
from itertools import chain

from ..support.errors import FastmetaError
from .folding import fold_word, unfolded
from .grammar import grammar_of, word_ranks

# Ends a word that is written with a noun's capital. No token holds both letters and this.
AS_NOUN = "^"
# A lemma that is this many times further down the ranks than its form is not in use, unless it is a common word.
_RARER_THAN_ITS_FORM, _COMMON_RANK = 4, 12_000
# In letters. The dictionary also doubles the consonants of longer words, as in "developped".
_SHORTEST_LEMMA, _ONE_SYLLABLE = 2, 4
# In letters. Shorter parts fit by chance, and a longer token is no word.
_SHORTEST_PART, _LONGEST_COMPOUND = 4, 64
# A lemma that a word's ending allows, its stem, and the endings of its other forms.
_Guess = tuple[str, str, set[str]]


@cache
def lemma_dictionary(language: str) -> Mapping[str, str]:
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory

    try:
        return DefaultDictionaryFactory().get_dictionary(language)
    except ValueError:
        raise FastmetaError(f"no lemmas for the language {language!r}; use one of simplemma's codes") from None


def _lemmas_of_forms(lines: str) -> dict[str, list[str]]:
    """From "lemma form form, lemma form"."""
    lemmas = defaultdict(list)
    for lemma, *forms in map(str.split, lines.split(",")):
        for form in forms:
            lemmas[form].append(lemma)
    return dict(lemmas)


class Lemmas:
    """Of one language. Words and lemmas are folded."""

    def __init__(self, language: str) -> None:
        grammar = grammar_of(language)
        self._find, self._ranks = lemma_dictionary(language).get, word_ranks(language)
        self.irregular = {name: _lemmas_of_forms(lines) for name, lines in grammar.irregular.items()}
        self._any_irregular = _lemmas_of_forms(",".join(grammar.irregular.values())) if grammar.irregular else {}
        self.uninflected, self._mostly_lemmas = set(grammar.uninflected.split()), set(grammar.mostly_lemmas.split())
        self._has_compounds = grammar.joins_compounds
        # From a form's ending, and then its lemma's, to the endings of the paradigm's other forms.
        self._paradigms: dict[str, dict[str, set[str]]] = {}
        self._form_endings = defaultdict[str, set[str]](set)
        for paradigm in grammar.paradigms:
            base, *endings = (ending.strip("-") for ending in paradigm.split())
            self._form_endings[base].update(endings)
            for ending in endings:
                self._paradigms.setdefault(ending, {}).setdefault(base, set()).update(set(endings) - {ending})
        self._endings = tuple(self._paradigms)
        self._ending_sizes = sorted(set(map(len, self._endings)), reverse=True)

    def _listed(self, spellings: Iterable[str]) -> list[str]:
        return [fold_word(lemma) for lemma in map(self._find, spellings) if lemma and lemma.isalpha()]

    def is_word(self, word: str) -> bool:
        return word in self._ranks or any(map(self._find, unfolded(word)))

    def _rank(self, word: str) -> int:
        return self._ranks.get(word, len(self._ranks))

    def is_in_use(self, lemma: str, form: str) -> bool:
        """False for a lemma that is far rarer than its form, as archaic spellings are."""
        return self._rank(lemma) <= max(_COMMON_RANK, _RARER_THAN_ITS_FORM * self._rank(form))

    def _by_ending(self, word: str, among: Container[str] | None) -> list[_Guess]:
        guesses = []
        for size in self._ending_sizes if word.endswith(self._endings) else ():
            stem, ending = word[: len(word) - size], word[len(word) - size :]
            # An ending does not repeat the stem's last letter: "loss" is no plural.
            if size < len(word) and ending in self._paradigms and not ending.startswith(stem[-1]):
                guesses += [
                    (lemma, stem, others)
                    for base, others in self._paradigms[ending].items()
                    if len(lemma := stem + base) >= _SHORTEST_LEMMA and (among is None or lemma in among)
                ]
        return guesses

    def _is_borne_out(self, lemma: str, stem: str, others: set[str], is_unexplained: bool) -> bool:
        """A paradigm of two has no other form, and counts only for a word to which the dictionary gives no other."""
        if not others:
            return is_unexplained and self.is_word(lemma)
        return any(self._find(stem + ending) == lemma for ending in others)

    def _of_unlisted(self, word: str, guesses: list[_Guess]) -> list[str]:
        """Its ending is all the evidence, so only a lemma that is a known word comes before the word itself."""
        lemmas = [lemma for lemma, _, _ in guesses]
        known = [lemma for lemma in lemmas if lemma in self._ranks and self.is_in_use(lemma, word)]
        return [*sorted(known, key=self._rank), word, *lemmas]

    def _of_listed(self, word: str, listed: list[str], guesses: list[_Guess]) -> list[str]:
        is_unexplained = all(lemma == word or not self.is_in_use(lemma, word) for lemma in listed)
        lemmas = listed + [guess[0] for guess in guesses if self._is_borne_out(*guess, is_unexplained)]
        if not self._ranks:
            return lemmas
        # The dictionary may give a whole paradigm to an archaic spelling: "fixe", "exemplifie".
        if word not in listed and not any(lemma in self._ranks and self.is_in_use(lemma, word) for lemma in listed):
            lemmas += [
                lemma for lemma, stem, _ in guesses if self.is_word(lemma) and not self._doubles(lemma, stem, word)
            ]
        return sorted(
            lemmas, key=lambda lemma: (not self.is_in_use(lemma, word), lemma == word, lemma not in self._ranks)
        )

    def _doubles(self, lemma: str, stem: str, form: str) -> bool:
        """Whether the lemma would double its last letter in this form, so that "moped" is not of "mop"."""
        doubled = lemma + lemma[-1] + form[len(lemma) :]
        is_listed = len(lemma) <= _ONE_SYLLABLE and self._find(doubled) == lemma
        return lemma == stem and (is_listed or doubled in self._ranks)

    def of(self, word: str, among: Container[str] | None = None) -> list[str]:
        """The lemmas that it can have, the likeliest first. Those not `among` some may be left out, to save time."""
        if word in self._any_irregular:
            listed = self._listed([word])
            regular = self._of_listed(word, listed, self._by_ending(word, among)) if listed else []
            lemmas = [*self._any_irregular[word], *(lemma for lemma in regular if self.is_in_use(lemma, word))]
        elif not word.isalpha() or word in self.uninflected:
            is_noun = word.endswith(AS_NOUN) and word[:-1].isalpha()
            return (self._of_noun(word[:-1]) or self.of(word[:-1], among)) if is_noun else [word]
        else:
            listed, guesses = self._listed(unfolded(word)), self._by_ending(word, among)
            if not listed and self._has_compounds:
                listed = self._of_compound(word)
            if not listed and not guesses:
                return [word]
            lemmas = self._of_listed(word, listed, guesses) if listed else self._of_unlisted(word, guesses)
        return list(dict.fromkeys([word, *lemmas] if word in self._mostly_lemmas else lemmas))

    def likeliest(self, word: str) -> str:
        # Without ranks, no guess comes before the dictionary's answer.
        return self.of(word, None if self._ranks else ())[0]

    def _forms(self, lemma: str) -> Iterator[str]:
        """What it would be in each paradigm that fits it."""
        for base, endings in self._form_endings.items():
            if lemma.endswith(base):
                yield from map(lemma.removesuffix(base).__add__, endings)

    def sieve(self, lemmas: Set[str]) -> Callable[[str], bool]:
        """A quick test, which every word that has one of these lemmas passes, and few others."""
        forms, find = {*lemmas, *self._any_irregular, *chain.from_iterable(map(self._forms, lemmas))}, self._find
        spelled = {spelling for lemma in lemmas if lemma for spelling in (*unfolded(lemma), lemma.upper())}

        unlisted = (lemma for lemma in lemmas if self._has_compounds and lemma and not self.is_word(lemma))
        openings = {lemma[:_SHORTEST_PART] for lemma in unlisted}

        def passes(word: str) -> bool:
            if openings and word[:_SHORTEST_PART] in openings:
                return True
            return word in forms or (word.isalpha() and not spelled.isdisjoint(map(find, unfolded(word))))

        return passes

    def choose(self, word: str, word_class: str, guess: str) -> str:
        """The lemma of an inflected "noun" or "verb", or of some "other" word, given a tagger's `guess` at it."""
        if word in self.uninflected:
            return word
        if irregular := self.irregular.get(word_class, {}).get(word):
            return guess if guess in irregular else irregular[0]
        if guess == word:
            return word
        lemmas = self.of(word)
        # Those of another class count last, but they do count, as the tag may be wrong: "wives" is hardly a verb.
        irregular = self._any_irregular.get(word, [])
        known = [lemma for lemma in lemmas if lemma != word and self.is_word(lemma)]
        known = [lemma for lemma in known if lemma in self._ranks and self.is_in_use(lemma, word)] or known
        known.sort(key=irregular.__contains__)
        if guess in known or (not known and (self.is_word(guess) or not self._listed([word]))):
            return guess
        return known[0] if known else word

    def _of_compound(self, word: str) -> list[str]:
        """It inflects as the longest noun that it ends with."""
        for at in range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1) if len(word) <= _LONGEST_COMPOUND else ():
            if heads := self._of_noun(word[at:]):
                return [word[:at] + head for head in heads]
        return []

    def _of_noun(self, word: str) -> list[str]:
        return self._listed(spelling for spelling in unfolded(word) if spelling[0].isupper())

    def differs_as_noun(self, word: str) -> bool:
        """Whether a capital would rule out some of its lemmas: "Sucht" is no form of "suchen"."""
        return word.isalpha() and bool(nouns := self._of_noun(word)) and set(nouns) != set(self.of(word))

    def is_lemma(self, word: str) -> bool:
        """Whether it is a lemma itself, as "saw" is: the dictionary gives it to "saws"."""
        return word in self.of(word, ()) or any(word in self._listed(unfolded(form)) for form in self._forms(word))


@cache
def lemmas_of(language: str) -> Lemmas:
    return Lemmas(language)


def lemmatize(words: Iterable[str], language: str) -> list[str]:
    """Each folded word's likeliest lemma, folded."""
    return list(map(lemmas_of(language).likeliest, words))


def first_edition_lemmas(words: Iterable[str], language: str) -> list[str]:
    """The dictionary's one answer for each word, which is what an index of the first edition holds."""
    find = lemma_dictionary(language).get
    return [fold_word(lemma) if word.isalpha() and (lemma := find(word, "")).isalpha() else word for word in words]
