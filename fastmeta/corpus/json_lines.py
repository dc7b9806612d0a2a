"""JSON Lines, as strict writers have it and as Python's own json does."""

import io
import json
import re
from collections.abc import Iterator
from typing import Any

import orjson

from ..support.errors import FastmetaError
from ..support.line_blocks import is_utf8, padded, whole_lines
from ..support.tables import parse_json_line
from .chunks import Record
from .fields import nested_field
from .sources import Source

# orjson reads a whole number beyond 64 bits as a float, and long ids then fall together.
_LEAST_ROUNDED = 2.0**63
_MAY_BE_ROUNDED = frozenset([float, dict])
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def _lines(source: Source) -> Iterator[tuple[int, bytes]]:
    for content, first, _ in whole_lines(source.pieces(), source.name):
        # BytesIO finds LF several times as fast.
        yield from enumerate(content.splitlines() if b"\r" in content else io.BytesIO(content), first)


def _is_rounded(fields: dict[str, Any]) -> bool:
    return not _MAY_BE_ROUNDED.isdisjoint(map(type, fields.values())) and any(
        abs(value) >= _LEAST_ROUNDED if type(value) is float else type(value) is dict and _is_rounded(value)
        for value in fields.values()
    )


def _parse_leniently(line: bytes, place: str) -> dict[str, Any]:
    """Also NaN, long numbers, and the half of an emoji that is left where a text was cut short, as U+FFFD."""
    try:
        whole = _HALF_CHARACTER.sub("\ufffd", json.dumps(json.loads(line.decode()), ensure_ascii=False))
        if isinstance(fields := json.loads(whole), dict):
            return fields
    except (ValueError, RecursionError):
        pass
    return parse_json_line(line, place)


def _take_text(fields: dict[str, Any], source: Source) -> Any:
    """Each line's text is in the first of the usual fields that it has, whatever the lines before had."""
    if key := source.text_key(tuple(fields)):
        text = fields.pop(key)
        # pandas writes a missing text as NaN, which alone differs from itself.
        return "" if not text or text != text else text
    return source.text_field and nested_field(fields, source.text_field)


def read_json_lines(source: Source) -> Iterator[Record]:
    usual = source.text_field or "text"
    for number, line in _lines(source):
        try:
            fields = orjson.loads(line)
            text = fields.pop(usual) if usual in fields else _take_text(fields, source)
            if not _is_rounded(fields):
                yield Record(number, text.encode(), fields)
                continue
        except (ValueError, TypeError, AttributeError):
            if not line.strip():
                continue
        if not is_utf8(padded(line)):
            source.on_undecodable(number)
            continue
        place = f"{source.name}, line {number}"
        try:
            fields = _parse_leniently(line, place)
        except FastmetaError as error:
            source.on_bad(str(error))
            continue
        if isinstance(text := _take_text(fields, source), str):
            yield Record(number, text.encode(), fields)
        else:
            source.on_bad(f"{place}: needs a string in {source.wanted_field}")
