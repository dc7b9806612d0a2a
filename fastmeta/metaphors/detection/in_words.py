"""Judges every word of a block by MIPVU, whether or not it has an image."""

from typing import NamedTuple

import numpy as np

from ...corpus.blocks import Block
from ...kernels import tagger
from ...kernels.jit import Array
from ...kernels.senses import NO_SENSE
from ...support.errors import require_share
from ...support.recipes import Recipe
from ..naming.sources import Sources
from .network import Judge, Reading

# F1 is best below even odds, at about half of F1 itself.
MIN_SCORE = 0.35


class Tags(NamedTuple):
    """A block's metaphorical tokens, each with its score and its source, which is "" for a word with no image."""

    reading: Reading
    tokens: Array
    scores: Array
    sources: Array


class WordTagger(Recipe):
    def __init__(self, min_score: float | None) -> None:
        self.judge, self._min_score = Judge(), MIN_SCORE if min_score is None else min_score
        require_share("min_score", self._min_score)
        self._sources = Sources(self.judge)
        self._names = np.array([sense.source for sense in self._sources.senses], object)

    def __call__(self, block: Block) -> Tags:
        """A vivid metaphor is also a metaphor, so a word has the higher of its two scores."""
        reading, least = self.judge.read(block), self._min_score
        words = reading.own((reading.tokens.tags > tagger.STOP) & (reading.tokens.tags != tagger.PUNCT))
        judged = self.judge.judge(reading, words, (least, least), with_targets=False)
        judged = judged.where(judged.scores.max(1) >= least)
        senses = self._sources.name(reading, judged).senses
        return Tags(reading, judged.tokens, judged.scores.max(1), np.where(senses == NO_SENSE, "", self._names[senses]))
