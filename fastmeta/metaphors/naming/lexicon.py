"""The English source domains, with their frames and words, as data/metaphors lists them."""

import tomllib
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache
from typing import Any, NamedTuple

from ...data import FOLDER
from ...support.errors import FastmetaError

LISTS = FOLDER / "metaphors"
WORD_CLASSES = ("noun", "verb", "adjective", "adverb")
# That of a pair's predicate, by the code of their relation.
CLASS_OF_RELATION = ("verb", "verb", "verb", "adjective", "noun", "noun")


class Sense(NamedTuple):
    """A word or phrase as an image from one domain. `literal` holds plain words for what it then means."""

    source: str
    frame: str
    word: str
    word_class: str
    literal: str


def split_list(text: str) -> list[str]:
    return [entry for part in text.split(",") if (entry := " ".join(part.split()))]


@cache
def read_lists(name: str) -> dict[str, Any]:
    return tomllib.loads((LISTS / f"{name}.toml").read_text("utf-8"))


@cache
def listed_senses() -> list[Sense]:
    return [Sense(*line.split("\t")) for line in (LISTS / "sources.tsv").read_text("utf-8").splitlines()[1:]]


@cache
def source_names() -> list[str]:
    return list(dict.fromkeys(sense.source for sense in listed_senses()))


@cache
def plain_words() -> set[tuple[str, str]]:
    """The words with no image, each with its class."""
    return {(word, word_class) for word_class, words in read_lists("plain").items() for word in split_list(words)}


def senses_named(forms: Iterable[str]) -> tuple[str, list[Sense]]:
    """Whether one of these folded forms names a "source", else a "frame", else a "word"; and the senses under it."""
    forms = list(forms)
    for field in ("source", "frame", "word"):
        for form in forms:
            if senses := [sense for sense in listed_senses() if getattr(sense, field).lower() == form]:
                return field, senses
    return "", []


def unknown_source(name: str) -> FastmetaError:
    names = sorted({each.lower() for sense in listed_senses() for each in (sense.source, sense.frame, sense.word)})
    hint = "".join(f"did you mean {close!r}? " for close in get_close_matches(name.lower(), names, 1, 0.8))
    return FastmetaError(f"{name!r} is no source domain, frame or word of one; {hint}`metaphors domains` lists them")
