"""Concordance lines for a pattern."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..corpus.blocks import Block, split_words
from ..corpus.places import located
from ..corpus.reader import CorpusLike, as_corpus
from ..corpus.running import run_job
from ..corpus.vocabulary import BOUNDARY
from ..kernels.jit import Array
from ..support.errors import FastmetaError, require_at_least
from ..support.outputs import StrPath
from ..support.rows import Columns, Row, RowStream
from ..support.sampling import sample_in_order
from .language import language_path, load_language
from .lexicon import ANY_WORDS, ONE_WORD, SLOTS, Lexicon
from .matching import Matcher, MatchingJob
from .words import Words

COLUMNS = ("left", "match", "right")
_LONGEST_PATTERN, _WIDEST = 30, 100


def _context(block: Block, edges: Array, width: int, step: int) -> Array:
    """The farthest token within `width` of each edge, in the same paragraph."""
    tokens = (edges[:, None] + step * np.arange(1, width + 1)).clip(0, len(block.ids) - 1)
    return edges + step * np.logical_and.accumulate(block.ids[tokens] != BOUNDARY, 1).sum(1)


@dataclass
class _Lines(MatchingJob):
    task = "Searching"
    width: int
    fields: list[str]

    def __call__(self, block: Block) -> Columns:
        found = self.matcher.find(block)
        distinct = np.unique(found.firsts, return_index=True)[1]
        firsts, lasts = found.firsts[distinct], found.lasts[distinct]
        left, right = _context(block, firsts, self.width, -1), _context(block, lasts, self.width, 1)
        edges = block.starts[left], block.starts[firsts], block.ends[lasts], block.ends[right]
        texts = {name: list(map(str.strip, block.chunk.texts(*edges[at : at + 2]))) for at, name in enumerate(COLUMNS)}
        return located(block, edges[1], self.fields, **texts)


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
    corpus, words = as_corpus(corpus, language_path(lang)), Words(load_language(lang))
    require_at_least("width", width, 0)
    if len(split_words([pattern])[0]) > _LONGEST_PATTERN or re.search(r"\w\*|\*\w", pattern):
        raise FastmetaError(f"a pattern has at most {_LONGEST_PATTERN} tokens, and * stands alone, for whole words")
    wildcards = {"*": ANY_WORDS, "_": ONE_WORD}
    patterns = Lexicon([pattern], words, as_written=wildcards, may_be_empty=True).patterns
    if not patterns or any(each[0] in SLOTS or each[-1] in SLOTS for each in patterns):
        raise FastmetaError(f"the pattern {pattern!r} must start and end with a word")
    matcher = Matcher(words, patterns, loose=False, view="spellings" if exact else "lemmas")
    rows = RowStream(run_job(_Lines(matcher, min(width, _WIDEST), corpus.fields), corpus, threads))
    return rows if sample is None else iter(sample_in_order(rows, sample, seed))
