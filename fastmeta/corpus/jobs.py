"""Runs a job over a corpus in shards, which outlive a stopped run and which a cluster's workers can make."""

import time
import warnings
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import pairwise
from pathlib import Path
from typing import ClassVar

import numpy as np

from .. import __path__ as package_folders
from ..support.errors import FastmetaError
from ..support.outputs import StrPath
from ..support.recipes import digest
from ..support.stages import Stage
from ..support.workspace import FINISHED, Workspace
from .blocks import Block
from .input_files import InputFile
from .passes import Pass, Place, may_follow
from .reader import Corpus
from .shards import Part, Shard, WordColumns, new_shard
from .vocabulary import Vocabulary

# A shard lasts an eighth of the time so far, within these limits.
SHORTEST_SHARD_SECONDS, LONGEST_SHARD_SECONDS = 2.0, 300.0
SMALLEST_RESUMED_BYTES = 4 << 20
_LARGEST_TASK_BYTES = 1 << 30


class Job(ABC):
    """What is done to each block. Its pickle must hold its settings, and nothing that differs between runs."""

    task: ClassVar[str]
    seconds_to_combine = 0.0

    @property
    @abstractmethod
    def vocabulary(self) -> Vocabulary:
        """Of its blocks."""

    @property
    def word_columns(self) -> WordColumns:
        return WordColumns(self.vocabulary, ())

    @abstractmethod
    def __call__(self, block: Block) -> Part:
        """Called on many threads at once."""

    def combine(self, parts: Iterator[Part]) -> Iterator[Part]:
        """May add up the parts of a shard. No result may depend on where shards end."""
        return parts


@cache
def _installation() -> list[tuple[str, int]]:
    """Other code may give other results, even under the same version number."""
    folders = [Path(each, name) for each in package_folders for name in ("kernels", "data")]
    files = [file for folder in [Path(package_folders[0]), *folders] for file in sorted(folder.rglob("*.*"))]
    return [(file.name, file.stat().st_mtime_ns) for file in files if file.suffix in (".py", ".json")]


def job_key(job: Job, corpus: Corpus) -> str:
    """Names all that decides a job's results, but for the files."""
    return digest(job, corpus.options, corpus.metadata, _installation())


@contextmanager
def resumable(
    corpus: Corpus, purpose: str, tmp: StrPath | None = None, output: StrPath | None = None
) -> Iterator[Corpus]:
    """The corpus with a workspace, in `tmp` or beside the output. Jobs' shards stay there until the block ends well."""
    can_resume = bool(corpus.inputs) and not any(file.is_pipe for file in corpus.inputs)
    if corpus.scheduler and not can_resume:
        raise FastmetaError("--scheduler needs files that its workers can read, not a pipe or texts in memory")
    tmp, target = tmp or corpus.tmp, Path(output).resolve() if output and str(output) != "-" else None
    if target and Path(output or "").exists() and not (target.is_file() or target.is_dir()):
        target = None  # A pipe or a device.
    parent = tmp or (target.parent if target else "." if corpus.scheduler else None)
    if corpus.workspace or not can_resume or not parent:
        yield corpus
        return
    name = digest(target or (purpose, corpus.inputs[0].path.resolve()))[:12]
    with Workspace(Path(parent), name, corpus.scheduler) as workspace:
        is_large = sum(file.size for file in corpus.inputs) >= SMALLEST_RESUMED_BYTES
        yield corpus.replace(workspace=workspace) if corpus.scheduler or is_large or workspace.path.exists() else corpus


