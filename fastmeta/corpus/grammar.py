"""What a language's dictionary does not say: how its words inflect and contract, and which ones end no sentence."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from ..data import FOLDER
from ..support.folders import SavedFolder, unpack_words

_FILES = FOLDER / "languages" / "grammar"


class Contraction(NamedTuple):
    """`short` stands for `full` after one of the words in `after` and before one in `before`, where those are given."""

    short: str
    full: str
    after: str = ""
    before: str = ""


class SentenceWords(NamedTuple):
    """A full stop ends no sentence after `titles`, nor after `abbreviations` unless one of the `openers` follows.

    `before_numbers` are abbreviations only there. With `ordinals`, a short number before a full stop is one too.
    """

    titles: str = ""
    abbreviations: str = ""
    before_numbers: str = ""
    openers: str = ""
    ordinals: bool = False


@dataclass
class Grammar:
    """The keys of a file in data/languages/grammar. Lists of words are strings, with spaces between the words."""

    paradigms: list[str] = field(default_factory=list)
    irregular: dict[str, str] = field(default_factory=dict)
    uninflected: str = ""
    mostly_lemmas: str = ""
    capitalises_nouns: bool = False
    joins_compounds: bool = False
    contractions: list[Contraction] = field(default_factory=list)
    inner_contractions: dict[str, str] = field(default_factory=dict)
    sentences: SentenceWords = field(default_factory=SentenceWords)


@cache
def grammar_of(language: str | None) -> Grammar:
    """By simplemma's code. It is empty for a language without a file."""
    path = {path.stem: path for path in _FILES.glob("*.toml")}.get(language or "")
    settings = tomllib.loads(path.read_text("utf-8")) if path else {}
    settings["contractions"] = [Contraction(**each) for each in settings.get("contractions", [])]
    settings["sentences"] = SentenceWords(**settings.get("sentences", {}))
    return Grammar(**settings)


@cache
def word_ranks(language: str) -> dict[str, int]:
    """Each word's rank by frequency, from the lexicon of the language's ready extractor; empty if there is none."""
    if not (folder := FOLDER / "extractors" / language).is_dir():
        return {}
    words = unpack_words(SavedFolder(folder, "extractor").read_compressed("words")["words"])
    return dict(zip(words, range(len(words)), strict=True))
