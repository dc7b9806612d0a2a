"""Reads tables as people save them: any delimiter, column order and header case; workbooks, JSON and Parquet."""

import csv
import io
import math
import os
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import orjson

from .cells import TITLE_LINES, Cells, cells_of_rows, column_name, find_header, parse_table
from .errors import FastmetaError, require_extra
from .line_blocks import Lines, numbered, utf8_pieces, valid_lines, whole_lines
from .lists import entries_of_file, entries_of_items
from .outputs import StrPath
from .results import clean_cell
from .text_files import content_suffix, display_name, not_utf8, open_bytes, read_lines
from .workbooks import is_workbook, read_sheets

# In TSV, quotation marks are text. But Excel wraps a cell there that holds its list separator.
_WRAPPED_BY_EXCEL = re.compile(r'"[^"]*[,;][^"]*"')
# These can really be a quotation.
_RUNNING_TEXT = ("text", "sentence")


def is_json_lines(path: StrPath) -> bool:
    return content_suffix(path) in (".jsonl", ".ndjson")


def _holds_records(path: StrPath) -> bool:
    """Whether each row names its own fields."""
    return is_json_lines(path) or content_suffix(path) in (".json", ".parquet")


def _refuse(problem: str) -> None:
    raise FastmetaError(problem)


def _blocks(path: StrPath, encoding: str) -> Iterator[Lines]:
    name = display_name(path)

    def on_invalid(line: int) -> None:
        raise not_utf8(name, line, encoding)

    with open_bytes(path) as (stream, _):
        yield from valid_lines(whole_lines(utf8_pieces(stream, name, encoding, 1 << 20), name), on_invalid)


def _sheet_as_csv(path: StrPath, accepts: Callable[[list[str]], bool]) -> Iterator[Lines]:
    """The first sheet with such a header; else the first, whose lack of one is then reported."""
    sheets = dict(read_sheets(path))
    fitting = [
        name for name, rows in sheets.items() if any(accepts(list(map(column_name, row))) for row in rows[:TITLE_LINES])
    ]
    if len(fitting) > 1:
        warnings.warn(f"{display_name(path)}: read the sheet {fitting[0]!r}, and not {fitting[1]!r}", stacklevel=2)
    for name in (fitting or list(sheets))[:1]:
        text = io.StringIO(newline="")
        csv.writer(text).writerows(sheets[name])
        yield numbered(text.getvalue().encode(), 1)


def read_cells(
    path: StrPath, accepts: Callable[[list[str]], bool], wanted: str, encoding: str = "utf-8"
) -> Iterator[Cells]:
    blocks = _sheet_as_csv(path, accepts) if is_workbook(path) else _blocks(path, encoding)
    return parse_table(blocks, display_name(path), accepts, wanted, _refuse)


def _unwrapped(column: str, cell: str) -> str:
    return cell[1:-1] if column not in _RUNNING_TEXT and _WRAPPED_BY_EXCEL.fullmatch(cell) else cell


def rows_of(blocks: Iterable[Cells], as_in_a_sheet: bool = False) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row with its place for error messages: its line, or its number `as_in_a_sheet`, whatever its lines."""
    breaks_in_cells = 0
    for cells in blocks:
        texts, may_be_wrapped = (
            iter(cells.texts()),
            content_suffix(cells.name) != ".csv" and not is_workbook(cells.name),
        )
        for at, line in enumerate(cells.lines.tolist()):
            written = list(islice(texts, len(cells.columns)))
            row, whole = dict(zip(cells.columns, map(clean_cell, written), strict=True)), "\t".join(written)
            if may_be_wrapped and '"' in whole:
                row = {column: _unwrapped(column, cell) for column, cell in row.items()}
            yield f"{cells.name}, row {line - breaks_in_cells}" if as_in_a_sheet else cells.place(at), row
            breaks_in_cells += whole.count("\n") + whole.count("\r") - whole.count("\r\n")


def parse_json_line(line: str | bytes, place: str) -> dict:
    try:
        record = orjson.loads(line)
    except orjson.JSONDecodeError as error:
        raise FastmetaError(f"{place}: not valid JSON ({error.msg}); each line must be one object") from None
    if not isinstance(record, dict):
        raise FastmetaError(f"{place}: each line must be one JSON object")
    return record


def clean_cells(cells: list[str]) -> list[str]:
    return [clean_cell(cell) if cell[:1] == "'" else cell for cell in map(str.strip, cells)]


def _wanted(required: Sequence[str]) -> str:
    return f"the column{'s' * (len(required) > 1)} {', '.join(required)}"


def _parquet_records(path: StrPath) -> list[Any]:
    parquet = require_extra("pyarrow.parquet", "parquet", "Reading Parquet")
    import pyarrow

    with open_bytes(path) as (stream, _):
        content = pyarrow.BufferReader(stream.read())
    try:
        return parquet.ParquetFile(content).read(use_threads=False).to_pylist()
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise FastmetaError(f"{display_name(path)}: not a whole Parquet file") from error


def _records(path: StrPath, encoding: str = "utf-8") -> Iterator[tuple[str, Any]]:
    """The lines of JSONL, the items of a JSON array or the rows of Parquet, each with its place."""
    name = display_name(path)
    if content_suffix(path) == ".parquet":
        return ((f"{name}, row {number}", row) for number, row in enumerate(_parquet_records(path), 1))
    lines: Iterable[str] = read_lines(path, encoding)
    if not is_json_lines(path) and (text := "".join(lines := list(lines))).lstrip().startswith("["):
        try:
            return ((f"{name}, item {number}", item) for number, item in enumerate(orjson.loads(text), 1))
        except orjson.JSONDecodeError as error:
            raise FastmetaError(f"{name}, line {error.lineno}: not valid JSON ({error.msg})") from None
    placed = ((f"{name}, line {number}", line) for number, line in enumerate(lines, 1) if line.strip())
    return ((place, parse_json_line(line, place)) for place, line in placed)


def _record_rows(path: StrPath, required: Sequence[str], encoding: str) -> Iterator[tuple[str, dict[str, str]]]:
    for place, record in _records(path, encoding):
        fields = record.items() if isinstance(record, dict) else ()
        row = {column_name(key): "" if value is None else str(value) for key, value in fields}
        if not set(required) <= set(row):
            raise FastmetaError(f"{place}: needs {_wanted(required)}")
        yield place, row


def read_table(
    path: StrPath, required: Sequence[str], encoding: str = "utf-8", as_in_a_sheet: bool = False
) -> Iterator[tuple[str, dict[str, str]]]:
    """The rows of a table in any format, each with its place for error messages; see `rows_of`."""
    if _holds_records(path):
        return _record_rows(path, required, encoding)
    return rows_of(read_columns(path, required, encoding), as_in_a_sheet or is_workbook(path))


def read_columns(path: StrPath, required: Sequence[str], encoding: str = "utf-8") -> Iterator[Cells]:
    """Like `read_table`, in blocks, for large tables. The cells are as written: see `clean_cell`."""
    if not _holds_records(path):
        return read_cells(path, set(required).issubset, _wanted(required), encoding)
    rows = ((int(place.rpartition(" ")[2]), row) for place, row in _record_rows(path, required, encoding))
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
    """The entries of a list, or of one column of a table, which is best named `column`."""
    if not isinstance(source, str | os.PathLike):
        return entries_of_items(source, column)
    if _holds_records(source):
        return entries_of_items([record for _, record in _records(source)], column, display_name(source))
    return entries_of_file(source, column)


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
