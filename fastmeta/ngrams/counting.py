"""Builds an index from a corpus, from ready ids, or from other indexes."""

import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..corpus.blocks import Block
from ..corpus.jobs import Job, job_key, resumable, run_job
from ..corpus.lemmas import lemma_dictionary, lemmatize
from ..corpus.reader import CorpusLike, as_corpus
from ..corpus.shards import Part, WordColumns
from ..corpus.vocabulary import BOUNDARY, Vocabulary, grown
from ..kernels import row_sort, word_table
from ..kernels.jit import Array
from ..kernels.row_codes import END
from ..support.errors import FastmetaError, require_at_least
from ..support.folders import FolderWriter, new_folder
from ..support.outputs import StrPath, protect_inputs, work_folder
from ..support.recipes import Recipe, digest
from ..support.threads import release_scratch, slices, thread_count
from .index import KIND, TRIE, NgramIndex
from .pages import Layout, PageFile
from .saved_words import save_words
from .sorting import PIECE_ROWS, Batch, Sorter
from .token_store import TokenStore

MAX_ORDER = 16
_THREAD_BYTES_PER_WORD = 10 << 20
_FREE_BYTES = 100 << 20


def parse_size(size: int | str) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) *(?:([KMGT])i?)?B?", str(size).strip(), re.IGNORECASE)
    if not match or (isinstance(size, str) and not match[2]):
        raise FastmetaError(f"memory must be a size with a unit, such as 500M or 2G, not {size!r}")
    return int(float(match[1]) * 1024 ** " KMGT".index((match[2] or " ").upper()))


