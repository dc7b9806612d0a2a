"""Reads tables and lists as people save them: any delimiter, column order and header case."""

import csv
import math
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice

import orjson

from .errors import FastmetaError
from .outputs import StrPath
from .text_files import MAX_RECORD_BYTES, content_suffix, display_name, read_lines

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_TITLE_LINES = 20


def column_name(header: str) -> str:
    return re.sub(r"[\s-]+", "_", header.strip().casefold())


def refuse(problem: str) -> None:
    raise FastmetaError(problem)


def find_header(
    lines: Sequence[str], accepts: Callable[[list[str]], bool], usual: str = "\t"
) -> tuple[int, str, list[str]] | None:
    """The index, delimiter and column names of the first line that `accepts` takes for a header."""
    for index, line in enumerate(lines):
        for delimiter in sorted(",\t;|", key=lambda mark: (-line.count(mark), mark != usual)):
            cells = next(csv.reader([line[:100_000].rstrip("\r\n")], delimiter=delimiter, skipinitialspace=True), [])
            if accepts(names := [column_name(cell) for cell in cells]):
                return index, delimiter, names
    return None


def _unquote(cell: str) -> str:
    """TSV has no quoting, but spreadsheets still wrap a cell that holds a quotation mark, and double that."""
    return cell[1:-1].replace('""', '"') if re.fullmatch(r'"[^"]*(?:""[^"]*)+"', cell) else cell


def parse_table(
    lines: Iterator[str],
    name: str,
    accepts: Callable[[list[str]], bool],
    wanted: str,
    on_bad: Callable[[str], None] = refuse,
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row with its line number. `wanted` describes the header that `accepts` looks for."""
    csv.field_size_limit(MAX_RECORD_BYTES)
    head = list(islice(lines, _TITLE_LINES))
    if not (found := find_header(head, accepts, "," if content_suffix(name) == ".csv" else "\t")):
        raise FastmetaError(f"{name}: " + (f"needs a header with {wanted}" if "".join(head).strip() else "is empty"))
    index, delimiter, columns = found
    if repeated := [column for column in columns if column and columns.count(column) > 1]:
        raise FastmetaError(f"{name}: has two columns named {repeated[0]}")
    quoted = delimiter != "\t" or '"' in head[index]
    reader = csv.reader(
        chain(head[index + 1 :], lines),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=delimiter + " " in head[index],
        strict=True,
    )
    needed = max(position for position, column in enumerate(columns) if column) + 1
    while True:
        line = index + 2 + reader.line_num
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            on_bad(f"{name}, line {line}: a quotation mark is out of place ({error})")
            continue
        if len(cells) == len(columns) or (len(cells) >= needed and not any(cells[needed:])):
            if any(map(str.strip, cells)):
                cells = cells if quoted or '""' not in "".join(cells) else list(map(_unquote, cells))
                yield line, dict(zip(columns[:needed], cells, strict=False))
        elif any(map(str.strip, cells)):
            on_bad(f"{name}, line {line}: has {len(cells)} fields, but the header has {len(columns)}")


def parse_json_line(line: str | bytes, place: str) -> dict:
    try:
        record = orjson.loads(line)
    except orjson.JSONDecodeError as error:
        raise FastmetaError(f"{place}: not valid JSON ({error.msg}); each line must be one object") from None
    if not isinstance(record, dict):
        raise FastmetaError(f"{place}: each line must be one JSON object")
    return record


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell


def read_table(path: StrPath, required: Sequence[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """Rows of a TSV, CSV or JSONL file, each with its place for error messages."""
    name, lines = display_name(path), read_lines(path)
    wanted = f"the column{'s' * (len(required) > 1)} {', '.join(required)}"
    if content_suffix(path) in (".jsonl", ".ndjson"):
        for number, line in enumerate(lines, 1):
            if line.strip():
                place = f"{name}, line {number}"
                record = parse_json_line(line, place)
                row = {column_name(key): "" if value is None else str(value) for key, value in record.items()}
                if not set(required) <= set(row):
                    raise FastmetaError(f"{place}: needs {wanted}")
                yield place, row
        return
    for number, row in parse_table(lines, name, set(required).issubset, wanted):
        yield f"{name}, line {number}", {column: _unguard(cell.strip()) for column, cell in row.items()}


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
        return [entry.strip() for entry in source if entry.strip()]
    lines = list(read_lines(source))
    header = find_header(lines[:_TITLE_LINES], lambda names: column in names)
    if content_suffix(source) in (".jsonl", ".ndjson"):
        entries = [row[column] for _, row in read_table(source, [column])]
    elif header and (header[0] == 0 or len(header[2]) > 1):
        table = parse_table(iter(lines), display_name(source), lambda names: column in names, column)
        entries = lines[1:] if len(header[2]) == 1 and '"' not in lines[0] else [row[column] for _, row in table]
    elif any("\t" in line.strip() for line in lines):
        raise FastmetaError(f"{display_name(source)}: has several columns; name the one to read {column!r}")
    elif content_suffix(source) == ".csv":
        entries = [", ".join(filter(None, map(str.strip, cells))) for cells in csv.reader(lines)]
    else:
        entries = lines
    return [_unguard(entry) for entry in map(str.strip, entries) if entry and not entry.startswith("#")]
