"""Has the detector read a noun and a predicate, as a short sentence."""

from collections.abc import Sequence

import numpy as np

from ...corpus.blocks import tokenize_texts
from ...kernels.jit import Array
from .network import UNKNOWN, Judge

# By relation: what comes before the predicate, and the rest. A verb follows "will", so that nothing needs inflecting.
_OPENINGS = ("The {} will ", "They will ", "They will ", "It is the ", "It is the ", "The {} is a ")
_ENDINGS = ("{1}.", "{1} the {0}.", "{1} in the {0}.", "{1} {0}.", "{1} the {0}.", "{1}.")


def pairs_as_sentences(
    nouns: Sequence[str], relations: Sequence[int], predicates: Sequence[str]
) -> tuple[list[str], list[str]]:
    """Each sentence, and its part before the predicate."""
    openings = list(map(str.format, map(_OPENINGS.__getitem__, relations), nouns))
    endings = map(str.format, map(_ENDINGS.__getitem__, relations), nouns, predicates)
    return list(map(str.__add__, openings, endings)), openings


class Phrases:
    def __init__(self) -> None:
        self._judge = Judge()

    def logits(self, nouns: Sequence[str], relations: Array, predicates: Sequence[str]) -> tuple[Array, Array]:
        """The detector's two logits for each predicate, and whether it knows that word."""
        lowered = (list(map(str.lower, words)) for words in (nouns, predicates))
        sentences, openings = pairs_as_sentences(next(lowered), relations.tolist(), next(lowered))
        reading = self._judge.read(tokenize_texts(sentences, self._judge.vocabulary)[0])
        starts = reading.block.chunk.record_starts[:-1] + np.fromiter(map(len, map(str.encode, openings)), np.int64)
        tokens = reading.block.starts.searchsorted(starts.astype(np.int32))
        return self._judge.judge(reading, tokens).logits, reading.tokens.words[tokens] != UNKNOWN
