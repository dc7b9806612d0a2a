"""An open input, as the readers of all formats get it."""

import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import BinaryIO

from ..support.cells import column_name
from ..support.errors import FastmetaError
from ..support.line_blocks import Lines, utf8_pieces, valid_lines, whole_lines
from ..support.text_files import UTF16_MARKS, UnreadableError
from . import chunks

TEXT_FIELDS = ("text", "content", "raw_content", "body", "sentence", "selftext")
_OPENING_BYTES, _COLUMNS_NAMED = 1 << 16, 12
_ALL_FILES = "all files are read in one encoding, so convert this one to that of the others"


@lru_cache(1024)
def _text_key(names: tuple[str, ...], text_field: str | None) -> str | None:
    known = {column_name(name): name for name in names}
    wanted = [column_name(text_field)] if text_field else TEXT_FIELDS
    return next((known[name] for name in wanted if name in known), None)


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
    # Whether it is the corpus's only file. If not, another --encoding would garble the rest.
    is_alone: bool = True

    def opening(self) -> bytes:
        """Some of the first bytes, which stay to be read."""
        if not isinstance(self.stream, io.BufferedReader):
            self.stream = io.BufferedReader(self.stream, _OPENING_BYTES)  # type: ignore[type-var]
        return self.stream.peek(_OPENING_BYTES)

    def _refuse_mixed_encodings(self) -> None:
        opening = self.opening()
        if self.encoding == "utf-8":
            if opening.startswith(UTF16_MARKS):
                raise UnreadableError(f"{self.name}: is UTF-16; {_ALL_FILES}")
        # Most encodings take any bytes, so UTF-8 would be garbled without a fault. Its last character may be cut off.
        elif not (text := opening.decode(errors="replace")[:-1]).isascii() and "\ufffd" not in text:
            raise UnreadableError(f"{self.name}: is UTF-8, not {self.encoding}; convert the other files to UTF-8 too")

    def pieces(self) -> Iterator[bytes]:
        if not self.is_alone:
            self._refuse_mixed_encodings()
        return utf8_pieces(self.stream, self.name, self.encoding, chunks.CHUNK_BYTES)

    def lines(self, cuts_long: bool = False) -> Iterator[Lines]:
        return valid_lines(whole_lines(self.pieces(), self.name, cuts_long), self.on_undecodable)

    @property
    def undecodable(self) -> str:
        advice = "name the file's encoding with --encoding" if self.is_alone else _ALL_FILES
        return f"not valid {self.encoding}; {advice}"

    def on_undecodable(self, line: int) -> None:
        self.on_bad(f"{self.name}, line {line}: {self.undecodable}")

    def as_seekable_file(self) -> BinaryIO:
        """A pipe or an archive is read into memory."""
        plain = self.raw.seekable() and self.stream is self.raw
        return self.raw if plain else io.BytesIO(self.stream.read())

    def text_key(self, names: tuple[str, ...]) -> str | None:
        return _text_key(names, self.text_field)

    def no_text_column(self, columns: Sequence[str]) -> FastmetaError:
        listed = ", ".join(column[:40] for column in columns[:_COLUMNS_NAMED]) + ", ..." * (
            len(columns) > _COLUMNS_NAMED
        )
        return FastmetaError(f"{self.name}: has no text column; it needs {self.wanted_field}, and has {listed}")

    @property
    def wanted_field(self) -> str:
        return f"the field {self.text_field!r}" if self.text_field else "a field named text (or use --text-field)"
