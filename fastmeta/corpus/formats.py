"""One reader for each input format. Each turns an open file into chunks."""

import io
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

import numpy as np
import orjson

from ..kernels.delimited import split_labels
from ..kernels.jit import Array
from ..support.cells import column_name, parse_table
from ..support.errors import FastmetaError, require_extra
from ..support.line_blocks import is_utf8, padded, whole_lines
from ..support.tables import parse_json_line
from ..support.text_files import MAX_RECORD_BYTES, UnreadableError, content_suffix
from .chunks import CHUNK_BYTES, Chunk, Record, Records, batch_ranges, batch_records, cut_text, undecodable
from .sources import Source
from .treebanks import read_conllu
from .vertical import read_vertical

SUFFIXES = {
    **dict.fromkeys([".txt", ".text", ".md"], "text"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "jsonl"),
    **dict.fromkeys([".csv", ".tsv"], "table"),
    **dict.fromkeys([".conllu", ".conll"], "conllu"),
    **dict.fromkeys([".vert", ".vrt"], "vertical"),
    **{f".{name}": name for name in ("parquet", "wet", "docx")},
}
_NOT_TEXT = (
    ".pdf .doc .rtf .odt .epub .xls .xlsx .ppt .pptx .zip .tar .tgz .7z .rar .png .jpg .jpeg .gif .mp3 .mp4 .warc"
)
# For standard input, and for files whose name says only "text".
_OPENINGS = {
    "jsonl": r'\s*\{\s*"[^"\n]*"\s*:',
    "parquet": "PAR1\x15",
    "wet": r"WARC/1\.",
    "conllu": r"\s*(#.*\n)*1(-\d+)?(\t[^\t\n]*){9}\n",
    "vertical": r"\s*(<[a-z?!][^>\n]*>\s*\n)+[^\t\n<]+\t",
    "leipzig": r"\s*\d+\t[^\t\n]+\n\s*(\d+\t|$)",
}
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


@lru_cache(1024)
def _keys_to(name: str, keys: tuple[str, ...]) -> tuple[str | None, str]:
    """The key under which a field is, and the rest of its name, if it is inside that."""
    known = {column_name(key): key for key in keys}
    outer, _, inner = name.partition(".")
    return (known[column_name(name)], "") if column_name(name) in known else (known.get(column_name(outer)), inner)


def nested_field(fields: Mapping[str, Any], name: str) -> Any:
    """A field by its name in any case; `a.b` looks inside the object `a`."""
    if name in fields:
        return fields[name]
    key, inner = _keys_to(name, tuple(fields))
    value = None if key is None else fields[key]
    if not inner:
        return value
    return nested_field(value, inner) if value and isinstance(value, Mapping) else None


def _text(source: Source) -> Iterator[Chunk]:
    pieces = (block.content for block in source.lines(cuts_long=True)) if source.skip_bad else source.pieces()
    return cut_text(pieces, source.name, encoding=source.encoding)


def _json_lines(source: Source) -> Iterator[tuple[int, bytes]]:
    for content, first, _ in whole_lines(source.pieces(), source.name):
        # BytesIO finds LF several times as fast.
        yield from enumerate(content.splitlines() if b"\r" in content else io.BytesIO(content), first)


def _jsonl(source: Source) -> Iterator[Record]:
    key = None
    for number, line in _json_lines(source):
        try:
            fields = orjson.loads(line)
            yield Record(number, fields.pop(key).encode(), fields)
            continue
        except (ValueError, KeyError, TypeError, AttributeError):
            if not line.strip():
                continue
        if not is_utf8(padded(line)):
            source.on_undecodable(number)
            continue
        place = f"{source.name}, line {number}"
        try:
            fields = parse_json_line(line, place)
        except FastmetaError as error:
            source.on_bad(str(error))
            continue
        found = source.text_key(fields)
        key = found or key
        text = (fields.pop(found) or "") if found else source.text_field and nested_field(fields, source.text_field)
        if isinstance(text, str):
            yield Record(number, text.encode(), fields)
        else:
            source.on_bad(f"{place}: needs a string in {source.wanted_field}")


def _table(source: Source) -> Iterator[Chunk]:
    def has_text(names: list[str]) -> bool:
        return source.text_key(names) is not None

    for cells in parse_table(source.lines(), source.name, has_text, source.wanted_field, source.on_bad):
        key = source.text_key(cells.columns) or ""
        records = Records(cells.lines, partial(cells.fields, key))
        yield from batch_ranges(cells.text, *cells.ranges(key), records, source.name)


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
        key = source.text_key(file.schema_arrow.names)
        if key is None:
            raise FastmetaError(f"{source.name}: needs {source.wanted_field}")
        size = sum(file.metadata.row_group(group).total_byte_size for group in range(file.num_row_groups))
        rows = min(max(file.metadata.num_rows * CHUNK_BYTES // max(size, 1), 64), 8192)
        for batch in file.iter_batches(rows, use_threads=False):
            columns = dict(zip(batch.schema.names, batch.columns, strict=True))
            texts = columns.pop(key).cast(pyarrow.large_string()).fill_null("")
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
                source.on_bad(f"{place}: {undecodable(source.encoding)}")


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


def _docx(source: Source) -> Iterator[Record]:
    docx = require_extra("docx", "docx", "Reading .docx files")
    try:
        body = docx.Document(source.as_seekable_file()).element.body
    except Exception as error:  # The zip and XML layers each have their own.
        raise UnreadableError(f"{source.name}: not a whole .docx file") from error
    # Word saves a text box twice, the second time as a fallback, and inside a paragraph that it would split.
    for unseen in list(body.iter("{*}Fallback", _WORD + "del", _WORD + "moveFrom", _WORD + "tabs", _WORD + "rt")):
        unseen.getparent().remove(unseen)
    body.extend(list(body.iter(_WORD + "txbxContent")))
    # Not paragraphs' own text, which leaves out tracked insertions.
    parts = body.iter(*(_WORD + tag for tag in ("p", "t", "tab", "ptab", "br", "cr", "noBreakHyphen")))
    text = "".join("\n\n" if part.tag == _WORD + "p" else str(part) for part in parts)
    yield Record(1, text[2:].encode(), {})


def _batched(reader: Callable[[Source], Iterator[Record]]) -> Callable[[Source], Iterator[Chunk]]:
    return lambda source: batch_records(reader(source), source.name)


READERS: dict[str, Callable[[Source], Iterator[Chunk]]] = {
    "text": _text,
    "jsonl": _batched(_jsonl),
    "table": _table,
    "parquet": _parquet,
    "wet": _batched(_wet),
    "conllu": lambda source: read_conllu(source.lines(), source.name, source.on_bad),
    "vertical": _batched(read_vertical),
    "leipzig": _leipzig,
    "docx": _batched(_docx),
}


def format_of(source: Source) -> str:
    suffix = content_suffix(source.name)
    if suffix in _NOT_TEXT.split():
        raise UnreadableError(f"{source.name}: a {suffix} file is not text; convert it to text or leave it out")
    if (named := SUFFIXES.get(suffix, "text")) != "text":
        return named
    if not isinstance(source.stream, io.BufferedReader):
        source.stream = io.BufferedReader(source.stream, 1 << 16)  # type: ignore[type-var]
    opening = re.sub(r"\r\n?", "\n", source.stream.peek(4096).decode(source.encoding, "ignore")).removeprefix("\ufeff")
    found = next((name for name, pattern in _OPENINGS.items() if re.match(pattern, opening)), "text")
    # Numbered paragraphs open like Leipzig's sentence files.
    return "text" if found == "leipzig" and "sentences" not in source.name.lower() else found
