"""Has a cluster's workers make a job's shards, ahead of the process that will replay them."""

from bisect import bisect_right
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from ..support.cluster import Cluster
from ..support.stages import Stage
from .inputs import InputFile
from .passes import Pass, Position, may_follow
from .reader import Corpus
from .shard_chain import ShardChain

_LARGEST_TASK_BYTES = 1 << 30


def _work(shards: ShardChain, threads: int, task: tuple[int, int, int, int]) -> None:
    """From a position up to a file. The worker's results are the shards that it leaves."""
    start, stop = Position(*task[:3]), task[3]
    for file in shards.corpus.inputs[start.file : stop]:
        file.look()
    reading = Pass(shards.corpus, shards.job.vocabulary, threads, Stage("", None, ""), shards.first_unfinished(start))
    deque(shards.parts(reading, stop, lambda _: None), 0)


def _task_starts(corpus: Corpus, first: Position, slots: int) -> list[Position]:
    """About four tasks for each slot, so that none is idle for long at the end."""
    step = min(corpus.edges[-1] // (4 * slots) + 1, _LARGEST_TASK_BYTES)
    free = np.array([file for file in range(len(corpus.inputs)) if not may_follow(corpus, file)])
    cuts = free[np.unique(np.array(corpus.edges)[free] // step, return_index=True)[1]]
    return [first, *map(Position, cuts[cuts > first.file].tolist())]


def delegate(shards: ShardChain, cluster: Cluster | None, threads: int | None) -> Callable[[Position], None]:
    """Share out the unfinished files. Returns a way to wait for the shard at a position."""
    corpus = shards.corpus
    if not cluster or (first := shards.first_unfinished(Position())).file == len(corpus.inputs):
        return lambda _: None
    starts = _task_starts(corpus, first, cluster.slots())
    spans = [(*start, stop.file) for start, stop in pairwise([*starts, Position(len(corpus.inputs))])]
    # Workers have other working folders, but must show the files under the same names.
    inputs = [InputFile(file.path, file.location.absolute()) for file in corpus.inputs]
    remote = replace(shards, corpus=corpus.replace(inputs=inputs, workspace=None), lifeline=cluster.folder)
    tasks = cluster.start(partial(_work, remote, threads or 1), spans)

    def wait(position: Position) -> None:
        if started := bisect_right(starts, position):
            cluster.wait(tasks[started - 1])

    return wait
