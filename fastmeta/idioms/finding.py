"""Occurrences of known phrases: concordances, a lexicon's idioms, and how many of those occur with a marker."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np

from ..corpus.blocks import Block, split_words
from ..corpus.groups import GroupCounts, words_by_group
from ..corpus.places import located_rows
from ..corpus.reader import CorpusLike, as_corpus
from ..kernels.jit import Array
from ..kernels.text_places import character_counts
from ..support.errors import FastmetaError, require_at_least
from ..support.outputs import StrPath
from ..support.results import Row
from ..support.sampling import sample_in_order
from .language import Words, load_language
from .lexicon import ANY_WORDS, ONE_WORD, SLOTS, Lexicon
from .matching import Matcher, Matches

SEARCH_COLUMNS = ("left", "match", "right")
FIND_COLUMNS = ("idiom", "match", "marker", "sentence", "start", "end")
COVERAGE_COLUMNS = ("marker", "idioms", "share_of_lexicon", "share_of_occurring")
_LONGEST_PATTERN = 30


def _context(block: Block, edges: Array, width: int, step: int) -> Array:
    """The farthest token within `width` of each edge, in the same paragraph."""
    tokens = (edges[:, None] + step * np.arange(1, width + 1)).clip(0, len(block.ids) - 1)
    return edges + step * np.logical_and.accumulate(block.ids[tokens] != 0, 1).sum(1)


def search(
    pattern: str,
    corpus: CorpusLike,
    *,
    lang: StrPath = "en",
    exact: bool = False,
    width: int = 8,
    sample: int | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Iterator[Row]:
    """Concordance lines for a pattern, in which * is up to three words, _ is one, and dictionary notation works.

    exact: match only these forms, not other inflections. width: tokens of context. sample: keep so many at random.
    """
    corpus, words = as_corpus(corpus), Words(load_language(lang))
    require_at_least("width", width, 0)
    if len(split_words([pattern])[0]) > _LONGEST_PATTERN or re.search(r"\w\*|\*\w", pattern):
        raise FastmetaError(f"a pattern has at most {_LONGEST_PATTERN} tokens, and * stands alone, for whole words")
    wildcards = {"*": ANY_WORDS, "_": ONE_WORD}
    patterns = Lexicon([pattern], words, as_written=wildcards, may_be_empty=True).patterns
    if not patterns or any(each[0] in SLOTS or each[-1] in SLOTS for each in patterns):
        raise FastmetaError(f"the pattern {pattern!r} must start and end with a word")
    matcher = Matcher(words, patterns, loose=False, keys=words.spellings if exact else None)

    def lines(block: Block) -> list[Row]:
        found = matcher.find(block)
        distinct = np.unique(found.firsts, return_index=True)[1]
        firsts, lasts = found.firsts[distinct], found.lasts[distinct]
        left, right = _context(block, firsts, min(width, 100), -1), _context(block, lasts, min(width, 100), 1)
        edges = block.starts[left], block.starts[firsts], block.ends[lasts], block.ends[right]
        texts = {
            name: list(map(str.strip, block.chunk.texts(*edges[at : at + 2]))) for at, name in enumerate(SEARCH_COLUMNS)
        }
        return located_rows(corpus, block, edges[1], corpus.fields, **texts)

    rows = chain.from_iterable(corpus.map(lines, words.vocabulary, threads, "Searching"))
    return rows if sample is None else iter(sample_in_order(rows, sample, seed))


class _LexiconMatcher:
    def __init__(self, lexicon: StrPath | Iterable[str], lang: StrPath, markers: Sequence[str]) -> None:
        self.words = Words(load_language(lang, markers))
        self.lexicon = Lexicon(lexicon, self.words)
        self.matcher = Matcher(self.words, self.lexicon.patterns, loose=True)
        self.owners, self.entries = np.array(self.lexicon.owners), np.array(self.lexicon.entries, object)

    def find(self, block: Block) -> tuple[Array, Matches]:
        """The matches and their entries. An entry's readings that overlap count once, as the longest."""
        found = self.matcher.find(block)
        entries = self.owners[found.patterns]
        order = np.lexsort((-found.lasts, found.firsts, entries))
        repeated = (np.diff(entries[order]) == 0) & (found.firsts[order][1:] <= found.lasts[order][:-1])
        kept = np.delete(np.arange(len(order)), order[1:][repeated])
        return entries[kept], Matches(*(column[kept] for column in found))


