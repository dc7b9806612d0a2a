"""Sketch Engine's and CWB's vertical files: a token a line, between lines of tags."""

import html
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..kernels.vertical import DOCUMENT_TAGS, LATEST, STARTS_RECORD, read_column
from ..support.line_blocks import padded
from ..support.text_files import UnreadableError
from .chunks import Record
from .sources import Source

# A file need not mark its documents, and must still stream.
RECORD_LINES = 1 << 20
# Tags that are never closed would otherwise pile up.
_DEEPEST = 32
_COLUMNS = re.compile(rb"<!--\s*(?:#vrt )?positional.attributes:([^>]*)-->", re.IGNORECASE)
_NAME = re.compile(rb"</?([^\s>/]+)")
_ENTITY = re.compile(rb"&#?\w{1,32};")
_ATTRIBUTE = re.compile(r"""\s([\w.:-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")


@lru_cache(1024)
def _character(entity: bytes) -> bytes:
    return html.unescape(entity.decode()).encode()


def _unescape(text: bytes) -> bytes:
    return _ENTITY.sub(lambda found: _character(found[0]), text) if b"&" in text else text


def _attributes(tag: bytes) -> dict[str, str]:
    pairs = ((key, double or single) for key, double, single in _ATTRIBUTE.findall(tag.decode()))
    return {key: _unescape(value.encode()).decode() if "&" in value else value for key, value in pairs}


def _word_column(opening: bytes, file: str) -> int:
    """The first, unless the file declares its columns, as Korp's do."""
    if not (declared := _COLUMNS.search(opening)):
        return 0
    names = declared[1].decode().lower().split()
    if not (known := [name for name in ("word", "form", "token") if name in names]):
        raise UnreadableError(f"{file}: none of its declared columns ({', '.join(names)}) is named word")
    return names.index(known[0])


class _Structure(NamedTuple):
    name: str
    line: int
    attributes: dict[str, str]


def _after_tag(around: list[_Structure], tag: bytes, line: int) -> list[_Structure]:
    """The structures that are open after a tag. One that opens again has closed, with all inside it."""
    name = _NAME.findall(tag)[0].decode().lower()
    names = [structure.name for structure in around]
    kept = around[: names.index(name)] if name in names else around[-_DEEPEST:]
    return kept if tag.startswith(b"</") else [*kept, _Structure(name, line, _attributes(tag))]


def _described(around: list[_Structure], line: int) -> tuple[dict[str, str], int]:
    """A record's fields, and the line of its document: the innermost of a known name, else the outermost with an id."""
    known = [each for each in around if each.name in DOCUMENT_TAGS]
    named = [each for each in around if "id" in each.attributes and each.name != "corpus"]
    document = known[-1].line if known else named[0].line if named else line
    fields: dict[str, str] = {}
    for each in around:
        # A chapter's id must not hide its book's.
        is_part = each.line > document
        fields |= {f"{each.name}_{key}" if is_part and key in fields else key: v for key, v in each.attributes.items()}
    return fields, document


def read_vertical(source: Source) -> Iterator[Record]:
    parts: list[memoryview] = []
    around: list[_Structure] = []
    start, column, state = 1, 0, np.zeros(LATEST + 1, np.int64)
    described = _described(around, start)
    for block in source.lines():
        if block.first == 1:
            column = _word_column(block.content, source.name)
        text, events, done = padded(block.content), np.empty((block.ends + 1, STARTS_RECORD + 1), np.int32), 0
        out = np.empty_like(text)
        size, count = read_column(text, column, state, RECORD_LINES, out, events)
        for at, line, tag_start, tag_end, starts_record in events[:count].tolist():
            if tag := block.content[tag_start:tag_end]:
                around = _after_tag(around, tag, block.first + line)
            if starts_record:
                if words := b"".join([*parts, out.data[done:at]]):
                    yield Record(start, _unescape(words), *described)
                parts, done, start = [], at, block.first + line
                described = _described(around, start)
        parts.append(out.data[done:size])
    yield Record(start, _unescape(b"".join(parts)), *described)
