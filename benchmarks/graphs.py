"""All-pairs JSD and factorization at the paper's size."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numba
import numpy as np
import simsimd
from harness import Result, best_time
from pynndescent.sparse import sparse_jensen_shannon_divergence
from scipy import sparse
from scipy.spatial.distance import cdist

import fastmeta
from fastmeta.corpus.vocabulary import Vocabulary
from fastmeta.graph.hierarchy import neighbor_graph
from fastmeta.profiling.samples import verb_counts
from fastmeta.relations.table import RelationTable
from fastmeta.support.threads import thread_count

NOUNS, CLUSTERS, ITERATIONS = 2000, 800, 1000
# The slowest peers do this many rows, against all others; their time is scaled to half the matrix.
SAMPLED_ROWS = 40


def news_counts(data: Path) -> sparse.csr_array:
    table = RelationTable(Vocabulary(fold=False))
    table.add_file(next(data.glob("relations/news.tsv*")))
    return verb_counts(*table.alphabetical()[1:], NOUNS)


@numba.njit(parallel=True)
def by_pynndescent(indptr: np.ndarray, indices: np.ndarray, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    out = np.empty((len(rows), len(indptr) - 1))
    for k in numba.prange(len(rows)):
        own = slice(indptr[rows[k]], indptr[rows[k] + 1])
        for j in range(out.shape[1]):
            other = slice(indptr[j], indptr[j + 1])
            out[k, j] = sparse_jensen_shannon_divergence(indices[own], values[own], indices[other], values[other])
    return out / np.log(2)


def compare_jsd(job: str, counts: sparse.csr_array | np.ndarray) -> Iterator[Result]:
    ours, matrix = best_time(lambda: fastmeta.jsd_matrix(counts), 5), fastmeta.jsd_matrix(counts)
    packed = sparse.csr_array(counts, dtype=np.float32).sorted_indices()
    dense = packed.toarray() / packed.sum(1)[:, None]
    rows, doubles = np.linspace(0, len(dense) - 1, SAMPLED_ROWS).astype(int), dense.astype(float)

    def by_scipy() -> np.ndarray:
        with ThreadPoolExecutor(thread_count(None)) as pool:
            return np.vstack(
                list(pool.map(lambda row: cdist(doubles[[row]], doubles, "jensenshannon"), rows))
            ) ** 2 / np.log(2)

    peers: dict[str, Callable[[], np.ndarray]] = {
        "SciPy": by_scipy,
        "pynndescent": lambda: by_pynndescent(packed.indptr, packed.indices.astype(np.int32), packed.data, rows),
        "SimSIMD": lambda: np.asarray(
            simsimd.cdist(dense[rows], dense, metric="jensenshannon", threads=thread_count(None))
        ),
    }
    for peer, run in peers.items():
        error = np.nanmax(abs(run() - matrix[rows]))
        assert peer != "SciPy" or error < 1e-5
        theirs = best_time(run, 1) * len(dense) / 2 / SAMPLED_ROWS
        yield Result(job, ours, peer, theirs, "time only" if peer == "SimSIMD" else f"differs by {error:.0e} at most")


def jsd(data: Path, text: Path, work: Path) -> Iterator[Result]:
    yield from compare_jsd("JSD, 2,000 nouns of relations/news", news_counts(data))
    yield from compare_jsd(
        "JSD, 2,000 nouns of all English text",
        verb_counts(*fastmeta.extract_relations(data / "en").alphabetical()[1:], NOUNS),
    )
    yield from compare_jsd("JSD, 2,000 dense rows of 1,000", np.random.default_rng(0).random((NOUNS, 1000), np.float32))


def by_blas(graph: np.ndarray, iterations: int) -> np.ndarray:
    factor, ratios = np.random.default_rng(0).random((len(graph), CLUSTERS), np.float32), np.empty_like(graph)
    for _ in range(iterations):
        np.matmul(factor, factor.T, out=ratios)
        ratios += np.float32(1e-30)
        joint = np.divide(graph, ratios, out=ratios) @ factor
        joint *= factor
        np.divide(joint, np.sqrt(joint.sum(0) + np.float32(1e-30)), out=factor)
        factor *= factor > 1e-15
    return joint


def cost(graph: np.ndarray, joint: np.ndarray) -> float:
    joint, edges = joint.astype(float), graph > 0
    fitted = (joint / np.maximum(joint.sum(0), 1e-30)) @ joint.T
    return float(np.sum(graph[edges] * np.log(graph[edges] / fitted[edges])) - graph.sum(dtype=float) + fitted.sum())


def factorization(data: Path, text: Path, work: Path) -> Iterator[Result]:
    counts = news_counts(data)
    cases = (
        (f"{ITERATIONS:,} updates, neighbour graph", neighbor_graph(counts), ITERATIONS),
        ("100 updates, dense W", 1 - fastmeta.jsd_matrix(counts) + 1e-3, 100),
    )
    for job, graph, iterations in cases:
        dense, found = graph.toarray() if sparse.issparse(graph) else graph, []
        ours = best_time(lambda g=graph, n=iterations, f=found: f.append(fastmeta.factorize(g, CLUSTERS, n, 0)), 2)
        theirs = best_time(lambda g=dense, n=iterations, f=found: f.append(by_blas(g, n)), 1)
        yield Result(
            job,
            ours,
            "float32 BLAS",
            theirs,
            f"our cost is {cost(dense, found[0]) / cost(dense, found[-1]):.3f} of theirs",
        )
