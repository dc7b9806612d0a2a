"""The habits of dictionaries that are no part of an idiom: "to" before a verb, and an article moved to the end."""

import re

from ..corpus.folding import fold_word
from ..corpus.lemmas import lemma_dictionary
from .language import Language

# Notation that we do not know, and the marks of text that was decoded wrongly.
_STRAY_SIGNS = re.compile(r"[=|<>{}~*_\\^\ufffd]|â ?€|ã ?[©¨¶¼¤³]")


def in_reading_order(entry: str, language: Language) -> str:
    """An index sorts "the last straw" as "last straw, the"."""
    rest, comma, last = entry.rpartition(",")
    infinitives = language.infinitives
    movable = [*language.words.get("article", "").split(), *([infinitives.marker] if infinitives else [])]
    return f"{last.strip()} {rest}" if comma and last.strip().lower() in movable else entry


def _is_verb(word: str, ending: str, lemmas: str) -> bool:
    """Whether the dictionary has it with the ending, as in casting, making, cutting or lying."""
    stems = word, word.removesuffix("e"), word + word[-1], re.sub(r"ie$", "y", word)
    return any(lemma_dictionary(lemmas).get(stem + ending) for stem in stems)


def without_infinitive_marker(entry: str, language: Language) -> str:
    """Of "to cast doubt"; not of "to the bone", "to say the least", or a pair such as "to date"."""
    infinitives, words = language.infinitives, entry.split()
    if not infinitives or not language.lemmas or len(words) < 3 or words[0].lower() != infinitives.marker:
        return entry
    plain = re.findall(r"[\w']+", fold_word(" ".join(words[1:])))
    if not plain or any(plain[: phrase.count(" ") + 1] == phrase.split() for phrase in infinitives.fixed):
        return entry
    never_verbs = (language.words.get(kind, "").split() for kind in ("article", "determiner", "possessive", "pronoun"))
    if any(plain[0] in listed for listed in never_verbs):
        return entry
    is_verb = plain[0] in infinitives.openers or _is_verb(plain[0], infinitives.participle, language.lemmas)
    return " ".join(words[1:]) if is_verb else entry


def has_stray_signs(pattern: str) -> bool:
    """Whether folded words, with spaces between them, hold something that a text would not."""
    return bool(_STRAY_SIGNS.search(pattern))
