"""Adds up indexes."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

import numpy as np

from ..corpus.reader import Problems
from ..corpus.vocabulary import Vocabulary
from ..kernels.jit import Array
from ..kernels.row_codes import END
from ..support.errors import FastmetaError
from ..support.outputs import StrPath, protect_inputs
from .building import building
from .index import NgramIndex
from .sorting import Batch


def _check_mergeable(parts: list[NgramIndex]) -> None:
    if not parts:
        raise FastmetaError("name the indexes to merge")
    for part in parts:
        if part.min_count > 1:
            problem = "so the merged counts would be too low; count the parts whole, and prune in the merge"
            raise FastmetaError(f"{part.path}: was pruned with --min-count {part.min_count}, {problem}")
        for fact in ("order", "tokenized", "lemmas"):
            if part.facts[fact] != parts[0].facts[fact]:
                raise FastmetaError(f"{part.path} and {parts[0].path} were counted with different --{fact}")
        if part.facts["lemmas"] and part.editions != parts[0].editions:
            older = min(part, parts[0], key=lambda each: each.editions)
            raise FastmetaError(
                f"{older.path}: holds the lemmas of an older fastmeta; count its corpus again to merge it"
            )


def merge_indexes(
    indexes: Sequence[StrPath],
    output: StrPath,
    *,
    min_count: int = 1,
    memory: int | str = "2G",
    tmp: StrPath | None = None,
    threads: int | None = None,
) -> NgramIndex:
    """Add up unpruned indexes. The result equals counting their corpora together."""
    parts = [NgramIndex(path) for path in indexes]
    _check_mergeable(parts)
    protect_inputs(output, indexes)
    order, vocabulary = parts[0].order, Vocabulary(fold=False)
    with building(output, order, min_count, memory, tmp, threads) as build:
        ids = [NgramIndex(path).words.ids_in(vocabulary) for path in indexes]
        counts = np.zeros(len(vocabulary), np.int64)
        for part, own in zip(parts, ids, strict=True):
            counts[own] += part.word_counts()
        capacity = build.batch_rows(4 * order + 12)

        def batches(ranks: Array) -> Iterator[Batch]:
            rows, weights, size = np.empty((capacity, order), np.uint32), np.empty(capacity, np.int64), 0
            for part, own in zip(parts, ids, strict=True):
                new_ranks = np.append(ranks[own], np.uint32(END))
                for found, totals in part.trie:
                    while len(found):
                        if size == capacity:
                            yield Batch(rows.ravel(), size, order, weights)
                            size = 0
                        taken = min(len(found), capacity - size)
                        new_ranks.take(found[:taken], out=rows[size : size + taken], mode="clip")
                        weights[size : size + taken] = totals[:taken]
                        found, totals, size = found[taken:], totals[taken:], size + taken
            yield Batch(rows.ravel(), size, order, weights)

        build.folder.facts |= {fact: parts[0].facts[fact] for fact in ("tokenized", "lemmas")}
        build.folder.facts["editions"] = sorted({edition for part in parts for edition in part.editions})
        build.folder.facts["inputs"] = [item for part in parts for item in part.facts["inputs"]]
        problems = Problems()
        for part in parts:
            problems.add(**part.facts.get("skipped", asdict(Problems())))
        build.folder.facts["skipped"] = asdict(problems)
        build.finish(vocabulary, counts, lambda ranks, sorter: list(map(sorter.sort, batches(ranks))))
    return NgramIndex(output)
