"""A text's word ids, and their sorting in batches, which a stopped run keeps and a cluster's workers can do."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..corpus.vocabulary import BOUNDARY
from ..kernels import row_sort
from ..kernels.jit import Array
from ..support.outputs import work_folder
from ..support.stages import tracked
from ..support.threads import map_slices, slices
from ..support.workspace import FINISHED, Workspace
from .pages import Layout, PageFile
from .sorting import PIECE_ROWS, Batch, Sorter


def _ranked(tokens: Array, filled: int, size: int, ranks: Array, threads: int) -> Batch:
    tokens[filled:] = BOUNDARY
    map_slices(lambda piece: row_sort.replace_ids(tokens[piece], ranks), len(tokens), PIECE_ROWS, threads)
    return Batch(tokens, size)


@dataclass
class _Runs:
    """Sorts parts of a file of ids into runs, whose names start with `stem`."""

    tokens: Path
    ranks: Array
    layout: Layout
    stem: Path
    threads: int

    def _path(self, part: slice) -> Path:
        return self.stem.with_name(f"{self.stem.name}-{part.start}-{part.stop}")

    def finished(self, part: slice) -> PageFile | None:
        return PageFile.reopen(self._path(part), self._path(part).with_suffix(FINISHED), self.layout)

    def make(self, part: slice, buffer: Array | None = None) -> PageFile:
        size = part.stop - part.start
        tokens = np.empty(size + self.layout.order, np.uint32) if buffer is None else buffer[: size + self.layout.order]
        with self.tokens.open("rb") as file:
            file.seek(4 * part.start)
            batch = _ranked(tokens, file.readinto(tokens.data) // 4, size, self.ranks, self.threads)
        with work_folder(self.stem.parent) as work:
            run = Sorter(self.layout, work, self.threads).sort(batch)
            run.keep(self._path(part), self._path(part).with_suffix(FINISHED))
        return run

    def __call__(self, part: slice) -> None:
        self.make(part)


class TokenStore:
    """In memory while the ids fit one batch of `capacity`, else in a scratch file."""

    def __init__(self, path: Path, capacity: int, order: int) -> None:
        self._path, self._capacity, self._order = path, capacity, order
        self._buffer = np.empty(capacity + order, np.uint32)
        self._size = 0

    @property
    def _in_memory(self) -> bool:
        return self._size <= self._capacity

    def append(self, ids: Array) -> None:
        if self._size + len(ids) <= self._capacity:
            self._buffer[self._size : self._size + len(ids)] = ids
        else:
            with self._path.open("ab") as file:
                file.write(self._buffer[: self._size if self._in_memory else 0].data)
                file.write(ids.data)
        self._size += len(ids)

    def sort(
        self, ranks: Array, sorter: Sorter, workspace: Workspace | None = None, key: Callable[[], str] = str
    ) -> list[PageFile]:
        """A run for each batch. With a workspace, those that an earlier run made under this key are used."""
        buffer, self._buffer = self._buffer, np.zeros(0, np.uint32)
        if self._in_memory:
            return [
                sorter.sort(_ranked(buffer[: self._size + self._order], self._size, self._size, ranks, sorter.threads))
            ]
        stem = (workspace.folder if workspace else sorter.folder) / f"sorted{key()}"
        runs, parts = _Runs(self._path, ranks, sorter.layout, stem, sorter.threads), slices(self._size, self._capacity)
        if workspace and (cluster := workspace.cluster):
            missing = [part for part in parts if not runs.finished(part)]
            tasks = cluster.start(_Runs(self._path, ranks, sorter.layout, stem, 1), missing)
            for task in tracked("Sorting", tasks, len(tasks), "batches"):
                cluster.wait(task)
        made = [runs.finished(part) or runs.make(part, buffer) for part in parts]
        self._path.unlink()
        for run in made:
            run.is_kept = bool(workspace)
        return made
