"""Soft clustering of a graph: W ≈ H Λ Hᵀ under the generalised KL divergence, with B = H Λ."""

import copy
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from scipy import sparse

from ..kernels import factorize as kernels
from ..kernels.jit import Array
from ..support.buffers import thread_buffer
from ..support.errors import FastmetaError, require_at_least
from ..support.stages import stage
from ..support.threads import Crew, crew, single_threaded_blas, slices
from .divergence import checked_matrix

TOLERANCE = 2e-5
_CHECK_EVERY = 10
_PAIRS_IN_A_PART = 1 << 17
_MOST_PARTS = 16
_NEGLIGIBLE_WEIGHT = 1e-12
# As shares of a row's lightest edge.
_DYING, _REVIVED = 0.1, 1.0
_FIRST_RENEWAL = 10
_TILE = 512


def _seeded_start(graph: Any, clusters: int, random: np.random.Generator) -> Any:
    """Each node joins a nearby seed's cluster and those of its neighbours, which leaves no edge unexplained."""
    size, degrees = graph.shape[0], graph.sum(1)
    seeds = np.argsort(random.exponential(size=size) / np.maximum(degrees, 1e-30))[:clusters]
    labels = np.full(size, -1)
    labels[seeds] = np.arange(len(seeds))
    for _ in range(20):
        if not kernels.spread_labels(graph.indptr, graph.indices, graph.data, labels):
            break
    labels[labels < 0] = random.integers(clusters, size=np.count_nonzero(labels < 0))
    members = sparse.csr_array((np.ones(size, np.float32), labels, np.arange(size + 1)), (size, clusters))
    start = (graph + sparse.diags_array(graph.max(1).toarray().ravel())) @ members
    start.eliminate_zeros()
    start.sort_indices()
    start.data *= random.uniform(0.5, 1.5, start.nnz)
    return start


