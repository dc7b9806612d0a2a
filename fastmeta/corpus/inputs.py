"""A corpus's files and pipes: whether they have changed, and how to open them."""

import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ..support.text_files import content_suffix, display_name, open_bytes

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
