"""Writes rows of results: a table on a terminal, else TSV, CSV, JSON, JSONL or Parquet."""

import csv
import io
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from operator import itemgetter
from typing import IO, Any

import orjson

from .choices import FORMATS
from .errors import FastmetaError
from .outputs import StrPath, new_file
from .parquet import write_parquet
from .rows import Row, RowStream
from .text_files import COMPRESSED, content_suffix
from .workbooks import is_workbook

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_BREAKS = "\t\n\r\x0b\x0c\x1c\x1d\x1e\x85\u2028\u2029"
_CONTROLS = dict.fromkeys([*range(32), *range(127, 160)], " ")
_BATCH = 4096
# Progress bars must leave the screen before results reach it.
before_terminal_output: list[Callable[[], None]] = []


def _batches(rows: Iterable[Row], size: int = _BATCH) -> Iterator[list[Row]]:
    remaining = iter(rows)
    while batch := list(islice(remaining, size)):
        yield batch


def _column_batches(rows: Iterable[Row], columns: Sequence[str]) -> Iterator[list[list[Any]]]:
    if isinstance(rows, RowStream):
        return ([batch[column] for column in columns] for batch in rows.batches)
    return ([list(map(itemgetter(column), batch)) for column in columns] for batch in _batches(rows))


def _cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, list | tuple):
        return " | ".join(value if value and type(value[0]) is str else map(_cell, value))
    return ": ".join(map(_cell, value.values())) if isinstance(value, Mapping) else str(value)


def _cells(values: list[Any]) -> list[str]:
    kinds = set(map(type, values))
    if kinds == {list} and set(map(type, chain.from_iterable(values))) <= {str}:
        return list(map(" | ".join, values))
    return values if kinds == {str} else list(map(str if kinds <= {bool, int, float, str} else _cell, values))


def _tsv_cells(values: list[Any]) -> list[str]:
    cells = _cells(values)
    whole = "".join(cells)
    for character in [character for character in _BREAKS if character in whole]:
        cells = [cell.replace(character, " ") for cell in cells]
    return cells


def tsv_lines(columns: Iterable[list[Any]]) -> str:
    return "\n".join(map("\t".join, zip(*map(_tsv_cells, columns), strict=True))) + "\n"


def _write_tsv(rows: Iterable[Row], columns: Sequence[str], file: IO[str]) -> None:
    file.write(tsv_lines([column] for column in columns))
    file.writelines(map(tsv_lines, _column_batches(rows, columns)))


def _spreadsheet_cells(values: list[Any]) -> list[str]:
    return [
        f"'{cell}" if cell.lstrip(" ").startswith(FORMULA_STARTS) and not isinstance(value, int | float) else cell
        for cell, value in zip(_cells(values), values, strict=True)
    ]


def clean_cell(cell: str) -> str:
    """A cell that is read back, without the spaces around it, or the apostrophe that `_spreadsheet_cells` adds."""
    cell = cell.strip()
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell


def _write_csv(rows: Iterable[Row], columns: Sequence[str], file: IO[str]) -> None:
    for batch in chain([[[column] for column in columns]], _column_batches(rows, columns)):
        text = io.StringIO(newline="")
        csv.writer(text).writerows(zip(*map(_spreadsheet_cells, batch), strict=True))
        file.write(text.getvalue())


def _write_jsonl(rows: Iterable[Row], _: Sequence[str], file: IO[str]) -> None:
    for batch in _batches(rows):
        file.write(b"".join(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in batch).decode())


def _write_json(rows: Iterable[Row], _: Sequence[str], file: IO[str]) -> None:
    file.write("[")
    for number, batch in enumerate(_batches(rows)):
        file.write(",\n" * (number > 0) + b",\n".join(map(orjson.dumps, batch)).decode())
    file.write("]\n")


def _write_table(rows: Iterable[Row], columns: Sequence[str], file: IO[str]) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    for batch in _batches(rows, 500):
        table = Table(*(Column(Text(name), overflow="fold") for name in columns), box=None, pad_edge=False)
        for row in batch:
            table.add_row(*(Text(_cell(row[column]).translate(_CONTROLS)) for column in columns))
        Console(file=file, width=None if file.isatty() else 160).print(table)


@contextmanager
def open_output(output: StrPath | None, byte_order_mark: bool = False) -> Iterator[IO[str]]:
    """UTF-8 text to a file, compressed if its suffix says so, or to standard output."""
    if output is None or str(output) == "-":
        for make_room in before_terminal_output if sys.stdout.isatty() else ():
            make_room()
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        yield sys.stdout
        sys.stdout.flush()
        return
    from xopen import xopen

    encoding = "utf-8-sig" if byte_order_mark else "utf-8"
    with new_file(output) as draft, xopen(draft, "wt", threads=0, encoding=encoding, newline="") as file:
        yield file


def write_tsv_bytes(columns: Sequence[str], parts: Iterable[Any], output: StrPath | None) -> None:
    """`parts` are lines that a kernel has spelled, as arrays of UTF-8."""
    with open_output(output) as file:
        file.write(tsv_lines([column] for column in columns))
        file.flush()
        for part in parts:
            if isinstance(file, io.TextIOWrapper):
                file.buffer.write(part.data)
            else:  # A notebook's standard output takes only text.
                file.write(str(part.data, "utf-8"))


def choose_format(output: StrPath | None, form: str | None, default: str = "tsv", more: Sequence[str] = ()) -> str:
    if output is None or str(output) == "-":
        if form == "parquet":
            raise FastmetaError("Parquet needs a file: add -o FILE.parquet")
        return form or ("table" if default == "tsv" and sys.stdout.isatty() else default)
    suffix = content_suffix(output)[1:]
    if (form or suffix) == "parquet" and str(output).lower().endswith(COMPRESSED):
        raise FastmetaError(f"{output}: Parquet compresses itself; name a .parquet file")
    if not form and is_workbook(output):
        raise FastmetaError(f"{output}: cannot write .{suffix}; spreadsheets open .csv")
    named = {"ndjson": "jsonl", "vert": "vertical", "vrt": "vertical"}.get(suffix, suffix)
    return form or (named if named in (*FORMATS, *more) else default)


def write_rows(rows: Iterable[Row], columns: Sequence[str], output: StrPath | None, form: str, title: str = "") -> None:
    if form == "parquet" and output:
        with new_file(output) as draft:
            write_parquet(rows, columns, draft, _cell)
        return
    writers = {"table": _write_table, "tsv": _write_tsv, "csv": _write_csv, "jsonl": _write_jsonl, "json": _write_json}
    # Excel reads CSV as UTF-8 only after a byte order mark.
    with open_output(output, byte_order_mark=form == "csv") as file:
        file.write(f"\n{title}\n\n" if title else "")
        writers[form](rows, columns, file)
