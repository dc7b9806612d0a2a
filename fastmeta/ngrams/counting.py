"""Builds an index from a corpus or from ready ids."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..corpus.blocks import Block
from ..corpus.contexts import Nouns
from ..corpus.jobs import Job
from ..corpus.lemmas import lemma_dictionary, lemmatize
from ..corpus.reader import CorpusLike, as_corpus
from ..corpus.running import job_key, resumable, run_job
from ..corpus.shards import Part
from ..corpus.vocabulary import Vocabulary, grown
from ..kernels import row_sort, word_table
from ..kernels.jit import Array
from ..support.errors import FastmetaError
from ..support.outputs import StrPath, protect_inputs
from ..support.recipes import digest
from ..support.threads import slices
from .building import building
from .index import NgramIndex
from .sorting import PIECE_ROWS


class _Tokens(Job):
    task = "Reading"
    id_columns = ("ids",)

    def __init__(self, fold: bool, lemmas: str | None) -> None:
        self.vocabulary = Vocabulary(fold)
        self._nouns = Nouns(self.vocabulary, lemmas)

    def __call__(self, block: Block) -> Part:
        ids = self._nouns.marked(block, even_first=True)
        # The leading boundary closes a file that broke off.
        return {"ids": ids[block.first if block.chunk.own[0] else 0 : block.last].copy()}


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

    tmp, job = tmp or corpus.tmp, _Tokens(not corpus.tokenized, lemmas)
    with (
        resumable(corpus, "", tmp, output) as corpus,
        building(output, order, min_count, memory, tmp, threads) as build,
    ):
        vocabulary, store, counts = job.vocabulary, build.token_store(), np.zeros(0, np.int64)
        sizes = []
        for part in run_job(job, corpus, build.threads):
            counts = grown(counts, len(vocabulary))
            word_table.add_counts(counts, part["ids"])
            store.append(part["ids"])
            sizes.append(len(part["ids"]))
        counts = grown(counts, len(vocabulary))[: len(vocabulary)]
        counted: Array | slice = slice(None)
        if lemmas:
            vocabulary, counted = _lemma_ids(vocabulary, lemmas)
            counts, by_word = np.zeros(len(vocabulary), np.int64), counts
            np.add.at(counts, counted, by_word)
        build.folder.facts |= {"tokenized": corpus.tokenized, "lemmas": lemmas, **corpus.provenance()}

        def key() -> str:
            """Sorted batches fit only the very same stream of ids."""
            return digest(job_key(job, corpus), [file.fingerprint for file in corpus.inputs], sizes, order, lemmas)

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
    if word := next(filter(re.compile(r"[ \t\r\n\ud800-\udfff]").search, words), None):
        raise FastmetaError(f"words must be valid text with no spaces, tabs or line breaks, unlike {word!a}")
    with building(output, order, min_count, memory, tmp, threads) as build:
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
