"""An input as large blocks of whole lines in UTF-8, so that kernels, not Python, go from line to line."""

import codecs
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import BinaryIO, NamedTuple

import numpy as np

from ..kernels.jit import Array
from ..kernels.text_places import beyond_ascii, count_line_ends
from ..kernels.tokenize import PADDING
from .text_files import MAX_RECORD_BYTES, UnreadableError, as_text, refuse_binary, too_long

_PAD = bytes(PADDING)
_LONG_LINE_BYTES = 1 << 20


class Lines(NamedTuple):
    """`first` is the number of the first line, and `ends` the number of line ends: LF, CRLF or CR."""

    content: bytes
    first: int
    ends: int


def padded(*parts: bytes | memoryview) -> Array:
    return np.frombuffer(bytearray().join([*parts, _PAD]), np.uint8)


def is_utf8(text: Array) -> bool:
    """Whether padded text is valid."""
    try:
        str(beyond_ascii(text).data, "utf-8")
    except UnicodeDecodeError:
        return False
    return True


def numbered(content: bytes, first: int) -> Lines:
    return Lines(content, first, count_line_ends(np.frombuffer(content, np.uint8)))


def utf8_pieces(stream: BinaryIO, name: str, encoding: str, size: int) -> Iterator[bytes]:
    """The stream as UTF-8 without a BOM, cut anywhere. What cannot be decoded comes as bytes that are not valid."""
    if encoding == "utf-8":
        pieces = iter(partial(refuse_binary(stream, name, encoding).read, size), b"")
    else:
        texts = iter(partial(as_text(stream, name, encoding).read, size), "")
        pieces = (text.encode(errors="surrogatepass") for text in texts)
    try:
        yield next(pieces, b"").removeprefix(codecs.BOM_UTF8)
        yield from pieces
    except UnicodeError as error:
        raise UnreadableError(f"{name}: not valid {encoding} ({error}); name another with --encoding") from error


def whole_lines(pieces: Iterable[bytes], name: str, cuts_long: bool = False) -> Iterator[Lines]:
    """With `cuts_long`, a long line comes in parts, cut after a space."""
    held: list[bytes | memoryview] = []
    line, size = 1, 0
    for piece in pieces:
        # A CR at the very end may be half of a CRLF.
        cut = 1 + max(piece.rfind(b"\n"), piece.rfind(b"\r", 0, -1))
        if not cut and cuts_long and size + len(piece) > _LONG_LINE_BYTES:
            cut = 1 + piece.rfind(b" ")
        if cut:
            yield (lines := numbered(b"".join([*held, memoryview(piece)[:cut]]), line))
            held, size, line = [], 0, line + lines.ends
        held.append(piece[cut:])
        size += len(piece) - cut
        if size > MAX_RECORD_BYTES:
            raise too_long(name, line)
    if size:
        yield numbered(b"".join(held), line)


def valid_lines(blocks: Iterable[Lines], on_invalid: Callable[[int], None]) -> Iterator[Lines]:
    """A line that is not UTF-8 is reported by its number and becomes a space, which keeps the numbering."""
    for block in blocks:
        if not block.content.isascii() and not is_utf8(padded(block.content)):
            lines = block.content.splitlines(keepends=True)
            for at, line in enumerate(lines):
                try:
                    line.decode()
                except UnicodeDecodeError:
                    on_invalid(block.first + at)
                    lines[at] = b" " + line[len(line.rstrip(b"\r\n")) :]
            block = block._replace(content=b"".join(lines))
        yield block
