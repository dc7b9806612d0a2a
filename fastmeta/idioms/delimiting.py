"""Delimits the idiom in each snippet, by either method, and scores that against gold answers."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain

import numpy as np

from ..corpus.jobs import resumable
from ..corpus.reader import Corpus, CorpusLike, as_corpus
from ..kernels.jit import Array
from ..kernels.spans import SIDE
from ..ngrams.index import NgramIndex
from ..ngrams.phrase_counts import IndexCounter, PhraseCounter
from ..ngrams.streaming import StreamCounter
from ..support.errors import FastmetaError, require_choice
from ..support.outputs import StrPath
from ..support.results import Row
from ..support.statistics import f_interval, precision_recall_f
from ..support.threads import map_slices, slices
from .gold import read_gold, read_snippets
from .language import Words, load_language
from .lexicon import Lexicon
from .paper import PaperMethod
from .ranker import Ranker
from .snippets import SnippetCutter, Snippets, cells

METHODS = ("ranker", "paper")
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
        with resumable(corpus, "idioms", tmp) as kept, kept.rereadable(tmp) as source:
            yield StreamCounter(source, words.vocabulary, threads, words)
    else:
        yield None


def choose_method(
    method: str, words: Words, counter: PhraseCounter | None, lexicon: Lexicon | None, quotes: tuple[bool, bool],
    threads: int | None,
) -> PaperMethod | Ranker:  # fmt: skip
    require_choice("method", method, METHODS)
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


class _Texts:
    """Texts cut into snippets, with the way back from masks to character spans."""

    def __init__(self, texts: Sequence[str], words: Words, tagged: bool, threads: int | None) -> None:
        cutter = SnippetCutter(words, tagged)

        def cut(part: slice) -> tuple[Snippets, Array, Array]:
            snippets, owners, ranges = cutter.cut_texts(texts[part])
            return snippets, owners + part.start, ranges

        snippets, owners, ranges = zip(*map_slices(cut, max(len(texts), 1), _TEXTS_AT_ONCE, threads), strict=True)
        self.snippets, self._owners, self._ranges = (
            Snippets.joined(snippets),
            np.concatenate(owners),
            np.concatenate(ranges),
        )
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
    is_file = isinstance(snippets, str | os.PathLike)
    records = list(read_snippets(snippets, encoding)) if is_file else [{"text": text} for text in snippets]  # type: ignore[arg-type,union-attr]
    with phrase_counter(words, None if corpus is None else as_corpus(corpus), index, tmp, threads) as counter:
        texts = _Texts([record["text"] for record in records], words, method != "paper", threads)
        known = Lexicon(lexicon, words) if lexicon else None
        chosen = choose_method(method, words, counter, known, (quotes_delim, quotes_ident), threads)
        masks = chosen.delimit(texts.snippets)[0]
    return (
        record | {"spans": spans, "idiom": " ".join(record["text"][start:end] for start, end in spans)}
        for record, spans in zip(records, texts.spans(masks), strict=True)
    )


def _covered(text: str, spans: list[list[int]]) -> set[int]:
    return {at for at in chain.from_iterable(range(*span) for span in spans) if text[at].isalnum()}


def evaluate_idioms(
    gold: StrPath,
    *,
    corpus: CorpusLike | None = None,
    index: StrPath | None = None,
    lang: StrPath = "en",
    lexicon: StrPath | Iterable[str] | None = None,
    markers: Sequence[str] = (),
    tmp: StrPath | None = None,
    threads: int | None = None,
) -> list[Row]:
    """The paper's Table 1 for a gold file, and the default method's row. A hit is an exact match of the words."""
    words, (originals, answers) = Words(load_language(lang, markers)), read_gold(gold)
    wanted = list(map(_covered, originals, answers))
    with phrase_counter(words, None if corpus is None else as_corpus(corpus), index, tmp, threads) as counter:
        texts, rows = _Texts(originals, words, True, threads), []
        steps = {
            "baseline": (False, False),
            "+ quotes/delim": (True, False),
            "+ quotes/ident": (False, True),
            "both": (True, True),
        }
        methods = {
            f"paper, {name}": choose_method("paper", words, counter, None, quotes, threads)
            for name, quotes in steps.items()
            if counter
        }
        known = Lexicon(lexicon, words) if lexicon else None
        methods["ranker" + ", with the lexicon" * bool(known)] = choose_method(
            "ranker", words, counter, known, (False, False), threads
        )
        for name, method in methods.items():
            given = list(map(_covered, originals, texts.spans(method.delimit(texts.snippets)[0])))
            outcomes = np.array(
                [
                    (bool(mine) and mine == right, bool(mine), bool(right))
                    for mine, right in zip(given, wanted, strict=True)
                ]
            ).T
            correct, proposed, total = outcomes.sum(1).tolist()
            counts = {"method": name, "gold": total, "given": proposed, "correct": correct}
            rows.append(counts | precision_recall_f(correct, proposed, total) | f_interval(*outcomes))
    return rows