class _SparseFit:
    """Works on W's edges and B's live entries."""

    def __init__(self, graph: Any, clusters: int, random: np.random.Generator, workers: Crew) -> None:
        self._workers, self._shape = workers, (graph.shape[0], clusters)
        upper = sparse.triu(graph, format="csr").tocoo()
        self._lefts, self._rights = upper.row.astype(np.int32), upper.col.astype(np.int32)
        self._edge_weights = np.where(upper.row == upper.col, upper.data / 2, upper.data).astype(np.float32)
        self._graph, self._updates, self._next_renewal = graph, 0, _FIRST_RENEWAL
        self._loops = graph.diagonal().sum(dtype=np.float64)
        start = _seeded_start(graph, clusters, random).tocoo()
        self._rows, self._columns = start.row.astype(np.int32), start.col.astype(np.int32)
        self._factor = (start.data / np.sqrt(np.bincount(start.col, start.data))[start.col]).astype(np.float32)
        self._plan()

    def _renew(self) -> None:
        roots = np.bincount(self._columns, self._factor, self._shape[1]).astype(np.float32) + np.float32(1e-10)
        graph = self._graph.indptr, self._graph.indices, self._graph.data
        entries = self._row_edges, self._columns, self._factor, roots
        parts = self._workers(
            lambda rows: kernels.renew_entries(rows.start, rows.stop, *graph, *entries, _DYING, _REVIVED),
            slices(self._shape[0], 256),
        )
        self._rows, self._columns, self._factor = map(np.concatenate, zip(*parts, strict=True))
        self._plan()

    def _plan(self) -> None:
        self._joint = np.empty_like(self._factor)
        self._row_edges = np.searchsorted(self._rows, np.arange(self._shape[0] + 1, dtype=np.int32))
        pieces = slices(len(self._lefts), 1 << 15)

        def each_piece(starts: Array, pairs: Array) -> list[Array]:
            arguments = self._row_edges, self._columns, self._shape[1]
            return self._workers(
                lambda part: kernels.list_pairs(self._lefts[part], self._rights[part], *arguments, starts[part], pairs),
                pieces,
            )

        sizes = np.concatenate(each_piece(np.zeros(0, np.int64), np.zeros((0, 2), np.uint32)))
        # Runs of edges with equally many pairs make the loops predictable.
        by_size = [np.argsort(sizes[part].astype(np.uint16), kind="stable") + part.start for part in pieces]
        order = np.concatenate(by_size)
        self._edges, starts = np.append(0, sizes[order].cumsum()), np.empty_like(sizes)
        starts[order] = self._edges[:-1]
        self._pairs = np.empty((self._edges[-1], 2), np.uint32)
        each_piece(starts, self._pairs)
        self._weights, self._fitted = self._edge_weights[order], np.empty(len(order), np.float32)
        work = self._edges + 2 * np.arange(len(self._edges))
        parts = min(1 << int(np.log2(max(work[-1] / _PAIRS_IN_A_PART, 1))), _MOST_PARTS)
        self._cuts = np.searchsorted(work, np.linspace(0, work[-1], parts + 1)).tolist()
        self._gains = np.empty((parts, len(self._factor)), np.float32)

    def _update_part(self, part: int) -> None:
        first, last = self._cuts[part : part + 2]
        kernels.sparse_update(
            self._edges[first : last + 1], self._weights[first:last], self._pairs, self._factor, self._gains[part],
            self._fitted[first:last],
        )  # fmt: skip

    def _step(self) -> None:
        self._workers(self._update_part, range(len(self._gains)))
        kernels.finish_sparse(self._gains, self._columns, self._shape[1], self._factor, self._joint)

    def update(self) -> None:
        self._step()
        self._updates += 1
        if self._updates == self._next_renewal:
            self._next_renewal += max(_FIRST_RENEWAL, self._updates * 3 // 10)
            trial = copy.copy(self)
            trial._renew()
            # `cost` lags one step. A renewal stands only if it lowers the cost.
            trial._step()
            trial._step()
            if trial.cost() <= self.cost():
                self.__dict__ = trial.__dict__

    def cost(self) -> float:
        on_edges = np.sum(self._weights * np.log(self._weights / self._fitted), dtype=np.float64)
        return float(2 * on_edges + self._loops * np.log(2))

    def result(self) -> Any:
        return sparse.csr_array((self._joint, (self._rows, self._columns)), self._shape)


class _DenseFit:
    """BLAS on the tiles of one triangle. The tiles, not the threads, fix the order of every sum."""

    def __init__(self, graph: Array, clusters: int, random: np.random.Generator, workers: Crew) -> None:
        self._workers, self._weights, size = workers, graph, len(graph)
        self._joint = random.random((size, clusters), np.float32) + np.float32(0.01)
        self._factor, self._ratios = np.empty_like(self._joint), np.empty_like(graph)
        kernels.rescale(self._joint, self._joint.sum(0, np.float64), self._factor)
        bands = 2 * -(-size // (2 * _TILE)) if size * size * clusters > 1e7 else 1
        self._bands = slices(size, -(-size // bands))
        self._tiles = sorted(combinations_with_replacement(self._bands, 2), key=lambda tile: tile[0] == tile[1])

    def _divide(self, tile: tuple[slice, slice]) -> None:
        top, left = (self._factor[band] for band in tile)
        fitted = np.matmul(
            top, left.T, out=thread_buffer("tile", len(top) * len(left), np.float32).reshape(len(top), -1)
        )
        kernels.divide_tile(self._weights, tile[0].start, tile[1].start, fitted, self._ratios)

    def _gain(self, band: slice) -> Array:
        return kernels.apply_gains(
            self._factor[band], np.matmul(self._ratios[band], self._factor, out=self._joint[band])
        )

    def update(self) -> None:
        self._workers(self._divide, self._tiles)
        kernels.rescale(self._joint, sum(self._workers(self._gain, self._bands)), self._factor)

    def cost(self) -> float:
        def of_band(band: slice) -> float:
            return float(np.sum(self._weights[band] * np.log(self._ratios[band] + 1e-30), dtype=np.float64))

        return sum(self._workers(of_band, self._bands))

    def result(self) -> Any:
        return self._joint


def _scaled_graph(weights: Any, clusters: int) -> tuple[Any, float]:
    """W in float32 with a largest weight of 1, sparse or dense as suits it, and the scale that was taken out."""
    graph = checked_matrix(weights, "W")
    size, scale = graph.shape[0], float(graph.max())
    if graph.shape != (size, size):
        raise FastmetaError(f"W must be square, not {graph.shape[0]}×{graph.shape[1]}")
    if scale == 0:
        raise FastmetaError("W has no edges")
    graph = (graph / scale).astype(np.float32, copy=False)
    if abs(graph - graph.T).max() > 1e-5:
        raise FastmetaError("W must be symmetric; use (W + W.T) / 2")
    values = graph.data if sparse.issparse(graph) else graph
    values[values < _NEGLIGIBLE_WEIGHT] = 0
    degree = np.count_nonzero(values) / size
    if 12 * degree * min(degree, clusters) >= size * clusters and (size <= 8192 or degree > size / 16):
        return np.ascontiguousarray(graph.toarray() if sparse.issparse(graph) else graph), scale
    graph = sparse.csr_array(graph)
    return graph.maximum(graph.T), scale


def factorize(
    W: Any,
    clusters: int,
    iterations: int = 1000,
    tolerance: float = TOLERANCE,
    seed: int = 0,
    *,
    sparse_output: bool = False,
    threads: int | None = None,
) -> Any:
    """Factorize a symmetric, non-negative matrix. Returns B, n×clusters: each node's weight in each cluster.

    It stops once an iteration lowers the cost by less than `tolerance` of it; 0 runs every iteration.
    """
    for name, value, minimum in (("clusters", clusters, 1), ("iterations", iterations, 1), ("seed", seed, 0)):
        if not isinstance(value, int | np.integer):
            raise FastmetaError(f"{name} must be a whole number, not {value!r}")
        require_at_least(name, value, minimum)
    require_at_least("tolerance", tolerance, 0)
    graph, scale = _scaled_graph(W, clusters)
    is_sparse = sparse.issparse(graph)
    with crew(threads) as workers, single_threaded_blas(), stage("Factorizing", iterations, "iterations") as progress:
        fit = (_SparseFit if is_sparse else _DenseFit)(graph, clusters, np.random.default_rng(seed), workers)
        previous, steepest = np.inf, 0.0
        for progress.done in range(1, iterations + 1):
            fit.update()
            if progress.done % _CHECK_EVERY == 0 and (tolerance or is_sparse):
                cost = fit.cost()
                gain, previous = previous - cost, cost
                # A random start crosses a plateau first, on which the gains are small but growing.
                if tolerance and gain <= min(steepest / 20, _CHECK_EVERY * tolerance * abs(cost)):
                    break
                steepest = max(steepest, gain if gain < np.inf else 0)
    joint = fit.result()
    joint = (sparse.csr_array(joint) if sparse_output else joint.toarray() if is_sparse else joint).astype(
        np.float32 if 1e-20 < scale < 1e20 else np.float64, copy=False
    )
    joint *= scale
    return joint
