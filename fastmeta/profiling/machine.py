"""What this machine can do at best, and what the compiler made of a kernel."""

import re
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit

from ..kernels.peaks import FLOPS_IN_A_ROUND, multiply_add, read_all
from ..support.threads import map_slices

_PACKED = re.compile(r"\b(?:fadd|fmul|fdiv|add|icmp \w+)(?: [a-z]+)* <(\d+) x ")


def best_time(function: Callable[[], Any], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def peak_rates(threads: int) -> dict[str, float]:
    """Bytes read from memory, and float32 operations, in a second."""
    data, rounds = np.ones(1 << 25, np.int64), 1 << 23
    reading = best_time(
        lambda: map_slices(lambda part: read_all(data[part]), len(data), -(-len(data) // threads), threads), 4
    )
    computing = best_time(lambda: map_slices(lambda _: multiply_add(rounds, np.float32(0.5)), threads, 1, threads), 4)
    return {"bandwidth": data.nbytes / reading, "arithmetic": threads * rounds * FLOPS_IN_A_ROUND / computing}


def compile_afresh(kernels: list[Any]) -> tuple[float, int]:
    """Seconds to compile kernels that have run, cache aside; and the lanes of the first one's widest arithmetic."""
    start, twins = time.perf_counter(), []
    for kernel in kernels:
        twins.append(
            njit(**{key: value for key, value in kernel.targetoptions.items() if key != "nopython"})(kernel.py_func)
        )
        twins[-1].compile(kernel.signatures[0])
    seconds = time.perf_counter() - start
    return seconds, max(map(int, _PACKED.findall(twins[0].inspect_llvm(twins[0].signatures[0]))), default=1)