@dataclass
class _Shards:
    """One job's shards. Each is named by the place where it starts, and says where it ends."""

    job: Job
    corpus: Corpus
    folder: Path
    key: str
    threads: int | None

    def __post_init__(self) -> None:
        self.tokens, self._changed = 0, set[str]()

    def _path(self, file: int, chunks: int) -> Path:
        return self.folder / f"{self.key}-{file}-{chunks}{FINISHED}"

    def _finished(self, place: Place, verify: bool) -> Shard | None:
        if not (shard := Shard.open(self._path(*place[:2]), verify)):
            return None
        saved = shard.facts["inputs"]
        current = [file.fingerprint for file in self.corpus.inputs[place.file : place.file + len(saved)]]
        if saved == current:
            return shard
        name = next(then for then, now in zip(saved, [*current, None], strict=False) if then != now)[0]
        if name not in self._changed:
            self._changed.add(name)
            warnings.warn(f"{name} or the list of inputs has changed, so that part is read again", stacklevel=2)
        return None

    def _first_unfinished(self, place: Place) -> Place:
        while place.file < len(self.corpus.inputs) and (shard := self._finished(place, verify=False)):
            place = Place(*shard.facts["end"])
        return place

    def _make(self, reading: Pass, stop: int, began: float) -> Iterator[Part]:
        start, problems, now = reading.place, self.corpus.problems, time.monotonic()
        seconds = max(SHORTEST_SHARD_SECONDS * (1 + 10 * self.job.seconds_to_combine), (now - began) / 8)
        due, count, listed = now + min(seconds, LONGEST_SHARD_SECONDS), problems.count, len(problems.first)

        def is_enough(file: int, chunks: int) -> bool:
            return file >= stop or time.monotonic() >= due or self._path(file, chunks).exists()

        with new_shard(self._path(*start[:2]), self.job.word_columns) as shard:
            for part in self.job.combine(reading.map(self.job, is_enough)):
                shard.add(part)
                yield part
            files = self.corpus.inputs[start.file : reading.place.file + bool(reading.place.chunks)]
            shard.facts = {
                "inputs": [file.fingerprint for file in files],
                "end": list(reading.place),
                "tokens": reading.tokens,
                "bytes": reading.progress.done,
                "skipped": [problems.count - count, problems.first[listed:]],
            }
        self.tokens += reading.tokens

    def parts(self, place: Place, stop: int, progress: Stage, wait: Callable[[Place], None]) -> Iterator[Part]:
        """From a place up to the file `stop`: saved ones where there are any, else new ones, which are saved."""
        reading, began = None, time.monotonic()
        while place.file < stop:
            wait(place)
            if shard := self._finished(place, verify=True):
                yield from shard.parts(self.job.word_columns)
                self.corpus.problems.add(*shard.facts["skipped"])
                self.tokens += shard.facts["tokens"]
                reading, place, progress.done = None, Place(*shard.facts["end"]), shard.facts["bytes"]
            else:
                reading = reading or Pass(self.corpus, self.job.vocabulary, self.threads, progress, place)
                yield from self._make(reading, stop, began)
                place = reading.place

    def _work(self, task: tuple[tuple[int, ...], int]) -> None:
        """On a worker, whose results are the shards that it leaves."""
        self.threads = self.threads or 1
        for file in self.corpus.inputs[task[0][0] : task[1]]:
            file.look()
        for _ in self.parts(self._first_unfinished(Place(*task[0])), task[1], Stage("", None, ""), lambda _: None):
            pass

    def delegate(self, workspace: Workspace) -> Callable[[Place], None]:
        """Share the unfinished files among a cluster's workers. Returns a way to wait for the shard at a place."""
        if not (cluster := workspace.cluster):
            return lambda _: None
        first, edges, end = self._first_unfinished(Place()), np.array(self.corpus.edges), len(self.corpus.inputs)
        step = min(edges[-1] // (4 * cluster.slots()) + 1, _LARGEST_TASK_BYTES)
        free = np.array([file for file in range(end) if not may_follow(self.corpus, file)])
        cuts = [
            file for file in free[np.unique(edges[free] // step, return_index=True)[1]].tolist() if file > first.file
        ]
        starts = [first, *map(Place, cuts)] if first.file < end else []
        spans = [(tuple(start), stop.file) for start, stop in pairwise([*starts, Place(end)])]
        # Workers have other working folders, but must show the files under the same names.
        inputs = [InputFile(file.path, file.location.absolute()) for file in self.corpus.inputs]
        remote = replace(self, corpus=self.corpus.replace(inputs=inputs, workspace=None))
        tasks = cluster.start(partial(_Shards._work, remote), spans, workspace.scratch)

        def wait(place: Place) -> None:
            if started := bisect_right(starts, place):
                cluster.wait(tasks[started - 1])

        return wait


def run_job(job: Job, corpus: Corpus, threads: int | None) -> Iterator[Part]:
    """The job's parts, in the corpus's order."""
    with resumable(corpus, job.task) as corpus:
        if not (workspace := corpus.workspace):
            yield from job.combine(corpus.map(job, job.vocabulary, threads, job.task))
            return
        shards = _Shards(job, corpus, workspace.folder, job_key(job, corpus), threads)
        with corpus.reading(job.task) as progress:
            yield from shards.parts(Place(), len(corpus.inputs), progress, shards.delegate(workspace))
        corpus.require_text(shards.tokens)
