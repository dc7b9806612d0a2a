"""Counts of wanted phrases: one interface over a saved index and over a stream of the corpus."""

from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import NamedTuple, Protocol

import numpy as np

from ..corpus.blocks import Block
from ..corpus.reader import Corpus
from ..corpus.vocabulary import PerWord, Vocabulary
from ..kernels import phrase_trie
from ..kernels.jit import Array
from ..support.threads import map_slices, scratch
from .index import NgramIndex


class Paths(NamedTuple):
    """Phrases as word ids, one after another: phrase i is `words[edges[i]:edges[i + 1]]`.

    `view` maps the corpus's ids to those of the phrases, such as their lemmas, and drops the ones that map to -1.
    """

    words: Array
    edges: Array
    view: PerWord | None = None


class Counted(NamedTuple):
    """For each word of the paths, the count of its phrase up to that word; and the corpus's tokens."""

    counts: Array
    tokens: int


class PhraseCounter(Protocol):
    def count(self, *wanted: Paths) -> list[Counted]: ...


class PhraseTrie:
    def __init__(self, paths: Paths) -> None:
        self.words = int(paths.words.max(initial=0)) + 1
        self.table = np.zeros((max(len(paths.words) * 5 // 4, min(4 * len(paths.words), 1 << 22)) + 2, 2), np.int64)
        self.nodes = np.empty(len(paths.words), np.uint32)
        self.size = phrase_trie.add_paths(self.table, self.words, paths.words, paths.edges, self.nodes)


def apply_view(block: Block, view: PerWord | None) -> tuple[Array, int, int]:
    if view is None:
        return block.ids, block.first, block.last
    ids = scratch("view", len(block.ids), np.uint32)
    first, last, size = phrase_trie.translate(block.ids, view.current(), block.first, block.last, ids)
    return ids[:size], first, last


@dataclass
class StreamCounter:
    """Exact at any length, in memory that depends only on the phrases."""

    corpus: Corpus
    vocabulary: Vocabulary
    threads: int | None

    def count(self, *wanted: Paths) -> list[Counted]:
        tries = [PhraseTrie(paths) for paths in wanted]
        idle: SimpleQueue[list[Array]] = SimpleQueue()

        def count_block(block: Block) -> int:
            try:
                tallies = idle.get_nowait()
            except Empty:
                tallies = [np.zeros(trie.size, np.int64) for trie in tries]
            for paths, trie, tally in zip(wanted, tries, tallies, strict=True):
                phrase_trie.count_paths(trie.table, trie.words, *apply_view(block, paths.view), tally)
            idle.put(tallies)
            return int(np.count_nonzero(block.own_ids))

        tokens = sum(self.corpus.map(count_block, self.vocabulary, self.threads, "Counting phrases"))
        totals = idle.get()
        while not idle.empty():
            for total, tally in zip(totals, idle.get(), strict=True):
                total += tally
        return [Counted(total[trie.nodes], tokens) for total, trie in zip(totals, tries, strict=True)]


class IndexCounter:
    """Reads a saved index, to which a phrase that is too long or was pruned does not occur. Views are not applied."""

    def __init__(self, index: NgramIndex, vocabulary: Vocabulary, threads: int | None) -> None:
        self._index, self._ranks, self._threads = index, index.ranks_in(vocabulary), threads

    def _count(self, paths: Paths) -> Counted:
        counts, ranks = np.zeros(len(paths.words), np.int64), self._ranks.current()

        def count_part(part: slice) -> None:
            starts, lengths = paths.edges[:-1][part], np.diff(paths.edges[part.start : part.stop + 1])
            for length in range(1, self._index.order + 1):
                starts, lengths = starts[lengths >= length], lengths[lengths >= length]
                found = self._index.count_spans(paths.words, ranks, starts, np.full(len(starts), length))
                starts, lengths = starts[found > 0], lengths[found > 0]
                counts[starts + length - 1] = found[found > 0]

        map_slices(count_part, len(paths.edges) - 1, 1 << 15, self._threads)
        return Counted(counts, self._index.tokens)

    def count(self, *wanted: Paths) -> list[Counted]:
        return [self._count(paths) for paths in wanted]
