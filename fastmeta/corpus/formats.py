"""One reader for each input format. Each turns an open file into chunks."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from ..kernels.delimited import split_labels
from ..kernels.jit import Array
from ..support.cells import NoHeaderError, parse_table
from ..support.errors import require_extra
from ..support.line_blocks import padded
from ..support.text_files import MAX_RECORD_BYTES, UnreadableError
from .chunks import CHUNK_BYTES, Chunk, Record, Records, batch_ranges, batch_records, cut_text
from .fields import keys_to
from .guessing import SUFFIXES, format_of
from .json_lines import read_json_lines
from .markup import read_html, read_xml
from .sources import Source
from .subtitles import read_subtitles
from .treebanks import read_conllu
from .vertical import read_vertical
from .word_documents import read_docx

__all__ = ["READERS", "SUFFIXES", "Source", "format_of"]


def _text(source: Source) -> Iterator[Chunk]:
    pieces = (block.content for block in source.lines(cuts_long=True)) if source.skip_bad else source.pieces()
    return cut_text(pieces, source.name, undecodable=source.undecodable)


def _table(source: Source) -> Iterator[Chunk]:
    def has_text(names: list[str]) -> bool:
        return source.text_key(tuple(names)) is not None

    try:
        for cells in parse_table(source.lines(), source.name, has_text, source.wanted_field, source.on_bad):
            key = source.text_key(tuple(cells.columns)) or ""
            records = Records(cells.lines, partial(cells.fields, key))
            yield from batch_ranges(cells.text, *cells.ranges(key), records, source.name)
    except NoHeaderError as error:
        raise source.no_text_column(error.columns) from None


def _take_texts(columns: dict[str, Any], source: Source) -> Any:
    """Arrow's column of texts, which may lie inside a struct or a map."""
    import pyarrow.compute

    if key := source.text_key(tuple(columns)):
        return columns.pop(key)
    key, inner = keys_to(source.text_field or "text", tuple(columns))
    column = columns.get(key)
    for name in inner.split("."):
        if isinstance(column, pyarrow.MapArray):
            column = pyarrow.compute.map_lookup(column, name, "first")
        elif isinstance(column, pyarrow.StructArray) and name in (names := [field.name for field in column.type]):
            column = column.flatten()[names.index(name)]
        else:
            raise source.no_text_column(list(columns))
    return column


def _arrow_row(columns: dict[str, Any], row: int) -> dict[str, Any]:
    fields = {}
    for name, column in columns.items():
        with suppress(OverflowError, ValueError):  # Arrow holds dates that Python cannot.
            fields[name] = column[row].as_py()
    return fields


def _parquet(source: Source) -> Iterator[Chunk]:
    parquet = require_extra("pyarrow.parquet", "parquet", "Reading Parquet")
    import pyarrow

    number = 0
    try:
        file = parquet.ParquetFile(source.as_seekable_file(), buffer_size=CHUNK_BYTES, page_checksum_verification=True)
        size = sum(file.metadata.row_group(group).total_byte_size for group in range(file.num_row_groups))
        rows = min(max(file.metadata.num_rows * CHUNK_BYTES // max(size, 1), 64), 8192)
        for batch in file.iter_batches(rows, use_threads=False):
            columns = dict(zip(batch.schema.names, batch.columns, strict=True))
            texts = _take_texts(columns, source).cast(pyarrow.large_string()).fill_null("")
            for column in (texts, *columns.values()):
                column.validate(full=True)
            _, offsets, content = texts.buffers()
            edges = np.frombuffer(offsets, np.int64, len(texts) + 1, 8 * texts.offset)
            records = Records(number + 1 + np.arange(len(texts)), partial(_arrow_row, columns))
            yield from batch_ranges(padded(content), edges[:-1], edges[1:], records, source.name)
            number += len(texts)
    except (pyarrow.ArrowException, OSError, UnicodeError) as error:
        raise UnreadableError(f"{source.name}, after row {number}: not a whole Parquet file of text") from error


def _wet(source: Source) -> Iterator[Record]:
    warc = require_extra("fastwarc.warc", "warc", "Reading WET files")
    for number, record in enumerate(warc.ArchiveIterator(source.stream, parse_http=False), 1):
        place = f"{source.name}, record {number}"
        content = record.reader.read(min(record.content_length, MAX_RECORD_BYTES))
        if len(content) != record.content_length or not record.headers.get("Content-Length", "").isdigit():
            raise UnreadableError(f"{place}: truncated, or longer than {MAX_RECORD_BYTES >> 20} MB")
        if record.record_type == warc.WarcRecordType.conversion:
            try:
                yield Record(number, content.decode(source.encoding).encode(), record.headers.asdict())
            except UnicodeError:
                source.on_bad(f"{place}: {source.undecodable}")


def _label(content: bytes, rows: Array, row: int) -> dict[str, str]:
    return {"id": content[rows[row, 1] : rows[row, 2]].decode()}


def _leipzig(source: Source) -> Iterator[Chunk]:
    for block in source.lines():
        text, rows = padded(block.content), np.empty((block.ends + 1, 4), np.int64)
        rows = rows[: split_labels(text, rows)]
        has_tab = rows[:, 2] < rows[:, 3]
        for line in rows[~has_tab, 0].tolist():
            source.on_bad(f"{source.name}, line {block.first + line}: needs an id, a tab and a sentence")
        rows = rows[has_tab]
        records = Records(block.first + rows[:, 0], partial(_label, block.content, rows))
        yield from batch_ranges(text, rows[:, 2] + 1, rows[:, 3], records, source.name)


def _batched(
    reader: Callable[[Source], Iterator[Record]], are_paragraphs: bool = False
) -> Callable[[Source], Iterator[Chunk]]:
    return lambda source: batch_records(reader(source), source.name, are_paragraphs)


READERS: dict[str, Callable[[Source], Iterator[Chunk]]] = {
    "text": _text,
    "jsonl": _batched(read_json_lines),
    "table": _table,
    "parquet": _parquet,
    "wet": _batched(_wet),
    "conllu": lambda source: read_conllu(source.lines(), source.name, source.on_bad),
    "vertical": _batched(read_vertical),
    "leipzig": _leipzig,
    "docx": _batched(read_docx),
    "html": _batched(read_html, are_paragraphs=True),
    "xml": _batched(read_xml, are_paragraphs=True),
    "subtitles": _batched(read_subtitles, are_paragraphs=True),
}
