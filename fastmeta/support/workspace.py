"""The hidden folder where a long run keeps finished work, until its result is whole."""

import os
import shutil
import tempfile
import time
import warnings
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from types import TracebackType

from .cluster import Cluster
from .errors import FastmetaError
from .outputs import work_folder
from .stages import notify

FINISHED = ".finished"
# After an error, work that took less than this is not worth a folder left behind.
_WORTH_KEEPING_SECONDS = 30


class Workspace:
    """A later run with the same `parent` and `name` finds what this one finished. Nothing is made until it is used."""

    def __init__(self, parent: Path, name: str, scheduler: str | None) -> None:
        self.path, self._scheduler = parent.resolve() / f".fastmeta-unfinished-{name}", scheduler
        self._stack, self._began = ExitStack(), time.monotonic()
        self._is_ours = self._is_resumed = False

    def _holds_work(self) -> bool:
        return any(self.path.glob(f"*{FINISHED}"))

    def _claim(self) -> bool:
        from filelock import FileLock, Timeout

        self.path.mkdir(0o700, exist_ok=True)
        # Network and foreign file systems may give new files another owner than this process's.
        with tempfile.TemporaryFile(dir=self.path.parent) as new:
            if self.path.is_symlink() or self.path.stat().st_uid != os.fstat(new.fileno()).st_uid:
                return False
        try:
            self._stack.enter_context(FileLock(self.path / "lock", timeout=0, thread_local=False))
        except Timeout:
            return False
        return True

    @cached_property
    def folder(self) -> Path:
        """For finished work. If another run or user has the usual folder, this run cannot be resumed."""
        if not self.path.parent.is_dir():
            raise FastmetaError(f"{self.path.parent}: no such folder")
        self._is_ours = self._claim()
        self._is_resumed = self._is_ours and self._holds_work()
        if self._is_resumed:
            notify("Resuming a run that was stopped.")
        return self.path if self._is_ours else self._stack.enter_context(work_folder(self.path.parent))

    @cached_property
    def cluster(self) -> Cluster | None:
        if not self._scheduler:
            return None
        cluster = Cluster(self._scheduler, self._stack.enter_context(work_folder(self.folder, "tasks")))
        self._stack.callback(cluster.close)
        return cluster

    def __enter__(self) -> "Workspace":
        return self

    def __exit__(self, _: object, error: BaseException | None, __: TracebackType | None) -> None:
        self._stack.close()
        if not self._is_ours:
            return
        is_long = self._is_resumed or time.monotonic() - self._began > _WORTH_KEEPING_SECONDS
        is_over = error is None or isinstance(error, BrokenPipeError) or (isinstance(error, Exception) and not is_long)
        if is_over or not self._holds_work():
            shutil.rmtree(self.path, ignore_errors=True)
        else:
            warnings.warn(f"finished work is kept in {self.path}; run again to resume, or delete it", stacklevel=2)
