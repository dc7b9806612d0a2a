"""Finds a table's header, and reads the rows under it in blocks of cells."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, pairwise

import numpy as np

from ..kernels.delimited import MISPLACED_QUOTE, split_rows
from ..kernels.jit import Array
from .errors import FastmetaError
from .line_blocks import Lines, padded
from .text_files import MAX_RECORD_BYTES, content_suffix, too_long

TITLE_LINES = 20
# Within the csv module's limit for a cell.
_LONGEST_HEADER = 100_000


@dataclass
class Cells:
    """Rows as padded UTF-8, their cells end to end between `edges`, and the line on which each row starts."""

    name: str
    columns: Sequence[str]
    text: Array
    edges: Array
    lines: Array

    def ranges(self, column: str) -> tuple[Array, Array]:
        at, width = self.columns.index(column), len(self.columns)
        return self.edges[at:-1:width].copy(), self.edges[at + 1 :: width].copy()

    def place(self, row: int) -> str:
        return f"{self.name}, line {self.lines[row]}"

    def texts(self) -> list[str]:
        text = self.text.data
        return [str(text[start:end], "utf-8") for start, end in pairwise(self.edges.tolist())]

    def fields(self, text_column: str, row: int) -> dict[str, str]:
        """A row without its text, which may be very long."""
        text, width = self.text.data, len(self.columns)
        cells = zip(self.columns, pairwise(self.edges[row * width : (row + 1) * width + 1].tolist()), strict=True)
        return {column: str(text[start:end], "utf-8") for column, (start, end) in cells if column != text_column}


def cells_of_rows(name: str, columns: Sequence[str], rows: Sequence[tuple[int, dict[str, str]]]) -> Cells:
    cells = [row[column].encode() for _, row in rows for column in columns]
    edges = np.cumsum([0, *map(len, cells)], dtype=np.int32)
    return Cells(name, columns, padded(*cells), edges, np.array([line for line, _ in rows]))


@lru_cache(1024)
def column_name(header: str) -> str:
    return re.sub(r"[\s-]+", "_", header.strip().casefold())


class NoHeaderError(FastmetaError):
    """`columns` are the cells of the likeliest header that the table does have."""

    columns: Sequence[str] = ()


def _row_at(lines: Sequence[str], index: int, delimiter: str) -> tuple[list[str], int]:
    """The cells of the row that starts on a line, and its last line: one in quotation marks may hold line breaks."""
    cut = [line[:_LONGEST_HEADER].rstrip("\r\n") + "\n" for line in lines[index:]]
    with suppress(csv.Error):
        rows = csv.reader(cut, delimiter=delimiter, skipinitialspace=True, strict=True)
        return next(rows), index + rows.line_num - 1
    return next(csv.reader([cut[0].rstrip("\n")], delimiter=delimiter, skipinitialspace=True), []), index


def _is_under_rows(lines: Sequence[str], index: int, delimiter: str, width: int) -> bool:
    """Whether a line has a row of a table above it, and not only titles. Then it is data, whatever its cells say."""
    for above in reversed(range(index)):
        cells = _row_at(lines, above, delimiter)[0]
        if not (filled := sum(bool(cell.strip()) for cell in cells)):
            return False
        is_sentence = (
            delimiter + " " in lines[above] and delimiter + " " not in lines[index] and '"' not in lines[above]
        )
        if len(cells) >= width and 2 * filled > width and not (is_sentence and above == 0):
            return True
    return False


def _delimiters(line: str, usual: str) -> list[str]:
    return sorted(",\t;|", key=lambda mark: (-line.count(mark), mark != usual))


def find_header(
    lines: Sequence[str], accepts: Callable[[list[str]], bool], usual: str = "\t"
) -> tuple[int, str, list[str]] | None:
    """The last line's index, the delimiter and the column names of the first row that `accepts` takes for a header."""
    for index, line in enumerate(lines):
        for delimiter in _delimiters(line, usual):
            cells, last = _row_at(lines, index, delimiter)
            if accepts(names := [column_name(cell) for cell in cells]):
                return None if _is_under_rows(lines, index, delimiter, len(names)) else (last, delimiter, names)
    return None


def _no_header(name: str, wanted: str, lines: Sequence[str], usual: str) -> FastmetaError:
    rows = (_row_at(lines, index, _delimiters(line, usual)[0])[0] for index, line in enumerate(lines))
    filled = [[" ".join(cell.split()) for cell in row if cell.strip()] for row in rows]
    if not any(filled):
        return FastmetaError(f"{name}: is empty")
    error = NoHeaderError(f"{name}: needs a header with {wanted}")
    error.columns = next((row for row in filled if len(row) > 1), next(filter(None, filled)))
    return error


def parse_table(
    blocks: Iterator[Lines],
    name: str,
    accepts: Callable[[list[str]], bool],
    wanted: str,
    on_bad: Callable[[str], None],
) -> Iterator[Cells]:
    """`wanted` describes the header that `accepts` looks for."""
    opening = next((block.content for block in blocks), b"")
    head = [line.decode() for line in opening.splitlines(keepends=True)[:TITLE_LINES]]
    usual = "," if content_suffix(name) == ".csv" else "\t"
    if not (found := find_header(head, accepts, usual)):
        raise _no_header(name, wanted, head, usual)
    index, delimiter, columns = found
    if repeated := [column for column in columns if column and columns.count(column) > 1]:
        raise FastmetaError(f"{name}: has two columns named {repeated[0]}")
    kept = max(position for position, column in enumerate(columns) if column) + 1
    dialect = ord(delimiter), delimiter != "\t" or '"' in head[index], delimiter + " " in head[index]
    body = chain([opening[len("".join(head[: index + 1]).encode()) :]], (block.content for block in blocks))
    yield from _split(body, name, index + 2, dialect, columns[:kept], len(columns), on_bad)


def _split(
    pieces: Iterable[bytes],
    name: str,
    line: int,
    dialect: tuple[int, bool, bool],
    columns: list[str],
    width: int,
    on_bad: Callable[[str], None],
) -> Iterator[Cells]:
    held: list[bytes] = []
    for piece in chain(pieces, [None]):
        held.append(piece or b"")
        # A row that is still open is read again only when there is twice as much of it.
        if piece is not None and sum(map(len, held)) < 2 * len(held[0]) and len(held) > 1:
            continue
        text, size = padded(*held), sum(map(len, held))
        cells, edges, lines, faults, done, passed = split_rows(text, piece is None, *dialect, len(columns), width)
        for first, last, count in faults.tolist():
            place = f"lines {line + first} to {line + last}" if last > first else f"line {line + first}"
            problem = f"has {count} field{'s' * (count > 1)}, but the header has {width}"
            on_bad(f"{name}, {place}: {'a quotation mark is out of place' if count == MISPLACED_QUOTE else problem}")
        if len(lines):
            yield Cells(name, columns, cells, edges, lines + line)
        held, line = [text[done:size].tobytes()], line + passed
        if len(held[0]) > MAX_RECORD_BYTES:
            raise too_long(name, line)
