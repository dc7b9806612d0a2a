"""An open input, as the readers of all formats get it."""

import io
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import BinaryIO

from ..support.cells import column_name
from ..support.line_blocks import Lines, utf8_pieces, valid_lines, whole_lines
from . import chunks

TEXT_FIELDS = ("text", "content", "raw_content", "body", "sentence")


@dataclass
class Source:
    """An open input with the options for reading it. `on_bad` raises, unless bad records are to be skipped."""

    name: str
    stream: BinaryIO
    raw: BinaryIO
    encoding: str
    text_field: str | None
    skip_bad: bool
    on_bad: Callable[[str], None]

    def pieces(self) -> Iterator[bytes]:
        return utf8_pieces(self.stream, self.name, self.encoding, chunks.CHUNK_BYTES)

    def lines(self, cuts_long: bool = False) -> Iterator[Lines]:
        return valid_lines(whole_lines(self.pieces(), self.name, cuts_long), self.on_undecodable)

    def on_undecodable(self, line: int) -> None:
        self.on_bad(f"{self.name}, line {line}: {chunks.undecodable(self.encoding)}")

    def as_seekable_file(self) -> BinaryIO:
        """A pipe or an archive is read into memory."""
        plain = self.raw.seekable() and self.stream is self.raw
        return self.raw if plain else io.BytesIO(self.stream.read())

    def text_key(self, names: Iterable[str]) -> str | None:
        known = {column_name(name): name for name in names}
        wanted = [column_name(self.text_field)] if self.text_field else TEXT_FIELDS
        return next((known[name] for name in wanted if name in known), None)

    @property
    def wanted_field(self) -> str:
        return f"the field {self.text_field!r}" if self.text_field else "a field named text (or use --text-field)"
