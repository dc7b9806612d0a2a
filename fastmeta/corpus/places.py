"""Turns columns about a block into result rows that say where each finding is."""

from collections.abc import Sequence
from typing import Any

from ..kernels.jit import Array
from ..support.results import Row
from .blocks import Block
from .reader import Corpus

PLACE_COLUMNS = ("file", "line", "offset")


def located_rows(corpus: Corpus, block: Block, offsets: Array, fields: Sequence[str], **columns: Any) -> list[Row]:
    """A row for each byte offset: the columns given, its file, line and character offset, and the metadata fields."""
    lines, characters = block.chunk.places(offsets)
    columns |= {"file": [block.chunk.file] * len(offsets), "line": lines, "offset": characters}
    columns |= corpus.describe(block.chunk, offsets, [field for field in fields if field not in columns])
    lists = (column if isinstance(column, list) else column.tolist() for column in columns.values())
    return [dict(zip(columns, values, strict=True)) for values in zip(*lists, strict=True)]


def with_places(columns: Sequence[str], fields: Sequence[str]) -> list[str]:
    return list(dict.fromkeys([*columns, *PLACE_COLUMNS, *fields]))
