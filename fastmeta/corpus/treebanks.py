"""CoNLL-U as chunks of text, a sentence a record, that keep their annotation."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from ..kernels import conllu
from ..kernels.jit import Array
from ..support.line_blocks import Lines, numbered, padded
from ..support.text_files import MAX_RECORD_BYTES, too_long
from .chunks import Chunk, Records
from .vocabulary import Vocabulary

_THROUGH_LAST_BLANK_LINE = re.compile(rb"(?s).*(?:\n|\r(?!\n))[ \t]*(?:\r\n?|\n)")
# Most of a treebank is annotation, so it takes several blocks to make a chunk of text.
_BLOCKS_IN_A_CHUNK = 3


@dataclass
class ParsedChunk(Chunk):
    """`spans` holds each word's byte range in the text, and `heads` the index of its head, or -1."""

    has_sentence_records = True
    source: Array = field(kw_only=True)
    tabs: Array = field(kw_only=True)
    spans: Array = field(kw_only=True)
    heads: Array = field(kw_only=True)
    first_words: Array = field(kw_only=True)
    opens_paragraph: Array = field(kw_only=True)

    def encode_column(self, index: int, vocabulary: Vocabulary) -> Array:
        return vocabulary.encode(self.source, self.tabs[:, index] + 1, np.ascontiguousarray(self.tabs[:, index + 1]))


def parse_conllu(block: Lines, file: str, on_bad: Callable[[str], None]) -> Iterator[ParsedChunk]:
    source, room = padded(block.content), block.ends + 2
    tabs = np.empty((room, 11), np.int32)
    spans = np.empty((room, 2), np.int32)
    sentences = np.empty((room, 4), np.int64)
    heads, bad, out = np.empty(room, np.int64), np.empty(room, np.int64), np.empty_like(source)
    words, count, size, faults = conllu.read_words(source, tabs, spans, heads, sentences, out, bad)
    for line in (block.first + bad[:faults]).tolist():
        on_bad(f"{file}, line {line}: not CoNLL-U, whose words have ten fields, rising ids and real heads")
    if words:
        first_words, lines, starts, opens_paragraph = sentences[:count].T.copy()
        yield ParsedChunk(
            padded(out.data[:size]), (0, size + 1), file, records=Records(block.first + lines), record_starts=starts,
            source=source, tabs=tabs[:words], spans=spans[:words], heads=heads[:words], first_words=first_words,
            opens_paragraph=opens_paragraph.astype(bool),
        )  # fmt: skip


def read_conllu(blocks: Iterable[Lines], file: str, on_bad: Callable[[str], None]) -> Iterator[ParsedChunk]:
    held: list[bytes] = []
    line = 1
    for content, _, _ in blocks:
        if len(held) >= _BLOCKS_IN_A_CHUNK and (found := _THROUGH_LAST_BLANK_LINE.match(content)):
            whole = numbered(b"".join([*held, memoryview(content)[: found.end()]]), line)
            yield from parse_conllu(whole, file, on_bad)
            held, line, content = [], line + whole.ends, content[found.end() :]
        held.append(content)
        if sum(map(len, held)) > MAX_RECORD_BYTES:
            raise too_long(file, line)
    yield from parse_conllu(numbered(b"".join(held), line), file, on_bad)
