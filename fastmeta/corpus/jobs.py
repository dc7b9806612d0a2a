"""What a command does to each block of a corpus."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import ClassVar

from ..support.recipes import Recipe
from .blocks import Block
from .shards import Part, WordColumns
from .vocabulary import Vocabulary


class Job(Recipe, ABC):
    """What is done to each block. Its arguments must hold its settings, and nothing that differs between runs."""

    task: ClassVar[str]
    # The arrays of a part that hold word ids.
    id_columns: ClassVar[tuple[str, ...]] = ()
    # Of its blocks.
    vocabulary: Vocabulary
    seconds_to_combine = 0.0

    @property
    def word_columns(self) -> WordColumns:
        return WordColumns(self.vocabulary, self.id_columns)

    @abstractmethod
    def __call__(self, block: Block) -> Part:
        """Called on many threads at once."""

    def combine(self, parts: Iterator[Part]) -> Iterator[Part]:
        """May add up the parts of a shard. No result may depend on where shards end."""
        return parts
