"""Cuts input of any shape into pieces of about a megabyte that threads can take alone."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ..kernels.jit import Array
from ..kernels.text_places import back_words, beyond_ascii, character_counts, lines_and_columns
from ..kernels.tokenize import PADDING
from ..support.errors import FastmetaError
from ..support.text_files import UnreadableError
from .vocabulary import unpack_strings

CHUNK_BYTES = 1 << 20
CONTEXT_WORDS = 256
MAX_UNBROKEN_BYTES = 32 << 20
_PAD = bytes(PADDING)


class Record(NamedTuple):
    line: int
    text: bytes
    fields: Mapping[str, Any]


@dataclass
class Chunk:
    """Valid, padded UTF-8. Tokens that start outside `own` are context, and belong to a neighbour."""

    text: Array
    own: tuple[int, int]
    file: str
    line: int = 1
    column: int = 0
    records: list[Record] = field(default_factory=list)
    record_starts: Array = field(default_factory=lambda: np.zeros(1, np.int64))
    has_sentence_records: ClassVar[bool] = False

    def texts(self, starts: Array, ends: Array) -> list[str]:
        return unpack_strings(self.text, starts, ends)

    def record_of(self, offsets: Array) -> Array:
        return np.searchsorted(self.record_starts, offsets, "right") - 1

    def places(self, offsets: Array) -> tuple[Array, Array]:
        """The line of each byte offset, and its character offset in that line or record."""
        distinct, inverse = np.unique(offsets.astype(np.int64), return_inverse=True)
        if not self.records:
            lines, columns = lines_and_columns(self.text, distinct, self.line, self.column)
            return lines[inverse], columns[inverse]
        records = self.record_of(distinct)
        marks = np.union1d(distinct, self.record_starts[records])
        before = np.cumsum(character_counts(self.text, np.append(0, marks[:-1])[: len(marks)], marks))
        columns = before[marks.searchsorted(distinct)] - before[marks.searchsorted(self.record_starts[records])]
        lines = np.array([self.records[record].line for record in records.tolist()], np.int64)
        return lines[inverse], columns[inverse] + self.column


def padded(*parts: bytes) -> Array:
    return np.frombuffer(bytearray().join([*parts, _PAD]), np.uint8)


def cut_text(pieces: Iterable[bytes], file: str, record: Record | None = None) -> Iterator[Chunk]:
    """Cut at any space, so that a corpus on one line streams like any other."""
    held: list[bytes] = []
    line, column, own_start, size, wanted = 1, 0, 0, 0, CHUNK_BYTES

    def chunk_of(text: Array, own_end: int) -> Chunk:
        chunk = Chunk(text, (own_start, own_end), file, line, column, [record] if record else [])
        try:
            str(beyond_ascii(text).data, "utf-8")
        except UnicodeDecodeError:
            valid = re.split("[\udc80-\udcff]", str(text.data, "utf-8", "surrogateescape"), maxsplit=1)[0]
            place = chunk.places(np.array([len(valid.encode())]))[0][0]
            raise FastmetaError(f"{file}, line {place}: {undecodable('utf-8')}, or use --skip-bad") from None
        return chunk

    for piece in pieces:
        held.append(piece)
        size += len(piece)
        if size < wanted:
            continue
        text = padded(*held)
        end = back_words(text, size, 1)
        cut = back_words(text, end, CONTEXT_WORDS)
        if cut <= own_start:
            if size > MAX_UNBROKEN_BYTES:
                limit = f"{MAX_UNBROKEN_BYTES >> 20} MB"
                raise UnreadableError(f"{file}, after line {line}: over {limit} of text has almost no spaces")
            wanted = size + size // 4
            continue
        left = back_words(text, cut, CONTEXT_WORDS)
        held = [text[left:size].tobytes()]
        text[end:] = 0
        chunk = chunk_of(text[: end + PADDING], cut)
        line, column = (int(place[0]) for place in chunk.places(np.array([left])))
        own_start, size, wanted = cut - left, size - left, CHUNK_BYTES
        yield chunk
    if size:
        yield chunk_of(padded(*held), size + 1)


def undecodable(encoding: str) -> str:
    return f"not valid {encoding}; name the file's encoding with --encoding"


def join_records(records: list[Record], file: str) -> Chunk:
    texts = [record.text for record in records]
    starts = np.array([0, *accumulate(len(text) + 2 for text in texts[:-1])])
    text = padded(b"\n\n".join(texts))
    return Chunk(text, (0, len(text)), file, records=records, record_starts=starts)


def batch_records(records: Iterable[Record], file: str) -> Iterator[Chunk]:
    batch: list[Record] = []
    size = 0
    for record in records:
        is_long = len(record.text) > 2 * CHUNK_BYTES
        if batch and (is_long or size >= CHUNK_BYTES):
            yield join_records(batch, file)
            batch, size = [], 0
        if is_long:
            pieces = (record.text[at : at + CHUNK_BYTES] for at in range(0, len(record.text), CHUNK_BYTES))
            yield from cut_text(pieces, file, record)
        else:
            batch.append(record)
            size += len(record.text) + 16
    if batch:
        yield join_records(batch, file)
