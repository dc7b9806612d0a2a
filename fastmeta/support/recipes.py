"""Objects that travel as their settings, so that a worker can build them again and a later run can recognise them."""

import hashlib
import pickle
from types import SimpleNamespace
from typing import Any, Self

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
        raise FastmetaError("a worker sees another extractor than this machine does")
    return made


def digest(*settings: Any) -> str:
    """A name that equal settings get in every run."""
    sha = hashlib.sha256()
    pickler = pickle.Pickler(SimpleNamespace(write=sha.update), 5)
    pickler.fast = True  # Else the bytes would depend on which equal objects are also identical.
    pickler.dump(settings)
    return sha.hexdigest()[:24]
