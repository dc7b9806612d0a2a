"""Delimits the idiom in each snippet, by either method."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from ..corpus.reader import Corpus, CorpusLike, as_corpus
from ..corpus.running import for_many_passes
from ..kernels.jit import Array
from ..kernels.spans import SIDE
from ..ngrams.index import NgramIndex
from ..ngrams.phrase_counts import IndexCounter, PhraseCounter
from ..ngrams.streaming import StreamCounter
from ..support.choices import IDIOM_METHODS
from ..support.errors import FastmetaError, require_choice
from ..support.outputs import StrPath
from ..support.rows import Row
from ..support.threads import map_slices, slices
from .language import language_path, load_language
from .lexicon import Lexicon
from .paper import PaperMethod
from .ranker import Ranker
from .snippet_files import given_snippets, read_snippets
from .snippets import SnippetCutter, Snippets, cells
from .words import Words

_TEXTS_AT_ONCE = 1 << 13


@contextmanager
def phrase_counter(
    words: Words, corpus: Corpus | None, index: StrPath | None, tmp: StrPath | None, threads: int | None
) -> Iterator[PhraseCounter | None]:
    """Counts come from the index if there is one, else from the corpus."""
    if index:
        saved = NgramIndex(index)
        if saved.facts["lemmas"] or saved.facts["tokenized"] or saved.order < 2:
            raise FastmetaError(f"{index}: idioms need an index of order 2 or more, without --lemmas or --tokenized")
        yield IndexCounter(saved, words.vocabulary, threads)
    elif corpus:
        with for_many_passes(corpus, tmp) as source:
            yield StreamCounter(source, words.vocabulary, threads, words)
    else:
        yield None


def choose_method(
    method: str, words: Words, counter: PhraseCounter | None, lexicon: Lexicon | None, quotes: tuple[bool, bool],
    threads: int | None,
) -> PaperMethod | Ranker:  # fmt: skip
    require_choice("method", method, IDIOM_METHODS)
    if method == "paper":
        if counter is None:
            raise FastmetaError("--method paper needs counts: give --corpus or --index")
        return PaperMethod(words, counter, *quotes)
    if any(quotes):
        raise FastmetaError("--quotes-delim and --quotes-ident are steps of --method paper")
    path = words.language.folder("background")
    if not (path or counter or lexicon):
        raise FastmetaError("this language has no background counts: give --corpus, --index or --lexicon")
    return Ranker(
        words, counter, IndexCounter(NgramIndex(path), words.vocabulary, 1) if path else None, lexicon, threads
    )


class CutTexts:
    """Texts cut into snippets, with the way back from masks to character spans."""

    def __init__(self, texts: Sequence[str], words: Words, tagged: bool, threads: int | None) -> None:
        cutter = SnippetCutter(words, tagged)

        def cut(part: slice) -> tuple[Snippets, Array, Array]:
            snippets, owners, ranges = cutter.cut_texts(texts[part])
            return snippets, owners + part.start, ranges

        snippets, owners, ranges = zip(*map_slices(cut, max(len(texts), 1), _TEXTS_AT_ONCE, threads), strict=True)
        self.snippets = Snippets.joined(snippets)
        self._owners = np.concatenate(owners)
        self._ranges = np.concatenate(ranges)
        self._size = len(texts)

    def spans(self, masks: Array) -> Iterator[list[list[int]]]:
        """For each text, its runs of neighbouring tokens. The marker always splits a run."""
        for part in slices(self._size, _TEXTS_AT_ONCE):
            rows = slice(*np.searchsorted(self._owners, [part.start, part.stop]))
            chosen = cells(masks[rows])
            joined = np.pad(chosen[:, 1:] & chosen[:, :-1], ((0, 0), (1, 1)))
            joined[:, SIDE] = False
            opens, closes = chosen & ~joined[:, :-1], chosen & ~joined[:, 1:]
            runs = np.stack([self._ranges[rows][opens, 0], self._ranges[rows][closes, 1]], 1).tolist()
            edges = np.searchsorted(
                self._owners[rows][opens.nonzero()[0]], np.arange(part.start, part.stop + 1)
            ).tolist()
            yield from map(runs.__getitem__, map(slice, edges, edges[1:]))


def delimit_idioms(
    snippets: StrPath | Iterable[str],
    *,
    corpus: CorpusLike | None = None,
    index: StrPath | None = None,
    lang: StrPath = "en",
    method: str = "ranker",
    lexicon: StrPath | Iterable[str] | None = None,
    markers: Sequence[str] = (),
    quotes_delim: bool = False,
    quotes_ident: bool = False,
    encoding: str = "utf-8",
    tmp: StrPath | None = None,
    threads: int | None = None,
) -> Iterator[Row]:
    """For each snippet, in order: its own fields, the character `spans` of its idiom, and the `idiom` ("" for none).

    snippets: a file (JSONL with `text`, or a snippet a line) or strings. corpus, index: where counts come from.
    """
    words = Words(load_language(lang, markers))
    if method == "paper" and lexicon:
        raise FastmetaError("--method paper uses no lexicon")
    records = list(
        read_snippets(snippets, encoding) if isinstance(snippets, str | os.PathLike) else given_snippets(snippets)
    )
    counted = None if corpus is None else as_corpus(corpus, snippets, lexicon, language_path(lang))
    with phrase_counter(words, counted, index, tmp, threads) as counter:
        texts = CutTexts([record["text"] for record in records], words, method != "paper", threads)
        known = Lexicon(lexicon, words) if lexicon else None
        chosen = choose_method(method, words, counter, known, (quotes_delim, quotes_ident), threads)
        masks = chosen.delimit(texts.snippets)[0]
    return (
        record | {"spans": spans, "idiom": " ".join(record["text"][start:end] for start, end in spans)}
        for record, spans in zip(records, texts.spans(masks), strict=True)
    )
