"""A chunk as tokens: what every feature reads."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..kernels import tokenize
from ..kernels.jit import Array
from ..kernels.line_shapes import judge_line_breaks
from ..kernels.stray_marks import restore_tokens
from ..support.buffers import thread_buffer
from ..support.errors import FastmetaError
from .chunks import Bundle, Chunk
from .folding import character_classes
from .metadata import FileMetadata
from .stray_markup import Rewrite, without_markup
from .vocabulary import BOUNDARY, Vocabulary

LINE_BREAKS = {"auto": tokenize.UNLESS_WRAPPED, "line": tokenize.ALWAYS, "blank-line": tokenize.NEVER}
DOCUMENT_PARAGRAPHS, DOCUMENTS_A_FILE = 200, 1 << 40


@dataclass
class Block:
    """Word ids with their byte ranges, between two boundaries. Tokens `first` to `last` are this block's own."""

    chunk: Chunk
    ids: Array
    starts: Array
    ends: Array
    first: int
    last: int
    file_number: int = 0
    metadata: FileMetadata | None = None
    paragraphs_before: int = 0

    @property
    def own_ids(self) -> Array:
        return self.ids[self.first : self.last]

    def texts(self, firsts: Array, lasts: Array) -> list[str]:
        """The original text from each first token to each last one, inclusive."""
        return self.chunk.texts(self.starts[firsts], self.ends[lasts])

    def documents(self, offsets: Array) -> Array:
        """Numbers for the documents at these byte offsets: records, or windows of a file's paragraphs."""
        if (lines := self.chunk.records.document_lines) is not None:
            return self.file_number * DOCUMENTS_A_FILE + lines[self.chunk.record_of(offsets)]
        breaks = self.starts[self.first + np.flatnonzero(self.own_ids == BOUNDARY)]
        files: int | Array = self.file_number
        paragraphs = self.paragraphs_before + np.searchsorted(breaks, offsets)
        if isinstance(self.chunk, Bundle):
            texts = self.chunk.record_of(offsets)
            files = self.chunk.numbers[texts]
            paragraphs -= np.searchsorted(breaks, self.chunk.record_starts[texts])
        return files * DOCUMENTS_A_FILE + paragraphs // DOCUMENT_PARAGRAPHS


def _line_rules(chunk: Chunk, paragraphs: str) -> tuple[Array, Array]:
    """The line breaks that the shape of the text decides, and the rule for each."""
    if paragraphs != "auto":
        return np.zeros(0, np.int64), np.zeros(0, np.uint8)
    return judge_line_breaks(chunk.text, character_classes(), chunk.record_starts)


def tokenize_chunk(chunk: Chunk, vocabulary: Vocabulary, paragraphs: str = "auto", keep: bool = False) -> Block:
    """Unless `keep`, the block lives in this thread's buffers, until it tokenises the next one."""
    text, rewrites = chunk.text, list[Rewrite]()
    if vocabulary.fold and vocabulary.edition > 1 and not chunk.has_own_tokens:
        text, rewrites = without_markup(text, vocabulary.language, joins_words=paragraphs != "line")
    room = len(text) + 2
    starts, ends = (
        np.empty(room, np.int32) if keep else thread_buffer(name, room, np.int32) for name in ("starts", "ends")
    )
    starts[0] = ends[0] = 0
    if vocabulary.fold:
        breaks, rules = _line_rules(chunk, paragraphs)
        for rewrite in rewrites:
            breaks = rewrite.moved(breaks)
        usual, elides = LINE_BREAKS[paragraphs], vocabulary.edition > 1
        count = tokenize.find_tokens(text, character_classes(), usual, breaks, rules, elides, starts[1:], ends[1:])
    else:
        count = tokenize.split_on_spaces(text, starts[1:], ends[1:])
    if ends[count] > starts[count]:
        count += 1
        starts[count] = ends[count] = ends[count - 1]
    starts, ends = starts[: count + 1], ends[: count + 1]
    ids = vocabulary.encode(text, starts, ends, None if keep else thread_buffer("ids", count + 1, np.uint32))
    for rewrite in reversed(rewrites):
        restore_tokens(starts, ends, *rewrite)
    first, last = 1 + np.searchsorted(starts[1:], np.array(chunk.own, np.int32))
    return Block(chunk, ids, starts, ends, int(first), int(last))


def tokenize_texts(texts: Sequence[str], vocabulary: Vocabulary) -> tuple[Block, Array, Array]:
    """Short texts as one block, with each one's first token and its number of tokens."""
    try:
        text = np.frombuffer(bytearray("\0\n".join([*texts, "\0" * tokenize.PADDING]).encode()), np.uint8)
    except UnicodeEncodeError as error:
        raise FastmetaError(f"{error.object[max(error.start - 30, 0) : error.end]!a} is not valid text") from None
    ends = np.flatnonzero(text[: -tokenize.PADDING] == 0)
    if len(ends) > len(texts):
        return tokenize_texts([each.replace("\0", " ") for each in texts], vocabulary)
    text[ends] = ord("\n")
    record_starts = np.append(0, ends + 2)
    block = tokenize_chunk(Chunk(text, (0, len(text)), "", record_starts=record_starts), vocabulary, "blank-line", True)
    edges = 1 + np.searchsorted(block.starts[1:], record_starts.astype(np.int32))
    return block, edges[:-1], np.maximum(np.diff(edges) - 1, 0)


def split_words(texts: Sequence[str]) -> list[list[str]]:
    """Each text's folded tokens."""
    vocabulary = Vocabulary()
    block, firsts, lengths = tokenize_texts(texts, vocabulary)
    words = np.array(vocabulary.words(), object)[block.ids].tolist()
    return [words[first : first + length] for first, length in zip(firsts.tolist(), lengths.tolist(), strict=True)]
