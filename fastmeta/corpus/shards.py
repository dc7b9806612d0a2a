"""A finished shard on disk: a ZIP file of a job's results for a stretch of the corpus. Nothing in it is pickled."""

import io
import uuid
import zipfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from ..kernels.word_table import add_counts
from .vocabulary import Vocabulary, grown

# Arrays, and values that JSON can hold.
Part = dict[str, Any]


@dataclass
class WordColumns:
    """The arrays of a part that hold word ids, or -1. Ids differ between runs, so a shard spells out its own."""

    vocabulary: Vocabulary
    names: Collection[str]


def _write_part(archive: zipfile.ZipFile, name: str, part: Part) -> None:
    arrays = {column: value for column, value in part.items() if isinstance(value, np.ndarray)}
    with archive.open(name, "w", force_zip64=True) as member:
        member.write(orjson.dumps([part | dict.fromkeys(arrays), list(arrays)], option=orjson.OPT_APPEND_NEWLINE))
        for array in arrays.values():
            np.save(member, array, allow_pickle=False)


def _read_part(archive: zipfile.ZipFile, name: str) -> Part:
    member = io.BytesIO(archive.read(name))
    part, arrays = orjson.loads(member.readline())
    return part | {column: np.load(member, allow_pickle=False) for column in arrays}


class ShardWriter:
    def __init__(self, archive: zipfile.ZipFile, words: WordColumns) -> None:
        self._archive, self._words = archive, words
        self._uses, self._size = np.zeros(0, np.int64), 0
        self.facts: dict[str, Any] = {}

    def add(self, part: Part) -> None:
        for name in part.keys() & self._words.names:
            ids, self._uses = part[name].ravel(), grown(self._uses, len(self._words.vocabulary))
            add_counts(self._uses, ids if ids.dtype == np.uint32 else ids.clip(0).astype(np.uint32))
        _write_part(self._archive, str(self._size), part)
        self._size += 1

    def finish(self) -> None:
        used = np.flatnonzero(self._uses)
        _write_part(self._archive, "words", {"ids": used, "words": self._words.vocabulary.words(used)})
        _write_part(self._archive, "facts", self.facts | {"parts": self._size})


@contextmanager
def new_shard(path: Path, words: WordColumns) -> Iterator[ShardWriter]:
    """The file appears if the block ends without an error."""
    draft = path.with_name(f"{uuid.uuid4().hex}.draft")
    try:
        with zipfile.ZipFile(draft, "w") as archive:
            writer = ShardWriter(archive, words)
            yield writer
            writer.finish()
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


class Shard:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive, self.facts = archive, _read_part(archive, "facts")

    def parts(self, words: WordColumns) -> Iterator[Part]:
        """With the ids of this run's vocabulary."""
        saved = _read_part(self._archive, "words")
        ids = np.full(saved["ids"].max(initial=0) + 2, -1, np.int32)
        ids[saved["ids"]] = words.vocabulary.ids(saved["words"])
        for number in range(self.facts["parts"]):
            part = _read_part(self._archive, str(number))
            yield part | {name: ids[part[name]].astype(part[name].dtype) for name in part.keys() & words.names}


@contextmanager
def open_shard(path: Path, verify: bool) -> Iterator[Shard | None]:
    """None if it is missing or damaged. Without `verify`, only its facts are checked.

    The file is held open, as a worker that was given up for dead may yet replace it.
    """
    with ExitStack() as stack:
        try:
            shard = Shard(archive := stack.enter_context(zipfile.ZipFile(path)))
            is_whole = archive.namelist() == [*map(str, range(shard.facts["parts"])), "words", "facts"]
            is_whole = is_whole and not (verify and archive.testzip())
        except Exception:  # zipfile has no one error for a damaged file.
            is_whole = False
        yield shard if is_whole else None
