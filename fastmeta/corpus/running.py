"""Runs a job over a corpus: in shards that outlive a stopped run, if it has a workspace for them."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..support.errors import FastmetaError
from ..support.outputs import StrPath
from ..support.recipes import code_checksum, digest
from ..support.workspace import Workspace
from .delegation import delegate
from .jobs import Job
from .passes import Pass, Position
from .reader import Corpus
from .shard_chain import ShardChain, shard_seconds
from .shards import Part

SMALLEST_RESUMED_BYTES = 4 << 20


def job_key(job: Job, corpus: Corpus) -> str:
    """Names all that decides a job's results, but for the files."""
    return digest(job, corpus.options, corpus.metadata, code_checksum())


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


@contextmanager
def for_many_passes(corpus: Corpus, tmp: StrPath | None, output: StrPath | None = None) -> Iterator[Corpus]:
    """The corpus for several jobs: each pass's shards stay until the last is done, and pipes can be read again."""
    with resumable(corpus, "many passes", tmp, output) as kept, kept.rereadable(tmp) as rereadable:
        yield rereadable


def run_job(job: Job, corpus: Corpus, threads: int | None) -> Iterator[Part]:
    """The job's parts, in the corpus's order."""
    with resumable(corpus, job.task) as corpus, corpus.reading(job.task) as progress:
        reading, workspace = Pass(corpus, job.vocabulary, threads, progress, Position()), corpus.workspace
        if not workspace or not (corpus.scheduler or workspace.path.exists()):
            # The first moments are quick to do again, and a short run then writes no shard at all.
            due = time.monotonic() + (shard_seconds(job, 0) / 2 if workspace else math.inf)
            yield from job.combine(reading.map(job, lambda *_: time.monotonic() >= due))
        tokens = reading.tokens
        if workspace and reading.position.file < len(corpus.inputs):
            shards = ShardChain(job, corpus, workspace.folder, job_key(job, corpus))
            yield from shards.parts(reading, len(corpus.inputs), delegate(shards, workspace.cluster, threads))
            tokens += shards.tokens
        corpus.require_text(tokens)
