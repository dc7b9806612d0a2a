"""Patterns at work on blocks: the one matcher behind search, find, coverage and the counts of mined idioms."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..corpus.blocks import Block
from ..corpus.jobs import Job
from ..kernels import matcher
from ..kernels import word_kinds as kinds_
from ..kernels.jit import Array
from ..ngrams.phrase_counts import Paths, PhraseTrie
from ..support.recipes import Recipe
from .lexicon import POSSESSOR, SLOTS
from .markers import MarkerFinder
from .words import Words

# How far from an idiom its marker may stand: "the proverbial big ...".
_MARKER_DISTANCE = 2


class Matches(NamedTuple):
    """Each match's pattern, first and last token, the marker in or beside it (or -1), and whether it is in quotes."""

    patterns: Array
    firsts: Array
    lasts: Array
    markers: Array
    quoted: Array


class Matcher(Recipe):
    """With `loose`, a match may hold a marker, and one object or modifier that its pattern does not spell out.

    `view` names what `words` maps each word to, which must be the same in a pattern and its match.
    """

    def __init__(self, words: Words, patterns: Sequence[Sequence[str]], loose: bool, view: str = "lemmas") -> None:
        self.words, self._finder, self._keys = words, MarkerFinder(words) if loose else None, getattr(words, view)
        patterns = [pattern[next(at for at, word in enumerate(pattern) if word not in SLOTS) :] for pattern in patterns]
        ids = words.vocabulary.ids([word for pattern in patterns for word in pattern])
        slots, edges = words.vocabulary.ids(SLOTS), np.cumsum([0, *map(len, patterns)])
        spelled = self._keys.current()[ids].astype(np.uint32)
        trie = PhraseTrie(Paths(np.append(spelled, slots), np.append(edges, edges[-1] + 1 + np.arange(len(slots)))))
        self._table, self._slots, nodes = trie.table, np.append(slots, trie.words), trie.nodes[: len(ids)]
        self._patterns, self._options = np.full(trie.size, -1), np.zeros(trie.size, np.uint8)
        # Of patterns that are the same to the matcher, the first stands for all.
        self._patterns[nodes[edges[1:] - 1][::-1]] = np.arange(len(patterns))[::-1]
        self.representatives = self._patterns[nodes[edges[1:] - 1]]
        inner = np.setdiff1d(np.arange(len(ids)), edges[1:] - 1)
        options = matcher.HAS_CHILDREN + (ids[inner + 1, None] == slots) @ (1 << np.arange(len(slots)))
        if loose:
            kinds, lengths = words.kinds.current()[ids], np.repeat(np.diff(edges), np.diff(edges))
            opens = np.isin(inner, edges) & (kinds[inner] == kinds_.CONTENT) & (lengths[inner] > 3)
            options |= matcher.MAY_TAKE_OBJECT * (
                opens & np.isin(kinds[inner + 1], [kinds_.PREPOSITION, kinds_.PARTICLE])
            )
            determines = (kinds[inner] == kinds_.ARTICLE) | (ids[inner] == slots[SLOTS.index(POSSESSOR)])
            options |= matcher.MAY_TAKE_MODIFIER * (
                determines & (kinds[np.repeat(edges[:-1], np.diff(edges))[inner]] == kinds_.CONTENT)
            )
        np.bitwise_or.at(self._options, nodes[inner], options.astype(np.uint8))

    def find(self, block: Block) -> Matches:
        keys, kinds = self._keys.current(), self.words.kinds.current()
        marker_at = np.zeros(len(block.ids) + _MARKER_DISTANCE, np.int16)
        if self._finder:
            marks = self._finder.find(block)
            for offset in range(int((marks.lasts - marks.firsts).max(initial=-1)) + 1):
                marker_at[np.minimum(marks.firsts + offset, marks.lasts)] = marks.markers + 1
        patterns, firsts, lasts = matcher.find_matches(
            self._table,
            self._options,
            self._patterns,
            self._slots,
            keys,
            kinds,
            marker_at,
            block.ids,
            block.first,
            block.last,
        ).T.copy()
        markers, quoted = matcher.describe_matches(firsts, lasts, marker_at, kinds, block.ids, _MARKER_DISTANCE)
        return Matches(patterns, firsts, lasts, markers, quoted)


@dataclass
class MatchingJob(Job):
    task = "Matching"
    matcher: Matcher

    def __post_init__(self) -> None:
        self.vocabulary = self.matcher.words.vocabulary
