"""The dictionary form of an idiom, from the forms in which it was found."""

import re
from collections import Counter

import numpy as np

from ..kernels import tagger
from ..kernels import word_kinds as kinds_
from ..kernels.jit import Array
from .lexicon import PHRASE, POSSESSOR
from .words import Words

_CONJUGATED = (tagger.VERB_PRESENT, tagger.VERB_PAST, tagger.VERB_BASE, tagger.VERB_ING, tagger.VERB_PARTICIPLE)


def join_tokens(tokens: list[str]) -> str:
    return re.sub(r" (?=[,.]|n't\b|'(?:s|d|m|re|ve|ll)\b)| ?(-) ?", r"\1", " ".join(tokens))


def _generalized(words: Words, ids: Array, tags: Array, chosen: Array) -> tuple[str, ...]:
    """One occurrence, with its verb in the base form, and slots for its possessive and its object."""
    language, columns = words.language, np.flatnonzero(chosen)
    kinds, tokens = words.kinds.current()[ids], words.vocabulary.words(ids[columns])
    (lemma,) = language.lemmatize(tokens[:1])
    is_verb = tags[columns[0]] in _CONJUGATED or lemma.endswith(tuple(language.infinitive_endings))
    # In a language with cases, a noun before a preposition is declined alone.
    is_head = not tags.any() and kinds[columns[1]] == kinds_.PREPOSITION and kinds[columns[0]] == kinds_.CONTENT
    if (is_verb or is_head) and not tokens[0].endswith(tuple(language.verbal_noun_endings)):
        tokens[0] = lemma
    if "possessive" in language.slots:
        for place in range(len(tokens) < 3, len(tokens) - 1):
            tokens[place] = POSSESSOR if kinds[columns[place]] == kinds_.POSSESSIVE else tokens[place]
    if tags[columns[0]] in _CONJUGATED and "phrase" in language.slots and not chosen[columns[0] + 1]:
        tokens[1:1] = [PHRASE] * int(kinds[columns[0] + 1] == kinds_.PRONOUN)
    return tuple(tokens)


def general_pattern(words: Words, ids: Array, tags: Array, chosen: Array) -> list[str]:
    """The commonest form among the occurrences in these rows."""
    return list(Counter(_generalized(words, *row) for row in zip(ids, tags, chosen, strict=True)).most_common(1)[0][0])


def citation_form(words: Words, pattern: list[str], variants: list[str]) -> str:
    """The pattern, mended from the variants, commonest first: by their articles, or by the least inflected form."""
    language = words.language
    articles, forms = language.words.get("article", "").split(), [variant.split() for variant in variants]
    if language.extractor:
        own = [at for at, word in enumerate(pattern) if word in articles]
        usual = next(
            (found for form in forms if len(found := [word for word in form if word in articles]) == len(own)), []
        )
        pattern = [dict(zip(own, usual, strict=False)).get(at, word) for at, word in enumerate(pattern)]
    else:
        lemmas = language.lemmatize(pattern)
        alike = [form for form in forms if language.lemmatize(form) == lemmas]
        pattern = min([pattern, *alike], key=lambda form: (form[0] != lemmas[0], sum(map(str.__ne__, form, lemmas))))
    names = {slot: language.slots.get(key, [""])[0] for slot, key in ((POSSESSOR, "possessive"), (PHRASE, "phrase"))}
    return join_tokens([names.get(word, word) for word in pattern])
