"""Base-2 Jensen-Shannon divergences between rows of counts."""

from typing import Any

import numpy as np
from scipy import sparse

from ..kernels import jsd, selection
from ..kernels.jit import Array
from ..support.buffers import thread_buffer
from ..support.errors import FastmetaError
from ..support.stages import tracked
from ..support.threads import ordered_map, slices

_ROWS_AT_ONCE = 32


def checked_matrix(matrix: Any, name: str) -> Any:
    """A two-dimensional array, or a CSR copy with no duplicates or zeros, of finite numbers that are not negative."""
    if not sparse.issparse(matrix):
        try:
            # A DataFrame of nullable numbers would give objects.
            matrix = matrix.to_numpy(float, na_value=np.nan) if hasattr(matrix, "itertuples") else np.asarray(matrix)
        except ValueError:
            raise FastmetaError(f"{name} must have rows of numbers, of equal length") from None
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf" or 0 in matrix.shape:
        raise FastmetaError(f"{name} must be a two-dimensional matrix of real numbers, and not empty")
    values = matrix
    if sparse.issparse(matrix):
        matrix = sparse.csr_array(
            matrix.astype(np.float64) if matrix.format == "coo" else matrix, dtype=float, copy=True
        )
        try:
            matrix.check_format()
        except ValueError as error:
            raise FastmetaError(f"{name} is not a valid sparse matrix: {error}") from None
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        values = matrix.data
    if values.size and not 0 <= values.min() <= values.max() < np.inf:
        raise FastmetaError(f"{name} holds " + ("a negative value" if np.isfinite(values).all() else "NaN or infinity"))
    return matrix


def _table(counts: Any) -> jsd.Table:
    matrix = checked_matrix(counts, "counts")
    if sparse.issparse(matrix):
        indptr, indices, values, width = matrix.indptr, matrix.indices, matrix.data, matrix.shape[1]
        if width > 2 * len(indices):
            used, indices = np.unique(indices, return_inverse=True)
            width = len(used)
    else:
        present, width = matrix != 0, matrix.shape[1]
        indptr, values = np.append(0, present.sum(1).cumsum()), matrix[present].astype(np.float64, copy=False)
        indices = np.broadcast_to(np.arange(width, dtype=np.int32), matrix.shape)[present]
    if len(empty := np.flatnonzero(np.diff(indptr) == 0)):
        raise FastmetaError(f"row {empty[0]} of counts is empty, so it is no distribution")
    return jsd.Table(*jsd.build_table(indptr.astype(np.int64), indices.astype(np.int32, copy=False), values, width))


def _fill(table: jsd.Table, rows: slice, later_only: bool, out: Array) -> None:
    overlaps = thread_buffer("overlaps", len(out) * len(table.tiles) * jsd.TILE, np.float64)
    jsd.divergence_rows(table, rows.start, later_only, overlaps, out)


def _each_block(function: Any, size: int, threads: int | None) -> None:
    blocks = slices(size, _ROWS_AT_ONCE)
    for _ in tracked("Divergences", ordered_map(function, blocks, threads), len(blocks), "blocks"):
        pass


def jsd_matrix(counts: Any, *, threads: int | None = None) -> Array:
    """The n×n float32 divergences, from 0 to 1, between the normalised rows of a sparse or dense matrix."""
    table = _table(counts)
    matrix = np.empty((len(table.splits),) * 2, np.float32)

    def fill(rows: slice) -> None:
        _fill(table, rows, True, matrix[rows])
        jsd.mirror_rows(matrix, rows.start, rows.stop)

    _each_block(fill, len(matrix), threads)
    return matrix


def smallest(values: Array, k: int, skip_from: int = -1) -> tuple[Array, Array]:
    """The columns and values of each row's k smallest float32 values, which are not negative. Ties go by column."""
    keys = np.empty((len(values), k), np.uint64)
    selection.smallest_in_rows(values.view(np.uint32), skip_from, keys)
    keys.sort()
    return keys.astype(np.uint32), (keys >> np.uint64(32)).astype(np.uint32).view(np.float32)


def jsd_neighbors(counts: Any, k: int, *, threads: int | None = None) -> tuple[Array, Array]:
    """The indices and divergences of each row's k nearest others, nearest first. Exact, with no n×n array."""
    table = _table(counts)
    size = len(table.splits)
    if not isinstance(k, int | np.integer) or not 1 <= k < size:
        raise FastmetaError(f"k must be a whole number from 1 to {size - 1}, the number of other rows, not {k}")
    indices, divergences = np.empty((size, k), np.int64), np.empty((size, k), np.float32)

    def fill(rows: slice) -> None:
        block = thread_buffer("divergences", (rows.stop - rows.start) * size, np.float32).reshape(-1, size)
        _fill(table, rows, False, block)
        indices[rows], divergences[rows] = smallest(block, k, rows.start)

    _each_block(fill, size, threads)
    return indices, divergences
