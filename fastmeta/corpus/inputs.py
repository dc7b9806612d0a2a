"""Decides what an argument names: files, folders, standard input, or texts held in memory."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ..support.errors import FastmetaError
from ..support.outputs import StrPath
from ..support.text_files import content_suffix
from .formats import SUFFIXES

_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx", "icon\r")


def _looks_like_path(item: Any) -> bool:
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    if len(item) > 1024 or "\n" in item:
        return False
    return os.path.exists(item) or (not re.search(r"\s", item) and (content_suffix(item) in SUFFIXES or "/" in item))


def paths_or_texts(source: StrPath | Iterable[Any]) -> tuple[list[StrPath], Iterable[Any] | None]:
    if isinstance(source, str | os.PathLike):
        return [source], None
    if isinstance(source, list | tuple):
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
