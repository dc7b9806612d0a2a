"""Widens a metaphor's target from one token to its whole name, and tells how it relates to the metaphorical word."""

from typing import NamedTuple

import numpy as np

from .jit import Array, kernel, step
from .relation_codes import AMOD, COP, IOBJ, NMOD, OBJ, SUBJ
from .tagger import ADJ, ADP, ADV, AUX, GLUE, NOUN, PROPN, PUNCT, STOP, VERB_PARTICIPLE, is_verb

NO_RELATION = -1
# "Health care reform law"
_MOST_MODIFIERS, _LONGEST_NAME = 3, 8
_SPACE, _HYPHEN, _A, _Z = b" -AZ"


class Words(NamedTuple):
    """A block's padded text, and for each token its byte range, word id and tag."""

    text: Array
    starts: Array
    ends: Array
    ids: Array
    tags: Array


class Links(NamedTuple):
    """Word ids: of two prepositions; and, sorted, of the forms of "have" and of the words that liken, such as "like".

    terms: for each fixed term, its first word << 32 | its noun, sorted.
    """

    of: int
    by: int
    having: Array
    likening: Array
    terms: Array


@step
def _is_noun(tag: int) -> bool:
    return NOUN <= tag <= PROPN


@step
def _joins(words: Words, at: int) -> bool:
    """Whether this token is a hyphen inside a word."""
    is_hyphen = words.text[words.starts[at]] == _HYPHEN and words.ends[at] - words.starts[at] == 1
    touches = words.ends[at - 1] == words.starts[at] and words.ends[at] == words.starts[at + 1]
    return is_hyphen and touches and STOP < words.tags[at - 1] < PUNCT and STOP < words.tags[at + 1] < PUNCT


@step
def _is_in_name(words: Words, at: int) -> bool:
    """A capital makes an adjective part of a name, as in "the United States", unless it opens the sentence."""
    is_capital = _A <= words.text[words.starts[at]] <= _Z
    opens = words.tags[at - 1] <= STOP or words.tags[at - 1] == PUNCT
    return is_capital and (words.tags[at] == PROPN or (words.tags[at] == ADJ and not opens))


@step
def _word_start(words: Words, at: int, lowest: int) -> int:
    """Where a word such as "co-operation" or "U.S." starts, but not before the token `lowest`."""
    for _ in range(_LONGEST_NAME):
        if at <= lowest or words.tags[at - 1] <= STOP:
            break
        if _joins(words, at - 1):
            at -= 2 * (at - 2 >= lowest)
        elif words.tags[at - 1] == GLUE and words.ends[at - 1] == words.starts[at]:
            at -= 1
    return at


@kernel
def last_tokens(words: Words, predicates: Array, targets: Array) -> Array:
    """For each target token, the last token of its word or name, short of the predicate's token."""
    lasts = targets.copy()
    for i, predicate in enumerate(predicates):
        at = lasts[i]
        for _ in range(_LONGEST_NAME * (at != predicate)):
            if words.tags[at + 1] <= STOP or at + 1 == predicate:
                break
            if _joins(words, at + 1) and at + 2 != predicate:
                at += 2
            elif _is_in_name(words, at) and words.tags[at + 1] == PROPN:
                at += 1
        lasts[i] = at
    return lasts


@step
def _is_among(keys: Array, key: int) -> bool:
    low, high = 0, len(keys)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if keys[middle] < key else (low, middle)
    return low < len(keys) and keys[low] == key


@step
def _first_token(words: Words, links: Links, last: int, lemma: int, predicate: int) -> int:
    """Names are taken whole, and nouns with the nouns that modify them; adjectives only in a fixed term."""
    lowest = predicate + 1 if predicate < last else 0
    at, is_name = _word_start(words, last, lowest), words.tags[last] == PROPN
    for _ in range(_LONGEST_NAME if is_name else _MOST_MODIFIERS):
        before = at - 1
        if words.tags[before] <= STOP or before < lowest:
            break
        if _is_among(
            links.terms, np.int64(words.ids[before]) << 32 | (lemma if at == last else np.int64(words.ids[at]))
        ):
            return _word_start(words, before, lowest)
        if is_name and words.ids[before] == links.of and words.tags[before - 1] == PROPN and before > lowest:
            before -= 1
        elif not (_is_in_name(words, before) if is_name else words.tags[before] == NOUN and _is_noun(words.tags[last])):
            break
        at = _word_start(words, before, lowest)
    return at


@step
def _relation(words: Words, links: Links, predicate: int, particle: int, first: int, last: int) -> tuple[int, int]:
    """The relation, and for a noun with a preposition, that token."""
    tags, follows = words.tags, first > predicate
    preposition, is_likened = -1, False
    for at in range(predicate + 1, first) if follows else range(last + 1, predicate):
        preposition = at if tags[at] == ADP and at != particle and preposition < 0 else preposition
        is_likened |= tags[at] == AUX or _is_among(links.likening, words.ids[at])
    if is_verb(tags[predicate]):
        lead = predicate - 1 - (tags[predicate - 1] == ADV)
        is_passive = tags[predicate] == VERB_PARTICIPLE and not _is_among(links.having, words.ids[lead])
        if follows and is_passive and preposition >= 0 and words.ids[preposition] == links.by:
            return SUBJ, -1
        return (IOBJ if preposition >= 0 else OBJ) if follows else (OBJ if is_passive else SUBJ), -1
    if not _is_noun(tags[predicate]):
        return AMOD, -1
    if is_likened:
        return COP, -1
    return NMOD, preposition if follows and preposition == predicate + 1 else -1


@kernel
def describe_targets(
    words: Words, links: Links, predicates: Array, particles: Array, lasts: Array, lemmas: Array
) -> Array:
    """For each predicate's token, a row: its target's first token, their relation, and its preposition or -1.

    particles: the token of a phrasal verb's particle, or -1. lasts: the target's last token, which is the predicate's
    own if it has no target. lemmas: the word id of that token's lemma.
    """
    rows = np.empty((len(predicates), 3), np.int64)
    for i, predicate in enumerate(predicates):
        rows[i, 0], rows[i, 1], rows[i, 2] = predicate, NO_RELATION, -1
        if lasts[i] != predicate:
            rows[i, 0] = _first_token(words, links, lasts[i], np.int64(lemmas[i]), predicate)
            rows[i, 1], rows[i, 2] = _relation(words, links, predicate, particles[i], rows[i, 0], lasts[i])
    return rows


@kernel
def spell_targets(words: Words, firsts: Array, lasts: Array, spellings: tuple[Array, Array, Array]) -> Array:
    """The targets as UTF-8, each followed by 0xFF. Tokens have a space between them if they have in the text.

    spellings: a text, and the start and end in it of each token of each target in turn.
    """
    text, starts, ends = spellings
    spelled, size, token = np.empty(np.sum(ends - starts) + len(starts), np.uint8), 0, 0
    for i in range(len(firsts)):
        for at in range(firsts[i], lasts[i] + 1):
            for byte in range(starts[token], ends[token]):
                spelled[size] = text[byte]
                size += 1
            spelled[size] = 0xFF if at == lasts[i] else _SPACE
            size += at == lasts[i] or words.ends[at] < words.starts[at + 1]
            token += 1
    return spelled[:size]
