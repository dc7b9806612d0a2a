"""From a corpus to a ranked lexicon: collect snippets, delimit them, group them into types, and count those."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..corpus.blocks import Block
from ..corpus.jobs import Job
from ..corpus.places import describe, field_column
from ..corpus.reader import Corpus, CorpusLike, as_corpus
from ..corpus.running import for_many_passes, run_job
from ..corpus.shards import Part
from ..kernels.jit import Array
from ..support.choices import IDIOM_METHODS
from ..support.errors import require_at_least, require_choice
from ..support.outputs import StrPath
from ..support.rows import Row
from ..support.stages import tracked
from .citation import citation_form, general_pattern, join_tokens
from .delimiting import choose_method, phrase_counter
from .evidence import skeleton_rows
from .language import language_path, load_language
from .lexicon import Lexicon
from .ranker import by_first_occurrence, first_of_each_passage
from .snippets import SnippetCutter, Snippets, cells, span_keys
from .usage import count_usage
from .words import Words

COLUMNS = ("idiom", "confidence", "marked", "quoted", "total", "documents", "variants", "markers", "examples")
LEXICON_COLUMNS = ("status", "nearest")
_SHOWN_VARIANTS, _OCCURRENCES_FOR_A_FORM = 5, 12
_IDEAL_EXAMPLE = 90
# However often a marker flags a phrase, it may be the same mistake each time.
_WEIGHT_OF_ONE_SNIPPET = 0.7


class _Collected(NamedTuple):
    snippets: Snippets
    sentences: list[str]
    files: list[str]
    lines: Array
    fields: dict[str, list[str]]


@dataclass
class _Cuts(Job):
    task = "Finding markers"
    id_columns = ("ids", "marker_ids")
    cutter: SnippetCutter
    fields: list[str]

    def __post_init__(self) -> None:
        self.vocabulary = self.cutter.words.vocabulary

    def __call__(self, block: Block) -> Part:
        marks = self.cutter.finder.find_own(block)
        offsets = block.starts[marks.firsts]
        return self.cutter.cut(block, marks)[0]._asdict() | {
            "sentences": block.texts(*self.cutter.words.sentences.around(block, marks.firsts, marks.lasts)),
            "files": block.chunk.files(offsets),
            "lines": block.chunk.places(offsets)[0],
            "fields": describe(block, offsets, self.fields),
        }


def _collect(corpus: Corpus, cutter: SnippetCutter, threads: int | None) -> _Collected:
    job = _Cuts(cutter, corpus.fields)
    parts = [part for at, part in enumerate(run_job(job, corpus, threads)) if part["sentences"] or not at]
    return _Collected(
        Snippets.joined([Snippets(*(part[name] for name in Snippets._fields)) for part in parts]),
        [sentence for part in parts for sentence in part["sentences"]],
        [file for part in parts for file in part["files"]],
        np.concatenate([part["lines"] for part in parts]),
        {name: [value for part in parts for value in part["fields"][name]] for name in job.fields},
    )


def _confidences(words: Words, snippets: Snippets, types: Array, chances: Array, is_first: Array) -> Array:
    """A marker vouches for a type up to its reliability, more surely with each distinct passage. Markers add up."""
    reliability = np.array([marker.reliability for marker in words.language.markers])
    doubts = np.zeros((types.max() + 1, len(reliability)))
    np.add.at(doubts, (types, snippets.markers), np.log1p(-_WEIGHT_OF_ONE_SNIPPET * chances) * is_first)
    return 1 - np.prod(1 + reliability * np.expm1(doubts), 1)


def _examples(collected: _Collected, rows: list[int], chances: Array, limit: int) -> list[Row]:
    def merit(row: int) -> float:
        sentence = collected.sentences[row]
        is_whole = sentence.lstrip("\"“„'‘(")[:1].isupper() and sentence.rstrip("\"”'’)")[-1:] in ".!?"
        return 2 * is_whole + chances[row] - abs(len(sentence) - _IDEAL_EXAMPLE) / 100

    distinct = {collected.sentences[row]: row for row in reversed(rows[:200])}
    return [
        {"file": collected.files[row], "line": int(collected.lines[row])}
        | {
            field_column(name, ["line", "sentence"]): values[row]
            for name, values in collected.fields.items()
            if values[row]
        }
        | {"sentence": " ".join(collected.sentences[row].split())}
        for row in heapq.nlargest(limit, sorted(distinct.values()), key=merit)
    ]


def _ranked_types(
    words: Words, snippets: Snippets, masks: Array, chances: Array, by_spelling: bool
) -> Iterator[tuple[float, Array]]:
    """Each type's confidence and its snippets, the surest type first."""
    if not len(found := np.flatnonzero(masks)):
        return
    snippets = snippets.where(found)
    keys = span_keys(snippets.ids if by_spelling else skeleton_rows(words, snippets), masks[found, None])[:, 0]
    types = by_first_occurrence(keys)[1]
    is_first = np.isin(np.arange(len(found)), first_of_each_passage(snippets)[0])
    confidences = _confidences(words, snippets, types, chances[found], is_first)
    by_type = np.argsort(types, kind="stable")
    edges = np.searchsorted(types[by_type], np.arange(len(confidences) + 1))
    for kind in np.argsort(-confidences, kind="stable").tolist():
        yield float(confidences[kind]), found[by_type[edges[kind] : edges[kind + 1]]]


