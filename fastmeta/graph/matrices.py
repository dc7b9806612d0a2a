"""Small operations on matrices."""

from typing import Any

import numpy as np
from scipy import sparse

Array = np.ndarray


def share_of_rows(matrix: Any) -> Any:
    """A float32 CSR matrix with the same entries, whose rows sum to 1."""
    matrix = sparse.csr_array(matrix, dtype=np.float32)
    sums = np.repeat(np.maximum(matrix.sum(1), 1e-30), np.diff(matrix.indptr))
    return sparse.csr_array((matrix.data / sums, matrix.indices, matrix.indptr), matrix.shape)


def sigmoid(x: Any) -> Array:
    return 1 / (1 + np.exp(np.clip(-x, -30, 30)))


def unit_rows(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def members_of(labels: Array, size: int | None = None) -> Any:
    """A groups×items matrix of ones."""
    shape = size or labels.max() + 1, len(labels)
    return sparse.csr_array((np.ones(len(labels), np.float32), (labels, np.arange(len(labels)))), shape)
