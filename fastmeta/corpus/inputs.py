"""A corpus's files and pipes: which ones an argument names, whether they have changed, and how to open them."""

import os
import re
import shutil
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO

from ..support.errors import FastmetaError
from ..support.outputs import StrPath
from ..support.rows import unframed
from ..support.text_files import content_suffix, display_name, open_bytes
from .formats import SUFFIXES

_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx", "icon\r")
# The decompressed stream, and the file under it.
Streams = tuple[BinaryIO, BinaryIO]


@contextmanager
def _handed_on(stack: ExitStack, streams: Streams) -> Iterator[Streams]:
    with stack:
        yield streams


class InputFile:
    """`path` is what the user gave, and `location` where it is read. A `fingerprint` is its name, size and times."""

    def __init__(self, path: Path, location: Path | None = None) -> None:
        self.path, self.location = path, location or path
        self.name, self.suffix = display_name(path), content_suffix(path)
        self._held: AbstractContextManager[Streams] | None = None
        self.look()

    def look(self) -> None:
        """Note its present state. What cannot be found counts as a pipe, and fails when it is opened."""
        self.is_pipe, self.size, self.fingerprint = True, 0, [self.name, ""]
        with suppress(OSError):
            if str(self.location) != "-" and stat.S_ISREG((found := self.location.stat()).st_mode):
                self.is_pipe, self.size = False, found.st_size
                self.fingerprint[1] = f"{found.st_size} {found.st_mtime_ns} {found.st_ctime_ns}"

    def open(self) -> AbstractContextManager[Streams]:
        held, self._held = self._held, None
        return held or open_bytes(self.location)

    def peek(self, inspect: Callable[[Streams], tuple[str, Streams]]) -> str:
        """`inspect` consumes nothing, but may wrap the streams. A pipe then stays open, as it cannot start again."""
        with ExitStack() as stack:
            answer, streams = inspect(stack.enter_context(self.open()))
            if self.is_pipe:
                self._held = _handed_on(stack.pop_all(), streams)
        return answer

    def copied_to(self, spool: Path) -> "InputFile":
        with self.open() as (stream, _), spool.open("wb") as target:
            shutil.copyfileobj(stream, target)
        return InputFile(self.path, spool)


def _looks_like_path(item: Any) -> bool:
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    if len(item) > 1024 or "\n" in item:
        return False
    return os.path.exists(item) or (not re.search(r"\s", item) and (content_suffix(item) in SUFFIXES or "/" in item))


def paths_or_texts(source: StrPath | Iterable[Any]) -> tuple[list[StrPath], Iterable[Any] | None]:
    if isinstance(source, str | os.PathLike):
        return [source], None
    if isinstance(source := unframed(source), list | tuple):
        return (list(source), None) if source and all(map(_looks_like_path, source)) else ([], source)
    items = iter(source)
    first = list(islice(items, 1))
    if first and isinstance(first[0], os.PathLike):
        return [*first, *items], None
    return [], chain(first, items) if items is source else source


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    if folder.resolve() in seen:
        return
    seen.add(folder.resolve())
    for path in sorted(folder.iterdir()):
        if not path.name.startswith((".", "~$")) and path.name.lower() not in _SYSTEM_FILES:
            yield from _walk(path, seen) if path.is_dir() else [path]


def list_files(paths: Iterable[StrPath]) -> list[Path]:
    """The files under the paths, in a fixed order. A file that is named twice is read once."""
    files: dict[str, Path] = {}
    for path in map(Path, paths):
        if str(path) != "-" and not path.exists():
            raise FastmetaError(f"{path}: no such file or folder")
        found = list(_walk(path, set())) if path.is_dir() else [path]
        if not found:
            raise FastmetaError(f"{path}: the folder is empty")
        for file in found:
            files.setdefault(os.path.realpath(file), file)
    return list(files.values())
