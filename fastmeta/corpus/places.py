"""Says where each finding in a block is, and what is known of its text."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from ..kernels.jit import Array
from ..support.rows import Columns
from .blocks import Block
from .metadata import field_value

PLACE_COLUMNS = ("file", "line", "offset")


def field_column(field: str, taken: Collection[str]) -> str:
    """A field such as "source" must not replace the result's column of that name."""
    return f"meta_{field}" if field in taken and field != "file" else field


def field_in(row: Mapping[str, Any], field: str) -> str:
    """Its value in a row of results."""
    return field_value(row, renamed if (renamed := field_column(field, [field])) in row else field)


def has_field(row: Mapping[str, Any], field: str) -> bool:
    """Whether a row of results has a column for it, filled or not."""
    return bool(field_in(dict.fromkeys(row, "2000"), field))  # A value that is also a date with a year.


def describe(block: Block, offsets: Array, fields: Sequence[str]) -> dict[str, list[str]]:
    """The value of each metadata field at each byte offset."""
    if not fields:
        return {}
    chunk, columns = block.chunk, {}
    records, inverse = np.unique(chunk.record_of(offsets), return_inverse=True)
    own: list[Any] = [chunk.records[record].fields if chunk.records else {} for record in records.tolist()]
    files = chunk.files(chunk.record_starts[records])
    rows = {file: (block.metadata and block.metadata.of(file)) or {} for file in set(files)}
    for name in fields:
        shared = {file: file if name == "file" else field_value(row, name) for file, row in rows.items()}
        values = [shared[file] or field_value(each, name) for file, each in zip(files, own, strict=True)]
        columns[name] = np.array(values, object)[inverse].tolist()
    return columns


def located(block: Block, offsets: Array, fields: Sequence[str], **columns: Any) -> Columns:
    """The columns given, then each byte offset's file, line and character offset, and the metadata fields."""
    lines, characters = block.chunk.places(offsets)
    columns |= {"file": block.chunk.files(offsets), "line": lines, "offset": characters}
    columns |= {field_column(field, columns): values for field, values in describe(block, offsets, fields).items()}
    return {name: column if isinstance(column, list) else column.tolist() for name, column in columns.items()}


def with_places(columns: Sequence[str], fields: Sequence[str]) -> list[str]:
    own = [*columns, *PLACE_COLUMNS]
    return list(dict.fromkeys([*own, *(field_column(field, own) for field in fields)]))
