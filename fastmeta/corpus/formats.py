"""One reader for each input format. Each turns an open file into chunks."""

import codecs
import html
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any, BinaryIO

import orjson

from ..support.errors import FastmetaError, require_extra
from ..support.tables import column_name, parse_json_line, parse_table
from ..support.text_files import (
    MAX_RECORD_BYTES,
    UnreadableError,
    as_text,
    content_suffix,
    is_undecodable,
    numbered_lines,
    refuse_binary,
)
from .chunks import CHUNK_BYTES, Chunk, Record, batch_records, cut_text, undecodable
from .treebanks import read_conllu

TEXT_FIELDS = ("text", "content", "raw_content", "body", "sentence")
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
    "jsonl": rb'\s*\{\s*"[^"\n]*"\s*:',
    "wet": rb"WARC/1\.",
    "conllu": rb"\s*(#.*\n)*1(-\d+)?(\t[^\t\n]*){9}\n",
    "vertical": rb"\s*(<[a-z][^>\n]*>\r?\n)+[^\t\n<]+\t",
    "leipzig": rb"1\t[^\t\n]+\n2\t",
}


@dataclass
class Source:
    """An open input with the options for reading it. `on_bad` raises, unless bad records are to be skipped."""

    name: str
    stream: BinaryIO
    raw: BinaryIO
    encoding: str
    text_field: str | None
    skip_bad: bool
    on_bad: Callable[[str], None]

    def lines(self) -> Iterator[str]:
        """Decoded lines. One that is skipped comes as a blank, which keeps the numbering."""
        try:
            for number, line in numbered_lines(as_text(self.stream, self.name, self.encoding), self.name):
                if not line.isascii() and is_undecodable(line):
                    self.on_bad(f"{self.name}, line {number}: {undecodable(self.encoding)}")
                    line = "\n"
                yield line
        except UnicodeError as error:
            raise UnreadableError(f"{self.name}: {undecodable(self.encoding)}") from error

    def utf8_stream(self) -> BinaryIO:
        stream = refuse_binary(self.stream, self.name, "utf-8")
        if stream.peek(3).startswith(codecs.BOM_UTF8):  # type: ignore[attr-defined]
            stream.read(3)
        return stream

    def checked_pieces(self) -> Iterator[bytes]:
        lines, size = [], 0
        for line in self.lines():
            lines.append(line)
            size += len(line)
            if size >= CHUNK_BYTES:
                piece = "".join(lines).encode()
                yield from (piece[at : at + 4 * CHUNK_BYTES] for at in range(0, len(piece), 4 * CHUNK_BYTES))
                lines, size = [], 0
        yield "".join(lines).encode()

    def text_key(self, names: Iterable[str]) -> str | None:
        known = {column_name(name): name for name in names}
        wanted = [column_name(self.text_field)] if self.text_field else TEXT_FIELDS
        return next((known[name] for name in wanted if name in known), None)

    @property
    def wanted_field(self) -> str:
        return f"the field {self.text_field!r}" if self.text_field else "a field named text (or use --text-field)"


def nested_field(fields: Mapping[str, Any], name: str) -> Any:
    """A field by its name in any case; `a.b` looks inside the object `a`."""
    if name in fields:
        return fields[name]
    known = {column_name(key): value for key, value in fields.items()}
    if column_name(name) in known:
        return known[column_name(name)]
    outer, _, inner = name.partition(".")
    value = known.get(column_name(outer))
    return nested_field(value, inner) if inner and isinstance(value, Mapping) else None


def _text(source: Source) -> Iterator[Chunk]:
    if source.encoding != "utf-8" or source.skip_bad:
        return cut_text(source.checked_pieces(), source.name)
    stream = source.utf8_stream()
    return cut_text(iter(lambda: stream.read(CHUNK_BYTES), b""), source.name)


def _jsonl(source: Source) -> Iterator[Record]:
    stream = source.utf8_stream() if source.encoding == "utf-8" else None
    lines: Iterable[Any] = iter(lambda: stream.readline(MAX_RECORD_BYTES), b"") if stream else source.lines()
    key = ""
    for number, line in enumerate(lines, 1):
        if len(line) >= MAX_RECORD_BYTES:
            raise UnreadableError(f"{source.name}, line {number}: longer than {MAX_RECORD_BYTES >> 20} MB")
        try:
            fields = orjson.loads(line)
            yield Record(number, fields.pop(key).encode(), fields)
            continue
        except (ValueError, KeyError, TypeError, AttributeError):
            if line.isspace():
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


def _table(source: Source) -> Iterator[Record]:
    def has_text(names: list[str]) -> bool:
        return source.text_key(names) is not None

    key = ""
    for number, row in parse_table(source.lines(), source.name, has_text, source.wanted_field, source.on_bad):
        key = key or source.text_key(row) or ""
        yield Record(number, row.pop(key).encode(), row)


def _seekable(source: Source) -> BinaryIO:
    plain = source.raw.seekable() and source.stream is source.raw
    return source.raw if plain else io.BytesIO(source.stream.read())


