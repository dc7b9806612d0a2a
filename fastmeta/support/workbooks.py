"""Reads the sheets of an Excel or OpenDocument workbook as the text that its cells show."""

import datetime
import io
from collections.abc import Iterator
from typing import Any

from .errors import FastmetaError
from .outputs import StrPath
from .text_files import content_suffix, display_name, open_bytes

_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_BREAKS_AS_SPACES = str.maketrans("\r\n", "  ")


def is_workbook(path: StrPath) -> bool:
    return content_suffix(path) in _SUFFIXES


def _shown(value: Any) -> str:
    """A workbook stores every number as a float. Line breaks become spaces, so that a row is a line."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return value.isoformat() if isinstance(value, datetime.date) else str(value).translate(_BREAKS_AS_SPACES)


def read_sheets(path: StrPath) -> Iterator[tuple[str, list[list[str]]]]:
    """The name and rows of each visible sheet that holds anything. Rows start at the first, filled or not."""
    import python_calamine as calamine

    with open_bytes(path) as (stream, _):
        content = io.BytesIO(stream.read())
    try:
        book = calamine.CalamineWorkbook.from_filelike(content)
        for sheet in book.sheets_metadata:
            if sheet.typ == calamine.SheetTypeEnum.WorkSheet and sheet.visible == calamine.SheetVisibleEnum.Visible:
                values = book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
                if any(map(any, rows := [list(map(_shown, row)) for row in values])):
                    yield sheet.name, rows
    except calamine.CalamineError as error:
        raise FastmetaError(f"{display_name(path)}: not a whole workbook, or one with a password") from error
