"""Objects that travel as their settings, so that a worker can build them again and a later run can recognise them."""

import hashlib
import pickle
import zlib
from collections.abc import Iterable
from functools import cache, reduce
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Self

from .. import data, kernels
from .errors import FastmetaError


class Recipe:
    """Pickles as its constructor's arguments. What it derives from them, word ids above all, stays behind."""

    _arguments: tuple[tuple[Any, ...], dict[str, Any]]

    def __new__(cls, *arguments: Any, **keywords: Any) -> Self:
        made = super().__new__(cls)
        made._arguments = arguments, keywords
        return made

    def checksum(self) -> int | None:
        """Of the saved folder that it loads, if any."""
        return None

    def __reduce__(self) -> tuple[Any, ...]:
        return rebuild, (type(self), *self._arguments, self.checksum())


def rebuild(kind: type, arguments: tuple[Any, ...], keywords: dict[str, Any], checksum: int | None) -> Any:
    made = kind(*arguments, **keywords)
    if made.checksum() != checksum:
        raise FastmetaError("a worker sees another extractor or spaCy pipeline than this machine does")
    return made


def digest(*settings: Any) -> str:
    """A name that equal settings get in every run."""
    sha = hashlib.sha256()
    pickler = pickle.Pickler(SimpleNamespace(write=sha.update), 5)
    pickler.fast = True  # Else the bytes would depend on which equal objects are also identical.
    pickler.dump(settings)
    return sha.hexdigest()[:24]


def checksum_of_files(files: Iterable[Path], *versions: str) -> int:
    return reduce(lambda crc, file: zlib.crc32(file.read_bytes(), crc), files, zlib.crc32(" ".join(versions).encode()))


@cache
def code_checksum() -> int:
    """Other code, data or lemmas may give other results, even under the same version number."""
    from importlib.metadata import version

    folders = Path(__file__).parents[1], data.FOLDER, Path(kernels.__file__).parent
    found = {file for folder in folders for suffix in ("py", "json", "toml") for file in folder.rglob(f"*.{suffix}")}
    # A sum, as the order of the files depends on how the package was installed.
    return sum(checksum_of_files([file]) for file in found) + checksum_of_files([], version("simplemma"))
