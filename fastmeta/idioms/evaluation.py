"""Scores the ways of delimiting against gold answers."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from ..corpus.reader import CorpusLike, as_corpus
from ..support.outputs import StrPath
from ..support.rows import Row
from ..support.statistics import f_interval, precision_recall_f
from .delimiting import CutTexts, choose_method, phrase_counter
from .language import language_path, load_language
from .lexicon import Lexicon
from .snippet_files import read_gold
from .words import Words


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
    counted = None if corpus is None else as_corpus(corpus, gold, lexicon, language_path(lang))
    with phrase_counter(words, counted, index, tmp, threads) as counter:
        texts, rows = CutTexts(originals, words, True, threads), []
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
