"""A language file: its markers, word classes and dictionary notation."""

import tomllib
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from ..corpus.blocks import split_words
from ..corpus.lemmas import lemma_dictionary, lemmas_of, lemmatize
from ..data import FOLDER
from ..support.errors import FastmetaError, require_choice
from ..support.outputs import StrPath
from ..support.rows import listed
from ..support.text_files import language_file, read_lines

MARKER_KINDS = ("adjective", "adverb", "comment")
WORD_CLASSES = (
    "abbreviation", "article", "filler", "possessive", "genitive", "pronoun", "determiner", "copula", "conjunction",
    "preposition", "particle", "auxiliary",
)  # fmt: skip
LONGEST_MARKER = 6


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


class Infinitives(NamedTuple):
    """marker: the word before a cited verb. participle: an ending that only verbs take.
    openers: other words that can come first after the marker. fixed: openings of idioms in which it is always there.
    """

    marker: str
    participle: str
    openers: Sequence[str] = ()
    fixed: Sequence[str] = ()


@dataclass
class Language:
    markers: list[Marker]
    words: dict[str, str] = field(default_factory=dict)
    slots: dict[str, list[str]] = field(default_factory=dict)
    quotation_marks: list[str] = field(default_factory=lambda: ['"'])
    lemmas: str | None = None
    lemma_overrides: dict[str, str] = field(default_factory=dict)
    lemma_endings: dict[str, list[str]] = field(default_factory=dict)
    infinitives: Infinitives | None = None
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

    def lemmas_of(self, word: str, among: Container[str] | None = None) -> list[str]:
        """The lemmas that a folded word can have, the likeliest first; see `Lemmas.of`."""
        if word in self.lemma_overrides or not self.lemmas:
            return [self.lemma_overrides.get(word, word)]
        lemmas = lemmas_of(self.lemmas).of(word, among)
        for ending, others in self.lemma_endings.items():
            if lemmas[0].endswith(ending) and len(lemmas[0]) > len(ending) + 2:
                forms = [lemmas[0].removesuffix(ending) + other for other in others]
                lemmas = lemmatize(filter(lemma_dictionary(self.lemmas).get, forms), self.lemmas)[:1] + lemmas
        return lemmas

    def lemmatize(self, words: list[str]) -> list[str]:
        if self.lemma_endings or not self.lemmas:
            return [self.lemmas_of(word)[0] for word in words]
        return list(map(self.lemma_overrides.get, words, lemmatize(words, self.lemmas)))


def language_path(lang: StrPath) -> Path:
    return language_file(lang, "languages")


def load_language(lang: StrPath, markers: Iterable[str] = ()) -> Language:
    """A built-in language by its code, or a file; with further markers."""
    path = language_path(lang)
    try:
        settings = tomllib.loads("".join(read_lines(path)))
        for key in ("extractor", "background"):
            if key in settings and (own := path.parent / settings[key]).is_dir():
                settings[key] = str(own.absolute())
        settings["markers"] = [Marker(**marker) for marker in settings.get("markers", [])]
        if "infinitives" in settings:
            settings["infinitives"] = Infinitives(**settings["infinitives"])
        language = Language(**settings)
    except (tomllib.TOMLDecodeError, TypeError, AttributeError) as error:
        raise FastmetaError(f"{path}: not a valid language file: {error}") from None
    added = [Marker.parse(option) for option in listed(markers)]
    return replace(
        language, markers=added + [old for old in language.markers if old.words not in {m.words for m in added}]
    )
