"""A job's way through a corpus: saved shards where there are any, and new ones, which are saved, between them."""

import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ..support.errors import FastmetaError
from ..support.workspace import FINISHED
from .jobs import Job
from .passes import Pass, Position
from .reader import Corpus
from .shards import Part, Shard, new_shard, open_shard

# A shard lasts an eighth of the time so far, within these limits.
SHORTEST_SHARD_SECONDS, LONGEST_SHARD_SECONDS = 2.0, 300.0


def shard_seconds(job: Job, elapsed: float) -> float:
    shortest = SHORTEST_SHARD_SECONDS * (1 + 10 * job.seconds_to_combine)
    return min(max(shortest, elapsed / 8), LONGEST_SHARD_SECONDS)


@dataclass
class ShardChain:
    """One job's shards. Each is named by the position where it starts, and says where it ends."""

    job: Job
    corpus: Corpus
    folder: Path
    key: str
    # On a worker: a folder that goes when the work is no longer wanted.
    lifeline: Path | None = None

    def __post_init__(self) -> None:
        self.tokens, self._changed = 0, set[str]()

    def _path(self, file: int, chunks: int) -> Path:
        return self.folder / f"{self.key}-{file}-{chunks}{FINISHED}"

    def _is_current(self, shard: Shard, position: Position) -> bool:
        saved = shard.facts["inputs"]
        current = [file.fingerprint for file in self.corpus.inputs[position.file : position.file + len(saved)]]
        if saved == current:
            return True
        name = next(then for then, now in zip(saved, [*current, None], strict=False) if then != now)[0]
        if name not in self._changed:
            self._changed.add(name)
            warnings.warn(f"{name} or the list of inputs has changed, so that part is read again", stacklevel=2)
        return False

    def first_unfinished(self, position: Position) -> Position:
        while True:
            with open_shard(self._path(*position[:2]), verify=False) as shard:
                if position.file == len(self.corpus.inputs) or not (shard and self._is_current(shard, position)):
                    return position
                position = Position(*shard.facts["end"])

    def _make(self, reading: Pass, stop: int, began: float) -> Iterator[Part]:
        start, problems, now = reading.position, self.corpus.problems, time.monotonic()
        due, count, listed = now + shard_seconds(self.job, now - began), problems.count, len(problems.first)

        def is_enough(file: int, chunks: int) -> bool:
            if self.lifeline and not self.lifeline.exists():
                raise FastmetaError("the run that asked for this work has ended")
            return file >= stop or time.monotonic() >= due or self._path(file, chunks).exists()

        with new_shard(self._path(*start[:2]), self.job.word_columns) as shard:
            for part in self.job.combine(reading.map(self.job, is_enough)):
                shard.add(part)
                yield part
            files = self.corpus.inputs[start.file : reading.position.file + bool(reading.position.chunks)]
            shard.facts = {
                "inputs": [file.fingerprint for file in files],
                "end": list(reading.position),
                "tokens": reading.tokens,
                "bytes": reading.progress.done,
                "skipped": [problems.count - count, problems.first[listed:]],
            }
        self.tokens += reading.tokens

    def parts(self, reading: Pass, stop: int, wait: Callable[[Position], None]) -> Iterator[Part]:
        """From where the reading stands, up to the file `stop`."""
        began = time.monotonic()
        while (position := reading.position).file < stop:
            wait(position)
            with open_shard(self._path(*position[:2]), verify=True) as shard:
                if shard and self._is_current(shard, position):
                    yield from shard.parts(self.job.word_columns)
                    self.corpus.problems.add(*shard.facts["skipped"])
                    self.tokens += shard.facts["tokens"]
                    reading = replace(reading, position=Position(*shard.facts["end"]))
                    reading.progress.done = shard.facts["bytes"]
                    continue
            yield from self._make(reading, stop, began)
