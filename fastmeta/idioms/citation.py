"""The dictionary form of an idiom, from the forms in which it was found."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from ..kernels import tagger
from ..kernels import word_kinds as kinds_
from ..kernels.jit import Array
from .language import Words
from .lexicon import PHRASE, POSSESSOR

_CONJUGATED = (tagger.VERB_PRESENT, tagger.VERB_PAST, tagger.VERB_BASE, tagger.VERB_ING, tagger.VERB_PARTICIPLE)


class Citation(NamedTuple):
    form: str
    pattern: list[str]


def join_tokens(tokens: list[str]) -> str:
    return re.sub(r" (?=[,.]|n't\b|'(?:s|d|m|re|ve|ll)\b)| ?(-) ?", r"\1", " ".join(tokens))


def _generalized(words: Words, ids: Array, tags: Array, chosen: Array) -> tuple[tuple[str, ...], int]:
    """One occurrence with slots for its possessive and its object, and how many of its words are inflected."""
    columns = np.flatnonzero(chosen)
    kinds, lemma_ids = words.kinds.current()[ids], words.lemmas.current()[ids[columns]]
    tokens, lemmas = words.vocabulary.words(ids[columns]), words.vocabulary.words(lemma_ids)
    is_verb = tags[columns[0]] in _CONJUGATED or lemmas[0].endswith(tuple(words.language.infinitive_endings))
    # In a language with cases, a noun before a preposition is declined alone.
    is_head = not tags.any() and kinds[columns[1]] == kinds_.PREPOSITION
    if kinds[columns[0]] == kinds_.CONTENT and (is_verb or is_head):
        tokens[0] = lemmas[0]
    inflected = sum(map(str.__ne__, tokens, lemmas))
    if "possessive" in words.language.slots:
        tokens = [POSSESSOR if kinds[column] == kinds_.POSSESSIVE else token for token, column in zip(tokens, columns, strict=True)]
    if is_verb and "phrase" in words.language.slots and tags.any():
        if kinds[columns[0] + 1] == kinds_.PRONOUN and not chosen[columns[0] + 1]:
            tokens.insert(1, PHRASE)
    return tuple(tokens), 0 if tags.any() else inflected


def citation_form(words: Words, ids: Array, tags: Array, chosen: Array) -> Citation:
    """The least inflected of the occurrences in these rows, and of those the commonest."""
    forms = Counter(_generalized(words, *row) for row in zip(ids, tags, chosen, strict=True))
    pattern = list(min(forms, key=lambda form: (form[1], -forms[form], form[0]))[0])
    names = {slot: words.language.slots.get(key, [""])[0] for slot, key in ((POSSESSOR, "possessive"), (PHRASE, "phrase"))}
    kinds = words.kinds.current()[words.vocabulary.ids(pattern)]
    plain = [word for word, kind in zip(pattern, kinds, strict=True) if word != PHRASE and kind != kinds_.HYPHEN]
    return Citation(join_tokens([names.get(word, word) for word in pattern]), pattern if PHRASE in pattern else plain)
