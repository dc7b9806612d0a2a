"""Small operations on sparse matrices."""

from typing import Any

import numpy as np
from scipy import sparse


def share_of_rows(matrix: Any) -> Any:
    """A float32 CSR matrix with the same entries, whose rows sum to 1."""
    matrix = sparse.csr_array(matrix, dtype=np.float32)
    sums = np.repeat(np.maximum(matrix.sum(1), 1e-30), np.diff(matrix.indptr))
    return sparse.csr_array((matrix.data / sums, matrix.indices, matrix.indptr), matrix.shape)
