"""Counts findings by a metadata field, against the words that each group holds."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from ..kernels.jit import Array
from ..kernels.tokenize import count_words
from ..support.errors import FastmetaError
from .blocks import Block
from .folding import character_classes
from .jobs import Job
from .places import describe, field_column
from .reader import Corpus
from .running import run_job
from .shards import Part
from .vocabulary import Vocabulary

MEASURES = ("count", "per_million", "documents")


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


def require_field(by: str | None, words: Counter[str]) -> None:
    if by and by != "file" and not any(words):
        raise FastmetaError(f"no text has the field {by!r}; use file, a field of the records, or a --metadata column")


class _WordCounts(Job):
    task = "Counting words"

    def __init__(self, fields: Sequence[str | None]) -> None:
        self._fields, self.vocabulary = fields, Vocabulary()

    def __call__(self, block: Block) -> Part:
        return {"words": [words_by_group(block, field) for field in self._fields]}


def count_words_by(corpus: Corpus, fields: Sequence[str | None], threads: int | None) -> list[Counter[str]]:
    """For each field, the words under each of its values."""
    totals = [Counter[str]() for _ in fields]
    for part in run_job(_WordCounts(fields), corpus, threads):
        for total, words in zip(totals, part["words"], strict=True):
            total.update(words)
    return totals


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

    def measures(self, key: Hashable, group: str) -> list[Any]:
        """The group, if counts are split, and then the values of MEASURES."""
        count = self.counts[key, group]
        rate = round(1e6 * count / max(self.words[group], 1), 2) if self.words else None
        return [*[group] * bool(self.by), count, rate, self.documents[key, group]]


def grouped_columns(before: Sequence[str], by: str | None, after: Sequence[str] = ()) -> list[str]:
    return [*before, *([field_column(by, [*before, *MEASURES, *after])] if by else []), *MEASURES, *after]
