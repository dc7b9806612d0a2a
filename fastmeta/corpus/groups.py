"""Counts findings by a metadata field, against the words that each group holds."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from ..kernels.jit import Array
from ..kernels.tokenize import count_words
from ..support.errors import FastmetaError
from ..support.recipes import Recipe
from .blocks import Block
from .folding import character_classes
from .jobs import Job, run_job
from .places import describe
from .reader import Corpus
from .shards import Part
from .vocabulary import Vocabulary


def groups_at(block: Block, offsets: Array, by: str | None) -> list[str]:
    return describe(block, offsets, [by])[by] if by else [""] * len(offsets)


def words_by_group(block: Block, by: str | None) -> Counter[str]:
    """The block's words, punctuation aside, under each value of the field."""
    starts = block.chunk.record_starts if by else np.zeros(1, np.int64)
    edges = np.append(np.searchsorted(block.starts, starts.astype(np.int32)), block.last).clip(block.first, block.last)
    sizes = count_words(block.chunk.text, block.starts, block.ids, character_classes(), edges)
    groups = Counter[str]()
    for group, size in zip(groups_at(block, starts, by), sizes.tolist(), strict=True):
        groups[group] += size
    return groups


class _WordCounts(Recipe, Job):
    task = "Counting words"

    def __init__(self, by: str | None) -> None:
        self._by, self._vocabulary = by, Vocabulary()

    @property
    def vocabulary(self) -> Vocabulary:
        return self._vocabulary

    def __call__(self, block: Block) -> Part:
        return {"words": words_by_group(block, self._by)}


def count_words_by(corpus: Corpus, by: str | None, threads: int | None) -> Counter[str]:
    words = Counter[str]()
    for part in run_job(_WordCounts(by), corpus, threads):
        words.update(part["words"])
    return words


class GroupCounts:
    """For each key and group: occurrences, and the documents that hold them, which must come in order."""

    def __init__(self, by: str | None) -> None:
        self.by, self.words = by, Counter[str]()
        self.counts, self.documents = Counter[tuple[Any, str]](), Counter[tuple[Any, str]]()
        self._latest: dict[tuple[Hashable, str], Hashable] = {}

    def add(self, findings: Iterable[tuple[Hashable, str, Hashable]]) -> None:
        """Count findings, each a key, a group and a document."""
        for (key, group, document), count in Counter(findings).items():
            self.counts[key, group] += count
            self.documents[key, group] += self._latest.get((key, group)) != document
            self._latest[key, group] = document

    def check(self) -> None:
        if self.by and self.by != "file" and not any(self.words):
            raise FastmetaError(
                f"no text has the field {self.by!r}; use file, a field of the records, or a --metadata column"
            )

    def row(self, key: Hashable, group: str) -> dict[str, str | float]:
        count = self.counts[key, group]
        rate = round(1e6 * count / max(self.words[group], 1), 2)
        return ({self.by: group} if self.by else {}) | {
            "count": count,
            "per_million": rate,
            "documents": self.documents[key, group],
        }
