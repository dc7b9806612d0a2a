"""Timing, and the rows of the table."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from fastmeta.profiling.machine import best_time

__all__ = ["Result", "best_time", "fastmeta_command", "run_command"]


class Result(NamedTuple):
    """`check` says how the peer's answer compared with ours."""

    job: str
    ours: float
    peer: str
    theirs: float
    check: str

    def markdown(self) -> str:
        return f"| {self.job} | {self.ours:.3g} | {self.peer} | {self.theirs:.3g} | {self.theirs / self.ours:.1f}× | {self.check} |"


def fastmeta_command(*arguments: str | Path | int) -> list[str]:
    return [sys.executable, "-m", "fastmeta", *map(str, arguments)]


def run_command(command: list[str], repeats: int = 1) -> tuple[float, float]:
    """The least seconds that a command takes, and its peak memory in MB (POSIX only)."""
    runs = []
    for _ in range(repeats):
        start, process = time.perf_counter(), subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise RuntimeError(f"failed: {' '.join(command)}")
        runs.append((time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)))
    return min(runs)
