"""Chooses where a block's relations come from."""

from collections.abc import Callable
from functools import cached_property

from ..corpus.blocks import Block
from ..corpus.treebanks import ParsedChunk
from ..corpus.vocabulary import Vocabulary
from ..support.outputs import StrPath
from .extractor import Extractor, FastParser, english_extractor
from .instances import Instances
from .spacy_parser import DEFAULT_PIPELINE, SpacyParser
from .trees import Trees


class Parser:
    """`name` is "fast", "spacy", "spacy:PIPELINE" or an extractor's folder. CoNLL-U keeps its own annotation."""

    def __init__(self, name: StrPath = "fast", lemmas: Vocabulary | None = None) -> None:
        self.name, self.vocabulary, self.lemmas = str(name), Vocabulary(), lemmas or Vocabulary(fold=False)

    @cached_property
    def parse_text(self) -> Callable[[Block], Instances]:
        kind, _, pipeline = self.name.partition(":")
        if kind == "spacy":
            return SpacyParser(pipeline or DEFAULT_PIPELINE, self.lemmas)
        extractor = english_extractor() if self.name == "fast" else Extractor.load(self.name)
        return FastParser(extractor, self.vocabulary, self.lemmas)

    def __call__(self, block: Block) -> Instances:
        if isinstance(block.chunk, ParsedChunk):
            return Trees.of_treebank(block.chunk).instances(self.lemmas)
        found, (start, end) = self.parse_text(block), block.chunk.own
        return found.where((found.noun_spans[:, 0] >= start) & (found.noun_spans[:, 0] < end))
