"""Cuts input of any shape into pieces of about a megabyte that threads can take alone."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ..kernels.delimited import join_paragraphs
from ..kernels.jit import Array
from ..kernels.text_places import back_words, character_counts, lines_and_columns
from ..kernels.tokenize import PADDING
from ..support.errors import FastmetaError
from ..support.line_blocks import is_utf8, padded
from ..support.text_files import UnreadableError
from .vocabulary import unpack_strings

CHUNK_BYTES = 1 << 20
CONTEXT_WORDS = 256
MAX_UNBROKEN_BYTES = 32 << 20


class Record(NamedTuple):
    line: int
    text: bytes
    fields: Mapping[str, Any]
    # The line on which its document starts, if it is only a part of one.
    document: int | None = None


@dataclass
class Records:
    """The records of a chunk, without their text. `fields` is called only for those that a result needs.

    Each is a document, unless `documents` gives the line on which its document starts, or they `are_paragraphs` of
    a file that marks none.
    """

    lines: Array = field(default_factory=lambda: np.zeros(0, np.int64))
    fields: Callable[[int], Mapping[str, Any]] | None = None
    first: int = 0
    documents: Array | None = None
    are_paragraphs: bool = False

    @property
    def document_lines(self) -> Array | None:
        if self.are_paragraphs or not len(self):
            return None
        return self.lines if self.documents is None else self.documents

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, index: int) -> Record:
        return Record(int(self.lines[index]), b"", self.fields(self.first + index) if self.fields else {})

    def part(self, start: int, end: int) -> "Records":
        documents = None if self.documents is None else self.documents[start:end]
        return replace(self, lines=self.lines[start:end], first=self.first + start, documents=documents)


@dataclass
class Chunk:
    """Valid, padded UTF-8. Tokens that start outside `own` are context, and belong to a neighbour."""

    text: Array
    own: tuple[int, int]
    file: str
    line: int = 1
    column: int = 0
    records: Records = field(default_factory=Records)
    record_starts: Array = field(default_factory=lambda: np.zeros(1, np.int64))
    # Whether annotators have said what its words are, so that none of them is markup.
    has_own_tokens: ClassVar[bool] = False

    def texts(self, starts: Array, ends: Array) -> list[str]:
        return unpack_strings(self.text, starts, ends)

    def files(self, offsets: Array) -> list[str]:
        return [self.file] * len(offsets)

    @property
    def is_a_whole_text(self) -> bool:
        return not self.records and self.own == (0, len(self.text) - PADDING + 1)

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
        return self.records.lines[records][inverse], columns[inverse] + self.column


@dataclass
class Bundle(Chunk):
    """Small text files, one at each of `record_starts`. A chunk for each would cost more than its words do."""

    names: Array = field(kw_only=True)
    numbers: Array = field(kw_only=True)

    @classmethod
    def of(cls, texts: Mapping[int, Chunk]) -> "Bundle":
        """From whole texts, by the numbers of their files."""
        text, starts = _joined([each.text.data[:-PADDING] for each in texts.values()])
        names = np.array([each.file for each in texts.values()], object)
        return cls(text, (0, len(text)), "", record_starts=starts, names=names, numbers=np.array(list(texts), np.int64))

    def files(self, offsets: Array) -> list[str]:
        return self.names[self.record_of(offsets)].tolist()

    def places(self, offsets: Array) -> tuple[Array, Array]:
        lines, columns = super().places(np.append(offsets, self.record_starts[self.record_of(offsets)]))
        return lines[: len(offsets)] - lines[len(offsets) :] + 1, columns[: len(offsets)]


def _joined(texts: Sequence[bytes | memoryview]) -> tuple[Array, Array]:
    """The texts as paragraphs of one, and where each starts."""
    return padded(b"\n\n".join(texts)), np.array([0, *accumulate(len(text) + 2 for text in texts[:-1])])


def cut_text(
    pieces: Iterable[bytes], file: str, record: Records | None = None, undecodable: str = "not valid utf-8"
) -> Iterator[Chunk]:
    """Cut at any space, so that a corpus on one line streams like any other."""
    held: list[bytes] = []
    line, column, own_start, size, wanted = 1, 0, 0, 0, CHUNK_BYTES

    def chunk_of(text: Array, own_end: int) -> Chunk:
        chunk = Chunk(text, (own_start, own_end), file, line, column, record or Records())
        if not is_utf8(text):
            valid = re.split("[\udc80-\udcff]", str(text.data, "utf-8", "surrogateescape"), maxsplit=1)[0]
            place = chunk.places(np.array([len(valid.encode())]))[0][0]
            raise FastmetaError(f"{file}, line {place}: {undecodable}, or use --skip-bad")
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


def _cut_record(text: memoryview, file: str, record: Records) -> Iterator[Chunk]:
    return cut_text((bytes(text[at : at + CHUNK_BYTES]) for at in range(0, len(text), CHUNK_BYTES)), file, record)


def _listed(records: list[Record], are_paragraphs: bool) -> Records:
    lines, _, fields, documents = zip(*records, strict=True)
    starts = None if documents[0] is None else np.array(documents, np.int64)
    return Records(np.array(lines, np.int64), fields.__getitem__, 0, starts, are_paragraphs)


def _join_records(records: list[Record], file: str, are_paragraphs: bool) -> Chunk:
    text, starts = _joined([record.text for record in records])
    return Chunk(text, (0, len(text)), file, records=_listed(records, are_paragraphs), record_starts=starts)


def batch_records(records: Iterable[Record], file: str, are_paragraphs: bool = False) -> Iterator[Chunk]:
    batch: list[Record] = []
    size = 0
    for record in records:
        is_long = len(record.text) > 2 * CHUNK_BYTES
        if batch and (is_long or size >= CHUNK_BYTES):
            yield _join_records(batch, file, are_paragraphs)
            batch, size = [], 0
        if is_long:
            yield from _cut_record(memoryview(record.text), file, _listed([record], are_paragraphs))
        else:
            batch.append(record)
            size += len(record.text) + 16
    if batch:
        yield _join_records(batch, file, are_paragraphs)


def batch_ranges(text: Array, starts: Array, ends: Array, records: Records, file: str) -> Iterator[Chunk]:
    """Like `batch_records`, for records that are byte ranges of one padded text."""
    starts, ends = starts.astype(np.int64), ends.astype(np.int64)
    is_long, before = ends - starts > 2 * CHUNK_BYTES, np.append(0, np.cumsum(ends - starts + 2))
    cuts = before.searchsorted(np.linspace(0, before[-1], 1 + max(round(before[-1] / CHUNK_BYTES), 1)))
    for first, last in pairwise(np.union1d(cuts, np.flatnonzero(is_long)[:, None] + [0, 1]).tolist()):
        if is_long[first]:
            yield from _cut_record(text.data[starts[first] : ends[first]], file, records.part(first, last))
        else:
            joined, places = join_paragraphs(text, starts[first:last], ends[first:last])
            yield Chunk(joined, (0, len(joined)), file, records=records.part(first, last), record_starts=places)
