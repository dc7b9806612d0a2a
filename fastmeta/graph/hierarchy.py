"""Hierarchical graph factorization clustering: each level factorizes the graph of the clusters below it."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ..kernels.factorize import strongest_columns
from ..kernels.jit import Array
from ..support.stages import stage
from ..support.threads import map_slices
from .divergence import jsd_neighbors, smallest
from .factorization import TOLERANCE, factorize
from .matrices import share_of_rows

NEIGHBORS = 80
UPPER_NEIGHBORS = 32
UPPER_TOLERANCE = 2e-4
_FAINT_LINK = 1e-4


class Level(NamedTuple):
    """`links` is D⁻¹B, from the level below. `owners` holds each node's likeliest cluster by equation 5."""

    links: Any
    owners: Array


def _from_neighbors(indices: Array, weights: Array) -> Any:
    size, k = indices.shape
    return sparse.csr_array((weights.ravel(), indices.ravel(), np.arange(0, size * k + 1, k)), (size, size))


def neighbor_graph(counts: Any, k: int = NEIGHBORS, threads: int | None = None) -> Any:
    """Links each row to its k nearest, on a scale of its own, as exp(−JSD) itself is nearly flat."""
    indices, divergences = jsd_neighbors(counts, min(k, counts.shape[0] - 1), threads=threads)
    beyond = divergences - divergences[:, :1]
    weights = np.exp(-2 * beyond / np.maximum(beyond[:, -1:], 1e-9)) * (divergences < 1)
    graph = _from_neighbors(indices, weights)
    return (graph + graph.T) / 2


def _cluster_graph(joint: Any, links: Any, threads: int | None) -> Any:
    """Equation 4, cut to each cluster's strongest links so that it stays sparse."""
    size, by_cluster = joint.shape[1], joint.T.tocsr()
    if size <= 4 * UPPER_NEIGHBORS:
        graph = by_cluster @ links
        return (graph + graph.T) / 2

    def strongest(rows: slice) -> tuple[Array, Array]:
        block = (by_cluster[rows] @ links).toarray()
        indices = smallest(1 / (block + np.float32(1e-30)), UPPER_NEIGHBORS)[0]
        return indices, np.take_along_axis(block, indices, 1)

    graph = _from_neighbors(*map(np.vstack, zip(*map_slices(strongest, size, 256, threads), strict=True)))
    return graph.maximum(graph.T)


def _owners(first_links: Any, upwards: Array, threads: int | None) -> Array:
    def of_rows(rows: slice) -> Array:
        return strongest_columns(
            first_links.indptr[rows.start : rows.stop + 1], first_links.indices, first_links.data, upwards
        )

    return np.concatenate(map_slices(of_rows, first_links.shape[0], 1024, threads))


def build_hierarchy(graph: Any, clusters: int, seed: int = 0, threads: int | None = None) -> list[Level]:
    """Levels up to a single cluster. Each has as many as the one below left non-empty, and at least one less."""
    levels: list[Level] = []
    upwards, first = np.eye(clusters, dtype=np.float32), clusters
    with stage("Clustering", first, "clusters") as progress:
        while clusters:
            tolerance = UPPER_TOLERANCE if levels else TOLERANCE
            joint = factorize(
                graph, clusters, seed=seed + len(levels), sparse_output=True, threads=threads, tolerance=tolerance
            )
            joint.data[share_of_rows(joint).data < _FAINT_LINK] = 0
            joint.eliminate_zeros()
            links = share_of_rows(joint)
            if levels:
                upwards = np.vstack(map_slices(lambda rows, a=upwards, b=links: a[rows] @ b, first, 256, threads))  # type: ignore[misc]
                upwards[upwards < 1e-12] = 0
            levels.append(Level(links, _owners(levels[0].links if levels else links, upwards, threads)))
            graph = _cluster_graph(joint, links, threads)
            clusters = min(len(np.unique(levels[-1].owners)), clusters - 1)
            progress.done = first - clusters
    return levels
