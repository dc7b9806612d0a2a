"""Reads tables and lists as people save them: any delimiter, column order and header case."""

import csv
import math
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import orjson

from .cells import TITLE_LINES, Cells, cells_of_rows, column_name, find_header, parse_table
from .errors import FastmetaError
from .line_blocks import Lines, numbered, utf8_pieces, valid_lines, whole_lines
from .outputs import StrPath
from .results import FORMULA_STARTS
from .rows import unframed
from .text_files import content_suffix, display_name, not_utf8, open_bytes, read_lines


def is_json_lines(path: StrPath) -> bool:
    return content_suffix(path) in (".jsonl", ".ndjson")


def _refuse(problem: str) -> None:
    raise FastmetaError(problem)


def _blocks(path: StrPath, encoding: str) -> Iterator[Lines]:
    name = display_name(path)

    def on_invalid(line: int) -> None:
        raise not_utf8(name, line, encoding)

    with open_bytes(path) as (stream, _):
        yield from valid_lines(whole_lines(utf8_pieces(stream, name, encoding, 1 << 20), name), on_invalid)


def read_cells(
    path: StrPath, accepts: Callable[[list[str]], bool], wanted: str, encoding: str = "utf-8"
) -> Iterator[Cells]:
    return parse_table(_blocks(path, encoding), display_name(path), accepts, wanted, _refuse)


def rows_of(blocks: Iterable[Cells]) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row with its place for error messages."""
    for cells in blocks:
        texts = map(clean_cell, cells.texts())
        for row in range(len(cells.lines)):
            yield cells.place(row), dict(zip(cells.columns, texts, strict=False))


def parse_json_line(line: str | bytes, place: str) -> dict:
    try:
        record = orjson.loads(line)
    except orjson.JSONDecodeError as error:
        raise FastmetaError(f"{place}: not valid JSON ({error.msg}); each line must be one object") from None
    if not isinstance(record, dict):
        raise FastmetaError(f"{place}: each line must be one JSON object")
    return record


def clean_cell(cell: str) -> str:
    """Without the spaces around it, or the apostrophe that keeps a spreadsheet from running it."""
    cell = cell.strip()
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell


def clean_cells(cells: list[str]) -> list[str]:
    return [clean_cell(cell) if cell[:1] == "'" else cell for cell in map(str.strip, cells)]


def _wanted(required: Sequence[str]) -> str:
    return f"the column{'s' * (len(required) > 1)} {', '.join(required)}"


def _json_rows(path: StrPath, required: Sequence[str], encoding: str) -> Iterator[tuple[int, dict[str, str]]]:
    name = display_name(path)
    for number, line in enumerate(read_lines(path, encoding), 1):
        if line.strip():
            record = parse_json_line(line, f"{name}, line {number}")
            row = {column_name(key): "" if value is None else str(value) for key, value in record.items()}
            if not set(required) <= set(row):
                raise FastmetaError(f"{name}, line {number}: needs {_wanted(required)}")
            yield number, row


def read_table(path: StrPath, required: Sequence[str], encoding: str = "utf-8") -> Iterator[tuple[str, dict[str, str]]]:
    """Rows of a TSV, CSV or JSONL file, each with its place for error messages."""
    if is_json_lines(path):
        return ((f"{display_name(path)}, line {number}", row) for number, row in _json_rows(path, required, encoding))
    return rows_of(read_columns(path, required, encoding))


def read_columns(path: StrPath, required: Sequence[str], encoding: str = "utf-8") -> Iterator[Cells]:
    """Like `read_table`, in blocks, for large tables. The cells are as written: see `clean_cell`."""
    if not is_json_lines(path):
        return read_cells(path, set(required).issubset, _wanted(required), encoding)
    rows = _json_rows(path, required, encoding)
    return (cells_of_rows(display_name(path), required, batch) for batch in iter(lambda: [*islice(rows, 1 << 16)], []))


def parse_number(cell: str, place: str, column: str, whole: bool = False) -> float:
    """A number that is not negative. 1,234 and, for a count, 1.000 are ambiguous, and refused."""
    if cell.isascii() and cell.isdigit() and len(cell) < 16:
        return int(cell)
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        value = math.nan
    ambiguous = re.fullmatch(r"[1-9]\d{0,2}[,.]\d{3}" if whole else r"[1-9]\d{0,2},\d{3}", cell)
    if ambiguous or not 0 <= value < 1e15 or (whole and value % 1):
        raise FastmetaError(f"{place}: {column} is {cell!r}; write a plain {'whole ' * whole}number, such as 1234")
    return value


def read_list(source: StrPath | Iterable[str], column: str) -> list[str]:
    """An entry a line, or one column of a table. Blank lines and # comments are passed over."""
    if not isinstance(source, str | os.PathLike):
        given: list[Any] = [entry.get(column) if isinstance(entry, Mapping) else entry for entry in unframed(source)]
        if not all(isinstance(entry, str) for entry in given):
            raise FastmetaError(f"a list's entries must be strings, or rows with a string in {column!r}")
        return list(filter(None, map(str.strip, given)))
    lines = list(read_lines(source))
    header = find_header(lines[:TITLE_LINES], lambda names: column in names)
    if is_json_lines(source):
        entries = [row[column] for _, row in read_table(source, [column])]
    elif header and (header[0] == 0 or len(header[2]) > 1):
        blocks = iter([numbered("".join(lines).encode(), 1)])
        table = rows_of(parse_table(blocks, display_name(source), lambda names: column in names, column, _refuse))
        entries = lines[1:] if len(header[2]) == 1 and '"' not in lines[0] else [row[column] for _, row in table]
    elif any("\t" in line.strip() for line in lines):
        raise FastmetaError(f"{display_name(source)}: has several columns; name the one to read {column!r}")
    elif content_suffix(source) == ".csv":
        entries, rows = [], csv.reader(lines, strict=True)
        try:
            for cells in rows:
                entries.append(", ".join(filter(None, map(str.strip, cells))))
        except csv.Error:
            _refuse(f"{display_name(source)}, line {len(entries) + 1}: a quotation mark is out of place")
    else:
        entries = lines
    return [entry for entry in map(clean_cell, entries) if entry and not entry.startswith("#")]


def has_header(path: Path, columns: Sequence[str]) -> bool:
    """Whether a file is a table with these columns. One may be missing, which reading it will then name."""
    if not path.is_file() or content_suffix(path) not in (".tsv", ".csv", ".txt", ".jsonl", ""):
        return False
    with suppress(FastmetaError), open_bytes(path) as (stream, _):
        opening = stream.read(4096).decode("utf-8-sig", "replace")
        is_json = all(f'"{column}":' in opening.partition("\n")[0] for column in columns)
        return is_json or bool(
            find_header(opening.splitlines()[:TITLE_LINES], lambda names: len(set(columns) - set(names)) < 2)
        )
    return False
