"""Fields that describe a text: those of its record, and those that a table gives its file."""

import re
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any
from unicodedata import normalize

from ..support.errors import FastmetaError
from ..support.outputs import StrPath
from ..support.tables import read_cells, rows_of
from ..support.text_files import COMPRESSED, display_name
from .formats import nested_field

# What C4, OSCAR, HPLT, FineWeb and Common Crawl call them.
STANDARD_FIELDS = {
    "record": ("id", "WARC-Record-ID", "warc_headers.warc-record-id"),
    "url": ("url", "u", "WARC-Target-URI", "warc_headers.warc-target-uri", "metadata.url"),
    "date": ("date", "timestamp", "ts", "WARC-Date", "warc_headers.warc-date", "metadata.date"),
}
_FILE_COLUMNS = ("file", "filename", "file_name", "path", "doc_id", "document", "name", "id")


def field_value(fields: Mapping[str, Any], name: str) -> str:
    """A field as text, or "". Where there is no `year`, it comes from the date."""
    for alias in STANDARD_FIELDS.get(name, (name,)) if fields else ():
        if (value := nested_field(fields, alias)) is not None:
            return str(value)
    year = name == "year" and re.search(r"(?<!\d)[12]\d{3}(?=\D|\d{4}\b|$)", field_value(fields, "date"))
    return year[0] if year else ""


def _key(path: str) -> str:
    return normalize("NFC", path).replace("\\", "/").removeprefix("./").casefold()


class FileMetadata:
    """A table with a row for each file, named by its path, the end of its path, or its name without suffixes."""

    def __init__(self, path: StrPath) -> None:
        self.name = display_name(path)
        self._rows: dict[str, dict[str, str]] = {}
        self.columns: list[str] = []

        def names_files(columns: list[str]) -> bool:
            return len(columns) > 1 and not set(columns).isdisjoint(_FILE_COLUMNS)

        for place, row in rows_of(read_cells(path, names_files, "a column named file, and its fields")):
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
