"""Lists the files of a corpus, without those that only lie among them: results, and the run's own lists and tables."""

import glob
import os
import stat
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..support.errors import FastmetaError
from ..support.outputs import MANIFEST, StrPath
from ..support.own_results import kind_of_result
from ..support.stages import notify
from ..support.text_files import COMPRESSED, content_suffix
from .inputs import InputFile

_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx", "icon\r")
_RESULT_SUFFIXES = (".tsv", ".csv", ".json", ".jsonl", ".ndjson")
_STANDARD_OUTPUT, _STANDARD_ERROR = 1, 2
_FILES_NAMED, _LONGEST_NAME_SHOWN = 3, 200
# The next program in a pipeline, such as tee, opens its file as we start.
_START_UP_SECONDS = 60
# A file's device and number, which are the same under all its names.
Identity = tuple[int, int]


def expanded(path: StrPath) -> list[Path]:
    """What a path names. Python and Windows' shells leave wildcards and ~ to the program."""
    name = os.fspath(path)
    if name == "-" or os.path.exists(name):
        return [Path(name)]
    if os.path.exists(pattern := os.path.expanduser(name)):
        return [Path(pattern)]
    if len(name) > _LONGEST_NAME_SHOWN or "\n" in name or "\0" in name:
        raise FastmetaError(f"{name[:40]!r}...: no such file; a single string is a path, so put a text in a list")
    if not (found := sorted(glob.glob(pattern, recursive=True))):
        advice = "; if it is a text, give [{'text': ...}]" * (isinstance(path, str) and os.sep not in name)
        raise FastmetaError(f"{name or repr(name)}: no such file or folder{advice}")
    return list(map(Path, found))


def _is_saved_folder(path: Path) -> bool:
    return os.path.isfile(path / MANIFEST)


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """A saved index or model comes as one item."""
    if _is_saved_folder(folder):
        yield folder
    elif (real := folder.resolve()) not in seen:
        seen.add(real)
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: os.path.normcase(entry.name))
        for entry in entries:
            if not entry.name.startswith((".", "~$")) and entry.name.lower() not in _SYSTEM_FILES:
                yield from _walk(folder / entry.name, seen) if entry.is_dir() else [folder / entry.name]


def _state(file: StrPath | int) -> os.stat_result | None:
    with suppress(OSError, ValueError):
        return None if str(file) == "-" else os.stat(file)
    return None


def _identity(state: os.stat_result | None) -> Identity | None:
    """Some network file systems number no files."""
    return (state.st_dev, state.st_ino) if state and state.st_ino and stat.S_ISREG(state.st_mode) else None


def _identities(options: Iterable[Any]) -> set[Identity | None]:
    """Of those options that name files."""
    return {_identity(_state(option)) for option in options if isinstance(option, str | os.PathLike)} - {None}


def _tell(passed_over: Sequence[Path]) -> None:
    if passed_over:
        more = f" and {len(passed_over) - _FILES_NAMED:,} more" * (len(passed_over) > _FILES_NAMED)
        names = ", ".join(map(str, passed_over[:_FILES_NAMED]))
        notify(f"Passing over {names}{more}: results, and this run's lists and tables, are not text.")


class _Sieve:
    """Sorts files into texts, and others that are read only if the user can have meant nothing else."""

    def __init__(self, options: Iterable[Any]) -> None:
        output = _state(_STANDARD_OUTPUT)
        self._is_piped = bool(output and stat.S_ISFIFO(output.st_mode))
        self._being_written = {_identity(output), _identity(_state(_STANDARD_ERROR))} - {None}
        self._others = _identities(options)

    def is_being_written(self, state: os.stat_result | None) -> bool:
        """Reading a file that takes this run's output would never end."""
        if not state or not stat.S_ISREG(state.st_mode):
            return False
        is_new = self._is_piped and not state.st_size and time.time() - state.st_mtime < _START_UP_SECONDS
        return is_new or _identity(state) in self._being_written

    def is_text(self, file: Path, state: os.stat_result | None, takes_tables: bool) -> bool:
        """With `takes_tables`, a result that a command reads in place of a corpus counts as text."""
        if not state or not stat.S_ISREG(state.st_mode):
            return not (state and stat.S_ISDIR(state.st_mode))
        if self.is_being_written(state) or _identity(state) in self._others:
            return False
        if file.suffix.lower() in COMPRESSED and content_suffix(file) not in _RESULT_SUFFIXES:
            return True  # A look inside would unpack a small archive twice.
        return not (kind := kind_of_result(file)) or (kind.is_input and takes_tables)


def _texts_in(folder: Path, found: dict[Path, os.stat_result | None], sieve: _Sieve) -> list[Path]:
    """A folder may be one of relation tables; but beside texts, they are results."""
    if not found:
        raise FastmetaError(f"{folder}: the folder is empty")
    texts = [file for file, state in found.items() if sieve.is_text(file, state, False)]
    return texts or [file for file, state in found.items() if sieve.is_text(file, state, True)]


def list_files(paths: Iterable[StrPath], options: Iterable[Any] = ()) -> tuple[list[Path], list[Path]]:
    """The texts under the paths, in a fixed order, and the files that were passed over. Each file comes once.

    `options` are the run's other inputs. Those and our own results are passed over also where they are named, as
    by a shell's DIR/*, unless nothing else is.
    """
    sieve, given = _Sieve(options), [path for each in paths for path in expanded(each)]
    texts, states = list[Path](), dict[Path, os.stat_result | None]()
    for path in given:
        is_folder = str(path) != "-" and path.is_dir()
        found = {file: _state(file) for file in (_walk(path, set()) if is_folder else [path])}
        texts += _texts_in(path, found, sieve) if is_folder else [path] * sieve.is_text(path, found[path], True)
        states |= found
    if not texts:
        texts = [path for path in given if path.is_file() and not sieve.is_being_written(states[path])]
    if given and not texts:
        raise FastmetaError(f"{given[0]}: holds no text, only results or this run's own files")
    distinct: dict[Any, Path] = {}
    for file in texts:
        distinct.setdefault(_identity(states[file]) or os.path.realpath(file), file)
    kept = set(texts)
    _tell(passed_over := [file for file in states if file not in kept])
    return list(distinct.values()), passed_over


def without_files(inputs: list[InputFile], options: Iterable[Any]) -> list[InputFile]:
    """Without the files that the options name, unless there are no others."""
    if not (others := _identities(options)):
        return inputs
    return [file for file in inputs if _identity(_state(file.location)) not in others] or inputs
