"""The k best of a row, without sorting the rest."""

import numpy as np

from .jit import Array, kernel, step


@step
def _offer(heap: Array, key: np.uint64) -> None:
    """Replace the largest key of a max-heap."""
    at = 0
    while 2 * at + 1 < len(heap):
        child = 2 * at + 1
        child += heap[min(child + 1, len(heap) - 1)] > heap[child]
        if heap[child] <= key:
            break
        heap[at], at = heap[child], child
    heap[at] = key


@kernel
def smallest_in_rows(bits: Array, skip_from: int, keys: Array) -> None:
    """Fill each row of `keys`, unsorted, with `value << 32 | column` of its smallest values.

    `bits` are float32 values that are not negative, seen as uint32, which sort alike.
    Unless `skip_from` is negative, row i leaves out column `skip_from + i`.
    """
    for i in range(len(bits)):
        heap = keys[i]
        heap[:] = ~np.uint64(0)
        for j in range(bits.shape[1]):
            key = np.uint64(bits[i, j]) << np.uint64(32) | np.uint64(j)
            if key < heap[0] and (skip_from < 0 or j != skip_from + i):
                _offer(heap, key)
