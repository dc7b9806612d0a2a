"""One reading of a corpus on threads, which can start at any chunk and pause after any."""

from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np

from ..support.stages import Stage
from ..support.threads import ordered_map
from .blocks import Block, tokenize_chunk
from .chunks import Chunk
from .vocabulary import Vocabulary

if TYPE_CHECKING:
    from .reader import Corpus

Result = TypeVar("Result")


class Place(NamedTuple):
    """A file's number, and the chunks and paragraphs of it that have been read."""

    file: int = 0
    chunks: int = 0
    paragraphs: int = 0


class _Step(NamedTuple):
    """A chunk learns the number of paragraphs `before` it from its neighbour, and passes on those `through` it."""

    chunk: Chunk
    file: int
    before: Future[int]
    through: Future[int]


def _known(paragraphs: int) -> Future[int]:
    future: Future[int] = Future()
    future.set_result(paragraphs)
    return future


@dataclass
class Pass:
    """`place` is where the last `map` ended, and `tokens` is how many it saw."""

    corpus: "Corpus"
    vocabulary: Vocabulary
    threads: int | None
    progress: Stage
    place: Place
    tokens: int = 0

    def __post_init__(self) -> None:
        self._chunks: Generator[Chunk, None, None] | None = None

    def _steps(self, is_enough: Callable[[int, int], bool]) -> Iterator[_Step]:
        file, chunks, paragraphs = *self.place[:2], _known(self.place.paragraphs)
        while file < len(self.corpus.sources):
            self._chunks = self._chunks or self.corpus.chunks(file, chunks, self.progress)
            if chunk := next(self._chunks, None):
                step = _Step(chunk, file, paragraphs, Future())
                yield step
                chunks, paragraphs = chunks + 1, step.through
            else:
                file, chunks, paragraphs, self._chunks = file + 1, 0, _known(0), None
            if is_enough(file, chunks):
                break
        self.place = Place(file, chunks, paragraphs.result())

    def _block(self, step: _Step) -> Block:
        paragraphs = 0
        try:
            block = tokenize_chunk(step.chunk, self.vocabulary, self.corpus.paragraphs)
            breaks = int(np.count_nonzero(block.own_ids == 0))
            block.file_number, block.file_fields = step.file, self.corpus.fields_of(step.chunk.file)
            block.paragraphs_before = step.before.result()
            paragraphs = block.paragraphs_before + breaks
        finally:
            step.through.set_result(paragraphs)
        return block

    def map(
        self, function: Callable[[Block], Result], is_enough: Callable[[int, int], bool] = lambda *_: False
    ) -> Iterator[Result]:
        """The function's result for each block, in order, until `is_enough` of a file's number and its chunks."""

        def work(step: _Step) -> tuple[int, Result]:
            block = self._block(step)
            return int(np.count_nonzero(block.own_ids)), function(block)

        self.tokens = 0
        for tokens, result in ordered_map(work, self._steps(is_enough), self.threads):
            self.tokens += tokens
            yield result
