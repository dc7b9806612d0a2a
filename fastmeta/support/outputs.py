"""Outputs appear whole or not at all, and in place of nothing that the user made.

Each is built in a work folder beside its place, then renamed.
"""

import os
import re
import shutil
import socket
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from .errors import FastmetaError
from .receipts import is_as_written, keep_receipt

StrPath = str | os.PathLike[str]
# The file that makes a folder an index, a model or an extractor.
MANIFEST = "fastmeta.json"
_is_forced = ContextVar("is_forced", default=False)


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
        yield from path.iterdir() if os.path.isdir(path) else [path]


def protect_inputs(output: StrPath, inputs: Iterable[StrPath]) -> None:
    """Refuse an output that would replace an input."""
    target = Path(output).resolve()
    if target.exists():
        for source in filter(os.path.exists, inputs):
            if target.samefile(source) or (target.is_dir() and Path(source).resolve().is_relative_to(target)):
                raise FastmetaError(f"{output}: the output would overwrite the input {source}")


@contextmanager
def forced(force: bool) -> Iterator[None]:
    """With `force`, files that are written in this block may replace any but an input."""
    token = _is_forced.set(force or _is_forced.get())
    try:
        yield
    finally:
        _is_forced.reset(token)


def _reason_to_keep(file: Path) -> str | None:
    """Without a receipt, as for a result that was moved or is from an earlier release, its content decides."""
    from .own_results import kind_of_result, shows_edits  # Not at the top, as it imports this module.

    if not file.is_file() or not file.stat().st_size or (is_untouched := is_as_written(file)):
        return None
    kind = kind_of_result(file)
    if is_untouched is None and not (kind and kind.is_distinct):
        return "exists, and is not known to be a result of fastmeta"
    if is_untouched is False or (kind and shows_edits(file, kind)):
        return "was changed after fastmeta wrote it, and may hold corrections"
    return None


def check_output(output: StrPath, inputs: Iterable[StrPath] = ()) -> None:
    """Refuse a file that cannot be written, is an input, or, unless `forced`, is anything but our own, unedited result.

    Call it before the work. `new_file` checks again, but does not know the inputs.
    """
    if Path(output).is_dir():
        raise FastmetaError(f"{output}: is a folder; name a file to write")
    if not Path(output).resolve().parent.is_dir():
        raise FastmetaError(f"{Path(output).parent}: no such folder")
    protect_inputs(output, inputs)
    if not _is_forced.get() and (reason := _reason_to_keep(Path(output))):
        raise FastmetaError(f"{output}: {reason}; name another output, or replace it with --force")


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
        draft = work / given.name.lower()  # xopen compresses by the suffix, but only one in lower case.
        yield draft
        flush_to_disk(draft)
        if target.exists():
            check_output(output)  # It may have been edited during a long run.
            shutil.copymode(target, draft)
        draft.replace(target)
        keep_receipt(target)
