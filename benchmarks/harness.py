"""Timing, and the rows of the table."""

import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from fastmeta.profiling.machine import best_time

__all__ = ["Result", "best_time", "fastmeta_command", "run_command"]

# A small process starts the command, since a child's peak memory begins at its parent's.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run([*sys.argv[1:], "--quiet"], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Result(NamedTuple):
    """`check` says how the peer's answer compared with ours."""

    job: str
    ours: float
    peer: str
    theirs: float
    check: str

    def markdown(self) -> str:
        ratio, theirs = self.theirs / self.ours, float(f"{self.theirs:.3g}")
        return f"| {self.job} | {self.ours:.3g} | {self.peer} | {theirs:g} | {ratio:.1f}× | {self.check} |"


def fastmeta_command(*arguments: str | Path | int) -> list[str]:
    return [sys.executable, "-m", "fastmeta", *map(str, arguments)]


def run_command(command: list[str], repeats: int = 1) -> tuple[float, float]:
    """The least seconds that a command takes, and its peak memory in MB (POSIX only)."""
    runs = []
    for _ in range(repeats):
        seconds, peak = map(
            float,
            subprocess.run(
                [sys.executable, "-c", _MEASURE, *command], stdout=subprocess.PIPE, check=True
            ).stdout.split(),
        )
        runs.append((seconds, peak / (1e6 if sys.platform == "darwin" else 1e3)))
    return min(runs)
