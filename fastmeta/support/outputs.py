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


def _tag(text: str) -> str:
    return f"{zlib.crc32(os.fsencode(text)):08x}"


def _is_left_over(name: str, own: str) -> bool:
    """Work folders name their host, purpose and process, so that a later run can clear what a killed one left."""
    import psutil

    if not (found := re.fullmatch(r"\.fastmeta-(\w{8})-(\w{8})-(\d+)-.*", name)):
        return False
    _, host, purpose, process, _ = own.split("-")
    # Another host's processes cannot be seen, and a container may reuse this one's number.
    if found[1] != host or found[3] == process:
        return found[2] == purpose != _tag("")
    return not psutil.pid_exists(int(found[3]))


@contextmanager
def work_folder(parent: StrPath | None = None, purpose: str = "") -> Iterator[Path]:
    """A private, hidden folder that is removed afterwards. The default parent is the system's.

    A `purpose` is one that no two runs should have at once, such as writing one output.
    """
    place = Path(parent or tempfile.gettempdir())
    if not place.is_dir():
        raise FastmetaError(f"{place}: no such folder")
    prefix = f".fastmeta-{_tag(socket.gethostname())}-{_tag(purpose)}-{os.getpid()}-"
    for old in place.glob(".fastmeta-????????-*"):
        if _is_left_over(old.name, prefix):
            shutil.rmtree(old, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix=prefix, dir=place, ignore_cleanup_errors=True) as name:
        yield Path(name)


def files_named_by(*options: object) -> Iterator[Path]:
    """The files of those options that are paths; of a saved index or model, all in its folder."""
    for path in (Path(option) for option in options if isinstance(option, str | os.PathLike)):
        yield from path.iterdir() if path.is_dir() else [path]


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
    with work_folder(target.parent, target.name) as work:
        draft = work / given.name
        yield draft
        flush_to_disk(draft)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
