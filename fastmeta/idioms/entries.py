"""The habits of dictionaries that are no part of an idiom: "to" before a verb, and an article moved to the end."""

import re
from typing import NamedTuple

from ..corpus.folding import fold_word
from ..corpus.lemmas import lemma_dictionary
from .language import Language


class _Infinitives(NamedTuple):
    """marker: the word before a cited verb. openers: other words that can come first after it.
    participle: an ending that only verbs take. fixed: openings of idioms in which the marker is always there.
    """

    marker: str
    openers: tuple[str, ...]
    participle: str
    fixed: tuple[str, ...]


# By the code of a language's lemmas.
_INFINITIVES = {
    "en": _Infinitives(
        "to",
        ("not", "never"),
        "ing",
        (
            "add to that", "be continued", "be exact", "be fair", "be frank", "be honest", "be named later",
            "be or not to be", "be precise", "be sure", "beat the band", "begin with", "cap it all", "coin a phrase",
            "crown it all", "cut a long story short", "die for", "do with", "err is human", "make a long story short",
            "name a few", "name but a few", "put it bluntly", "put it mildly", "put it simply", "say nothing of",
            "say the least", "speak of", "start with", "tell the truth", "tell you the truth", "top it all",
        ),
    )
}  # fmt: skip
# Notation that we do not know, and the marks of text that was decoded wrongly.
_STRAY_SIGNS = re.compile(r"[=|<>{}~*_\\^\ufffd]|â ?€|ã ?[©¨¶¼¤³]")


def in_reading_order(entry: str, language: Language) -> str:
    """An index sorts "the last straw" as "last straw, the"."""
    rest, comma, last = entry.rpartition(",")
    infinitives = _INFINITIVES.get(language.lemmas or "")
    movable = [*language.words.get("article", "").split(), *([infinitives.marker] if infinitives else [])]
    return f"{last.strip()} {rest}" if comma and last.strip().lower() in movable else entry


def _is_verb(word: str, ending: str, lemmas: str) -> bool:
    """Whether the dictionary has it with the ending, as in casting, making, cutting or lying."""
    stems = word, word.removesuffix("e"), word + word[-1], re.sub(r"ie$", "y", word)
    return any(lemma_dictionary(lemmas).get(stem + ending) for stem in stems)


def without_infinitive_marker(entry: str, language: Language) -> str:
    """Of "to cast doubt"; not of "to the bone", "to say the least", or a pair such as "to date"."""
    infinitives, words = _INFINITIVES.get(language.lemmas or ""), entry.split()
    if not infinitives or len(words) < 3 or words[0].lower() != infinitives.marker:
        return entry
    plain = re.findall(r"[\w']+", fold_word(" ".join(words[1:])))
    if not plain or any(plain[: phrase.count(" ") + 1] == phrase.split() for phrase in infinitives.fixed):
        return entry
    never_verbs = (language.words.get(kind, "").split() for kind in ("article", "determiner", "possessive", "pronoun"))
    if any(plain[0] in listed for listed in never_verbs):
        return entry
    is_verb = plain[0] in infinitives.openers or _is_verb(plain[0], infinitives.participle, language.lemmas or "")
    return " ".join(words[1:]) if is_verb else entry


def has_stray_signs(pattern: str) -> bool:
    """Whether folded words, with spaces between them, hold something that a text would not."""
    return bool(_STRAY_SIGNS.search(pattern))
