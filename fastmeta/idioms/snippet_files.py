"""Reads snippets, with or without their answers."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

from ..support.errors import FastmetaError
from ..support.outputs import StrPath
from ..support.rows import Row, unframed
from ..support.tables import parse_json_line, read_table
from ..support.text_files import content_suffix, display_name, read_lines


def read_snippets(path: StrPath, encoding: str = "utf-8") -> Iterator[Row]:
    """JSONL or a table with `text`, or a snippet a line."""
    name, suffix = display_name(path), content_suffix(path)
    if suffix in (".csv", ".tsv"):
        yield from (row for _, row in read_table(path, ["text"], encoding))
        return
    lines, opening = read_lines(path, encoding), []
    for line in lines:
        opening.append(line)
        if line.strip():
            break
    else:
        raise FastmetaError(f"{name}: is empty")
    is_json = suffix in (".jsonl", ".json", ".ndjson") or opening[-1].replace(" ", "").startswith('{"')
    for number, line in enumerate(chain(opening, lines), 1):
        if not is_json:
            yield {"text": line.rstrip("\r\n")}
        elif line.strip():
            record = parse_json_line(line, f"{name}, line {number}")
            if not isinstance(record.get("text"), str):
                raise FastmetaError(f"{name}, line {number}: needs a string in the field text")
            yield record


def given_snippets(items: Iterable[Any]) -> Iterator[Row]:
    """Strings, or rows with `text`."""
    for number, item in enumerate(unframed(items), 1):
        row = dict(item) if isinstance(item, Mapping) else {"text": item}
        if not isinstance(row.get("text"), str):
            raise FastmetaError(f"snippet {number}: needs to be a string, or a row with one in text")
        yield row


def read_gold(path: StrPath) -> tuple[list[str], list[list[list[int]]]]:
    """Each snippet's text, and the character spans of its idiom."""
    rows = list(read_snippets(path))
    for number, row in enumerate(rows, 1):
        try:
            valid = all(type(a) is type(b) is int and 0 <= a < b <= len(row["text"]) for a, b in row["spans"])
        except (KeyError, TypeError, ValueError):
            valid = False
        if not valid:
            raise FastmetaError(f"{display_name(path)}, snippet {number}: needs spans, pairs of offsets into its text")
    return [row["text"] for row in rows], [row["spans"] for row in rows]
