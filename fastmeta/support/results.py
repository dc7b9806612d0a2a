"""Writes rows of results: a table on a terminal, else TSV, CSV, JSON, JSONL or Parquet."""

import csv
import io
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from operator import itemgetter
from typing import IO, Any

import orjson

from .errors import FastmetaError, require_extra
from .outputs import StrPath, new_file
from .tables import FORMULA_STARTS
from .text_files import content_suffix

Row = dict[str, Any]
FORMATS = ("table", "tsv", "csv", "jsonl", "json", "parquet")
_BREAKS = dict.fromkeys(map(ord, "\t\n\r\x0b\x0c\x1c\x1d\x1e\x85\u2028\u2029"), " ")
_CONTROLS = dict.fromkeys([*range(32), *range(127, 160)], " ")
_BATCH = 4096
# Progress bars must leave the screen before results reach it.
before_terminal_output: list[Callable[[], None]] = []


def _batches(rows: Iterable[Row], size: int = _BATCH) -> Iterator[list[Row]]:
    remaining = iter(rows)
    while batch := list(islice(remaining, size)):
        yield batch


def _cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, list | tuple):
        return " | ".join(value if value and type(value[0]) is str else map(_cell, value))
    return ": ".join(map(_cell, value.values())) if isinstance(value, Mapping) else str(value)


def _tsv_cells(values: list[Any]) -> list[str]:
    kinds = set(map(type, values))
    cells = values if kinds == {str} else list(map(str if kinds <= {int, float, str} else _cell, values))
    return (
        cells
        if "".join(cells).isprintable()
        else [cell if cell.isprintable() else cell.translate(_BREAKS) for cell in cells]
    )


def tsv_lines(columns: Iterable[list[Any]]) -> str:
    return "\n".join(map("\t".join, zip(*map(_tsv_cells, columns), strict=True))) + "\n"


def _write_tsv(rows: Iterable[Row], columns: Sequence[str], file: IO[str]) -> None:
    file.write(tsv_lines([column] for column in columns))
    for batch in _batches(rows):
        file.write(tsv_lines(list(map(itemgetter(column), batch)) for column in columns))


def _spreadsheet_cell(value: Any) -> str:
    cell = _cell(value)
    return f"'{cell}" if not isinstance(value, int | float) and cell.lstrip(" ").startswith(FORMULA_STARTS) else cell


def _write_csv(rows: Iterable[Row], columns: Sequence[str], file: IO[str]) -> None:
    writer = csv.writer(file)
    writer.writerow(map(_spreadsheet_cell, columns))
    writer.writerows([_spreadsheet_cell(row[column]) for column in columns] for row in rows)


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


def _write_parquet(rows: Iterable[Row], columns: Sequence[str], output: StrPath) -> None:
    parquet = require_extra("pyarrow.parquet", "parquet", "Writing Parquet")
    import pyarrow

    batches = [pyarrow.Table.from_pylist(batch) for batch in _batches(rows, 1 << 16)]
    empty = pyarrow.table({column: pyarrow.nulls(0) for column in columns})
    parquet.write_table(pyarrow.concat_tables([empty, *batches], promote_options="permissive"), output)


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


def choose_format(output: StrPath | None, form: str | None, default: str = "tsv") -> str:
    if output is None or str(output) == "-":
        if form == "parquet":
            raise FastmetaError("Parquet needs a file: add -o FILE.parquet")
        return form or ("table" if default == "tsv" and sys.stdout.isatty() else default)
    suffix = content_suffix(output)[1:]
    if not form and suffix in ("xlsx", "xls", "ods"):
        raise FastmetaError(f"{output}: cannot write .{suffix}; spreadsheets open .csv")
    return form or {"ndjson": "jsonl"}.get(suffix, suffix if suffix in FORMATS else default)


def write_rows(rows: Iterable[Row], columns: Sequence[str], output: StrPath | None, form: str, title: str = "") -> None:
    if form == "parquet" and output:
        with new_file(output) as draft:
            _write_parquet(rows, columns, draft)
        return
    writers = {"table": _write_table, "tsv": _write_tsv, "csv": _write_csv, "jsonl": _write_jsonl, "json": _write_json}
    # Excel reads CSV as UTF-8 only after a byte order mark.
    with open_output(output, byte_order_mark=form == "csv") as file:
        file.write(f"\n{title}\n\n" if title else "")
        writers[form](rows, columns, file)