def _parquet(source: Source) -> Iterator[Record]:
    parquet = require_extra("pyarrow.parquet", "parquet", "Reading Parquet")
    import pyarrow

    number = 0
    try:
        file = parquet.ParquetFile(_seekable(source), buffer_size=CHUNK_BYTES, page_checksum_verification=True)
        key = source.text_key(file.schema_arrow.names)
        if key is None:
            raise FastmetaError(f"{source.name}: needs {source.wanted_field}")
        for batch in file.iter_batches(1024, use_threads=False):
            texts = batch[key].cast(pyarrow.large_string())
            texts.validate(full=True)
            rows = batch.drop_columns(key).to_pylist() if batch.num_columns > 1 else [{}] * len(batch)
            for text, fields in zip(texts.cast(pyarrow.large_binary()).to_pylist(), rows, strict=True):
                number += 1
                yield Record(number, text or b"", fields)
    except (pyarrow.ArrowException, OSError) as error:
        raise UnreadableError(f"{source.name}, after row {number}: not a whole Parquet file of text") from error


def _wet(source: Source) -> Iterator[Record]:
    warc = require_extra("fastwarc.warc", "warc", "Reading WET files")
    for number, record in enumerate(warc.ArchiveIterator(source.stream, parse_http=False), 1):
        content, place = record.reader.read(MAX_RECORD_BYTES), f"{source.name}, record {number}"
        if len(content) != record.content_length or "Content-Length" not in record.headers:
            raise UnreadableError(f"{place}: truncated, or longer than {MAX_RECORD_BYTES >> 20} MB")
        if record.record_type == warc.WarcRecordType.conversion:
            try:
                yield Record(number, content.decode(source.encoding).encode(), record.headers.asdict())
            except UnicodeError:
                source.on_bad(f"{place}: {undecodable(source.encoding)}")


def _vertical(source: Source) -> Iterator[Record]:
    def running_text(rows: list[str]) -> bytes:
        words = re.sub(r"\t.*|\r", "", "".join(rows)).replace("\n<g/>\n", "")
        words = re.sub(r"(?m)^</(?:p|s)>\n", "\r", words)
        words = re.sub(r"(?m)(?:^|(?<=\r))</?[A-Za-z][^\n]*>\n", "", words)
        return html.unescape(words.replace("\n", " ").replace(" \r", "\r").replace("\r", "\n\n")).encode()

    rows: list[str] = []
    start, fields = 1, dict[str, str]()
    for number, line in enumerate(chain(source.lines(), ["<doc>"]), 1):
        opens = line.startswith(("<doc ", "<doc>", "<text ", "<text>"))
        if opens or (len(rows) > CHUNK_BYTES and line.startswith("<")):
            yield Record(start, running_text(rows), fields)
            rows, start = [], number
            if opens:
                fields = {key: html.unescape(value) for key, value in re.findall(r'([\w.-]+)="([^"]*)"', line)}
        rows.append(line if line.endswith("\n") else line + "\n")


def _leipzig(source: Source) -> Iterator[Record]:
    for number, line in enumerate(source.lines(), 1):
        label, tab, sentence = line.partition("\t")
        if tab:
            yield Record(number, sentence.rstrip().encode(), {"id": label})
        elif line.strip():
            source.on_bad(f"{source.name}, line {number}: needs an id, a tab and a sentence")


def _docx(source: Source) -> Iterator[Record]:
    docx = require_extra("docx", "docx", "Reading .docx files")
    try:
        body = docx.Document(_seekable(source)).element.body
    except Exception as error:  # The zip and XML layers each have their own.
        raise UnreadableError(f"{source.name}: not a whole .docx file") from error
    # Runs, not paragraphs' own text, which leaves out tracked insertions.
    runs = (
        paragraph.xpath("./w:r | ./*[not(self::w:del or self::w:moveFrom)]/w:r") for paragraph in body.xpath("//w:p")
    )
    yield Record(1, "\n\n".join("".join(run.text for run in paragraph) for paragraph in runs).encode(), {})


def _batched(reader: Callable[[Source], Iterator[Record]]) -> Callable[[Source], Iterator[Chunk]]:
    return lambda source: batch_records(reader(source), source.name)


READERS: dict[str, Callable[[Source], Iterator[Chunk]]] = {
    "text": _text,
    "conllu": lambda source: read_conllu(source.checked_pieces(), source.name, source.on_bad),
    **{
        reader.__name__[1:]: _batched(reader) for reader in (_jsonl, _table, _parquet, _wet, _vertical, _leipzig, _docx)
    },
}


def format_of(source: Source) -> str:
    suffix = content_suffix(source.name)
    if suffix in _NOT_TEXT.split():
        raise UnreadableError(f"{source.name}: a {suffix} file is not text; convert it to text or leave it out")
    if (named := SUFFIXES.get(suffix, "text")) != "text":
        return named
    if not isinstance(source.stream, io.BufferedReader):
        source.stream = io.BufferedReader(source.stream, 1 << 16)  # type: ignore[type-var]
    opening = source.stream.peek(4096).removeprefix(codecs.BOM_UTF8)
    found = next((name for name, pattern in _OPENINGS.items() if re.match(pattern, opening)), "text")
    # Numbered paragraphs open like Leipzig's sentence files.
    return "text" if found == "leipzig" and "sentences" not in source.name.lower() else found