def find_idioms(
    corpus: CorpusLike,
    lexicon: StrPath | Iterable[str],
    *,
    lang: StrPath = "en",
    markers: Sequence[str] = (),
    threads: int | None = None,
) -> Iterator[Row]:
    """Every occurrence of a lexicon's idioms, inflected or gapped. `start` and `end` are offsets into `sentence`."""
    corpus, finder = as_corpus(corpus), _LexiconMatcher(lexicon, lang, markers)
    names = np.array([*(marker.words for marker in finder.words.language.markers), ""], object)

    def occurrences(block: Block) -> list[Row]:
        entries, found = finder.find(block)
        firsts, lasts = finder.words.sentences(block, found.firsts, found.lasts)
        start, end = (
            character_counts(block.chunk.text, block.starts[firsts], to)
            for to in (block.starts[found.firsts], block.ends[found.lasts])
        )
        return located_rows(
            corpus,
            block,
            block.starts[firsts],
            corpus.fields,
            idiom=finder.entries[entries],
            match=block.texts(found.firsts, found.lasts),
            marker=names[found.markers],
            sentence=block.texts(firsts, lasts),
            start=start,
            end=end,
        )

    return chain.from_iterable(corpus.map(occurrences, finder.words.vocabulary, threads, "Matching"))


def count_idioms(
    corpus: CorpusLike,
    lexicon: StrPath | Iterable[str],
    *,
    by: str | None = None,
    lang: StrPath = "en",
    markers: Sequence[str] = (),
    threads: int | None = None,
) -> list[Row]:
    """The frequency of each idiom that occurs, split `by` "file" or a metadata field."""
    corpus, finder, totals = as_corpus(corpus), _LexiconMatcher(lexicon, lang, markers), GroupCounts(by)

    def count(block: Block) -> tuple[Iterable, dict[str, int]]:
        entries, found = finder.find(block)
        offsets = block.starts[found.firsts]
        groups = corpus.describe(block.chunk, offsets, [by])[by] if by else [""] * len(offsets)
        return zip(entries.tolist(), groups, block.documents(offsets).tolist(), strict=True), words_by_group(
            corpus, block, by
        )

    for findings, sizes in corpus.map(count, finder.words.vocabulary, threads, "Matching"):
        totals.add(findings)
        totals.words.update(sizes)
    totals.check()
    rows = [{"idiom": finder.lexicon.entries[entry], **totals.row(entry, group)} for entry, group in totals.counts]
    return sorted(rows, key=lambda row: (row["idiom"], row[by]) if by else (-row["count"], row["idiom"]))


def idiom_coverage(
    corpus: CorpusLike,
    lexicon: StrPath | Iterable[str],
    *,
    lang: StrPath = "en",
    markers: Sequence[str] = (),
    threads: int | None = None,
) -> list[Row]:
    """How many of a lexicon's idioms occur with each marker, in quotation marks, and at all."""
    finder = _LexiconMatcher(lexicon, lang, markers)
    names = [marker.words for marker in finder.words.language.markers]
    seen = np.zeros((len(names) + 2, len(finder.owners)), bool)
    for found in as_corpus(corpus).map(finder.matcher.find, finder.words.vocabulary, threads, "Matching"):
        seen[found.markers, found.patterns] = seen[-1, found.patterns] = seen[-2, found.patterns[found.quoted]] = True
    seen = seen[:, finder.matcher.representatives]
    groups = {
        **dict(zip(names, seen, strict=False)),
        "any marker": seen[:-2].any(0),
        "quotation marks": seen[-2],
        "at all": seen[-1],
    }
    sizes = {name: len(np.unique(finder.owners[patterns])) for name, patterns in groups.items()}
    wholes = len(finder.entries), max(sizes["at all"], 1)
    return [
        dict(zip(COVERAGE_COLUMNS, (name, size, *(round(size / whole, 4) for whole in wholes)), strict=True))
        for name, size in sizes.items()
    ]
