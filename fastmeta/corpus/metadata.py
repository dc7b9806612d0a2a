"""Fields that describe a text: those of its record, and those that a table gives its file."""

import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import PurePath
from typing import Any
from unicodedata import normalize

from ..support.errors import FastmetaError
from ..support.outputs import StrPath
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


@lru_cache(1024)
def _aliases(name: str, keys: tuple[Any, ...]) -> list[str]:
    """Those that a record with these keys can have."""
    return [alias for alias in STANDARD_FIELDS.get(name, (name,)) if keys_to(alias, keys)[0] is not None]


def field_value(fields: Mapping[str, Any], name: str) -> str:
    """A field as text, or "". Where there is no `year`, it comes from the date."""
    for alias in _aliases(name, tuple(fields)):
        value = nested_field(fields, alias)
        # NaN, which stands for a missing value, alone differs from itself.
        if text := "" if value is None or (isinstance(value, float) and value != value) else str(value).strip():
            # A column of years with a gap in it has been through floats.
            return re.sub(r"^(\d+)[.,]0+$", r"\1", text) if name == "year" else text
    return year_of(date) if name == "year" and (date := field_value(fields, "date")) else ""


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