def _entry(words: Words, collected: _Collected, masks: Array, rows: Array, as_found: bool) -> tuple[list[str], Row]:
    """A type's pattern, and what its snippets tell."""
    some = collected.snippets.where(rows[:_OCCURRENCES_FOR_A_FORM])
    chosen = cells(masks[rows[:_OCCURRENCES_FOR_A_FORM]])
    forms = [words.vocabulary.words(ids[wanted]) for ids, wanted in zip(some.ids, chosen, strict=True)]
    markers = [words.language.markers[at].words for at in np.unique(collected.snippets.markers[rows])]
    entry = {"marked": len(rows), "variants": Counter(map(join_tokens, forms)), "markers": markers}
    return forms[0] if as_found else general_pattern(words, some.ids, some.tags, chosen), entry


def mine_idioms(
    corpus: CorpusLike,
    *,
    lang: StrPath = "en",
    method: str = "ranker",
    index: StrPath | None = None,
    lexicon: StrPath | Iterable[str] | None = None,
    exclude: StrPath | Iterable[str] = (),
    markers: Sequence[str] = (),
    quotes_delim: bool = False,
    quotes_ident: bool = False,
    min_confidence: float = 0.05,
    limit: int = 10_000,
    examples: int = 3,
    tmp: StrPath | None = None,
    threads: int | None = None,
) -> list[Row]:
    """A lexicon of the idioms that the corpus marks, the surest first.

    lexicon: known idioms; each row then has a `status` and its `nearest` entry. exclude: idioms to hide.
    index: a saved index to take phrase counts from. markers: further ones, each WORDS[:KIND][:RELIABILITY].
    """
    require_choice("method", method, IDIOM_METHODS)
    require_at_least("limit", limit, 1)
    words = Words(load_language(lang, markers))
    patterns, entries, is_paper = list[list[str]](), list[Row](), method == "paper"
    known, hidden = Lexicon(lexicon, words) if lexicon else None, Lexicon(exclude, words, may_be_empty=True)
    with (
        for_many_passes(as_corpus(corpus, lexicon, exclude, language_path(lang)), tmp) as source,
        phrase_counter(words, source, index, tmp, threads) as counter,
    ):
        delimiter = choose_method(method, words, counter, known, (quotes_delim, quotes_ident), threads)
        collected = _collect(source, SnippetCutter(words, not is_paper), threads)
        masks, chances = delimiter.delimit(collected.snippets)
        ranked = _ranked_types(words, collected.snippets, masks, chances, is_paper)
        for confidence, rows in tracked("Writing entries", ranked, limit, "idioms"):
            if confidence < min_confidence or len(entries) == limit:
                break
            pattern, entry = _entry(words, collected, masks, rows, is_paper)
            if not (hidden.entries and hidden.skeleton_of(pattern) in hidden.skeletons):
                entry["confidence"] = round(confidence, 3)
                entry["examples"] = _examples(collected, rows.tolist(), chances, examples)
                entry |= zip(LEXICON_COLUMNS, known.nearest(pattern), strict=True) if known else ()
                entries.append(entry)
                patterns.append(pattern)
        usages = count_usage(source, words, patterns, is_paper, threads) if patterns else []
    listed: dict[str, Row] = {}
    for pattern, entry, usage in zip(patterns, entries, usages, strict=True):
        unmarked = [form for form, _ in usage.variants.most_common()]
        entry["idiom"] = join_tokens(pattern) if is_paper else citation_form(words, pattern, unmarked)
        entry["variants"] = [form for form, _ in (usage.variants + entry["variants"]).most_common(_SHOWN_VARIANTS)]
        entry |= {
            "quoted": usage.quoted,
            "total": max(usage.total, entry["marked"]),
            "documents": max(usage.documents, 1),
        }
        listed.setdefault(entry["idiom"], {column: entry[column] for column in mined_columns(bool(known))})
    return [row for idiom, row in listed.items() if idiom not in hidden.entries]


def mined_columns(has_lexicon: bool) -> tuple[str, ...]:
    return (*COLUMNS[:2], *LEXICON_COLUMNS * has_lexicon, *COLUMNS[2:])
