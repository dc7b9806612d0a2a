"""Loops that do nothing but read or compute, to measure a machine's limits."""

import numpy as np

from .jit import Array, kernel
from .lanes import LANES, splat, total

FLOPS_IN_A_ROUND = 2 * 6 * LANES


@kernel
def read_all(data: Array) -> int:
    result = 0
    for i in range(len(data)):
        result += data[i]
    return result


@kernel
def multiply_add(rounds: int, factor: np.float32) -> float:
    """Six independent chains keep the pipelines full."""
    a, b, c, d, e, f = splat(1.0), splat(2.0), splat(3.0), splat(4.0), splat(5.0), splat(6.0)
    for _ in range(rounds):
        a, b, c = a * factor + factor, b * factor + factor, c * factor + factor
        d, e, f = d * factor + factor, e * factor + factor, f * factor + factor
    return total(a + b + c + d + e + f)
