"""Fields that describe a text: those of its record, and those that a table gives its file."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import PurePath
from typing import Any
from unicodedata import normalize

from ..support.cells import column_name
from ..support.errors import FastmetaError
from ..support.outputs import StrPath
from ..support.rows import Row, is_missing, unframed
from ..support.tables import read_cells, rows_of
from ..support.text_files import COMPRESSED, display_name
from .dates import year_of
from .fields import keys_to, nested_field

_NESTS = ("", "metadata.", "meta.")
# What C4, OSCAR, HPLT, FineWeb, RedPajama, Dolma, Common Crawl, Pushshift and Korp call them. When a text was written
# comes before when it was fetched.
_DATES = "date created created_utc created_at published publish_date datefrom timestamp ts date_download"
STANDARD_FIELDS = {
    "record": ("id", "WARC-Record-ID", "warc_headers.warc-record-id", "metadata.WARC-Record-ID"),
    "url": (
        *(nest + name for name in ("url", "WARC-Target-URI") for nest in _NESTS),
        *("u", "warc_headers.warc-target-uri", "permalink"),
    ),
    "date": (*(nest + name for name in [*_DATES.split(), "WARC-Date"] for nest in _NESTS), "warc_headers.warc-date"),
}
_FILE_COLUMNS = ("file", "filename", "file_name", "path", "doc_id", "document", "name", "id")
_WANTED, _IN_MEMORY = "a column named file, and its fields", "the metadata"


@lru_cache(1024)
def _aliases(name: str, keys: tuple[Any, ...]) -> list[str]:
    """Those that a record with these keys can have."""
    return [alias for alias in STANDARD_FIELDS.get(name, (name,)) if keys_to(alias, keys)[0] is not None]


def field_value(fields: Mapping[str, Any], name: str) -> str:
    """A field as text, or "". Where there is no `year`, it comes from the date."""
    for alias in _aliases(name, tuple(fields)):
        value = nested_field(fields, alias)
        if text := "" if is_missing(value) else str(value).strip():
            # A column of years with a gap in it has been through floats.
            return re.sub(r"^(\d+)[.,]0+$", r"\1", text) if name == "year" else text
    return year_of(date) if name == "year" and (date := field_value(fields, "date")) else ""


def _key(path: str) -> str:
    return normalize("NFC", path).replace("\\", "/").removeprefix("./").casefold()


def _names_files(columns: Collection[str]) -> bool:
    return len(columns) > 1 and not set(columns).isdisjoint(_FILE_COLUMNS)


def _rows_in_memory(table: Any) -> Iterator[tuple[str, dict[str, str]]]:
    """As a file would give them, with their places. A DataFrame's named index is a column too."""
    if hasattr(table, "itertuples") and any(name and name not in table.columns for name in table.index.names):
        table = table.reset_index()
    for number, record in enumerate(unframed(table) if isinstance(table, Iterable) else [table], 1):
        fields = record.items() if isinstance(record, Mapping) else ()
        row = {column_name(str(key)): "" if is_missing(value) else str(value).strip() for key, value in fields}
        if not _names_files(row):
            raise FastmetaError(f"{_IN_MEMORY}, row {number}: needs {_WANTED}")
        yield f"{_IN_MEMORY}, row {number}", row


class FileMetadata:
    """A table with a row for each file, named by its path, the end of its path, or its name without suffixes.

    The table is a file, a DataFrame, or dicts.
    """

    def __init__(self, table: StrPath | Iterable[Row]) -> None:
        self._rows: dict[str, dict[str, str]] = {}
        self.columns: list[str] = []
        if isinstance(table, str | os.PathLike):
            self.name, rows = display_name(table), rows_of(read_cells(table, _names_files, _WANTED))
        else:
            self.name, rows = _IN_MEMORY, _rows_in_memory(table)
        for place, row in rows:
            row.pop("", None)
            file = row.pop(next(column for column in _FILE_COLUMNS if column in row))
            if self._rows.setdefault(_key(file), row) != row:
                raise FastmetaError(f"{place}: {file} has two different rows")
            self.columns = list(row)

    def of(self, file: str) -> dict[str, str] | None:
        path = PurePath(_key(file))
        plain = path.with_suffix("") if path.suffix in COMPRESSED else path
        for start in range(len(path.parts)):
            for form in (path, plain, plain.with_suffix("")):
                if (row := self._rows.get(PurePath(*form.parts[start:]).as_posix())) is not None:
                    return row
        return None
