"""Runs each kernel's job, and compares it with the machine's limits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..corpus.reader import Corpus
from ..corpus.vocabulary import Vocabulary
from ..graph.divergence import jsd_matrix
from ..graph.factorization import factorize
from ..graph.hierarchy import neighbor_graph
from ..kernels import dense, detector, jsd, linker, phrase_trie, row_pages, row_sort, tagger, tokenize, word_table
from ..kernels import factorize as factorizing
from ..kernels.chooser import HIDDEN
from ..metaphors.detection.network import english_detector
from ..metaphors.finding import find_metaphors
from ..ngrams.counting import count_ngrams
from ..ngrams.phrase_counts import Paths
from ..ngrams.streaming import StreamCounter
from ..relations.table import COLUMNS as TABLE_COLUMNS
from ..relations.table import RelationTable, extract_relations
from ..support.choices import KERNELS
from ..support.errors import FastmetaError, require_choice
from ..support.outputs import StrPath, work_folder
from ..support.rows import Row
from ..support.stages import tracked
from ..support.tables import has_header
from ..support.threads import thread_count
from .machine import best_time, compile_afresh, peak_rates
from .samples import sample_counts, sample_text, verb_counts
from .stages import StageProfile

_NOUNS, _ITERATIONS = 2000, 300
_FLOPS_IN_A_JSD_TERM = 22
# Of the tokens of news, the share that `metaphors find` asks the detector about.
_JUDGED_SHARE = 0.14


@dataclass
class Job:
    """`work` is the bytes or operations that `size` units need at least. The first kernel holds the inner loop."""

    run: Callable[[int], Any]
    kernels: list[Any]
    size: float
    unit: str
    limit: str
    work: float


@dataclass
class _Jobs:
    source: StrPath | None
    folder: Path

    @cached_property
    def _is_table(self) -> bool:
        return bool(self.source) and has_header(Path(self.source or ""), TABLE_COLUMNS)

    @cached_property
    def _corpus(self) -> Corpus:
        if self._is_table or self.source == "-":
            raise FastmetaError(
                f"{self.source}: this kernel needs text in files; a relations table suits jsd and factorize"
            )
        return Corpus(self.source or sample_text(self.folder / "sample.txt", 4_000_000))

    @cached_property
    def _sizes(self) -> tuple[int, int]:
        sizes = self._corpus.map(
            lambda block: (len(block.own_ids), len(block.chunk.text)), Vocabulary(), None, "Reading"
        )
        tokens, text = np.sum(list(sizes), 0).tolist()
        return tokens, text

    @cached_property
    def _counts(self) -> Any:
        if not self.source:
            return sample_counts(_NOUNS)
        table = RelationTable(Vocabulary(fold=False)) if self._is_table else extract_relations(self._corpus)
        if self._is_table:
            table.add_file(self.source)
        if len(table) < 100:
            raise FastmetaError(f"{self.source}: holds too few relations to measure")
        return verb_counts(*table.alphabetical()[1:], _NOUNS)

    def _streaming(self, run: Callable[[int], Any], kernels: list[Any], bytes_per_token: int) -> Job:
        tokens, text = self._sizes
        return Job(run, kernels, tokens, "tokens", "bandwidth", text + tokens * bytes_per_token)

    def tokenize(self) -> Job:
        def run(threads: int) -> None:
            list(self._corpus.map(bool, Vocabulary(), threads, "Reading"))

        return self._streaming(run, [tokenize.find_tokens, word_table.look_up], 20)

    def ngrams(self) -> Job:
        kernels = [
            row_sort.make_keys,
            row_sort.partition,
            row_sort.gather_rows,
            row_sort.distinct_rows,
            row_pages.encode_pages,
        ]
        return self._streaming(
            lambda threads: count_ngrams(self._corpus, self.folder / "index", threads=threads), kernels, 140
        )

    def phrases(self) -> Job:
        vocabulary = Vocabulary()
        ids = np.concatenate(
            list(self._corpus.map(lambda block: block.ids[:6000].copy(), vocabulary, None, "Reading"))
        )[:600_000]
        paths = Paths(ids, np.arange(0, len(ids) + 1, 6))
        kernels = [phrase_trie.count_paths, phrase_trie.add_paths]
        return self._streaming(
            lambda threads: StreamCounter(self._corpus, vocabulary, threads).count(paths), kernels, 60
        )

    def relations(self) -> Job:
        def run(threads: int) -> None:
            extract_relations(self._corpus, threads=threads)

        # About 30 table rows and two 32-wide output layers for each token.
        tokens = self._sizes[0]
        return Job(
            run,
            [tagger.tag_tokens, linker.link_tokens],
            tokens,
            "tokens",
            "arithmetic",
            tokens * HIDDEN * (30 + 2 * 32),
        )

    def detector(self) -> Job:
        def run(threads: int) -> None:
            find_metaphors(self._corpus, threads=threads).summary()

        network, tokens = english_detector().network, self._sizes[0]
        of_a_token, of_a_word = (
            sum(layer.weights.size for layer in layers)
            for layers in (network.convolutions, (network.queries, network.mixing, network.features))
        )
        # One instruction does two of these 16-bit multiply-adds, so a pair counts as float32's two operations.
        work = tokens * (of_a_token + _JUDGED_SHARE * of_a_word)
        return Job(run, [dense.apply_layer, detector.judge_words], tokens, "tokens", "arithmetic", work)

    def jsd(self) -> Job:
        rows, shared = self._counts.shape[0], (self._counts > 0).sum(0).astype(float)
        work = np.sum(shared * (shared - 1) / 2) * _FLOPS_IN_A_JSD_TERM
        kernels = [jsd.divergence_rows, jsd.build_table]
        return Job(
            lambda threads: jsd_matrix(self._counts, threads=threads),
            kernels,
            rows * (rows - 1) / 2,
            "pairs",
            "arithmetic",
            work,
        )

    def factorize(self) -> Job:
        graph = neighbor_graph(self._counts)

        def run(threads: int) -> Any:
            return factorize(
                graph, max(graph.shape[0] * 2 // 5, 1), _ITERATIONS, 0, sparse_output=True, threads=threads
            )

        live = (run(thread_count(None)) > 0).astype(np.float32)
        pairs = ((graph > 0) * (live @ live.T)).sum() / 2
        kernels = [
            kernel
            for kernel in (factorizing.sparse_update, factorizing.finish_sparse, factorizing.divide_tile)
            if kernel.signatures
        ]
        return Job(run, kernels, _ITERATIONS, "iterations", "bandwidth", _ITERATIONS * pairs * 40)


def profile_kernels(
    kernels: Sequence[str] = (), *, source: StrPath | None = None, threads: int | None = None
) -> list[Row]:
    """For each kernel (by default all): compile and warm time, throughput, memory, scaling, vectors and share of peak.

    source: a corpus, or for "jsd" and "factorize" also a relations table; by default, built-in samples.
    """
    for name in kernels:
        require_choice("kernel", name, KERNELS)
    most, rows = thread_count(threads), []
    peaks, counts = peak_rates(most), sorted({most, *(1 << power for power in range(most.bit_length()))})
    with work_folder() as folder:
        jobs = _Jobs(source, folder)
        for name in tracked("Profiling", kernels or KERNELS, len(kernels or KERNELS), "kernels"):
            job = getattr(jobs, name)()
            job.run(most)
            with StageProfile() as profile:
                job.run(most)
            times = {count: best_time(lambda: job.run(count), 2) for count in counts}  # noqa: B023
            compiling, lanes = compile_afresh(job.kernels)
            rows.append(
                {
                    "kernel": name,
                    "compile_seconds": round(compiling, 2),
                    "warm_seconds": round(times[most], 4),
                    "per_second": round(job.size / times[most]),
                    "unit": job.unit,
                    "peak_mb": round(profile.total.peak_bytes / 1e6),
                    "scaling": [
                        {"threads": count, "speedup": round(times[1] / seconds, 2)} for count, seconds in times.items()
                    ],
                    "vectorised": lanes > 1,
                    "limit": job.limit,
                    "machine_giga_per_second": round(peaks[job.limit] / 1e9, 1),
                    "share_of_peak": round(float(job.work) / times[most] / peaks[job.limit], 3),
                }
            )
    return rows
