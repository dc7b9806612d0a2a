"""The default method: the detector judges each word that has an image, and the lexicon names its source."""

from collections.abc import Sequence

import numpy as np

from ...corpus.blocks import Block
from ...kernels.senses import NO_SENSE
from ..found import Found
from ..naming.sources import Sources
from ..naming.targets import TargetNamer
from ..naming.word_lists import Domain
from .network import METAPHORICAL, MIN_SCORE, NEVER, VIVID, Judge


class ContextFinder:
    def __init__(self, domains: Sequence[Domain], min_score: float | None) -> None:
        self._judge, self._min_score = Judge(), MIN_SCORE if min_score is None else min_score
        self._sources, self._targets = Sources(self._judge, domains), TargetNamer(self._judge)
        self._senses, self.vocabulary = np.array(self._sources.senses, object), self._judge.vocabulary

    def __call__(self, block: Block) -> Found:
        reading = self._judge.read(block)
        tokens, is_user_s = self._sources.candidates(reading)
        # Whoever lists a word, even "way" or "go", vouches for its image. It then only has to be metaphorical.
        named_from = np.full((len(tokens), 2), self._min_score, float)
        named_from[~is_user_s, METAPHORICAL] = NEVER
        judged = self._judge.judge(reading, tokens, named_from)
        scores = np.where(is_user_s, judged.scores.max(1), judged.scores[:, VIVID])
        judged, scores = judged.where(scores >= self._min_score), scores[scores >= self._min_score]

        named, block = self._sources.name(reading, judged), reading.block
        targets = self._targets.name(reading, judged, named.firsts, named.lasts)
        sources, frames, words, _, literal = self._senses[named.senses].T
        unlisted = judged.tokens[~named.is_listed]
        words[~named.is_listed], literal[~named.is_listed] = self._judge.lemmas_at(reading, unlisted), ""
        prepositions = np.array(targets.prepositions, object)
        sentences = self._judge.parser.sentences.spans(block, judged.tokens, judged.tokens, reading.tokens.sentences)
        found = Found(
            nouns=targets.nouns,
            relations=targets.relations,
            predicates=np.where(prepositions == "", words, words + " " + prepositions).tolist(),
            scores=scores,
            sources=sources.tolist(),
            frames=frames.tolist(),
            targets=list(map(str.upper, targets.nouns)),
            is_listed=named.is_listed,
            is_user_s=self._sources.is_own[named.senses],
            literal=literal.tolist(),
            noun_spans=targets.spans,
            predicate_spans=np.stack([block.starts[named.firsts], block.ends[judged.tokens]], 1),
            phrase_ends=block.ends[named.lasts],
            sentence_spans=sentences,
        )
        # "Tidal wave" is one finding, although "tidal" is listed too.
        is_part = np.zeros(len(scores), bool)
        is_part[:-1] = named.firsts[1:] <= judged.tokens[:-1]
        return found.where((named.senses != NO_SENSE) & ~is_part)
