"""Dense word vectors: of grammatical behaviour, from the relations, and of topic, from nearby words."""

from typing import Any

import numpy as np
from scipy import sparse

from ...graph.matrices import members_of, unit_rows
from ...kernels.cooccurrence import count_nearby
from ...kernels.jit import Array
from ...support.threads import map_slices, single_threaded_blas, slices

DIMENSIONS = 128
TOPIC_REACH = 12
_TOPIC_CONTEXTS = 4000
_MOST_SAMPLED_WORDS = 48 << 20


def reduce_rows(matrix: Any, threads: int | None) -> Array:
    """Unit rows of U√S, by a randomised SVD of a sparse or dense matrix."""
    size = min(DIMENSIONS + 32, *matrix.shape)
    turned = matrix.T if isinstance(matrix, np.ndarray) else matrix.T.tocsr()

    def times(left: Any, right: Array) -> Array:
        return np.vstack(map_slices(lambda rows: left[rows] @ right, left.shape[0], 1000, threads))

    def orthonormal(columns: Array) -> tuple[Array, Array]:
        squares, axes = np.linalg.eigh(columns.T.astype(float) @ columns)
        lengths = np.sqrt(squares.clip(squares[-1] * 1e-10 + 1e-30))[::-1]
        return columns @ (axes[:, ::-1] / lengths).astype(np.float32), lengths.astype(np.float32)

    with single_threaded_blas():
        basis = np.random.default_rng(0).standard_normal((matrix.shape[1], size), np.float32)
        for _ in range(3):
            basis = orthonormal(times(turned, orthonormal(times(matrix, basis))[0]))[0]
        left, values = orthonormal(times(matrix, basis))
    vectors = (left * np.sqrt(values))[:, :DIMENSIONS]
    return unit_rows(vectors - vectors.mean(0) * (np.abs(vectors).sum(1, keepdims=True) > 0))


def as_bytes(vectors: Array) -> Array:
    return np.rint(127 * vectors / np.maximum(np.abs(vectors).max(1, keepdims=True, initial=0), 1e-12)).astype(np.int8)


def nearest_rows(vectors: Array, others: Array, threads: int | None) -> Array:
    with single_threaded_blas():
        return np.concatenate(map_slices(lambda rows: (vectors[rows] @ others.T).argmax(1), len(vectors), 500, threads))


def spectral_classes(graph: Any, size: int, seed: int, threads: int | None) -> Array:
    """k-means on the leading eigenvectors of the normalised graph."""
    scale = sparse.diags_array(1 / np.sqrt(graph.sum(1) + 1e-9))
    vectors = reduce_rows(
        (scale @ graph @ scale + 0.1 * sparse.eye_array(graph.shape[0])).tocsr().astype(np.float32), threads
    )
    centres = vectors[np.random.default_rng(seed).permutation(len(vectors))[:size]]
    for _ in range(8):
        classes = nearest_rows(vectors, centres, threads)
        centres = unit_rows(members_of(classes, size) @ vectors)
    return classes.astype(np.int32)


class TopicSample:
    """The lemmas of a corpus's relations, in order. Of a long corpus it keeps evenly spread blocks."""

    def __init__(self) -> None:
        self._blocks: list[Array] = []
        self._seen, self._every, self._size = 0, 1, 0

    def add(self, lemmas: Array) -> None:
        if self._seen % self._every == 0:
            self._blocks.append(lemmas)
            self._size += len(lemmas)
        self._seen += 1
        if self._size > _MOST_SAMPLED_WORDS:
            self._blocks, self._every = self._blocks[::2], 2 * self._every
            self._size = sum(map(len, self._blocks))

    def vectors(self, wanted: Array, threads: int | None) -> Array:
        """A vector for each wanted lemma id; none if there was no running text."""
        if not self._size:
            return np.zeros((len(wanted), 0), np.float32)
        stream = np.concatenate(self._blocks)
        by_frequency = np.argsort(-np.bincount(stream, minlength=wanted.max() + 1)[wanted], kind="stable")
        ranks = np.full(max(stream.max(), wanted.max()) + 1, -1, np.int32)
        ranks[wanted[by_frequency]] = np.arange(len(wanted))
        stream, counts = ranks[stream], np.zeros((len(wanted), min(len(wanted), _TOPIC_CONTEXTS)), np.float32)
        edges = [0, *np.unique(np.geomspace(40, len(wanted), 8).round().astype(int).clip(0, len(wanted))).tolist()]
        map_slices(
            lambda at: count_nearby(stream, TOPIC_REACH, *edges[at.start : at.stop + 1], counts),
            len(edges) - 1,
            1,
            threads,
        )
        contexts = counts.sum(0, float) ** 0.75 + 1e-9
        contexts = (contexts / contexts.sum()).astype(np.float32)
        for rows in slices(len(counts), 1000):
            ratios = counts[rows] / (counts[rows].sum(1, keepdims=True) * contexts + 1e-9)
            counts[rows] = unit_rows(np.log(np.maximum(ratios, 1)) * (counts[rows] / (counts[rows] + 1)))
        return reduce_rows(counts, threads)[np.argsort(by_frequency)]
