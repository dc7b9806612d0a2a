"""Tells whether what a Python caller gave as a corpus is paths or texts. A mistake must not pass for a text."""

import os
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from difflib import get_close_matches
from itertools import chain, islice
from typing import Any

from ..support.errors import FastmetaError
from ..support.outputs import StrPath
from ..support.rows import unframed
from ..support.text_files import content_suffix
from .formats import SUFFIXES

# The first items stand for all. A generator is run no further than this before the reading starts.
_ITEMS_LOOKED_AT = 16
_LONGEST_PATH = 1024
# As difflib measures it: about one wrong letter in six.
_LIKENESS_OF_A_TYPO = 0.8


def _exists(item: str) -> bool:
    """Texts such as "." or "/" are also the names of folders."""
    return bool(re.search(r"\w", item)) and os.path.exists(os.path.expanduser(item))


def _is_text(item: Any) -> bool:
    """Whether it is a record or a sentence, which no mistyped path would be."""
    if not isinstance(item, str):
        return not isinstance(item, os.PathLike)
    is_prose = len(item) > _LONGEST_PATH or "\n" in item or re.search(r"\s.*[.!?\"”]\s*$", item)
    return bool(is_prose) and not _exists(item)


def _has_a_path_s_shape(item: str) -> bool:
    if not re.search(r"\s", item):
        return content_suffix(item) in SUFFIXES or bool(re.search(r"[/\\]|^\.\.?$", item))
    return _exists(os.path.dirname(item)) or ("/" in item and content_suffix(item) in SUFFIXES)


def _is_a_mistyped_name(item: str) -> bool:
    with suppress(OSError), os.scandir() as entries:
        names = [entry.name for entry in entries if entry.is_dir() or content_suffix(item) in SUFFIXES]
        return bool(get_close_matches(item, names, 1, _LIKENESS_OF_A_TYPO))
    return False


def _are_paths(items: list[Any]) -> bool:
    if any(isinstance(item, os.PathLike) for item in items):
        return True
    names = [item for item in items if not _is_text(item)]
    found = sum(map(_exists, names))
    if not items or len(names) < len(items):
        return bool(found) and 2 * found >= len(items)
    if found or all(_has_a_path_s_shape(name) or _is_a_mistyped_name(name) for name in names):
        return True
    if len(names) < _ITEMS_LOOKED_AT and not any(re.search(r"\s", name) for name in names):
        warnings.warn(f"{names[0]!r} is no file or folder, so it is read as a text", stacklevel=4)
    return False


def paths_or_texts(source: StrPath | Iterable[Any]) -> tuple[list[StrPath], Iterable[Any] | None]:
    """The paths and None, or no paths and the texts. Paths that do not exist are left for `list_files` to refuse."""
    if isinstance(source, str | os.PathLike):
        return [source], None
    if isinstance(source, bytes) or not (hasattr(source, "__iter__") or hasattr(source, "__getitem__")):
        raise FastmetaError(f"a corpus is a path, or a collection of paths or of texts, not {type(source).__name__}")
    source = unframed(source)
    items = iter(source)
    first = list(islice(items, 1))
    # A stream of sentences may be slow, so one of them is enough. A collection is cheap to look into.
    if not (isinstance(source, Iterator) and all(map(_is_text, first))):
        first += islice(items, _ITEMS_LOOKED_AT - 1)
    if not _are_paths(first):
        return [], chain(first, items) if items is source else source
    paths = [*first, *items]
    if odd := [item for item in paths if not isinstance(item, str | os.PathLike)]:
        raise FastmetaError(f"a collection of paths holds {odd[0]!r:.60}, which is none")
    return sorted(paths, key=os.fspath) if isinstance(source, set | frozenset) else paths, None
