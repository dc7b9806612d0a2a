"""Counts wanted phrases by streaming the corpus past a trie of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Any

import numpy as np

from ..corpus.blocks import Block
from ..corpus.jobs import Job
from ..corpus.reader import Corpus
from ..corpus.running import run_job
from ..corpus.shards import Part
from ..corpus.vocabulary import PerWord, Vocabulary
from ..kernels import phrase_trie
from ..kernels.jit import Array
from ..support.buffers import thread_buffer
from ..support.threads import ordered_map
from .phrase_counts import Counted, Paths, PhraseTrie

_NODES_COMBINED_A_SECOND = 5e7


def apply_view(block: Block, view: PerWord | None) -> tuple[Array, int, int]:
    if view is None:
        return block.ids, block.first, block.last
    ids = thread_buffer("view", len(block.ids), np.uint32)
    first, last, size = phrase_trie.translate(block.ids, view.current(), block.first, block.last, ids)
    return ids[:size], first, last


class _Tallies(Job):
    """A trie's nodes are words, and then longer phrases, whose order is the same whatever the ids of the words."""

    task = "Counting phrases"
    id_columns = ("words",)

    def __init__(self, vocabulary: Vocabulary, views: Any, wanted: Sequence[Paths], threads: int | None) -> None:
        self.vocabulary, self._views, self._wanted = vocabulary, views, wanted
        self._tables = [getattr(views, paths.view) if paths.view else None for paths in wanted]
        self.tries = list(ordered_map(PhraseTrie, wanted, threads))
        self.seconds_to_combine = sum(trie.size for trie in self.tries) / _NODES_COMBINED_A_SECOND
        self._idle: SimpleQueue[list[Array]] = SimpleQueue()

    def __reduce__(self) -> tuple[Any, ...]:
        """With words numbered in an order that is the same in every run."""
        is_used, numbers = np.zeros(len(self.vocabulary), bool), np.zeros(len(self.vocabulary), np.uint32)
        for paths in self._wanted:
            is_used[paths.words] = True
        used = np.flatnonzero(is_used)
        used = used[self.vocabulary.hashes(used).argsort()]
        numbers[used] = np.arange(len(used))
        wanted = [paths._replace(words=numbers[paths.words]) for paths in self._wanted]
        return _tallies_elsewhere, (self._views, self.vocabulary.fold, self.vocabulary.words(used), wanted)

    def __call__(self, block: Block) -> Part:
        try:
            tallies = self._idle.get_nowait()
        except Empty:
            tallies = [np.zeros(trie.size, np.int64) for trie in self.tries]
        for table, trie, tally in zip(self._tables, self.tries, tallies, strict=True):
            phrase_trie.count_paths(trie.table, trie.words, *apply_view(block, table), tally)
        self._idle.put(tallies)
        return {"tokens": int(np.count_nonzero(block.own_ids))}

    def combine(self, parts: Iterator[Part]) -> Iterator[Part]:
        tokens = sum(part["tokens"] for part in parts)
        of_threads = [self._idle.get() for _ in range(self._idle.qsize())]
        for number, (total, *others) in enumerate(zip(*of_threads, strict=True)):
            for tally in others:
                total += tally
            of_words, of_phrases = np.split(total, [self.tries[number].words])
            words, phrases = (np.flatnonzero(counts > 0).astype(np.uint32) for counts in (of_words, of_phrases))
            counts = {"word_counts": of_words[words], "phrase_counts": of_phrases[phrases]}
            yield {"trie": number, "tokens": tokens, "words": words, "phrases": phrases, **counts}


def _tallies_elsewhere(views: Any, fold: bool, words: list[str], wanted: list[Paths]) -> _Tallies:
    vocabulary = views.vocabulary if views else Vocabulary(fold)
    ids = vocabulary.ids(words)
    return _Tallies(vocabulary, views, [paths._replace(words=ids[paths.words]) for paths in wanted], 1)


@dataclass
class StreamCounter:
    """Exact at any length, in memory that depends only on the phrases.

    `views` is the owner of the vocabulary, and has the views that paths name.
    """

    corpus: Corpus
    vocabulary: Vocabulary
    threads: int | None
    views: Any = None

    def count(self, *wanted: Paths) -> list[Counted]:
        job = _Tallies(self.vocabulary, self.views, wanted, self.threads)
        totals, tokens = [np.zeros(trie.size, np.int64) for trie in job.tries], [0] * len(wanted)
        for part in run_job(job, self.corpus, self.threads):
            total, words = totals[part["trie"]], job.tries[part["trie"]].words
            is_wanted = part["words"] < words
            total[part["words"][is_wanted]] += part["word_counts"][is_wanted]
            total[words:][part["phrases"]] += part["phrase_counts"]
            tokens[part["trie"]] += part["tokens"]
        nodes = [trie.nodes for trie in job.tries]
        job.tries.clear()
        return [Counted(total[own], size) for total, own, size in zip(totals, nodes, tokens, strict=True)]
