"""Chooses among a word's listed senses: by the words around it, its class, and the detector's view of its source."""

from typing import NamedTuple

import numpy as np

from . import tagger
from .jit import Array, kernel, step

NOUN, VERB, ADJECTIVE, ADVERB, ANY_CLASS = range(5)
NO_CLASS = NO_SENSE = -1
CLASS_OF_TAG = np.full(tagger.TAGS, NO_CLASS, np.int8)
CLASS_OF_TAG[tagger.NOUN : tagger.PROPN + 1] = NOUN
CLASS_OF_TAG[tagger.VERB_PRESENT : tagger.VERB_PARTICIPLE + 1] = VERB
CLASS_OF_TAG[[tagger.ADJ, tagger.ADV]] = ADJECTIVE, ADVERB
# Added to the logit of a sense's source. Only a context that is very clear overrules a phrase or the word's class,
# and nothing overrules the user's own list.
_FOR_EACH_FURTHER_WORD, _FOR_THE_CLASS, _FOR_THE_USER_S = 1.5, 2.0, 1e3
# "Iron the last small details out"
_LONGEST_OBJECT = 4


class Senses(NamedTuple):
    """The senses of headword h are those from `edges[h]` to `edges[h + 1]`. The other arrays have an entry for each.

    sources: the detector's number for it, or -1 in a user's list. starts: of its tokens, in `words`, which holds ids.
    before, after: how many of those stand before and after the headword.
    """

    edges: Array
    sources: Array
    classes: Array
    starts: Array
    before: Array
    after: Array
    words: Array


@step
def _spells(ids: Array, at: int, words: Array, start: int, size: int) -> bool:
    """A block starts and ends with id 0, which no word has, so this stays inside it."""
    same = 0
    while same < size and ids[at + same] == words[start + same]:
        same += 1
    return same == size


@step
def _in_noun_phrase(tag: int) -> bool:
    return CLASS_OF_TAG[tag] == NOUN or tagger.ADJ <= tag <= tagger.GLUE or tagger.DET <= tag <= tagger.PRON


@step
def _phrase_end(senses: Senses, sense: int, ids: Array, tags: Array, token: int) -> int:
    """The last token of the sense's phrase, if it stands here; else -1."""
    start, before, after = senses.starts[sense], senses.before[sense], senses.after[sense]
    if token < before or not _spells(ids, token - before, senses.words, start, before):
        return -1
    if _spells(ids, token + 1, senses.words, start + before + 1, after):
        return token + after
    # A particle may follow the verb's object. If a noun phrase follows it in turn, it is a preposition.
    for at in range(token + 2, token + 2 + _LONGEST_OBJECT * (after == 1)):
        if not _in_noun_phrase(tags[at - 1]):
            break
        if ids[at] == senses.words[start + before + 1] and not _in_noun_phrase(tags[at + 1]):
            return at
    return -1


@kernel
def choose_senses(
    senses: Senses, ids: Array, tags: Array, tokens: Array, heads: Array, is_plain: Array, logits: Array
) -> Array:
    """For each of the tokens, a row: its sense or NO_SENSE, and the first and last token of the phrase.

    ids, tags: of the whole block. heads, is_plain, logits: for each of the tokens, its headword, whether it has no
    image when it stands alone, and a logit for each source.
    """
    chosen = np.empty((len(tokens), 3), np.int64)
    for i, token in enumerate(tokens):
        best = -np.inf
        chosen[i, 0], chosen[i, 1], chosen[i, 2] = NO_SENSE, token, token
        for sense in range(senses.edges[heads[i]], senses.edges[heads[i] + 1]):
            further, source = senses.before[sense] + senses.after[sense], senses.sources[sense]
            fits = senses.classes[sense] == CLASS_OF_TAG[tags[token]] or senses.classes[sense] == ANY_CLASS
            if not fits and (is_plain[i] or senses.after[sense]):
                continue
            merit = _FOR_EACH_FURTHER_WORD * further + _FOR_THE_CLASS * fits
            merit += _FOR_THE_USER_S if source < 0 else logits[i, source]
            end = _phrase_end(senses, sense, ids, tags, token)
            if end >= 0 and merit > best:
                chosen[i, 0], chosen[i, 1], chosen[i, 2] = sense, token - senses.before[sense], end
                best = merit
    return chosen
