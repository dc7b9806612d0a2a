"""Sketch Engine's and CWB's vertical files: a token a line, between lines of tags."""

import html
import re
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from ..kernels.vertical import read_column
from ..support.line_blocks import padded
from .chunks import Record
from .sources import Source

# A file need not mark its documents, and must still stream.
RECORD_LINES = 1 << 20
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


def read_vertical(source: Source) -> Iterator[Record]:
    parts: list[memoryview] = []
    start, spaced, lines = 1, False, 0
    fields = of_document = dict[str, str]()
    for block in source.lines():
        text, records, done = padded(block.content), np.empty((block.ends + 1, 4), np.int32), 0
        out = np.empty_like(text)
        size, count, spaced, lines = read_column(text, spaced, lines, RECORD_LINES, out, records)
        for at, line, tag_start, tag_end in records[:count].tolist():
            if words := b"".join([*parts, out.data[done:at]]):
                yield Record(start, _unescape(words), fields)
            parts, done, start = [], at, block.first + line
            if (tag := block.content[tag_start:tag_end]).startswith(b"<doc"):
                fields = of_document = _attributes(tag)
            elif tag:
                fields = of_document | _attributes(tag)
        parts.append(out.data[done:size])
    yield Record(start, _unescape(b"".join(parts)), fields)
