"""A lexicon's idioms in a corpus: their occurrences, their counts, and how many occur with a marker."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..corpus.blocks import Block
from ..corpus.groups import GroupCounts, grouped_columns, groups_at, require_field, words_by_group
from ..corpus.places import located
from ..corpus.reader import CorpusLike, as_corpus
from ..corpus.running import run_job
from ..corpus.shards import Part
from ..kernels.jit import Array
from ..kernels.text_places import character_counts
from ..support.outputs import StrPath
from ..support.rows import Columns, Row, RowStream
from .language import language_path, load_language
from .lexicon import Lexicon
from .matching import Matcher, Matches, MatchingJob
from .words import Words

FIND_COLUMNS = ("idiom", "match", "marker", "sentence", "start", "end")
COVERAGE_COLUMNS = ("marker", "idioms", "share_of_lexicon", "share_of_occurring")


def load_matcher(
    source: StrPath | Iterable[str], lang: StrPath, markers: Sequence[str], any_article: bool = False
) -> tuple[Matcher, Array, Array]:
    """A lexicon's matcher, each pattern's entry, and the entries."""
    words = Words(load_language(lang, markers))
    lexicon = Lexicon(source, words)
    matcher = Matcher(words, lexicon.patterns, loose=True, view="lemmas_but_articles" if any_article else "lemmas")
    return matcher, np.array(lexicon.owners), np.array(lexicon.entries, object)


def occurrence_columns(
    block: Block, words: Words, idioms: list[str], firsts: Array, lasts: Array, markers: Array, fields: list[str]
) -> Columns:
    """From each occurrence's first and last token, and its marker or -1."""
    opening, closing = words.sentences.around(block, firsts, lasts)
    starts, names = block.starts[opening], [*(marker.words for marker in words.language.markers), ""]
    return located(
        block,
        starts,
        fields,
        idiom=idioms,
        match=block.texts(firsts, lasts),
        marker=np.array(names, object)[markers],
        sentence=block.texts(opening, closing),
        start=character_counts(block.chunk.text, starts, block.starts[firsts]),
        end=character_counts(block.chunk.text, starts, block.ends[lasts]),
    )


@dataclass
class _LexiconJob(MatchingJob):
    owners: Array
    entries: Array

    def find(self, block: Block) -> tuple[Array, Matches]:
        """The matches and their entries. An entry's readings that overlap count once, as the longest."""
        found = self.matcher.without_twins(self.matcher.find(block))
        entries = self.owners[found.patterns]
        order = np.lexsort((-found.lasts, found.firsts, entries))
        repeated = (np.diff(entries[order]) == 0) & (found.firsts[order][1:] <= found.lasts[order][:-1])
        kept = np.delete(np.arange(len(order)), order[1:][repeated])
        return entries[kept], Matches(*(column[kept] for column in found))


@dataclass
class Occurrences(_LexiconJob):
    fields: list[str]

    def __call__(self, block: Block) -> Columns:
        entries, found = self.find(block)
        idioms, words = self.entries[entries].tolist(), self.matcher.words
        return occurrence_columns(block, words, idioms, found.firsts, found.lasts, found.markers, self.fields)


@dataclass
class _Counts(_LexiconJob):
    by: str | None

    def __call__(self, block: Block) -> Part:
        entries, found = self.find(block)
        offsets = block.starts[found.firsts]
        columns = entries.tolist(), groups_at(block, offsets, self.by), block.documents(offsets).tolist()
        return {"findings": columns, "words": words_by_group(block, self.by)}


class _Sightings(MatchingJob):
    def __call__(self, block: Block) -> Part:
        found = self.matcher.find(block)
        return {"patterns": found.patterns, "markers": found.markers, "quoted": found.quoted}


def find_idioms(
    corpus: CorpusLike,
    lexicon: StrPath | Iterable[str],
    *,
    lang: StrPath = "en",
    markers: Sequence[str] = (),
    any_article: bool = False,
    threads: int | None = None,
) -> Iterator[Row]:
    """Every occurrence of a lexicon's idioms, inflected or gapped. `start` and `end` are offsets into `sentence`.

    any_article: let "at a crossroads" match "at the crossroads", as the totals of `mine_idioms` do.
    """
    corpus = as_corpus(corpus, lexicon, language_path(lang))
    return RowStream(
        run_job(Occurrences(*load_matcher(lexicon, lang, markers, any_article), corpus.fields), corpus, threads)
    )


def count_idioms(
    corpus: CorpusLike,
    lexicon: StrPath | Iterable[str],
    *,
    by: str | None = None,
    lang: StrPath = "en",
    markers: Sequence[str] = (),
    any_article: bool = False,
    threads: int | None = None,
) -> list[Row]:
    """The frequency of each idiom that occurs, split `by` "file" or a metadata field."""
    job, totals = _Counts(*load_matcher(lexicon, lang, markers, any_article), by), GroupCounts(by)
    for part in run_job(job, as_corpus(corpus, lexicon, language_path(lang)), threads):
        totals.add(zip(*part["findings"], strict=True))
        totals.words.update(part["words"])
    require_field(by, totals.words)
    rows = [[job.entries[entry], *totals.measures(entry, group)] for entry, group in totals.counts]
    rows.sort(key=None if by else lambda row: (-row[1], row[0]))
    return [dict(zip(count_columns(by), row, strict=True)) for row in rows]


def count_columns(by: str | None) -> list[str]:
    return grouped_columns(["idiom"], by)


def idiom_coverage(
    corpus: CorpusLike,
    lexicon: StrPath | Iterable[str],
    *,
    lang: StrPath = "en",
    markers: Sequence[str] = (),
    any_article: bool = False,
    threads: int | None = None,
) -> list[Row]:
    """How many of a lexicon's idioms occur with each marker, in quotation marks, and at all."""
    matcher, owners, entries = load_matcher(lexicon, lang, markers, any_article)
    names = [marker.words for marker in matcher.words.language.markers]
    seen = np.zeros((len(names) + 2, len(owners)), bool)
    for part in run_job(_Sightings(matcher), as_corpus(corpus, lexicon, language_path(lang)), threads):
        patterns = part["patterns"]
        seen[part["markers"], patterns] = seen[-1, patterns] = seen[-2, patterns[part["quoted"]]] = True
    seen = seen[:, matcher.representatives]
    groups = {
        **dict(zip(names, seen, strict=False)),
        "any marker": seen[:-2].any(0),
        "quotation marks": seen[-2],
        "at all": seen[-1],
    }
    sizes = {name: len(np.unique(owners[patterns])) for name, patterns in groups.items()}
    wholes = len(entries), max(sizes["at all"], 1)
    return [
        dict(zip(COVERAGE_COLUMNS, (name, size, *(round(size / whole, 4) for whole in wholes)), strict=True))
        for name, size in sizes.items()
    ]
