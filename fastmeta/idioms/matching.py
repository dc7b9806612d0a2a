"""Patterns at work on blocks: the one matcher behind search, find, coverage and the counts of mined idioms."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ..corpus.blocks import Block
from ..corpus.contexts import Nouns
from ..corpus.grammar import grammar_of
from ..corpus.jobs import Job
from ..kernels import matcher
from ..kernels import word_kinds as kinds_
from ..kernels.contexts import with_inserted
from ..kernels.jit import Array
from ..ngrams.phrase_counts import Paths, PhraseTrie
from ..support.recipes import Recipe
from .keys import Keys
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


def _with_contractions(words: Words, patterns: Sequence[Sequence[str]]) -> tuple[list[int], list[Sequence[str]]]:
    """The patterns spelled out as a text is, and then again with each contraction that only they can explain.

    Each comes with the number of its pattern.
    """
    ids = words.vocabulary.ids(["", *(word for pattern in patterns for word in (*pattern, ""))])
    spelled = words.vocabulary.words(words.contractions.spelled_out(ids)[0])
    paths: list[Sequence[str]] = [list(path) for is_word, path in groupby(spelled, bool) if is_word]
    owners, inner = list(range(len(paths))), grammar_of(words.language.lemmas).inner_contractions
    for owner, path in enumerate(paths.copy()):
        others = [[*path[:at], inner[path[at]], *path[at + 1 :]] for at in range(1, len(path) - 1) if path[at] in inner]
        owners += [owner] * len(others)
        paths += others
    return owners, paths


class Matcher(Recipe):
    """With `loose`, a match may hold a marker, and one object or modifier that its pattern does not spell out.

    `view` says which words count as the same; see `Keys`. `representatives` has, for each pattern, the first of those
    that are the same to the matcher, which stands for all.
    """

    def __init__(self, words: Words, patterns: Sequence[Sequence[str]], loose: bool, view: str = "lemmas") -> None:
        self.words, self._finder, self._is_exact = words, MarkerFinder(words) if loose else None, view == "spellings"
        self._nouns = Nouns(words.vocabulary, None if self._is_exact else words.language.lemmas)
        patterns = [pattern[next(at for at, word in enumerate(pattern) if word not in SLOTS) :] for pattern in patterns]
        given = len(patterns)
        owners, paths = (list(range(given)), patterns) if self._is_exact else _with_contractions(words, patterns)
        spellings = [word for path in paths for word in path]
        self._keys = Keys(words, spellings, view)
        lemmas = [" ".join(map(self._keys.likeliest.__getitem__, path)) for path in paths[:given]]
        self._twins = np.unique(np.array(lemmas, object), return_inverse=True)[1]
        ids, slots = words.vocabulary.ids(spellings), words.vocabulary.ids(SLOTS)
        edges, keys = np.cumsum([0, *map(len, paths)]), np.array([*map(self._keys.of_word.get, spellings)], np.uint32)
        trie = PhraseTrie(Paths(np.append(keys, slots), np.append(edges, edges[-1] + 1 + np.arange(len(slots)))))
        self._table, self._slots, nodes = trie.table, slots.astype(np.int64), trie.nodes[: len(ids)]
        self._patterns, self._options = np.full(trie.size, -1), np.zeros(trie.size, np.uint8)
        self._patterns[nodes[edges[1:] - 1][::-1]] = owners[::-1]
        self.representatives = self._patterns[nodes[edges[1 : given + 1] - 1]]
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
        marker_at = np.zeros(len(block.ids) + _MARKER_DISTANCE, np.int16)
        if self._finder:
            marks = self._finder.find(block)
            for offset in range(int((marks.lasts - marks.firsts).max(initial=-1)) + 1):
                marker_at[np.minimum(marks.firsts + offset, marks.lasts)] = marks.markers + 1
        ids, gaps = self._nouns.marked(block), np.zeros(0, np.int64)
        if not self._is_exact:
            ids, gaps = self.words.contractions.spelled_out(ids)
        # A word that was added belongs to the token before it: the "not" of "cannot".
        added, passed = gaps + np.arange(len(gaps)), with_inserted(marker_at, gaps, np.zeros(len(gaps), np.int16))
        own = [edge + int(gaps.searchsorted(edge, "right")) for edge in (block.first, block.last)]
        trie, kinds = (self._table, self._options, self._patterns, self._slots), self.words.kinds.current()
        found = matcher.find_matches(*trie, *self._keys.current(), kinds, passed, ids, *own)
        patterns, (firsts, lasts) = found[:, 0], (at - added.searchsorted(at, "right") for at in found.T[1:])
        markers, quoted = matcher.describe_matches(firsts, lasts, marker_at, kinds, block.ids, _MARKER_DISTANCE)
        return Matches(patterns, firsts, lasts, markers, quoted)

    def without_twins(self, found: Matches) -> Matches:
        """Of patterns that differ only in inflection ("left out", "leave out"), one match from each token."""
        kept = np.sort(np.unique(found.firsts * len(self._twins) + self._twins[found.patterns], return_index=True)[1])
        return Matches(*(column[kept] for column in found))


@dataclass
class MatchingJob(Job):
    task = "Matching"
    matcher: Matcher

    def __post_init__(self) -> None:
        self.vocabulary = self.matcher.words.vocabulary
