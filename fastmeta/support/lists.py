"""Reads lists as people keep them: an entry a line, or a column of a table or workbook, with or without a header."""

import csv
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from .cells import TITLE_LINES
from .errors import FastmetaError
from .list_columns import column_under_a_header, is_header, named_column, worded_columns
from .list_layout import bare_entries, unquoted, without_marks
from .outputs import StrPath
from .results import clean_cell
from .rows import is_missing, unframed
from .text_files import content_suffix, display_name, read_lines
from .workbooks import is_workbook, read_sheets

# Comments, Excel's hint at the delimiter, and Markdown's fences and rules.
_NO_ENTRY = re.compile(r"#(?!\d+\s|[\t,;|])|sep=.$|```|[-=*_|:\s]+$")
_QUOTED = re.compile(r'"[^"]*"')
# Before a space, a comma or semicolon is punctuation, as in "easy come, easy go". So is the comma of "1,000".
_DELIMITERS = {";": re.compile(r";(?! |$)"), ",": re.compile(r",(?! |$|\d{3}\b)"), "|": re.compile(r"\|")}


class ListRow(NamedTuple):
    """`place` is for error messages."""

    place: str
    cells: list[str]


def _delimiter(lines: Sequence[str], column: str | None, is_csv: bool) -> str | None:
    """That of the header, if there is one; else one that most lines have, or in a .csv file any."""
    for line in lines[:TITLE_LINES] if column else ():
        if marks := [mark for mark in ("\t", *_DELIMITERS) if is_header(line.split(mark), column or "")]:
            return max(marks, key=line.count)
    outside = [_QUOTED.sub("x", line) for line in lines]
    if (has_tabs := any("\t" in line for line in outside)) or not column:
        return "\t" if has_tabs else None
    counts = {mark: sum(1 for line in outside if pattern.search(line)) for mark, pattern in _DELIMITERS.items()}
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] and (is_csv or 2 * counts[best] >= len(lines)) else None


def _split_lines(path: StrPath, column: str | None) -> list[ListRow]:
    name, is_csv = display_name(path), content_suffix(path) == ".csv"
    lines = list(read_lines(path))
    filled = [line for line in without_marks(lines) if line and not _NO_ENTRY.match(line)]
    delimiter = _delimiter(filled, column, is_csv)
    if not delimiter and not is_csv:
        return [ListRow(f"{name}, line {number}", [line]) for number, line in enumerate(lines, 1)]
    if not delimiter and column and len(filled) > 1 and all(", " in _QUOTED.sub("", line) for line in filled):
        advice = "add a header, such as idiom,meaning, or save a plain list as .txt"
        raise FastmetaError(f"{name}: each line has a comma, which may or may not end the entry; {advice}")
    # A comment may hold an odd quotation mark. Spaces after a closing one are harmless, but not to the parser.
    lines = ["\n" if _NO_ENTRY.match(line.strip()) else re.sub(r'" +(?=[\r\n]*$)', '"', line) for line in lines]
    reader = csv.reader(lines, delimiter=delimiter or ",", skipinitialspace=True, strict=True)
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append(ListRow(f"{name}, line {line}", cells if delimiter else [", ".join(filter(None, cells))]))
            line = reader.line_num + 1
    except csv.Error:
        if is_csv:
            raise FastmetaError(f"{name}, line {line}: a quotation mark is out of place") from None
        # Other files need not follow CSV's rules: their quotation marks are then text.
        return [ListRow(f"{name}, line {number}", line.split(delimiter)) for number, line in enumerate(lines, 1)]
    return rows


def _tidied(rows: Iterable[ListRow]) -> list[ListRow]:
    """Without blank rows and comments."""
    tidy = (ListRow(place, [" ".join(clean_cell(cell).split()) for cell in cells]) for place, cells in rows)
    return [row for row in tidy if any(row.cells) and not _NO_ENTRY.match("\t".join(row.cells).lstrip())]


def _sheets(path: StrPath, column: str | None) -> list[list[ListRow]]:
    """The rows of each sheet. A text file has one, which is split only at tabs if no `column` is sought."""
    if not is_workbook(path):
        return [_tidied(_split_lines(path, column))]
    return [
        _tidied(ListRow(f"{display_name(path)}, {name}, row {at}", cells) for at, cells in enumerate(rows, 1))
        for name, rows in read_sheets(path)
    ]


def read_list_rows(path: StrPath) -> list[ListRow]:
    """The lines of a list or the rows of a workbook, each as its filled cells, without bullets, numbers and quotes.

    Only tabs split a line, even of a .csv file. Commas, colons and any header are left to the caller.
    """
    rows = [row for sheet in _sheets(path, None) for row in sheet]
    lines = without_marks(["\t".join(filter(None, row.cells)) for row in rows])
    return [
        ListRow(row.place, list(map(unquoted, line.split("\t")))) for row, line in zip(rows, lines, strict=True) if line
    ]


def entries_of_file(path: StrPath, column: str) -> list[str]:
    """Of a workbook, those of all the sheets that have a header; if none has, there must be one sheet."""
    sheets = [[row.cells for row in rows] for rows in _sheets(path, column) if rows]
    chosen = [cells for rows in sheets if (cells := column_under_a_header(rows, column)) is not None]
    if not chosen and len(sheets) > 1:
        raise FastmetaError(f"{display_name(path)}: has several sheets; head the entries {column!r} in those to read")
    if not chosen and sheets:
        first, *others = worded_columns([row for row in sheets[0] if not "".join(row).endswith(":")]) or [[]]
        chosen = [first]
        if others:
            choice = f"the column with {first[0]!r} was read; to choose another, head it {column!r}"
            warnings.warn(f"{display_name(path)}: has no header, so {choice}", stacklevel=2)
    return [entry for cells in chosen for entry in bare_entries(cells)]


def entries_of_items(items: Iterable[Any], column: str, name: str = "a list") -> list[str]:
    """From strings, or from rows such as a DataFrame's. They are taken as they are."""
    entries = []
    for item in unframed(items):
        if isinstance(item, Mapping) and column in item:
            item = item[column]
        elif isinstance(item, Mapping) and (at := named_column(item, column)) is not None:
            item = list(item.values())[at]
        if isinstance(item, str):
            entries.append(item.strip())
        elif not is_missing(item):
            raise FastmetaError(f"{name}: its entries must be strings, or rows with a string in {column!r}")
    return list(filter(None, entries))
