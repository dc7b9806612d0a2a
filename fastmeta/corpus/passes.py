"""One reading of a corpus on threads, which can start at any chunk and pause after any."""

from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np

from ..support.stages import Stage
from ..support.threads import ordered_map
from .blocks import Block, tokenize_chunk
from .chunks import Bundle, Chunk
from .guessing import SUFFIXES
from .scripts import warn_if_unspaced
from .vocabulary import BOUNDARY, Vocabulary

if TYPE_CHECKING:
    from .reader import Corpus

Result = TypeVar("Result")
BUNDLE_BYTES = 1 << 20


class Position(NamedTuple):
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


def may_follow(corpus: "Corpus", file: int) -> bool:
    """Whether a file may share a block with the one before. That does not depend on where a pass starts."""
    if not 0 < file < len(corpus.inputs):
        return False
    is_close = corpus.edges[file - 1] // BUNDLE_BYTES == corpus.edges[file + 1] // BUNDLE_BYTES
    return is_close and all(SUFFIXES.get(each.suffix, "text") == "text" for each in corpus.inputs[file - 1 : file + 1])


@dataclass
class Pass:
    """`position` is where the last `map` ended, and `tokens` is how many it saw."""

    corpus: "Corpus"
    vocabulary: Vocabulary
    threads: int | None
    progress: Stage
    position: Position
    tokens: int = 0

    def __post_init__(self) -> None:
        self._chunks: Generator[Chunk, None, None] | None = None
        self._has_warned = not self.vocabulary.fold

    def _steps(self, is_enough: Callable[[int, int], bool]) -> Iterator[_Step]:
        """Whole, small texts wait in `small` until a larger chunk comes or their bundle ends. No pause falls there."""
        file, done, paragraphs = *self.position[:2], _known(self.position.paragraphs)
        small, size = dict[int, Chunk](), 0
        while file < max(len(self.corpus.inputs), 1):
            self._chunks = self._chunks or self.corpus.chunks(file, done, self.progress)
            chunk = next(self._chunks, None)
            if chunk and not (done or self._has_warned):
                self._has_warned = warn_if_unspaced(chunk)
            is_small = bool(chunk and chunk.is_a_whole_text and (small or may_follow(self.corpus, file + 1)))
            is_open = is_small if chunk else size < BUNDLE_BYTES and may_follow(self.corpus, file + 1)
            if small and not is_open:
                yield _Step(Bundle.of(small), 0, _known(0), Future())
                small, size = {}, 0
            if not chunk:
                file, done, paragraphs, self._chunks = file + 1, 0, _known(0), None
            elif is_small:
                small[file], size = chunk, size + len(chunk.text)
            else:
                yield (step := _Step(chunk, file, paragraphs, Future()))
                done, paragraphs = done + 1, step.through
            if not small and is_enough(file, done):
                break
        self.position = Position(file, done, paragraphs.result())

    def _block(self, step: _Step) -> tuple[Block, int]:
        """The block, and how many tokens are its own."""
        paragraphs = 0
        try:
            block = tokenize_chunk(step.chunk, self.vocabulary, self.corpus.paragraphs)
            breaks = int(np.count_nonzero(block.own_ids == BOUNDARY))
            block.file_number, block.metadata = step.file, self.corpus.metadata
            block.paragraphs_before = step.before.result()
            paragraphs = block.paragraphs_before + breaks
        finally:
            step.through.set_result(paragraphs)
        return block, len(block.own_ids) - breaks

    def map(
        self, function: Callable[[Block], Result], is_enough: Callable[[int, int], bool] = lambda *_: False
    ) -> Iterator[Result]:
        """The function's result for each block, in order, until `is_enough` of a file's number and its chunks."""

        def work(step: _Step) -> tuple[int, Result]:
            block, tokens = self._block(step)
            return tokens, function(block)

        self.tokens = 0
        for tokens, result in ordered_map(work, self._steps(is_enough), self.threads):
            self.tokens += tokens
            yield result
