"""Names a metaphor's target with the text's own words."""

from typing import NamedTuple

import numpy as np

from ...corpus.vocabulary import split_strings
from ...kernels import tagger
from ...kernels import targets as kernel
from ...kernels.jit import Array
from ...relations.extractor import PerReading
from ..detection.network import Judge, Judgements, Reading
from .lexicon import read_lists, split_list
from .topics import listed_topics


class Targets(NamedTuple):
    """For each metaphor: its target in lower case and the singular, or ""; the target's byte range; their relation;
    and the preposition that belongs to a noun such as "flood of", or "".
    """

    nouns: list[str]
    spans: Array
    relations: Array
    prepositions: list[str]


class TargetNamer:
    def __init__(self, judge: Judge) -> None:
        lists, words = read_lists("targets"), judge.vocabulary
        self._words, self._lemmatize = words, judge.parser.extractor.lemmatizer
        self._plurals = set(split_list(lists["plurals"]))
        self._nouns_of_adjectives = dict(entry.split() for entry in split_list(lists["adjectives"]))
        self._heads = PerReading(words, lambda *readings: words.ids(list(map(self._head, *readings))))
        firsts, nouns = zip(*(term.split()[-2:] for term in split_list(lists["terms"]) if " " in term), strict=True)
        # A term's noun is looked up as it is named, and so with its ending if it keeps that.
        firsts, nouns = firsts * 2, nouns + tuple(f"{noun}s" for noun in nouns)
        having, likening = (np.sort(words.ids(split_list(lists[name]))) for name in ("having", "likening"))
        terms = np.sort(words.ids(firsts).astype(np.int64) << 32 | words.ids(nouns))
        self._links = kernel.Links(words.id("of"), words.id("by"), having, likening, terms)

    def _head(self, word: str, tag: int) -> str:
        """How a target's last word is written."""
        if tag == tagger.ADJ:
            return self._nouns_of_adjectives.get(word, word)
        if word in self._plurals or tag not in (tagger.NOUN_PLURAL, tagger.VERB_PRESENT, tagger.PROPN):
            return word
        singular = self._lemmatize(word, tagger.NOUN_PLURAL)
        # "Democrats" are like other plurals, but "Texas" is not.
        return word if tag == tagger.PROPN and singular not in listed_topics() else singular

    def name(self, reading: Reading, judged: Judgements, phrase_firsts: Array, phrase_lasts: Array) -> Targets:
        """Each metaphorical word may be part of a phrase, such as "safety net", which holds none of its target."""
        block, tags = reading.block, reading.tokens.tags
        words = kernel.Words(block.chunk.text, block.starts, block.ends, block.ids, tags)
        is_in_phrase = (judged.targets >= phrase_firsts) & (judged.targets <= judged.tokens)
        pointed = np.where(is_in_phrase, phrase_firsts, judged.targets)
        lasts = kernel.last_tokens(words, phrase_firsts, pointed)
        lasts[is_in_phrase] = judged.tokens[is_in_phrase]
        heads = self._heads(block.ids[lasts], np.where(tags[lasts] <= tagger.ADV, tags[lasts], tagger.NOUN))
        particles = np.where(phrase_lasts > judged.tokens, phrase_lasts, -1)
        firsts, relations, prepositions = kernel.describe_targets(
            words, self._links, judged.tokens, particles, lasts, heads
        ).T
        has_target = lasts != judged.tokens
        # A name of several words keeps its last one as it is: the United States.
        is_as_written = (firsts < lasts) & np.isin(tags[lasts], (tagger.PROPN, tagger.ADJ))
        heads = np.where(is_as_written, block.ids[lasts], heads) * has_target
        sizes = lasts + 1 - firsts
        ids = block.ids[np.repeat(lasts + 1 - sizes.cumsum(), sizes) + np.arange(sizes.sum())]
        ids[sizes.cumsum() - 1] = heads
        nouns = split_strings(kernel.spell_targets(words, firsts.copy(), lasts, self._words.spellings(ids)))
        spans = np.stack([block.starts[firsts], np.where(has_target, block.ends[lasts], block.starts[firsts])], 1)
        return Targets(nouns, spans, relations, self._words.words(block.ids[prepositions] * (prepositions >= 0)))
