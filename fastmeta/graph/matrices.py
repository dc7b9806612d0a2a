"""Small operations on sparse matrices."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse


def share_of_rows(matrix: Any) -> Any:
    """A float32 CSR matrix with the same entries, whose rows sum to 1."""
    matrix = sparse.csr_array(matrix, dtype=np.float32)
    sums = np.repeat(np.maximum(matrix.sum(1), 1e-30), np.diff(matrix.indptr))
    return sparse.csr_array((matrix.data / sums, matrix.indices, matrix.indptr), matrix.shape)


def best_in_rows(rows: NDArray[Any], values: NDArray[Any], columns: NDArray[Any], size: int, count: int) -> NDArray[Any]:
    """For each of `size` rows, the columns of its largest entries, filled with -1."""
    order = np.lexsort((-values, rows))
    ranks = np.arange(len(order)) - np.searchsorted(rows[order], rows[order])
    best, kept = np.full((size, count), -1), order[ranks < count]
    best[rows[kept], ranks[ranks < count]] = columns[kept]
    return best
