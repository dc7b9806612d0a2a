"""Counts of wanted phrases: one interface over a saved index and over a stream of the corpus."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ..corpus.vocabulary import Vocabulary
from ..kernels import phrase_trie
from ..kernels.jit import Array
from ..support.threads import map_slices
from .index import NgramIndex


class Paths(NamedTuple):
    """Phrases as word ids, one after another: phrase i is `words[edges[i]:edges[i + 1]]`.

    `view` names a map from the corpus's ids to those of the phrases, such as their lemmas; -1 drops a word.
    """

    words: Array
    edges: Array
    view: str | None = None


class Counted(NamedTuple):
    """For each word of the paths, the count of its phrase up to that word; and the corpus's tokens."""

    counts: Array
    tokens: int


class PhraseCounter(Protocol):
    def count(self, *wanted: Paths) -> list[Counted]: ...


def count_in_groups(counter: PhraseCounter, groups: Sequence[Sequence[Paths]]) -> list[list[Counted]]:
    """What `counter.count(*group)` gives for each group, in one pass. The groups' views must be the same."""
    joined, offsets = [], []
    for parts in zip(*groups, strict=True):
        offsets.append(np.cumsum([0, *(len(part.words) for part in parts)]))
        edges = np.concatenate([[0], *(part.edges[1:] + at for part, at in zip(parts, offsets[-1], strict=False))])
        joined.append(Paths(np.concatenate([part.words for part in parts]), edges, parts[0].view))
    split = [
        [Counted(counts, counted.tokens) for counts in np.split(counted.counts, at[1:-1])]
        for counted, at in zip(counter.count(*joined), offsets, strict=True)
    ]
    return list(map(list, zip(*split, strict=True)))


class PhraseTrie:
    def __init__(self, paths: Paths) -> None:
        self.words = int(paths.words.max(initial=0)) + 1
        self.nodes, self.size = np.empty(len(paths.words), np.uint32), -1
        # Snippets' phrases overlap, so a large set needs far fewer nodes than it has words.
        rows = max(len(paths.words) * 2 // 5, min(2 * len(paths.words), 1 << 22)) + 4
        while self.size < 0:
            self.table, rows = np.zeros((rows, 2), np.int64), rows * 8 // 5
            self.size = phrase_trie.add_paths(self.table, self.words, paths.words, paths.edges, self.nodes)


class IndexCounter:
    """Reads a saved index, to which a phrase that is too long or was pruned does not occur. Views are not applied."""

    def __init__(self, index: NgramIndex, vocabulary: Vocabulary, threads: int | None) -> None:
        self._index, self._ranks, self._threads = index, index.ranks_in(vocabulary), threads

    def _count(self, paths: Paths) -> Counted:
        counts, ranks = np.zeros(len(paths.words), np.int64), self._ranks.current()

        def count_part(part: slice) -> None:
            edges = paths.edges[part.start : part.stop + 1]
            own, starts, lengths = slice(edges[0], edges[-1]), edges[:-1] - edges[0], np.diff(edges)
            words = paths.words[own]
            # Phrases that start alike share a node, which is looked up once.
            trie = PhraseTrie(Paths(words, edges - edges[0]))
            of_node, askers = np.zeros(trie.size, np.int64), np.empty(trie.size, np.int64)
            for length in range(1, self._index.order + 1):
                starts, lengths = starts[lengths >= length], lengths[lengths >= length]
                nodes = trie.nodes[starts + length - 1]
                askers[nodes] = starts
                asked = askers[nodes] == starts
                found = self._index.count_spans(words, ranks, starts[asked], np.full(asked.sum(), length))
                of_node[nodes[asked]] = found.clip(0)
                starts, lengths = starts[of_node[nodes] > 0], lengths[of_node[nodes] > 0]
            counts[own] = of_node[trie.nodes]

        map_slices(count_part, len(paths.edges) - 1, 1 << 15, self._threads)
        return Counted(counts, self._index.tokens)

    def count(self, *wanted: Paths) -> list[Counted]:
        return [self._count(paths) for paths in wanted]
