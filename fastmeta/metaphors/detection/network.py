"""The English detector as it is saved, and at work on blocks of text. kernels/detector.py describes the network."""

from functools import cache, cached_property
from itertools import count, takewhile
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, logit

from ...corpus.blocks import Block
from ...corpus.vocabulary import PerWord, Vocabulary
from ...data import FOLDER
from ...kernels import tagger
from ...kernels.dense import Layer, new_layer
from ...kernels.detector import Network, Tokens, Verdicts, judge_words, new_scratch
from ...kernels.jit import Array
from ...relations.extractor import FastParser, english_extractor, with_wide_breaks
from ...support.folders import SavedFolder, unpack_words
from ...support.outputs import StrPath

KIND, ENGLISH = "detector", FOLDER / "detectors" / "en"
UNKNOWN = 0
# The columns of a word's scores: that it is a metaphor by MIPVU, and that it is one with an image.
METAPHORICAL, VIVID = range(2)
SCORE_DIGITS = 3
# Even odds, and a score that no word reaches.
MIN_SCORE, NEVER = 0.5, 2


class Detector:
    """For each word, `vividness` is the share of its uses that are vivid metaphors, and `likeness` an int8 vector."""

    def __init__(self, path: StrPath) -> None:
        self._folder = SavedFolder(path, KIND)
        saved, layers = self._folder.read_compressed("words"), self._folder.read_compressed("layers")
        self.words, self.vividness = unpack_words(saved["words"]), saved["vividness"].astype(np.float32)
        self.sources: list[str] = self._folder.facts["sources"]

        def layer(name: str) -> Layer:
            return new_layer(layers[f"{name}.weight"], layers[f"{name}.bias"])

        convolutions = takewhile(lambda name: f"{name}.bias" in layers, map("convolution{}".format, count()))
        parts: dict[str, Any] = {name: layer(name) for name in Network._fields if f"{name}.bias" in layers}
        parts |= {name: layers[name].astype(np.float32) for name in ("tags", "shapes", "places")}
        table = self._folder.read_array("table")
        self.network = Network(table, saved["scales"], convolutions=tuple(map(layer, convolutions)), **parts)

    @cached_property
    def rows(self) -> dict[str, int]:
        return dict(zip(self.words, count()))

    @cached_property
    def likeness(self) -> Array:
        return self._folder.read_array("likeness")


@cache
def english_detector() -> Detector:
    return Detector(ENGLISH)


class Reading(NamedTuple):
    """A block, with what the network takes of each of its tokens."""

    block: Block
    tokens: Tokens

    def own(self, wanted: Array) -> Array:
        """Of the tokens that a mask marks, those that are this block's to report."""
        first, end = self.block.starts.searchsorted(np.array(self.block.chunk.own, np.int32))
        return first + np.flatnonzero(wanted[first:end])


class Judgements(NamedTuple):
    """For each judged token, its two logits and scores; and if it was named, its sources' logits and target."""

    tokens: Array
    logits: Array
    scores: Array
    sources: Array
    targets: Array

    def where(self, wanted: Array) -> "Judgements":
        return Judgements(*(column[wanted] for column in self))


class Judge:
    """The detector at work on the blocks of one vocabulary."""

    def __init__(self) -> None:
        self.detector, self.vocabulary, self.lemmas = english_detector(), Vocabulary(), Vocabulary(fold=False)
        self.parser = FastParser(english_extractor(), self.vocabulary, self.lemmas)
        ids = self.vocabulary.ids(self.detector.words)
        rows = np.full(len(self.vocabulary) + 1, UNKNOWN, np.int32)
        rows[ids] = np.arange(len(ids))
        self._rows = PerWord(
            self.vocabulary, lambda new: rows.take(np.arange(new.start, new.stop), mode="clip"), np.int32
        )

    def read(self, block: Block) -> Reading:
        block = with_wide_breaks(block)
        traits, tags = (each[tagger.MARGIN : -tagger.MARGIN] for each in self.parser.tag(block))
        # A shape's last bit says whether a space comes before, which must not matter: corpora are often tokenised.
        shapes = (traits[:, tagger.SHAPE] >> 1).astype(np.uint8)
        return Reading(block, Tokens(self._rows.current()[block.ids], tags, shapes, self.parser.sentences(block)))

    def lemmas_at(self, reading: Reading, tokens: Array) -> list[str]:
        tags = reading.tokens.tags[tokens]
        tags = np.where(tags < tagger.INFLECTED_TAGS, tags, tagger.BREAK)
        return self.lemmas.words(self.parser.lemma_ids(reading.block.ids[tokens], tags))

    def judge(
        self,
        reading: Reading,
        tokens: Array,
        named_from: Array | tuple[float, float] = (NEVER, NEVER),
        with_targets: bool = True,
    ) -> Judgements:
        """A token is named if either of its scores may reach that of `named_from`, which can have a row for each."""
        network, size = self.detector.network, len(tokens)
        lowest = logit(np.clip(np.subtract(named_from, 10.0**-SCORE_DIGITS), 0, 1))
        sources = np.zeros((size, len(self.detector.sources)), np.float32)
        targets, certainties = tokens.copy(), np.zeros(size, np.float32)
        verdicts = Verdicts(
            np.empty((size, 2), np.float32), sources, targets if with_targets else targets[:0], certainties
        )
        least = np.broadcast_to(lowest, (size, 2)).astype(np.float32, "C")
        judge_words(network, reading.tokens, tokens, least, new_scratch(network), verdicts)
        scores = expit(verdicts.logits.astype(float)).round(SCORE_DIGITS)
        return Judgements(tokens, verdicts.logits, scores, sources, targets)
