"""CoNLL-U and CoNLL-U Plus as chunks of text, a sentence a record, that keep their annotation."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from ..kernels import conllu
from ..kernels.jit import Array
from ..support.line_blocks import Lines, numbered, padded
from ..support.text_files import MAX_RECORD_BYTES, UnreadableError, too_long
from .chunks import Chunk, Records
from .vocabulary import Vocabulary

_THROUGH_LAST_BLANK_LINE = re.compile(rb"(?s).*(?:\n|\r(?!\n))[ \t]*(?:\r\n?|\n)")
# Most of a treebank is annotation, so it takes several blocks to make a chunk of text.
_BLOCKS_IN_A_CHUNK = 3
STANDARD_COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_DECLARATION = re.compile(rb"\s*# *global\.columns *=([^\r\n]*)")
_DOCUMENT_ID = re.compile(rb"# newdoc[ _]id *= *([^\r\n]*)")
_LONGEST_NUMBER = 10


@dataclass
class ParsedChunk(Chunk):
    """`spans` holds each word's byte range in the text, and `heads` the index of its head, or -1.

    `source` has the standard columns first and in order, whatever the file's, and `tabs` the edges of those ten.
    """

    has_own_tokens = True
    source: Array = field(kw_only=True)
    tabs: Array = field(kw_only=True)
    spans: Array = field(kw_only=True)
    heads: Array = field(kw_only=True)
    first_words: Array = field(kw_only=True)
    opens_paragraph: Array = field(kw_only=True)

    def encode_column(self, index: int, vocabulary: Vocabulary) -> Array:
        return vocabulary.encode(self.source, self.tabs[:, index] + 1, np.ascontiguousarray(self.tabs[:, index + 1]))


def _document_id(content: bytes, comments: Array, earlier: dict[str, str], sentence: int) -> dict[str, str]:
    if comments[sentence] < 0:
        return earlier
    found = _DOCUMENT_ID.match(content, comments[sentence])
    return {"id": found[1].decode().strip()} if found else {}


class _Treebank:
    """What holds from one block of a file to the next: its columns, and the document that is open."""

    def __init__(self, file: str, on_bad: Callable[[str], None]) -> None:
        self._file, self._on_bad = file, on_bad
        self._columns = list(STANDARD_COLUMNS)
        self._document_line, self._document_fields = 0, dict[str, str]()

    def _standard(self, block: Lines) -> tuple[bytes, int]:
        """The lines with the standard columns first, and how many columns they then have."""
        if block.first == 1 and (declared := _DECLARATION.match(block.content)):
            self._columns = declared[1].decode().upper().split()
            if "FORM" not in self._columns:
                raise UnreadableError(f"{self._file}: has no FORM among its global.columns")
        wanted = list(dict.fromkeys([*STANDARD_COLUMNS, *self._columns]))
        if wanted == self._columns:
            return block.content, len(wanted)
        order = np.array([self._columns.index(name) if name in self._columns else -1 for name in wanted])
        text = padded(block.content)
        out = np.empty(len(text) + (block.ends + 1) * (2 * len(wanted) + _LONGEST_NUMBER), np.uint8)
        content = out[: conllu.reorder_columns(text, len(self._columns), order, out)].tobytes()
        if declared := _DECLARATION.match(content):
            content = b" ".join([content[: declared.start(1)], *map(str.encode, wanted)]) + content[declared.end() :]
        return content, len(wanted)

    def _records(self, content: bytes, lines: Array, comments: Array) -> Records:
        """From each sentence's line, and the offset of its "# newdoc" or -1."""
        documents = np.maximum.accumulate(np.where(comments < 0, self._document_line, lines))
        fields = partial(_document_id, content, np.maximum.accumulate(comments), self._document_fields)
        self._document_line, self._document_fields = int(documents[-1]), fields(len(lines) - 1)
        return Records(lines, fields, documents=documents, are_paragraphs=not self._document_line)

    def parse(self, block: Lines) -> Iterator[ParsedChunk]:
        content, width = self._standard(block)
        source, room = padded(content), block.ends + 3
        tabs = np.empty((room, 11), np.int32)
        spans = np.empty((room, 2), np.int32)
        sentences = np.empty((room, 5), np.int64)
        heads, bad, out = np.empty(room, np.int64), np.empty(room, np.int64), np.empty_like(source)
        words, count, size, faults = conllu.read_words(source, width, tabs, spans, heads, sentences, out, bad)
        rule = f"whose words have {len(self._columns)} fields, rising ids and real heads"
        for line in (block.first + bad[:faults]).tolist():
            self._on_bad(f"{self._file}, line {line}: not CoNLL-U, {rule}")
        if words:
            first_words, lines, starts, opens_paragraph, comments = sentences[:count].T.copy()
            yield ParsedChunk(
                padded(out.data[:size]), (0, size + 1), self._file,
                records=self._records(content, block.first + lines, comments), record_starts=starts,
                source=source, tabs=tabs[:words], spans=spans[:words], heads=heads[:words], first_words=first_words,
                opens_paragraph=opens_paragraph.astype(bool),
            )  # fmt: skip


def read_conllu(blocks: Iterable[Lines], file: str, on_bad: Callable[[str], None]) -> Iterator[ParsedChunk]:
    held: list[bytes] = []
    treebank, line = _Treebank(file, on_bad), 1
    for content, _, _ in blocks:
        if len(held) >= _BLOCKS_IN_A_CHUNK and (found := _THROUGH_LAST_BLANK_LINE.match(content)):
            whole = numbered(b"".join([*held, memoryview(content)[: found.end()]]), line)
            yield from treebank.parse(whole)
            held, line, content = [], line + whole.ends, content[found.end() :]
        held.append(content)
        if sum(map(len, held)) > MAX_RECORD_BYTES:
            raise too_long(file, line)
    yield from treebank.parse(numbered(b"".join(held), line))