@dataclass
class Build:
    """An index under construction, within a memory budget."""

    folder: FolderWriter
    scratch: Path
    order: int
    min_count: int
    batch_bytes: int
    threads: int

    def batch_rows(self, bytes_per_row: int) -> int:
        return min(max(self.batch_bytes // bytes_per_row, 16), 1 << 31)

    def token_store(self) -> TokenStore:
        return TokenStore(self.scratch / "tokens", self.batch_rows(8), self.order)

    def finish(self, vocabulary: Vocabulary, counts: Array, sort: Callable[[Array, Sorter], list[PageFile]]) -> None:
        """`sort` gets each id's rank, and returns the rows to count as sorted runs."""
        self.folder.facts["tokens"] = int(counts[BOUNDARY + 1 :].sum())
        ranks = save_words(self.folder, vocabulary, counts, self.min_count)
        layout = Layout.of(self.order, len(ranks))
        sorter = Sorter(layout, self.scratch, self.threads)
        trie = sorter.build(sort(ranks, sorter), self.min_count)
        shutil.move(trie.path, self.folder.path / TRIE)
        self.folder.adopt(TRIE)
        self.folder.write_array("directory", trie.directory)
        self.folder.facts |= {"escape_bits": layout.escape_bits, "ngrams": trie.ngrams.tolist()}


@contextmanager
def _building(
    output: StrPath, order: int, min_count: int, memory: int | str, tmp: StrPath | None, threads: int | None
) -> Iterator[Build]:
    if not 1 <= order <= MAX_ORDER:
        raise FastmetaError(f"order must be from 1 to {MAX_ORDER}, not {order}")
    require_at_least("min_count", min_count, 1)
    budget, per_thread = parse_size(memory), _THREAD_BYTES_PER_WORD * max(order, 5)
    # Up to a quarter of the budget goes to threads' buffers, however many there are, so that batches stay the same.
    workers = min(thread_count(threads), max(1, (_FREE_BYTES + budget // 4) // per_thread))
    with new_folder(output, KIND) as folder, work_folder(tmp or Path(output).resolve().parent) as scratch:
        folder.facts |= {"order": order, "min_count": min_count}
        yield Build(folder, scratch, order, min_count, budget * 3 // 4, workers)
    release_scratch()


class _Tokens(Recipe, Job):
    task = "Reading"

    def __init__(self, fold: bool) -> None:
        self._vocabulary = Vocabulary(fold)

    @property
    def vocabulary(self) -> Vocabulary:
        return self._vocabulary

    @property
    def word_columns(self) -> WordColumns:
        return WordColumns(self.vocabulary, ["ids"])

    def __call__(self, block: Block) -> Part:
        # The leading boundary closes a file that broke off.
        return {"ids": block.ids[block.first if block.chunk.own[0] else 0 : block.last].copy()}


def _lemma_ids(vocabulary: Vocabulary, language: str) -> tuple[Vocabulary, Array]:
    lemmas = Vocabulary(fold=False)
    parts = slices(len(vocabulary), PIECE_ROWS)
    return lemmas, np.concatenate([lemmas.ids(lemmatize(vocabulary.words(part), language)) for part in parts])


def count_ngrams(
    corpus: CorpusLike,
    output: StrPath,
    *,
    order: int = 5,
    min_count: int = 1,
    memory: int | str = "2G",
    lemmas: str | None = None,
    tmp: StrPath | None = None,
    threads: int | None = None,
) -> NgramIndex:
    """Count every n-gram up to `order` words exactly, and save them in the folder `output`.

    min_count: leave out rarer n-grams. memory: bytes, or a size such as "2G".
    lemmas: a language code, to count lemmas instead of words. tmp: a folder for scratch files; default, the output's.
    """
    corpus = as_corpus(corpus)
    protect_inputs(output, corpus.files)
    if lemmas:
        lemma_dictionary(lemmas)

    tmp, job = tmp or corpus.tmp, _Tokens(not corpus.tokenized)
    with (
        resumable(corpus, "", tmp, output) as corpus,
        _building(output, order, min_count, memory, tmp, threads) as build,
    ):
        vocabulary, store, counts = job.vocabulary, build.token_store(), np.zeros(0, np.int64)
        for part in run_job(job, corpus, build.threads):
            counts = grown(counts, len(vocabulary))
            word_table.add_counts(counts, part["ids"])
            store.append(part["ids"])
        counts = grown(counts, len(vocabulary))[: len(vocabulary)]
        counted: Array | slice = slice(None)
        if lemmas:
            vocabulary, counted = _lemma_ids(vocabulary, lemmas)
            counts, by_word = np.zeros(len(vocabulary), np.int64), counts
            np.add.at(counts, counted, by_word)
        build.folder.facts |= {"tokenized": corpus.tokenized, "lemmas": lemmas, **corpus.provenance()}
        key = digest(job_key(job, corpus), [file.fingerprint for file in corpus.inputs], order, lemmas)
        build.finish(
            vocabulary, counts, lambda ranks, sorter: store.sort(ranks[counted], sorter, corpus.workspace, key)
        )
    return NgramIndex(output)


def count_ngram_ids(
    ids: Any,
    words: Sequence[str],
    output: StrPath,
    *,
    order: int = 5,
    min_count: int = 1,
    memory: int | str = "2G",
    tmp: StrPath | None = None,
    threads: int | None = None,
) -> NgramIndex:
    """Like `count_ngrams` for an array of indices into `words`. The word "" ends a sentence."""
    ids = np.asarray(ids)
    if ids.ndim != 1 or ids.dtype.kind not in "iu" or not len(ids) or not 0 <= ids.min() <= ids.max() < len(words):
        raise FastmetaError("ids must be a flat array of indices into words, and not empty")
    if re.search(r"[ \t\r\n\ud800-\udfff]", "".join(words)):
        raise FastmetaError("words must be valid text with no spaces, tabs or line breaks")
    with _building(output, order, min_count, memory, tmp, threads) as build:
        vocabulary, store = Vocabulary(fold=False), build.token_store()
        own, counts = vocabulary.ids(words), np.zeros(len(vocabulary), np.int64)
        for part in slices(len(ids), 1 << 16):
            piece = ids[part].astype(np.uint32)
            row_sort.replace_ids(piece, own)
            word_table.add_counts(counts, piece)
            store.append(piece)
        build.folder.facts |= {"tokenized": True, "lemmas": None, "inputs": []}
        build.finish(vocabulary, counts, store.sort)
    return NgramIndex(output)


def _check_mergeable(shards: list[NgramIndex]) -> None:
    if not shards:
        raise FastmetaError("name the indexes to merge")
    for shard in shards:
        if shard.min_count > 1:
            problem = "so the merged counts would be too low; count the shards whole, and prune in the merge"
            raise FastmetaError(f"{shard.path}: was pruned with --min-count {shard.min_count}, {problem}")
        for fact in ("order", "tokenized", "lemmas"):
            if shard.facts[fact] != shards[0].facts[fact]:
                raise FastmetaError(f"{shard.path} and {shards[0].path} were counted with different --{fact}")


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
    shards = [NgramIndex(path) for path in indexes]
    _check_mergeable(shards)
    protect_inputs(output, indexes)
    order, vocabulary = shards[0].order, Vocabulary(fold=False)
    with _building(output, order, min_count, memory, tmp, threads) as build:
        ids = [NgramIndex(path).words.ids_in(vocabulary) for path in indexes]
        counts = np.zeros(len(vocabulary), np.int64)
        for shard, own in zip(shards, ids, strict=True):
            counts[own] += shard.word_counts()
        capacity = build.batch_rows(4 * order + 12)

        def batches(ranks: Array) -> Iterator[Batch]:
            rows, weights, size = np.empty((capacity, order), np.uint32), np.empty(capacity, np.int64), 0
            for shard, own in zip(shards, ids, strict=True):
                new_ranks = np.append(ranks[own], np.uint32(END))
                for found, totals in shard.trie:
                    while len(found):
                        if size == capacity:
                            yield Batch(rows.ravel(), size, order, weights)
                            size = 0
                        taken = min(len(found), capacity - size)
                        new_ranks.take(found[:taken], out=rows[size : size + taken], mode="clip")
                        weights[size : size + taken] = totals[:taken]
                        found, totals, size = found[taken:], totals[taken:], size + taken
            yield Batch(rows.ravel(), size, order, weights)

        build.folder.facts |= {fact: shards[0].facts[fact] for fact in ("tokenized", "lemmas")}
        build.folder.facts["inputs"] = [item for shard in shards for item in shard.facts["inputs"]]
        skipped = [shard.facts["skipped"] for shard in shards if "skipped" in shard.facts]
        first = [problem for each in skipped for problem in each["first"]][:100]
        build.folder.facts["skipped"] = {"count": sum(each["count"] for each in skipped), "first": first}
        build.finish(vocabulary, counts, lambda ranks, sorter: list(map(sorter.sort, batches(ranks))))
    return NgramIndex(output)
