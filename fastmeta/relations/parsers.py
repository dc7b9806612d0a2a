"""Chooses where a block's relations come from."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..corpus.blocks import Block
from ..corpus.jobs import Job
from ..corpus.treebanks import ParsedChunk
from ..corpus.vocabulary import Vocabulary
from ..support.folders import SavedFolder
from ..support.outputs import StrPath
from ..support.recipes import rebuild
from .extractor import KIND, Extractor, FastParser, english_extractor
from .instances import Instances
from .spacy_parser import DEFAULT_PIPELINE, SpacyParser, pipeline_checksum
from .trees import Trees


class Parser:
    """`name` is "fast", "spacy", "spacy:PIPELINE" or an extractor's folder. CoNLL-U keeps its own annotation."""

    def __init__(self, name: StrPath = "fast") -> None:
        self.name, self.vocabulary, self.lemmas = str(name), Vocabulary(), Vocabulary(fold=False)
        kind, _, pipeline = self.name.partition(":")
        self._pipeline = (pipeline or DEFAULT_PIPELINE) if kind == "spacy" else None

    def checksum(self) -> int | None:
        if self._pipeline:
            return pipeline_checksum(self._pipeline)
        return None if self.name == "fast" else SavedFolder(self.name, KIND).checksum

    def __reduce__(self) -> tuple[Any, ...]:
        """Folders go by their absolute paths, as a worker has another working folder."""
        name = self.name if self.name == "fast" else os.path.abspath(self.name)
        if self._pipeline:
            name = "spacy:" + (os.path.abspath(self._pipeline) if os.path.isdir(self._pipeline) else self._pipeline)
        return rebuild, (Parser, (name,), {}, self.checksum())

    @cached_property
    def parse_text(self) -> Callable[[Block], Instances]:
        if self._pipeline:
            return SpacyParser(self._pipeline, self.vocabulary, self.lemmas)
        extractor = english_extractor() if self.name == "fast" else Extractor.load(self.name)
        return FastParser(extractor, self.vocabulary, self.lemmas)

    def __call__(self, block: Block) -> Instances:
        if isinstance(block.chunk, ParsedChunk):
            return Trees.of_treebank(block.chunk).instances(self.lemmas)
        found, (start, end) = self.parse_text(block), block.chunk.own
        return found.where((found.noun_spans[:, 0] >= start) & (found.noun_spans[:, 0] < end))


@dataclass
class ParsingJob(Job):
    task = "Parsing"
    parse: Parser

    def __post_init__(self) -> None:
        self.vocabulary = self.parse.vocabulary
