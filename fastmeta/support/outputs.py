"""Outputs appear whole or not at all: each is built in a work folder beside its place, then renamed."""

import os
import re
import shutil
import socket
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import FastmetaError

StrPath = str | os.PathLike[str]

# Work folders name their owner, so that a later run can clear what a killed one left.
_PREFIX = f".fastmeta-{zlib.crc32(socket.gethostname().encode()):08x}-"


@contextmanager
def work_folder(parent: StrPath | None = None) -> Iterator[Path]:
    """A private, hidden folder that is removed afterwards. The default parent is the system's."""
    place = Path(parent or tempfile.gettempdir())
    if not place.is_dir():
        raise FastmetaError(f"{place}: no such folder")
    for old in place.glob(f"{_PREFIX}*"):
        import psutil

        owner = re.match(r"\d+", old.name.removeprefix(_PREFIX))
        if owner and not psutil.pid_exists(int(owner[0])):
            shutil.rmtree(old, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix=f"{_PREFIX}{os.getpid()}-", dir=place, ignore_cleanup_errors=True) as name:
        yield Path(name)


def protect_inputs(output: StrPath, inputs: Iterable[StrPath]) -> None:
    """Refuse an output that would replace an input."""
    target = Path(output).resolve()
    if target.exists():
        for source in inputs:
            if Path(source).resolve().is_relative_to(target) or (Path(source).exists() and target.samefile(source)):
                raise FastmetaError(f"{output}: the output would overwrite the input {source}")


def check_output(output: StrPath, inputs: Iterable[StrPath] = ()) -> None:
    """Refuse, before any work, a file that cannot or should not be written."""
    if Path(output).is_dir():
        raise FastmetaError(f"{output}: is a folder; name a file to write")
    if not Path(output).resolve().parent.is_dir():
        raise FastmetaError(f"{Path(output).parent}: no such folder")
    protect_inputs(output, inputs)


def flush_to_disk(path: Path) -> None:
    """A full disk may show only here, and must show before the earlier output is replaced."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())


@contextmanager
def new_file(output: StrPath) -> Iterator[Path]:
    """A path to write, which takes the output's place if the block ends without an error."""
    check_output(output)
    given = Path(output)
    if given.exists() and not given.is_file():  # A pipe or a device cannot be replaced.
        yield given
        return
    target = given.resolve()
    with work_folder(target.parent) as work:
        draft = work / given.name
        yield draft
        flush_to_disk(draft)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
