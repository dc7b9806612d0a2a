"""CoNLL-U as chunks of text, a sentence a record, that keep their annotation."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from ..kernels import conllu
from ..kernels.jit import Array
from ..support.text_files import MAX_RECORD_BYTES, UnreadableError
from .chunks import CHUNK_BYTES, Chunk, Record, padded
from .vocabulary import Vocabulary

_THROUGH_LAST_BLANK_LINE = re.compile(rb"(?s).*\n[ \t\r]*\n")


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


def parse_conllu(content: bytes, file: str, line: int, on_bad: Callable[[str], None]) -> Iterator[ParsedChunk]:
    source, room = padded(content, b"\n"), content.count(b"\n") + 3
    tabs, spans = np.empty((room, 11), np.int32), np.empty((room, 2), np.int32)
    heads, sentences, out = np.empty(room, np.int64), np.empty((room, 4), np.int64), np.empty(len(source), np.uint8)
    words, count, size, bad = conllu.read_words(source, len(content) + 1, tabs, spans, heads, sentences, out)
    if bad >= 0:
        parts = re.split(rb"(?<=\n\n)|(?<=\n\r\n)", content.rstrip())
        if len(parts) == 1:
            on_bad(f"{file}, line {line + bad}: not CoNLL-U, whose words have ten fields, rising ids and real heads")
            return
        for half in (b"".join(parts[: len(parts) // 2]), b"".join(parts[len(parts) // 2 :])):
            yield from parse_conllu(half, file, line, on_bad)
            line += half.count(b"\n")
    elif words:
        first_words, lines, starts, opens_paragraph = sentences[:count].T.copy()
        records = [Record(number, b"", {}) for number in (lines + line).tolist()]
        yield ParsedChunk(
            padded(out[:size].tobytes()), (0, size + 1), file, records=records, record_starts=starts, source=source,
            tabs=tabs[:words], spans=spans[:words], heads=heads[:words], first_words=first_words,
            opens_paragraph=opens_paragraph.astype(bool),
        )  # fmt: skip


def read_conllu(pieces: Iterable[bytes], file: str, on_bad: Callable[[str], None]) -> Iterator[ParsedChunk]:
    held, line = bytearray(), 1
    for piece in pieces:
        searched = max(len(held) - 8, 0)
        held += piece
        if len(held) > 2 * CHUNK_BYTES and (found := _THROUGH_LAST_BLANK_LINE.match(held, searched)):
            content = bytes(held[: found.end()])
            held = held[found.end() :]
            yield from parse_conllu(content, file, line, on_bad)
            line += content.count(b"\n")
        elif len(held) > MAX_RECORD_BYTES:
            raise UnreadableError(f"{file}, line {line}: a sentence is longer than {MAX_RECORD_BYTES >> 20} MB")
    yield from parse_conllu(bytes(held), file, line, on_bad)
