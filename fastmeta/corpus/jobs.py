"""What a command does to each block of a corpus."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import ClassVar

from .blocks import Block
from .shards import Part, WordColumns
from .vocabulary import Vocabulary


class Job(ABC):
    """What is done to each block. Its pickle must hold its settings, and nothing that differs between runs."""

    task: ClassVar[str]
    seconds_to_combine = 0.0

    @property
    @abstractmethod
    def vocabulary(self) -> Vocabulary:
        """Of its blocks."""

    @property
    def word_columns(self) -> WordColumns:
        return WordColumns(self.vocabulary, ())

    @abstractmethod
    def __call__(self, block: Block) -> Part:
        """Called on many threads at once."""

    def combine(self, parts: Iterator[Part]) -> Iterator[Part]:
        """May add up the parts of a shard. No result may depend on where shards end."""
        return parts
