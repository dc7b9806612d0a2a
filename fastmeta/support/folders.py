"""Indexes and models are folders of checksummed files under a manifest. Nothing is pickled."""

import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from .. import __version__
from .errors import FastmetaError
from .outputs import MANIFEST, StrPath, flush_to_disk, work_folder

FORMAT_VERSION = 1


def _checksum(manifest: dict[str, Any]) -> int:
    return zlib.crc32(orjson.dumps(manifest, option=orjson.OPT_SORT_KEYS))


class FolderWriter:
    """Collects the files and facts of a folder that is being built."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.facts: dict[str, Any] = {}
        self.files: dict[str, dict[str, int]] = {}

    def write(self, name: str, content: bytes | memoryview) -> None:
        (self.path / name).write_bytes(content)
        self.files[name] = {"bytes": len(content), "crc32": zlib.crc32(content)}

    def write_array(self, name: str, array: NDArray[Any]) -> None:
        buffer = io.BytesIO()
        np.save(buffer, array, allow_pickle=False)
        self.write(f"{name}.npy", buffer.getbuffer())

    def write_compressed(self, name: str, **arrays: NDArray[Any]) -> None:
        buffer = io.BytesIO()
        # Before NumPy 2.2, an `allow_pickle` argument would be saved as one more array.
        np.savez_compressed(buffer, **arrays)  # type: ignore[arg-type]
        self.write(f"{name}.npz", buffer.getbuffer())

    def adopt(self, name: str) -> None:
        """List a file that was written in place and whose parts have checksums of their own."""
        self.files[name] = {"bytes": (self.path / name).stat().st_size}


def _check_replaceable(target: Path, output: StrPath) -> None:
    if not target.exists():
        return
    if not target.is_dir():
        raise FastmetaError(f"{output}: is a file; name a folder to write")
    try:
        ours = {MANIFEST, *orjson.loads((target / MANIFEST).read_bytes())["files"]}
    except (OSError, ValueError, KeyError, TypeError):
        ours = set()
    foreign = sorted({path.name for path in target.iterdir()} - ours - {".DS_Store", "Thumbs.db"})
    if foreign:
        raise FastmetaError(f"{output}: will not replace a folder that holds {foreign[0]}; name a new one")


@contextmanager
def new_folder(output: StrPath, kind: str) -> Iterator[FolderWriter]:
    """Build a folder, which takes the output's place if the block ends without an error."""
    target = Path(output).resolve()
    _check_replaceable(target, output)
    with work_folder(target.parent, target.name) as work:
        writer = FolderWriter(work / "new")
        writer.path.mkdir()
        yield writer
        manifest = {"kind": kind, "format": FORMAT_VERSION, "fastmeta": __version__, **writer.facts}
        manifest["files"] = dict(sorted(writer.files.items()))
        manifest["crc32"] = _checksum(manifest)
        (writer.path / MANIFEST).write_bytes(orjson.dumps(manifest, option=orjson.OPT_INDENT_2) + b"\n")
        for path in writer.path.iterdir():
            flush_to_disk(path)
        _check_replaceable(target, output)
        if not target.exists():
            writer.path.rename(target)
            return
        # No portable call swaps two folders. The old one waits in plain sight, where no clean-up removes it.
        previous = target.rename(target.with_name(f"{target.name}.previous{work.name[-9:]}"))
        try:
            writer.path.rename(target)
        finally:
            previous.rename(work / "old" if target.exists() else target)


class SavedFolder:
    """A folder opened for reading. Each file is checked when it is read."""

    def __init__(self, path: StrPath, kind: str) -> None:
        self.path = Path(path)
        if not (self.path / MANIFEST).is_file():
            problem = f"not a fastmeta {kind}" if self.path.exists() else f"no such {kind}"
            raise FastmetaError(f"{path}: {problem}")
        try:
            self.facts: dict[str, Any] = orjson.loads((self.path / MANIFEST).read_bytes())
            self.checksum: int = self.facts.pop("crc32")
            intact = self.checksum == _checksum(self.facts)
        except (ValueError, KeyError, TypeError, AttributeError):
            intact = False
        if not intact:
            raise self.damaged(MANIFEST)
        if self.facts["kind"] != kind:
            raise FastmetaError(f"{path}: holds a fastmeta {self.facts['kind']}, but this needs a fastmeta {kind}")
        if self.facts["format"] > FORMAT_VERSION:
            raise FastmetaError(f"{path}: written by fastmeta {self.facts['fastmeta']} in a newer format; upgrade")
        for name, expected in self.facts["files"].items():
            if not (self.path / name).is_file() or (self.path / name).stat().st_size != expected["bytes"]:
                raise self.damaged(name)

    def damaged(self, name: str) -> FastmetaError:
        return FastmetaError(f"{self.path / name}: damaged or missing; restore the folder or build it again")

    def read(self, name: str) -> bytes:
        content = (self.path / name).read_bytes()
        if zlib.crc32(content) != self.facts["files"][name]["crc32"]:
            raise self.damaged(name)
        return content

    def read_array(self, name: str) -> NDArray[Any]:
        return np.load(io.BytesIO(self.read(f"{name}.npy")), allow_pickle=False)

    def read_compressed(self, name: str) -> dict[str, NDArray[Any]]:
        return dict(np.load(io.BytesIO(self.read(f"{name}.npz")), allow_pickle=False))


def pack_words(words: list[str]) -> NDArray[np.uint8]:
    """Words without line breaks, as an array that can be saved."""
    return np.frombuffer("".join(f"{word}\n" for word in words).encode(), np.uint8)


def unpack_words(packed: NDArray[np.uint8]) -> list[str]:
    return packed.tobytes().decode().split("\n")[:-1]
