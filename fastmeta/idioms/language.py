"""A language file, and what it says of each word in a vocabulary."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..corpus.blocks import Block, split_words
from ..corpus.folding import character_classes, fold_word
from ..corpus.lemmas import lemma_dictionary, lemmatize
from ..corpus.vocabulary import PerWord, Vocabulary
from ..data import FOLDER
from ..kernels import word_kinds
from ..kernels.jit import Array
from ..support.errors import FastmetaError, require_choice
from ..support.outputs import StrPath
from ..support.recipes import Recipe
from ..support.text_files import language_file, read_lines

MARKER_KINDS = ("adjective", "adverb", "comment")
WORD_CLASSES = (
    "abbreviation", "article", "filler", "possessive", "genitive", "pronoun", "determiner", "copula", "conjunction",
    "preposition", "particle", "auxiliary",
)  # fmt: skip
LONGEST_MARKER = 6
_SYMBOLS = {word_kinds.TERMINAL: ". ! ? ... ..", word_kinds.COMMA: ",", word_kinds.HYPHEN: "-"}
_NOT_IN_SKELETONS = [word_kinds.HYPHEN, *range(word_kinds.ARTICLE, word_kinds.PRONOUN + 1)]


class Marker(NamedTuple):
    """In `words`, a final * stands for any ending."""

    words: str
    kind: str = "adjective"
    reliability: float = 0.5

    @classmethod
    def parse(cls, option: str) -> "Marker":
        """From WORDS[:KIND][:RELIABILITY]. Several words are a comment unless the kind is given."""
        words, *rest = option.split(":")
        marker = cls(words.strip(), "comment" if " " in words.strip() else "adjective")
        for part in rest:
            is_number = part.replace(".", "", 1).isdigit()
            marker = marker._replace(reliability=float(part)) if is_number else marker._replace(kind=part)
        return marker

    def tokens(self) -> list[str]:
        return " ".join(split_words([self.words])[0]).replace(" *", "*").split()


@dataclass
class Language:
    markers: list[Marker]
    words: dict[str, str] = field(default_factory=dict)
    slots: dict[str, list[str]] = field(default_factory=dict)
    quotation_marks: list[str] = field(default_factory=lambda: ['"'])
    lemmas: str | None = None
    lemma_overrides: dict[str, str] = field(default_factory=dict)
    lemma_endings: dict[str, list[str]] = field(default_factory=dict)
    infinitive_endings: list[str] = field(default_factory=list)
    verbal_noun_endings: list[str] = field(default_factory=list)
    extractor: str | None = None
    background: str | None = None

    def __post_init__(self) -> None:
        for marker in self.markers:
            require_choice("a marker's kind", marker.kind, MARKER_KINDS)
            if (
                not 0 < marker.reliability <= 1
                or not 0 < len(marker.tokens()) <= LONGEST_MARKER
                or "*" in marker.tokens()
            ):
                limits = f"one to {LONGEST_MARKER} words and a reliability from 0 to 1"
                raise FastmetaError(f"the marker {marker.words!r} needs {limits}")
        for name in self.words:
            require_choice("a word class", name, WORD_CLASSES)
        for name in self.slots:
            require_choice("a slot", name, ("possessive", "phrase"))

    def folder(self, kind: str) -> Path | None:
        """Of its "extractor" or "background", which is a name in the package's data or an absolute path."""
        return FOLDER / f"{kind}s" / getattr(self, kind) if getattr(self, kind) else None

    def lemmatize(self, words: list[str]) -> list[str]:
        lemmas = lemmatize(words, self.lemmas) if self.lemmas else words
        for ending, others in self.lemma_endings.items() if self.lemmas else ():
            find = lemma_dictionary(self.lemmas).get
            for at in [
                at for at, lemma in enumerate(lemmas) if lemma.endswith(ending) and len(lemma) > len(ending) + 2
            ]:
                lemmas[at] = next(
                    filter(None, (find(lemmas[at].removesuffix(ending) + other) for other in others)), lemmas[at]
                ).lower()
        return list(map(self.lemma_overrides.get, words, lemmas))


def load_language(lang: StrPath, markers: Iterable[str] = ()) -> Language:
    """A built-in language by its code, or a file; with further markers."""
    path = language_file(lang, "languages")
    try:
        settings = tomllib.loads("".join(read_lines(path)))
        for key in ("extractor", "background"):
            if key in settings and (own := path.parent / settings[key]).is_dir():
                settings[key] = str(own.absolute())
        settings["markers"] = [Marker(**marker) for marker in settings.get("markers", [])]
        language = Language(**settings)
    except (tomllib.TOMLDecodeError, TypeError, AttributeError) as error:
        raise FastmetaError(f"{path}: not a valid language file: {error}") from None
    added = [Marker.parse(option) for option in ([markers] if isinstance(markers, str) else markers)]
    return replace(
        language, markers=added + [old for old in language.markers if old.words not in {m.words for m in added}]
    )


class Words(Recipe):
    """One job's vocabulary, seen through a language."""

    def __init__(self, language: Language) -> None:
        self.language, self.vocabulary = language, Vocabulary()
        classes = {getattr(word_kinds, name.upper()): language.words.get(name, "") for name in WORD_CLASSES}
        classes |= _SYMBOLS | {word_kinds.QUOTE: " ".join(language.quotation_marks)}
        listed = {fold_word(word): kind for kind, words in classes.items() for word in words.split()}
        self._listed_ids, self._listed_kinds = self.vocabulary.ids(list(listed)), np.array(list(listed.values()))
        self.quote, self.stop = self.vocabulary.ids(['"', "."]).tolist()
        self.kinds = PerWord(self.vocabulary, self._describe_kinds, np.uint8)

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
    def spellings(self) -> PerWord:
        return PerWord(self.vocabulary, lambda new: np.arange(new.start, new.stop), np.int32)

    @cached_property
    def lemmas_but_articles(self) -> PerWord:
        """Lemmas, with all articles as one. A marker changes them: "like the proverbial log" is "like a log"."""
        article = self._listed_ids[(self._listed_kinds == word_kinds.ARTICLE).argmax()]

        def describe(new: slice) -> Array:
            return np.where(self.kinds.current()[new] == word_kinds.ARTICLE, article, self.lemmas.current()[new])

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

    def sentences(self, block: Block, firsts: Array, lasts: Array) -> tuple[Array, Array]:
        """Widen ranges of tokens to their sentences."""
        tokens = block.chunk.text, block.starts, block.ends, block.ids
        return word_kinds.sentence_bounds(*tokens, self.kinds.current(), character_classes(), firsts, lasts)
