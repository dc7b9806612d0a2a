"""The one way to open an input: any compression, a stated encoding, and errors that name the place."""

import codecs
import io
import lzma
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, BinaryIO, cast

from xopen import xopen

from ..data import FOLDER
from .errors import FastmetaError
from .outputs import StrPath

COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
MAX_RECORD_BYTES = 256 << 20
UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_BINARY_MAGIC = (b"%PDF-", b"PK\x03\x04", b"{\\rtf", b"\xd0\xcf\x11\xe0", b"\x89PNG", b"\xff\xd8\xff", b"PAR1\x15")

# Like "surrogateescape", which gives up on the low bytes of UTF-16.
codecs.register_error("fastmeta.mark", lambda error: ("\udcff", cast(UnicodeDecodeError, error).end))


class UnreadableError(FastmetaError):
    """The rest of a file cannot be read."""


def too_long(name: str, line: int) -> UnreadableError:
    return UnreadableError(f"{name}, line {line}: a record is longer than the limit of {MAX_RECORD_BYTES >> 20} MB")


def display_name(path: StrPath) -> str:
    return "standard input" if str(path) == "-" else str(path).encode(errors="replace").decode()


def content_suffix(path: StrPath) -> str:
    """The suffix under any compression, in lower case: `.jsonl` for `a.JSONL.gz`."""
    stem, suffix = os.path.splitext(os.fspath(path).lower())
    return os.path.splitext(stem)[1] if suffix in COMPRESSED else suffix


def _is_archive_error(error: Exception) -> bool:
    # xopen picks among several back ends, each with its own exception.
    known = isinstance(error, EOFError | zlib.error | lzma.LZMAError)
    from_back_end = type(error).__name__ in ("ZstdError", "IsalError", "error")
    return known or from_back_end or (isinstance(error, OSError) and error.errno is None)


@contextmanager
def open_bytes(path: StrPath) -> Iterator[tuple[BinaryIO, BinaryIO]]:
    """The decompressed stream, and the file under it, whose position shows progress."""
    with ExitStack() as stack:
        try:
            raw = sys.stdin.buffer if str(path) == "-" else stack.enter_context(open(path, "rb"))
        except OSError as error:
            raise FastmetaError(f"{display_name(path)}: {(error.strerror or 'unreadable').lower()}") from error
        try:
            yield cast(BinaryIO, xopen(raw, "rb", threads=0)), raw
        except Exception as error:
            if not _is_archive_error(error):
                raise
            place = f" near byte {raw.tell():,}" if raw.seekable() else ""
            raise UnreadableError(f"{display_name(path)}: the archive is truncated or damaged{place}") from error


def as_text(stream: BinaryIO, name: str, encoding: str) -> IO[str]:
    """Decode a stream. Undecodable bytes become lone surrogates, so that callers can say where they are."""
    try:
        codec = codecs.lookup(encoding).name
    except LookupError:
        raise FastmetaError(f"unknown encoding {encoding!r}") from None
    return io.TextIOWrapper(
        refuse_binary(stream, name, codec), "utf-8-sig" if codec == "utf-8" else codec, "fastmeta.mark", newline=""
    )


def refuse_binary(stream: BinaryIO, name: str, codec: str) -> BinaryIO:
    buffered = stream if isinstance(stream, io.BufferedReader) else io.BufferedReader(stream)  # type: ignore[type-var]
    head = buffered.peek(4096)
    is_wide = codec.startswith(("utf-16", "utf-32"))
    if not is_wide and head.startswith(UTF16_MARKS):
        raise UnreadableError(f"{name}: is UTF-16; save it as UTF-8, or give a corpus --encoding utf-16")
    if head.startswith(_BINARY_MAGIC) or (not is_wide and b"\0" in head[:4096]):
        raise UnreadableError(f"{name}: is a binary file, not text; convert it to text or leave it out")
    return cast(BinaryIO, buffered)


def is_undecodable(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return True
    return False


def not_utf8(name: str, line: int, encoding: str = "utf-8") -> FastmetaError:
    return FastmetaError(f"{name}, line {line}: not valid {encoding}; save the file as UTF-8")


def read_lines(path: StrPath, encoding: str = "utf-8") -> Iterator[str]:
    """The lines of a list or of settings, with their line ends."""
    name, number = display_name(path), 0
    with open_bytes(path) as (stream, _):
        text = as_text(stream, name, encoding)
        try:
            for number, line in enumerate(iter(lambda: text.readline(MAX_RECORD_BYTES), ""), 1):
                if len(line) >= MAX_RECORD_BYTES:
                    raise too_long(name, number)
                if not line.isascii() and is_undecodable(line):
                    raise not_utf8(name, number, encoding)
                yield line
        except UnicodeError as error:
            raise not_utf8(name, number + 1, encoding) from error


def language_file(lang: StrPath, folder: str) -> Path:
    """A language's file in one of the data folders, by its code; or the user's own."""
    built_in = {path.stem: path for path in sorted((FOLDER / folder).glob("*.toml"))}
    path = built_in.get(str(lang).lower(), Path(lang))
    if not path.is_file():
        raise FastmetaError(f"no language {str(lang)!r}; use {', '.join(built_in)} or the path of a .toml file")
    return path
