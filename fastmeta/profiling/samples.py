"""Seeded inputs with the statistics of language, for profiling and benchmarks."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from ..data import FOLDER
from ..kernels.jit import Array
from ..metaphors.model.saved import load_model


def sample_text(path: Path, words: int) -> Path:
    """The demo's sentences in random order, with one word in six swapped for a noun by its real frequency."""
    random, model = np.random.default_rng(0), load_model()
    lines = [line.split() for line in (FOLDER / "demo" / "speeches.txt").read_text("utf-8").splitlines()]
    tokens = np.array([word for line in lines for word in (*line, "\n")], object)
    tokens = tokens[(random.integers(len(tokens), size=words // 20)[:, None] + np.arange(20)).ravel() % len(tokens)]
    swapped = random.random(len(tokens)) < 1 / 6
    tokens[swapped] = random.choice(
        np.array(model.nouns, object), swapped.sum(), p=model.noun_totals / model.noun_totals.sum()
    )
    path.write_text(" ".join(tokens), "utf-8")
    return path


def frequent_rows(counts: Any, size: int) -> Any:
    chosen = sparse.csr_array(counts)[
        np.argsort(-counts.sum(1), kind="stable")[: min(size, np.count_nonzero(counts.sum(1)))]
    ]
    return chosen[:, np.flatnonzero(chosen.sum(0))]


def verb_counts(nouns: Array, relations: Array, predicates: Array, counts: Array, size: int) -> Any:
    """The paper's matrix: the most frequent nouns by their verb features."""
    return frequent_rows(
        sparse.csr_array((counts * (relations < 3).astype(float), (nouns, predicates * 8 + relations))), size
    )


def sample_counts(size: int) -> Any:
    model = load_model()
    return frequent_rows(model.counts[model.relations < 3].T, size)
