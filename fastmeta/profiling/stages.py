"""Time and peak memory of each stage of a command."""

import threading
import time
from dataclasses import dataclass
from typing import Any

import psutil

from ..support.stages import Stage

_SAMPLE_SECONDS = 0.005
_ELSEWHERE = "Starting and finishing"


@dataclass
class Cost:
    seconds: float = 0
    cpu_seconds: float = 0
    peak_bytes: int = 0


class StageProfile:
    """A stage's cost leaves out that of the stages inside it."""

    def __init__(self) -> None:
        self.costs, self._open = {_ELSEWHERE: Cost()}, [_ELSEWHERE]
        self._process, self._lock, self._done = psutil.Process(), threading.Lock(), threading.Event()
        self._clocks = time.perf_counter(), time.process_time()
        self._sampler = threading.Thread(target=self._sample, daemon=True)

    def _account(self) -> None:
        with self._lock:
            cost, clocks = self.costs[self._open[-1]], (time.perf_counter(), time.process_time())
            cost.seconds += clocks[0] - self._clocks[0]
            cost.cpu_seconds += clocks[1] - self._clocks[1]
            cost.peak_bytes, self._clocks = max(cost.peak_bytes, self._process.memory_info().rss), clocks

    def _sample(self) -> None:
        while not self._done.wait(_SAMPLE_SECONDS):
            self._account()

    def started(self, stage: Stage) -> None:
        self._account()
        self.costs.setdefault(stage.name, Cost())
        self._open.append(stage.name)

    def finished(self, stage: Stage) -> None:
        self._account()
        self._open.remove(stage.name)

    def __enter__(self) -> "StageProfile":
        self._sampler.start()
        return self

    def __exit__(self, *_: Any) -> None:
        self._done.set()
        self._sampler.join()
        self._account()

    @property
    def total(self) -> Cost:
        costs = self.costs.values()
        return Cost(sum(c.seconds for c in costs), sum(c.cpu_seconds for c in costs), max(c.peak_bytes for c in costs))

    def report(self) -> str:
        rows = (self.costs | {"Total": self.total}).items()
        lines = [f"{name:<26}{c.seconds:>9.2f}{c.cpu_seconds:>9.2f}{c.peak_bytes / 1e6:>10,.0f}" for name, c in rows]
        return "\n".join([f"{'Stage':<26}{'seconds':>9}{'CPU':>9}{'peak MB':>10}", *lines])
